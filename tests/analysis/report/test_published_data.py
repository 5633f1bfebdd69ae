"""Published data sets, through `realtask import`, against values computed in R."""

import pandas as pd
import pytest
from pytest import approx
from typer.testing import CliRunner

from realtask.analysis import analyze
from realtask.analysis.tables import Tables
from realtask.harness.cli.main import app
from support.advice_tables import answers, row, words


@pytest.fixture
def imported(reference_data, tmp_path):
    def run(file, maps, options="", out="tables"):
        mapped = [part for pair in maps.split() for part in ("--map", pair)]
        command = ["import", str(reference_data / "trials" / file), *mapped, *options.split()]
        result = CliRunner().invoke(app, [*command, "--out", str(tmp_path / out)])
        assert result.exit_code == 0, result.exception
        return tmp_path / out

    return run


def means(report, measure, arms, **more):
    return [row(report, scope=arm, measure=measure, effect="mean", **more).estimate for arm in arms]


def test_dating(imported):
    """Lu and Yin (CHI 2021). aov(y ~ arm) on people's means; the first F is also the authors'."""
    maps = (
        "participant=workerId arm=idpAgreement position=taskId truth=decision ai=prediction "
        "first_answer=selfPrediction answer=finalPrediction"
    )
    report = analyze(imported("dating_trials.csv", maps, "--where taskId>=22"))
    agreement = row(report, measure="agreement", test="one-way ANOVA")
    assert [agreement.statistic, agreement.df1, agreement.df2, agreement.p] == approx(
        [3.6652, 2, 298, 0.0268], abs=5e-5
    )
    assert row(report, measure="accuracy", test="one-way ANOVA").statistic == approx(
        0.7752, abs=5e-5
    )
    assert means(report, "over_reliance", ["40", "70", "100"]) == approx(
        [0.503, 0.6195, 0.6], abs=5e-4
    )


def test_loans(imported):
    """He, Aishwarya and Gadiraju (IUI 2025)."""
    maps = (
        "participant=participant arm=condition item=item truth=truth ai=ai_advice "
        "first_answer=initial answer=final rating.trust=trust"
    )
    report = analyze(imported("loans.csv", maps))
    assert means(report, "accuracy", ["control", "dashboard", "chatxai"]) == approx(
        [0.623, 0.652, 0.674], abs=5e-4
    )
    assert answers(report)[2] == "cannot_tell"
    assert "from 3 trials per arm" in words(report)
    rsr = row(report, scope="control", measure="rsr")
    assert rsr.estimate == approx(0.745, abs=5e-4)
    assert rsr.estimate * rsr.n / 61 == approx(0.574, abs=5e-4)  # The authors scored 0/0 as 0.
    # afex 1.2: aov_ez("participant", "correct", between = "arm", within = "ai_right")
    for effect, f in [("arm", 2.38173), ("ai_correct", 1316.119), ("arm x ai_correct", 9.83587)]:
        found = row(report, test="mixed ANOVA", effect=effect)
        assert (found.statistic, found.df2) == approx((f, 301), rel=3e-6)
    # sandwich 3.0.2, on these two arms: vcovCL(lm(correct ~ arm), ~ participant + item, "HC0")
    pair = {"measure": "accuracy", "effect": "arm: chatxai - control"}
    found = row(report, general=True, role="confirmatory", **pair)
    assert [found.estimate, found.estimate / found.statistic] == approx(
        [0.05124, 0.05339], rel=1e-3
    )
    # lme4 1.1-31, whose nAGQ = 0 is a little coarser than GPBoost's fit:
    # glmer(correct ~ arm + (1|participant) + (1|item) + (1|item:arm), family = binomial, nAGQ = 0)
    model = row(report, statistic_type="z", **pair)
    assert [model.estimate / model.statistic, model.p] == approx([0.256, 0.080], abs=0.006)
    assert float(model.note.split("item x arm")[1].rstrip(".")) == approx(0.445, abs=0.005)


@pytest.mark.parametrize("as_one_study", [False, True])
def test_apartments(imported, as_one_study):
    """Poursabzi-Sangdeh et al. (CHI 2021). aov(y ~ arm) on people's means."""
    maps = "participant=worker_id arm=condition item=q_id truth=actual_price ai=model_pred"
    options = "--missing -1 --where q_id<10 --where condition!=C4"
    if as_one_study:
        both = f"{maps} answer=final_pred proxy_answer=user_model_pred"
        report = analyze(imported("apartments.csv", both, options))
    else:
        report = analyze(
            imported(
                "apartments.csv",
                f"{maps} answer=user_model_pred",
                f"{options} --task proxy",
                "proxy",
            ),
            imported("apartments.csv", f"{maps} answer=final_pred", options, "actual"),
        )
    for task, errors, f in [
        ("proxy", [0.206, 0.132, 0.2395, 0.261], 57.637),
        ("actual", [0.232, 0.233, 0.2345, 0.248], 2.425),
    ]:
        prefix, study = (
            (f"{task}: ", "apartments") if as_one_study else ("", f"apartments ({task})")
        )
        arms = [f"{prefix}C{n}" for n in range(4)]
        assert means(report, "abs_error", arms, study=study) == approx(errors, abs=5e-4)
        found = row(
            report,
            study=study,
            scope=f"{prefix}C0 vs C1 vs C2 vs C3",
            measure="abs_error",
            test="one-way ANOVA",
        )
        assert (found.statistic, found.df1, found.df2) == approx((f, 3, 994), abs=5e-4)
    assert found.p == approx(0.064, abs=5e-4)
    assert answers(report)[0] == "unsupported"


def test_plans_with_a_covariate(imported, reference_data):
    """He, Demartini and Gadiraju (CHI 2025). afex 1.2, with propensity centred:
    aov_ez("participant", "confidence_plan", between = c("planning", "execution"),
           covariate = "propensity", factorize = FALSE)"""
    rows = pd.read_csv(reference_data / "trials" / "plans.csv")
    names = {name: f"factor.{name}" for name in ("planning", "execution")}
    names["propensity"] = "covariate.propensity"
    people = rows.groupby("participant")[list(names)].first().rename(columns=names).reset_index()
    ratings = rows[["participant"]].assign(measure="confidence", value=rows.confidence_plan)
    report = analyze(Tables(people, ratings=ratings))
    for effect, f in [("planning", 13.9378), ("propensity", 37.9221)]:
        found = row(report, test="ANCOVA", effect=effect)
        assert (found.statistic, found.df1, found.df2) == approx((f, 1, 243), abs=5e-5)
