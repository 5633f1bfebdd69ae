"""Predictors that give the answer away, and outcomes that are worded in reverse."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from realtask.stimuli.survey.direction import find_opposed
from realtask.stimuli.survey.factors import find_loadings
from realtask.stimuli.survey.leaks import find_leaks
from realtask.stimuli.survey.table import Survey, Variable

SCALE = ["Q10a", "Q10b", "Q10c", "Q10d"]
TOTALS = {
    "sum of those answered": lambda items: items.sum(axis=1),
    "sum if all are answered": lambda items: items.sum(axis=1, skipna=False),
    "mean": lambda items: items.mean(axis=1).round(2),
    "mean in whole points": lambda items: items.mean(axis=1).round(),
    "weighted": lambda items: items.fillna(3) @ np.linspace(0.3, 0.9, items.shape[1]),
}


def leaks(table, outcomes):
    columns = {name: table[name].to_numpy(float) for name in table}
    return find_leaks({name: columns.pop(name) for name in outcomes}, columns, list(table))


def opposed(survey, declared=()):
    variables = {name: Variable(name=name, reversed=name in declared) for name in survey.variables}
    survey = replace(survey, variables=variables)
    return find_opposed(survey, find_loadings(survey))


@pytest.fixture
def items(survey):
    """With reversed questions turned round, as they are before they are added up."""
    answers = pd.DataFrame(survey.answers).head(1000)
    return answers.apply(lambda own: 6 - own if survey.variables[own.name].reversed else own)


@pytest.mark.parametrize("total", TOTALS.values(), ids=TOTALS)
def test_a_total_is_found_but_a_close_predictor_is_not(survey, items, total):
    score, trait = total(items[SCALE]), items[SCALE].mean(axis=1)
    last_year = trait + np.random.default_rng(0).normal(0, trait.std() / 5, len(trait))
    assert score.corr(last_year) > 0.9
    table = pd.DataFrame(survey.answers).head(1000).assign(score=score, last_year=last_year)
    assert leaks(table, SCALE) == {
        "score": "it is a sum or mean of the outcomes Q10a, Q10b, Q10c, Q10d"
    }
    assert leaks(table, ["Q10d"]) == {
        "score": "it is a sum or mean of the outcome Q10d and 3 other columns"
    }
    assert leaks(table, ["score"]) == dict.fromkeys(SCALE, "it is counted in the outcome score")
    assert leaks(table, ["Q11a"]) == {}


def test_totals_of_totals_and_flags_cut_from_them(items):
    own, other = (items.filter(like=topic).sum(axis=1) for topic in ("Q10", "Q11"))
    whole = items.sum(axis=1, skipna=False)
    table = items.assign(own=own, z=(own - 9) / 4, other=other, both=own + other, whole=whole)
    table = table.assign(case=own >= 14, mild=own.between(9, 13), other_case=other >= 14)
    found = leaks(table, SCALE)
    assert set(found) == {"own", "z", "both", "whole", "case", "mild"}
    assert found["case"] == "it marks a range of own"


def test_a_change_score_leaks_but_its_baseline_does_not():
    before, change, age = np.random.default_rng(0).integers(0, 20, (3, 500))
    table = pd.DataFrame({"age": age, "before": before, "after": before + change, "change": change})
    assert list(leaks(table, ["after"])) == ["change"]
    as_a_scale = table[["age", "before", "change", "after"]]
    assert list(leaks(as_a_scale, ["after"])) == ["before", "change"]


def test_rare_counts_are_not_alike_for_sharing_their_zeros():
    this_year = np.r_[np.random.default_rng(0).integers(1, 6, 50), np.zeros(1950)]
    last_year = this_year + (np.arange(2000) < 12)
    assert leaks(pd.DataFrame({"now": this_year, "before": last_year}), ["now"]) == {}


def test_undeclared_reversals_are_found_and_declared_ones_set_the_direction(survey):
    worded_in_reverse = {name for name, each in survey.variables.items() if each.reversed}
    assert opposed(survey, worded_in_reverse) == {}
    forgotten = opposed(survey, worded_in_reverse - {"Q10d"})
    assert list(forgotten) == ["Q10d"] and forgotten["Q10d"].other.startswith("Q10")
    turned = opposed(survey, worded_in_reverse - {"Q10d"} | {"Q10a"})
    assert "Q10b" in turned and "Q10d" not in turned


def test_reversing_the_opposites_leaves_nothing_opposed(survey):
    found = opposed(survey)
    opposites = {name for each in found.values() for name in each.opposites}
    assert set(SCALE) <= opposites | found.keys()
    assert not opposites & found.keys() and opposed(survey, opposites) == {}
    assert opposed(survey, ["Q10a"])["Q10b"].opposites == []


def test_on_a_real_survey(reference_data):
    table = pd.read_csv(reference_data / "survey/spi.csv")
    about = pd.read_csv(reference_data / "survey/spi_dictionary.csv", index_col="column")
    outcomes = list(about.index[about.B5 == "Neuro"])
    assert leaks(table, outcomes) == {}
    scales = {name: table[own.index].sum(axis=1) for name, own in about.groupby("L27")}
    assert set(leaks(table.join(pd.DataFrame(scales)), outcomes)) == set(about.L27[outcomes])

    answers = table[outcomes].to_numpy(float).T
    survey = Survey("", {name: Variable(name=name) for name in outcomes}, answers, [], answers[:0])
    # The questions that describe a calm person. Three of them make a factor of their own.
    calm = about.item.str.match("Seldom|Rarely|Am not|Experience very few|Think that my moods")
    assert list(opposed(survey)) == [name for name in outcomes if calm[name]]
    assert opposed(survey)["q_176"].opposites == [name for name in outcomes if not calm[name]]
