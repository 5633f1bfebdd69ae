"""Planted truths get the right verdict, and null studies get one no more often than claimed."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from realtask.analysis import analyze
from realtask.analysis.crowd.ranking import rank
from realtask.analysis.crowd.sections.importance import most_important
from support.advice_tables import THREE, Arm, answers, made, row, words
from support.planted import Drawn, Truth

pytestmark = pytest.mark.usefixtures("no_logistic_check")
A, B = {"a": 0.8, "b": 0.5}, {"a": 0.5, "b": 0.8}
MISLED = {"reversed", "unsupported", "missed"}


def planted(seed=0, **truth):
    return Drawn(Truth(**{"item_by_design": 0} | truth), seed).tables()


def headline(report, question):
    return report.frames["headlines"].set_index("question").loc[question]


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ({"proxy": 0.6, "actual": -0.6, "liking": 0.8}, ["reversed", "same_winner", "reversed"]),
        ({"proxy": 1.2, "actual": 0.5, "liking": 1}, ["same_winner"] * 3),
        ({"proxy": 0.6, "liking": 0.8}, ["unsupported", "same_winner", "unsupported"]),
        ({"actual": 0.6, "people": 600}, ["missed", "agree", "missed"]),
        ({"people": 600}, ["agree"] * 3),
        ({"people": 12}, ["cannot_tell"] * 3),
        ({"practice": 1.5, "fixed_order": True}, ["confounded"] * 3),
        ({"liking": 0.8, "actual": -0.6}, ["reversed", "same_winner", "reversed"]),
        (
            {"proxy": 0.8, "actual": -0.8, "liking": 0.8, "within": False},
            ["reversed", "same_winner", "reversed"],
        ),
    ],
    ids=str,
)
def test_each_truth_gets_its_answer(truth, expected):
    assert answers(analyze(planted(1, **truth))) == expected


def test_designs_that_differ_only_item_by_item_have_no_winner():
    report = analyze(planted(3, item_by_design=1, people=250))
    about = {"scope": "actual", "measure": "accuracy", "effect": "design", "role": "confirmatory"}
    assert row(report, **about).p < 0.001 and row(report, **about).generalises_to == "people"
    general = row(report, general=True, **about)
    assert general.p > 0.05 and general.generalises_to == "people and items"
    assert answers(report) == ["cannot_tell"] * 3


def test_without_items_the_headline_speaks_of_these_only():
    report = analyze(made(Arm("actual", 60, accuracy=B, trust={"a": 3.8})))
    assert headline(report, "opinion").generalises_to == "people"
    assert "It speaks of these items only" in words(report)


def test_final_choices_count_though_ratings_and_scores_are_level():
    tables = planted(people=600)
    tables.choices.loc[tables.choices.index % 10 > 1, "choice"] = "a"
    assert headline(analyze(tables), "opinion").answer == "unsupported"


def test_practice_with_unequal_dropout_makes_no_winner():
    report = analyze(planted(people=300, practice=2, quitting=0.6))
    about = {"scope": "actual", "measure": "accuracy", "effect": "design", "role": "confirmatory"}
    assert row(report, **about).p < 0.01 < 0.05 < row(report, general=True, **about).p
    assert not MISLED & set(answers(report))
    assert "Loss of people differs by order" in headline(report, "opinion").caveats


def test_a_lead_that_the_loss_of_people_could_explain_is_no_win():
    report = analyze(planted(people=400, within=False, quitting=0.45))
    about = {"scope": "actual", "measure": "accuracy", "effect": "design", "role": "confirmatory"}
    assert row(report, general=True, **about).p < 0.001
    assert not MISLED & set(answers(report))
    assert "Loss of people differs by design" in headline(report, "opinion").caveats
    assert "once the loss of people is allowed for" in words(report)


def test_carry_over_is_named_with_the_first_blocks():
    caveats = headline(analyze(planted(lasting=1)), "opinion").caveats
    assert "Carry-over: accuracy" in caveats and "In first blocks alone" in caveats


def test_a_ceiling_is_named_once_and_misleads_nobody():
    found = headline(analyze(planted(proxy=0.6, actual=0.6, proxy_ease=4.5)), "proxy")
    assert found.answer not in MISLED and found.caveats.count("Ceiling") == 1


def test_no_threat_is_named_where_there_is_none():
    assert set(analyze(planted(actual=0.6)).frames["headlines"].caveats) == {""}


def test_exclusions_that_change_the_answer_are_named():
    tables = planted(actual=0.6, liking=0.8)
    tables.participants.loc[tables.participants.index % 150 > 5, "excluded"] = "failed a check"
    assert "with the excluded people, the answer is “No: the same winner”" in words(analyze(tables))


def test_a_rating_counts_only_once_its_direction_is_known():
    tables = made(Arm("actual", 60, accuracy=A, trust={"a": 3.8}))
    ratings = tables.ratings.assign(measure="effortless")
    tables = replace(tables, ratings=ratings, choices=pd.DataFrame())
    unstated = analyze(tables)
    assert answers(unstated)[2] == "not_tested" and "--higher-is-better" in words(unstated)
    assert answers(analyze(tables, higher_is_better=["effortless"]))[2] == "same_winner"
    assert answers(analyze(tables, lower_is_better=["effortless"]))[2] == "reversed"


def test_a_tie_at_the_top_is_never_called_one_winner():
    top = {"a": 0.85, "b": 0.85, "c": 0.4}
    report = analyze(made(Arm("actual", 30, orders=THREE, accuracy=top, trust={"c": 2})))
    assert answers(report)[2] == "cannot_tell"
    assert "performance leaves a and b at the top" in words(report)


def test_significant_beside_not_significant_is_no_difference():
    small = {"a": 0.7, "b": 0.6}
    report = analyze(
        made(Arm("proxy", 150, "proxy", accuracy=small), Arm("actual", 10, accuracy=small))
    )
    p = {
        s: row(report, scope=s, measure="accuracy", effect="design", role="confirmatory").p
        for s in ("proxy", "actual")
    }
    assert p["proxy"] < 0.001 and p["actual"] > 0.05
    assert answers(report)[0] == "cannot_tell"


def test_agreement_needs_every_difference_inside_the_bound():
    tables = made(Arm("proxy", 300, "proxy"), Arm("actual", 300))
    assert answers(analyze(tables, equivalence_bound=0.6)) == ["agree"] * 3
    assert answers(analyze(tables, equivalence_bound=0.05)) == ["cannot_tell"] * 3


@pytest.mark.parametrize(
    ("b_when_right", "b_when_wrong", "is_reversed"),
    [(0.8, 0.35, True), (0.6, 0.8, False), (0.7, 0.9, True)],
    ids=["level when right", "level overall", "ahead overall"],
)
def test_a_lead_on_the_ais_errors_wins_unless_it_is_a_trade_off(
    b_when_right, b_when_wrong, is_reversed
):
    tables = made(Arm("actual", 90, trust={"a": 3.8}))
    trials = tables.trials
    is_a, is_right = trials.design == "a", trials.ai == trials.truth
    share = np.select([is_a & is_right, is_a, is_right], [0.8, 0.2, b_when_right], b_when_wrong)
    draws = pd.Series(np.random.default_rng(0).random(len(trials)))
    trials["correct"] = draws.groupby([is_a, is_right]).rank(pct=True) <= share  # Exact shares.
    trials["answer"] = trials.truth.where(trials.correct, trials.truth.map({"0": "1", "1": "0"}))
    report = analyze(tables)
    assert (answers(report)[2] == "reversed") == is_reversed
    text = report.parts[0].verdicts[-1].text
    assert ("significantly behind" in text) == (b_when_right < 0.8)
    assert ("a trade-off, not a win" in text) != is_reversed


def test_one_person_gives_no_answer():
    assert answers(analyze(made(Arm("actual", 1)))) == ["not_tested", "not_tested", "cannot_tell"]


def test_a_tie_in_the_crowds_votes_has_no_winner():
    ranking = rank(["T1", "T2", "T3"], ["T2", "T3", "T1"]).rename(columns={"item": "task"})
    assert most_important(ranking).answer == "A tie: T1, T2, T3"


def test_each_persons_preference_stands_beside_their_better_design():
    tables = made(Arm("actual", 12))
    found = (
        analyze(tables)
        .frames["preferences"]
        .query("opinion == 'choice_preference' and performance == 'accuracy'")
    )
    right = tables.trials.pivot_table("correct", "participant", "design", "sum").loc[
        found.participant
    ]
    assert list(found.better) == [
        "a" if a > b else "b" if b > a else "(tie)" for a, b in right.to_numpy()
    ]
    assert list(found.preferred) == list(tables.choices.choice)
    assert "(tie)" in set(found.better)


@pytest.fixture
def calibration(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    return import_module("calibration")


def test_the_calibration_reads_a_study_as_the_report_does(calibration):
    truth = Truth(40, designs=4, liking=1, actual=1, practice=1, quitting=0.4)
    ((reader, headlines),) = calibration.readings(truth, 1)
    report = calibration.find(calibration.study_of(Drawn(truth, 0)))
    assert headlines == [(each.question.name, each.answer) for each in report.headlines]
    for key, found in reader.evidence.items():
        assert found.pair_p_adjusted == pytest.approx(report.reader.evidence[key].pair_p_adjusted)


def test_false_headlines_are_rare_though_designs_differ_item_by_item(calibration):
    rates = calibration.rates(Truth(item_by_design=1), 60)
    assert len(rates) == 4 and max(rate["false"] for rate in rates.values()) < 0.1
