"""`realtask power` against a loop of pingouin, and against lme4, on the same simulated studies.

Our time covers simulating the studies, every test over people and over items, and the verdicts.
The others are given the studies for nothing, and do less: pingouin the tests over people, and lme4
three of the tests over items. All times are CPU time.
"""

import io
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pingouin
from scipy import stats
from simulated import tables_of

from realtask.analysis.power import simulate_power
from realtask.analysis.power.batch import Batch
from realtask.analysis.power.simulation import Simulation
from realtask.analysis.power.studies import Studies, arm_sizes, draw_studies
from realtask.analysis.power.values import OF_ANSWERS
from realtask.harness.study.load import load_study

PEOPLE = 300
OUR_STUDIES = 2000
LOOPED_STUDIES = 40  # The others' cost for each study is constant, and 2,000 would take hours.
FITTED = ("accuracy", "accuracy_ai_right", "accuracy_ai_wrong")  # By design, in the actual task.


def pingouin_p(test: str, groups: list[np.ndarray]) -> float:
    """One test on one study, as an analyst would write it. Groups are [person, design]."""
    tables = [pd.DataFrame(group).dropna() for group in groups]
    if test == "repeated_anova":
        return float(pingouin.rm_anova(tables[0])["p_unc"].iloc[0])
    if test == "welch_anova":
        long = pd.concat(pd.DataFrame({"y": t[0], "arm": i}) for i, t in enumerate(tables))
        return float(pingouin.welch_anova(long, dv="y", between="arm")["p_unc"].iloc[0])
    if test == "welch_interaction":
        proxy, actual = (table[0] - table[1] for table in tables)
        return float(pingouin.ttest(proxy, actual, correction=True)["p_val"].iloc[0])
    return float(stats.binomtest(int(tables[0][0].sum()), len(tables[0])).pvalue)


def versus_pingouin(simulation: Simulation, studies: Studies) -> dict:
    batch, alpha = Batch(simulation.outline, studies.these), simulation.outline.analysis.alpha
    scores = [batch.groups(test.measure, test.cells) for test in simulation.tests]
    for test, groups in zip(simulation.tests, scores, strict=True):
        if test.effect == "design x ai_correct":  # The effect of design on right less wrong.
            groups[0] = groups[0][..., ::2] - groups[0][..., 1::2]
    start = time.process_time()
    looped = np.array(
        [
            [
                pingouin_p(test.test, [group[study] for group in groups])
                for test, groups in zip(simulation.tests, scores, strict=True)
            ]
            for study in range(batch.studies)
        ]
    )
    seconds = time.process_time() - start
    p = simulation.p_over_people(studies)[0]
    if differing := int(((p < alpha) != (looped < alpha)).sum()):
        raise AssertionError(f"{differing} of {p.size} decisions differ from pingouin's.")
    return {
        "pingouin_ms_a_study": 1000 * seconds / batch.studies,
        "equal_decisions": p.size,
        "largest_difference_in_p": float(np.abs(p - looped).max()),
    }


def glmer_fits(simulation: Simulation, studies: Studies) -> pd.DataFrame:
    """A row for each study and measure, with its `p` and `seconds`."""
    parts = []
    for study in range(len(studies.sampled[0].kept)):
        tables = tables_of(simulation.outline, studies.sampled, study)
        kept = tables.participants.query("arm == 'actual' and excluded.isna()").participant
        trials = tables.trials[tables.trials.participant.isin(kept)]
        trials = trials.assign(study=study, correct=trials.correct.astype(int))
        is_right = trials.ai == trials.truth
        among = (trials, trials[is_right], trials[~is_right])
        parts += [rows.assign(measure=name) for name, rows in zip(FITTED, among, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(parts).to_csv(path := Path(folder) / "trials.csv", index=False)
        command = ["Rscript", Path(__file__).with_name("power_lme4.R"), path]
        return pd.read_csv(io.BytesIO(subprocess.check_output(command)))


def versus_lme4(simulation: Simulation, studies: Studies, ours: pd.DataFrame) -> dict:
    fits, alpha = glmer_fits(simulation, studies), simulation.outline.analysis.alpha
    evidence = simulation.evidence(Batch(simulation.outline, studies.sampled))
    powers = {}
    for test, power in zip(simulation.tests, ours["power_items"], strict=True):
        if (test.scope, test.effect) == ("actual", "design") and test.measure in FITTED:
            theirs = fits[fits.measure == test.measure].sort_values("study").p.to_numpy() < alpha
            own = evidence[test.key].whole.p < alpha
            powers[test.measure] = {
                "lme4": theirs.mean(),
                "ours": own.mean(),
                "same_decision": (own == theirs).mean(),
                "ours_over_all_studies": power,
            }
    return {"lme4_ms_a_study": 1000 * fits.seconds.sum() / fits.study.nunique(), "power": powers}


def measure(
    looped_studies: int = LOOPED_STUDIES, our_studies: int = OUR_STUDIES, with_lme4: bool = True
) -> dict:
    outline = load_study("nutrition").outline()
    start = time.process_time()
    power = simulate_power(outline, "paper", [PEOPLE], our_studies)
    ours = 1000 * (time.process_time() - start) / our_studies

    simulation, sizes = Simulation.of(outline, "paper"), arm_sizes(outline, PEOPLE)
    answers = {*simulation.answered, *OF_ANSWERS}
    studies = draw_studies(outline, simulation.models, answers, sizes, looped_studies, [0])
    found = versus_pingouin(simulation, studies)
    ratios = {"speedup": found["pingouin_ms_a_study"] / ours}
    if with_lme4 and shutil.which("Rscript"):
        found |= versus_lme4(simulation, studies, power.tests)
        ratios["versus_lme4"] = found["lme4_ms_a_study"] / ours
    elif with_lme4:
        print("R is not installed, so lme4 is left out.")
    return {
        "ratios": ratios,
        "people": PEOPLE,
        "tests_a_study": len(simulation.tests),
        "shared_studies": looped_studies,
        "our_ms_a_study": ours,
    } | found


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
