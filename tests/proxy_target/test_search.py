"""The three strategies, and a search as a fold over its events."""

import json
from collections import Counter

import pytest

from realtask.conditions.proxy_target import strategies
from realtask.conditions.proxy_target.proxy import Proxy, neighbours
from realtask.conditions.proxy_target.relevance import Relevance
from realtask.conditions.proxy_target.search import Search
from realtask.harness.protocols.proxy_target.phrases import Phrases

START = Proxy.of([("Q12a", 4, False), ("Q17b", 4, False)])
RATINGS = {"Q12a": 1, "Q13a": 1, "Q17b": 1, "Q18a": 0.5, "Q19a": 0}


@pytest.fixture
def begin(scorer):
    def started(strategy):
        search = Search(scorer, {name: int(name[1:3]) for name in scorer.survey.variables})
        search.start(START, strategy, "macro_f1", RATINGS)
        return search

    return started


def test_performance_first_lists_the_best_21_with_three_of_each_kind(begin):
    search = begin("performance_first")
    listed = search.candidates()
    kinds = Counter(candidate.edit.kind for candidate in listed)
    assert len(listed) == 21 and kinds["threshold"] >= 3 and kinds["deletion"] == 2
    additions = [edit for edit in neighbours(search.survey, START) if edit.kind == "addition"]
    best = sorted((search.score(edit.proxy).value for edit in additions), reverse=True)
    assert [c.score.value for c in listed if c.edit.kind == "addition"] == best[: kinds["addition"]]
    assert [each["score"] for each in search.new[-1]["candidates"]] == [
        c.score.value for c in listed
    ]

    unwanted = listed[0].edit.criterion.variable
    search.exclude(unwanted)
    assert len(search.candidates()) == 21
    assert all(c.edit.criterion.variable != unwanted for c in search.candidates())
    search.exclude(unwanted, False)
    assert search.candidates() == listed


def test_relevance_first_shows_no_score_before_a_choice(begin):
    assert [event["action"] for event in begin("relevance_first").new] == ["started"]


def test_balanced_lists_the_whole_pareto_front_first(begin):
    search = begin("balanced")
    points = {
        edit.proxy: (search.score(edit.proxy).value, search.relevance().of(edit.proxy))
        for edit in neighbours(search.survey, START)
    }
    unbeaten = {
        proxy
        for proxy, (x, y) in points.items()
        if not any(a >= x and b >= y and (a, b) != (x, y) for a, b in points.values())
    }
    listed = search.candidates()
    assert {c.edit.proxy for c in listed[: len(unbeaten)]} == unbeaten
    assert strategies.worth_taking(listed, 0, 0) == listed[: len(unbeaten)]
    assert strategies.worth_taking(listed, 1, 1) == []


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ((0.02, -0.1), "Trades relevance for performance"),
        ((-0.02, 0.1), "Trades performance for relevance"),
        ((0.02, 0.1), "Gains performance and relevance"),
        ((-0.02, 0.001), "Loses performance"),
        ((0.0001, 0), "Changes neither"),
    ],
)
def test_a_trade_is_named(changes, said):
    assert Phrases()(strategies.trade(*changes)) == said


def test_relevance_joins_ratings_and_factor_coverage():
    relevance = Relevance({"a": 1, "c": 1, "d": 0}, {"a": 1, "b": 1, "c": 2, "d": 2, "e": 3})
    proxy = Proxy.of([("b", 1, False), ("e", 1, False)])
    # b takes its factor's 1, and e counts 0. The factors weigh 1 and 0.5, and one is reached.
    assert (relevance.precision(proxy), relevance.coverage(proxy)) == pytest.approx((1 / 2, 2 / 3))
    assert relevance.of(proxy) == pytest.approx(4 / 7)


def test_a_fixed_cutoff_lasts_through_every_edit(begin):
    search = begin("performance_first")
    search.inspect(Proxy(START.criteria, cutoff=2))
    search.adopt()
    cutoffs = {(c.edit.kind, c.edit.proxy.cutoff, c.score.cutoff) for c in search.candidates()}
    assert cutoffs == {("addition", 2, 2), ("threshold", 2, 2), ("deletion", 1, 1)}


def test_going_back_branches_and_the_log_rebuilds_the_state(begin):
    search = begin("performance_first")
    for version, place in [(0, 0), (1, 0), (0, 1), (0, 0)]:
        search.go_back(version)
        search.inspect(search.candidates()[place].edit.proxy)
        search.adopt()
        search.adopt()  # A double click.
    assert [version.parent for version in search.state.versions] == [None, 0, 1, 0]
    assert search.state.current == 1
    search.finish()
    stored = json.loads(json.dumps(search.new))
    assert Search(search.scorer, search.factors, stored).state == search.state
