from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from realtask.analysis.design.cells import DESIGN, Cell
from realtask.analysis.design.measures import split_name
from realtask.analysis.design.outline import Choice, People
from realtask.analysis.design.people import build_model, check_people, play
from realtask.analysis.design.people.calibrate import centred
from realtask.analysis.design.people.conditions import designs_of
from realtask.analysis.design.people.model import BLOCK, ITEM, PERSON
from realtask.analysis.errors import InputError
from realtask.analysis.power.batch import Batch
from realtask.analysis.power.studies import draw_studies
from support.outlines import arm, met, pair, paper_outline, rating

OUTLINE = paper_outline()
DESIGNS = ["inductive"] * 12 + ["deductive"] * 12
AI_RIGHT = [position not in OUTLINE.error_positions for position in range(1, 25)]
ITEMS = range(24)


def scores(outline, population, arm_name, *names, people=30_000):
    """For each name, [person, inductive or deductive or both]."""
    chosen = next(each for each in outline.arms if each.name == arm_name)
    models, sizes = {arm_name: build_model(outline, population, arm_name)}, {arm_name: people // 30}
    alone, wanted = outline.model_copy(update={"arms": [chosen]}), [split_name(n)[0] for n in names]
    batch = Batch(alone, draw_studies(alone, models, wanted, sizes, 30, [1]).these)
    cells = [Cell((arm_name,), within=((DESIGN, design),)) for design in designs_of(chosen)]
    found = (batch.groups(name, [*cells, Cell((arm_name,))])[0] for name in names)
    return [score[~np.isnan(score[..., -1])] for score in found]


@pytest.mark.parametrize(
    ("arm_name", "measure", "means", "f", "n"),
    [  # Buçinca et al. (2020), section 4.
        ("proxy", "appropriateness", (0.83, 0.79), 13.68, 183),
        ("proxy", "appropriateness_ai_wrong", (0.47, 0.50), 1.02, 183),
        ("proxy", "trust", (3.55, 3.40), 5.37, 183),
        ("proxy", "mental_demand", (2.79, 2.94), 7.75, 183),
        ("actual", "accuracy_ai_right", (0.78, 0.81), 1.13, 65),
        ("actual", "accuracy_ai_wrong", (0.63, 0.48), 7.02, 65),
        ("actual", "trust", (3.44, 3.68), 5.96, 65),
        ("actual", "helpfulness", (3.65, 3.92), 3.66, 65),
    ],
)
def test_the_population_has_the_papers_means_and_about_its_noise(arm_name, measure, means, f, n):
    (score,) = scores(OUTLINE, "paper", arm_name, measure)
    assert score[:, :2].mean(axis=0) == pytest.approx(means, abs=0.02 * score[:, 0].std())
    implied_sd = abs(means[0] - means[1]) * (n / f) ** 0.5
    assert (score[:, 0] - score[:, 1]).std() == pytest.approx(implied_sd, rel=0.2)


def test_people_played_one_at_a_time_are_the_same_population():
    rng = np.random.default_rng(0)
    people = [
        play(OUTLINE, "paper", "actual", met(DESIGNS, AI_RIGHT, rng.permutation(ITEMS)), 5, i)
        for i in range(3000)
    ]
    wrong = np.array([person.correct for person in people])[:, ~np.array(AI_RIGHT)]
    trust = np.array([person.ratings["trust"] for person in people]).reshape(-1, 2, 12).mean(2)
    chose = np.array([person.choices["preference"] == "deductive" for person in people])
    assert wrong.reshape(-1, 2, 3).mean(axis=(0, 2)) == pytest.approx([0.63, 0.48], abs=0.02)
    assert trust.mean(axis=0) == pytest.approx([3.44, 3.68], abs=0.05)
    assert chose.mean() == pytest.approx(0.63, abs=0.025)
    assert np.mean([person.attentive for person in people]) == pytest.approx(0.91, abs=0.02)
    assert np.corrcoef(chose, trust[:, 1] - trust[:, 0])[0, 1] > 0.2


def test_an_item_is_as_easy_for_everyone():
    def by_item(first):
        numbers = range(first, first + 300)
        people = [
            play(OUTLINE, "null", "actual", met(DESIGNS, AI_RIGHT, ITEMS), 5, i) for i in numbers
        ]
        return np.mean([person.correct for person in people], axis=0)

    assert np.corrcoef(by_item(0), by_item(300))[0, 1] > 0.8


@pytest.mark.parametrize(("population", "arm_name"), [("null", "actual"), ("paper", "no_ai")])
def test_conditions_change_nothing_without_effects_or_without_an_ai(population, arm_name):
    for person in range(20):
        one = play(OUTLINE, population, arm_name, met(DESIGNS, AI_RIGHT, ITEMS), 1, person)
        other = play(
            OUTLINE, population, arm_name, met(DESIGNS[::-1], [False] * 24, ITEMS), 1, person
        )
        assert (one.correct, one.ratings, one.rt_ms) == (other.correct, other.ratings, other.rt_ms)


def test_null_people_are_alike_in_every_arm():
    arms = [scores(OUTLINE, "null", each.name, "accuracy")[0][:, -1] for each in OUTLINE.arms]
    assert np.ptp([score.mean() for score in arms]) < 0.005
    assert np.ptp([score.std() for score in arms]) < 0.005


def test_what_is_not_stated_makes_no_effect():
    (score,) = scores(OUTLINE, "paper", "no_explanation", "helpfulness")
    assert score[:, -1].mean() == pytest.approx((3.65 + 3.92) / 2, abs=0.02)


@pytest.mark.parametrize(
    ("given", "other"), [("_ai_wrong", "_ai_right"), ("_ai_right", "_ai_wrong")]
)
def test_an_effect_on_some_trials_stays_off_the_others(given, other):
    people = {"mine": People(means={"actual": {"accuracy" + given: pair(0.3, 0.55)}})}
    outline, names = paper_outline(people=people), ["accuracy" + given, "accuracy" + other]
    stated, unstated = (s[:, :2].mean(axis=0) for s in scores(outline, "mine", "actual", *names))
    assert stated == pytest.approx([0.3, 0.55], abs=0.01)
    assert unstated == pytest.approx([0.68, 0.68], abs=0.01)
    elsewhere = [score.mean() for score in scores(outline, "mine", "no_explanation", *names)]
    assert elsewhere == pytest.approx([0.425, 0.68], abs=0.01)


@pytest.mark.parametrize(("stated", "expected"), [(None, 0.44), (1, 1), (0, 0)])
def test_designs_suit_items_by_the_stated_log_odds_and_keep_their_means(stated, expected):
    people = {"mine": People(means={"a": {"accuracy": 0.7}}, item_by_design_sd=stated)}
    outline = paper_outline(arms=[arm("a")], people=people, items=240)
    model = build_model(outline, "mine", "a")
    spread = model.spread.copy()
    spread[[PERSON, BLOCK, ITEM]] = 0  # As in a mixed model, the odds are those of one person.
    models = {"a": centred(replace(model, spread=spread), [0])}
    cohorts = draw_studies(outline, models, ["accuracy"], {"a": 10_000}, 1, [0]).these
    cell = np.array([2 * c.item[:, 0].T + c.condition[:, 0].T for c in cohorts])
    right = np.array([c.answers["accuracy"].value[:, 0].T for c in cohorts])
    odds = logit(np.bincount(cell.ravel(), right.ravel()) / np.bincount(cell.ravel()))
    assert odds.std() == pytest.approx(np.hypot(expected, (500 * 0.7 * 0.3) ** -0.5), rel=0.1)
    assert [right[cell % 2 == design].mean() for design in (0, 1)] == pytest.approx(
        [0.7, 0.7], abs=0.01
    )


def test_people_played_one_at_a_time_meet_the_same_suited_items():
    outline = paper_outline(people={"mine": People(item_by_design_sd=1)}, items=30)
    bank = range(30)

    def by_item(design, first):
        found = np.full((200, len(bank)), np.nan)
        for person, row in enumerate(found, first):
            hand = np.random.default_rng(person).permutation(len(bank))[:24]
            plan = met([design] * 24, AI_RIGHT, hand)
            row[hand] = play(outline, "mine", "actual", plan, 5, person).correct
        return np.nanmean(found, axis=0)

    gaps = [by_item("inductive", first) - by_item("deductive", first) for first in (0, 200)]
    assert np.corrcoef(gaps)[0, 1] > 0.8
    assert abs(np.mean(gaps)) < 0.03


def test_stated_spreads_are_met_without_moving_the_means():
    people = People(
        means={"actual": {"trust": pair(3, 3.5)}},
        sd={"actual": {"trust": 0.6}},
        difference_sd={"actual": {"trust": 1.0}},
    )
    (trust,) = scores(paper_outline(people={"mine": people}), "mine", "actual", "trust")
    assert trust.mean(axis=0) == pytest.approx([3, 3.5, 3.25], abs=0.02)
    assert (trust[:, 2].std(), np.diff(trust[:, :2]).std()) == pytest.approx((0.6, 1), rel=0.03)


def test_a_scales_items_correlate_and_average_to_its_mean():
    ratings = [rating("load", 12, 0, 100, items=["a", "b"]), rating("other", 12, 0, 100)]
    people = {"mine": People(means={"only": {"load": 80}})}
    outline = paper_outline(arms=[arm("only", ratings=ratings)], people=people)
    load, a, b, other = (
        s[:, -1] for s in scores(outline, "mine", "only", "load", "a", "b", "other")
    )
    assert load.mean() == pytest.approx(80, abs=0.5)
    assert np.corrcoef(a, b)[0, 1] > np.corrcoef(a, other)[0, 1] + 0.2
    rated = play(outline, "mine", "only", met(DESIGNS, AI_RIGHT, ITEMS), 0, 0).ratings
    assert rated["load"][0] == (rated["a"][0] + rated["b"][0]) / 2


def test_three_designs_are_chosen_in_the_stated_shares():
    only = arm("only", orders=[list("abc"), list("cab")], choices=[Choice(measure="x", prompt="")])
    outline = paper_outline(
        arms=[only],
        blocks=3,
        trials_per_block=8,
        people={"mine": People(choices={"only": {"x": {"a": 0.6, "b": 0.3}}})},
    )
    (chosen,) = scores(outline, "mine", "only", "choice_x")
    assert chosen[:, :3].mean(axis=0) == pytest.approx([0.6, 0.3, 0.1], abs=0.01)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"means": {"actul": {}}}, "unknown arm 'actul'"),
        ({"means": {"actual": {"trusts": 3}}}, "unknown measure 'trusts'"),
        ({"means": {"actual": {"trust": {"visual": 3}}}}, "unknown design 'visual'"),
        ({"means": {"actual": {"trust": 6}}}, "outside 1 to 5"),
        ({"means": {"actual": {"accuracy": 0.9, "accuracy_ai_wrong": 0.1}}}, "mean of 1.17"),
        ({"choices": {"actual": {"preference": pair(0.6, 0.6)}}}, "sum to 1"),
        ({"sd": {"actual": {"trust": 0}}}, "above 0"),
        ({"means": {"actual": {"trust": float("nan")}}}, "finite number"),
        ({"difference_sd": {"no_ai": {"accuracy": 0.2}}}, "meets two designs"),
    ],
)
def test_a_mistake_in_a_population_is_named(stated, message):
    with pytest.raises(InputError, match=message):
        check_people(paper_outline(people={"mine": People(**stated)}))


def test_an_unknown_population_lists_the_known_ones():
    with pytest.raises(InputError, match="paper, null"):
        play(OUTLINE, "papr", "actual", met(DESIGNS, AI_RIGHT, ITEMS), 0, 0)
