"""Factors, contrasts, pre-tests and further measures, on studies whose truth is planted."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from realtask.analysis import analyze
from realtask.analysis.design.outline import AnalysisPlan
from realtask.analysis.errors import InputError
from support.advice_tables import THREE, Arm, made, row, words
from support.planted import Drawn, Truth

pytestmark = pytest.mark.usefixtures("no_logistic_check")


def test_an_interaction_is_found_with_its_simple_effects_and_named_beside_the_verdict():
    report = analyze(Drawn(Truth(152, item_by_design=0.2, interaction=1.2), 0).tables())
    about = {"general": True, "measure": "accuracy"}
    assert row(report, scope="actual: all", effect="design x group", **about).p_adjusted < 0.001
    assert row(report, scope="actual: all", effect="design", role="confirmatory", **about).p > 0.05
    first, second = (
        row(report, scope=f"actual: all: group {group}", effect="design", **about)
        for group in ("first", "second")
    )
    assert first.ci_high < 0 < second.ci_low
    assert "depends on group" in report.frames["headlines"].caveats.iloc[0]


def test_a_planned_contrast_is_the_t_test_of_peoples_weighted_scores():
    """Expected from scipy's `ttest_1samp`."""
    tables = made(Arm("actual", 30, orders=THREE, accuracy={"a": 0.8}))
    weights = {"a": 1, "b": -0.5, "c": -0.5}
    plan = AnalysisPlan(contrasts={"a ahead": {"measure": "accuracy", "weights": weights}})
    report = analyze(tables, plan=plan)
    scores = tables.trials.pivot_table("correct", "participant", "design").astype(float)
    own = scores @ pd.Series(weights)
    found = row(report, effect="a ahead", role="confirmatory")
    assert (found.estimate, found.p) == pytest.approx(
        (own.mean(), stats.ttest_1samp(own, 0).pvalue)
    )
    assert set(report.results.query("role == 'confirmatory'").effect) == {"a ahead"}

    plan = AnalysisPlan(contrasts={"x": {"measure": "accuracy", "weights": {"a": 1, "z": -1}}})
    with pytest.raises(InputError, match=r"design \(a, b, c\) in actual"):
        analyze(tables, plan=plan)


@pytest.mark.parametrize("measure", ["over_reliance", "seconds", "d_prime"])
def test_any_measure_can_be_confirmatory(measure):
    tables = made(Arm("actual", 20))
    tables.trials["rt_ms"] = np.random.default_rng(0).uniform(2000, 5000, len(tables.trials))
    report = analyze(tables, plan=AnalysisPlan(families={"H1": [{"measure": measure}]}))
    assert set(report.results.query("role == 'confirmatory'").measure) == {measure}


def test_change_from_a_pre_test_is_compared_between_designs():
    """Expected from scipy's Welch test of people's gains."""
    tables = made(Arm("actual", 60, orders=(("a", "a"), ("b", "b")), accuracy={"a": 0.8}))
    trials = tables.trials
    trials["stage"] = np.where(trials.block == 1, "pre", "helped")
    scores = trials.pivot_table("correct", ["design", "participant"], "stage").astype(float)
    gains = scores.helped - scores.pre
    report = analyze(tables)
    found = row(
        report, measure="accuracy", effect="design x stage", test="Welch's test of the interaction"
    )
    assert found.p == pytest.approx(stats.ttest_ind(gains["a"], gains["b"], equal_var=False).pvalue)
    main = row(report, measure="accuracy", effect="design", test="Welch's ANOVA")
    assert main.estimate == pytest.approx(scores.helped["a"].mean() - scores.helped["b"].mean())


def test_sensitivity_tells_discernment_from_relying_less():
    """With hit and false-alarm rates h and f, d' is z(h) - z(f) and c is -(z(h) + z(f)) / 2."""
    tables = made(Arm("actual", 60, orders=THREE, trials=40))
    trials = tables.trials
    reliance, discernment = {"a": 0.6, "b": -0.2, "c": 0.6}, {"a": 0.3, "b": 0.3, "c": 0.9}
    is_right = trials.ai == trials.truth
    z = trials.design.map(reliance) + trials.design.map(discernment) * np.where(is_right, 1, -1)
    follows = np.random.default_rng(0).normal(size=len(trials)) < z
    trials["answer"] = trials.ai.where(follows, trials.ai.map({"0": "1", "1": "0"}))
    trials["correct"] = trials.answer == trials.truth
    report = analyze(tables)
    found = {
        (measure, pair): row(report, general=True, measure=measure, contrast=f"a - {pair}").estimate
        for measure in ("d_prime", "criterion")
        for pair in "bc"
    }
    assert list(found.values()) == pytest.approx([0, -1.2, -0.8, 0], abs=0.22)


def test_a_tab_left_open_does_not_move_the_time():
    tables = made(Arm("actual", 20))
    tables.trials["rt_ms"] = np.random.default_rng(0).uniform(3000, 3800, len(tables.trials))
    tables.trials.loc[0, "rt_ms"] = 3 * 3600 * 1000
    report = analyze(tables)
    for general in (False, True):
        found = row(report, general, measure="seconds", effect="design")
        assert -0.3 < found.ci_low < found.ci_high < 0.3
    assert "3.4" in words(report)
