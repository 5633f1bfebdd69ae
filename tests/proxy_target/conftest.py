import numpy as np
import pandas as pd
import pytest

from realtask.conditions.proxy_target.scoring import Scorer
from realtask.harness.protocols.proxy_target.survey_file import SurveyFile
from realtask.stimuli.survey.synthetic import synthetic_survey


@pytest.fixture(scope="session")
def survey():
    return synthetic_survey()


@pytest.fixture(scope="session")
def scorer(survey):
    return Scorer(survey)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    scales = {name: rng.integers(1, 6, 200) for name in ("q1", "q2", "sleep")}
    other = {"hours": rng.normal(20, 5, 200).round(2), "job": rng.integers(2, size=200)}
    frame = pd.DataFrame({"id": [f"{n:04}" for n in rng.permutation(200)], **scales, **other})
    frame["town"] = rng.choice(["Ayr", "Bari", "Köln"], 200)
    return frame.astype({"q2": "Int64"}).assign(q2=lambda f: f.q2.mask(f.index < 5))


@pytest.fixture
def read(tmp_path):
    def saved(frame, dictionary=None, missing=(), **options):
        frame.to_csv(tmp_path / "survey.csv", index=False, **options)
        (tmp_path / "words.csv").write_text(dictionary or "", "utf-8")
        return SurveyFile(tmp_path / "survey.csv", dictionary and tmp_path / "words.csv", missing)

    return saved
