"""Incomplete, tiny, constant and mixed data still give a truthful report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from realtask.analysis import analyze
from realtask.analysis.design.outline import AnalysisPlan, Rating
from realtask.analysis.errors import InputError
from realtask.analysis.tables import COLUMNS, Tables
from support.advice_tables import NO_DESIGN, TWO, Arm, answers, made, row, words
from support.outlines import arm, paper_outline, rating

pytestmark = pytest.mark.filterwarnings("error")
RM = "repeated-measures ANOVA"


def outline(**changes):
    orders = [list(order) for order in TWO]
    arms = [
        arm("proxy", task="proxy", orders=orders, ratings=[rating("trust", 4)]),
        arm("actual", orders=orders, ratings=[rating("trust", 4)]),
        arm("alone", assistance="none", orders=[]),
    ]
    return paper_outline(**{"study": "made", "arms": arms} | changes)


@pytest.mark.parametrize("as_empty_cells", [False, True])
def test_someone_who_lacks_a_block_is_named_and_left_out(as_empty_cells):
    tables = made(Arm("actual", 10))
    lost = (tables.trials.participant == "7") & (tables.trials.block == 2)
    tables.trials.loc[lost, ["answer", "correct"]] = None
    report = analyze(replace(tables, trials=tables.trials[as_empty_cells | ~lost]))
    found = row(report, measure="accuracy", effect="design", test=RM)
    assert (found.df1, found.df2, found.n) == (1, 8, 9)
    assert "for lack of a score: 1 person (7)" in words(report)


def test_people_not_trials_give_the_degrees_of_freedom():
    arms = Arm("alone", 18, orders=NO_DESIGN, ai=False, trials=12), Arm("aided", 84, trials=12)
    report = analyze(made(*arms))
    assert row(report, measure="accuracy", test="one-way ANOVA").df2 == 100
    assert report.results.df2.max() <= 100


def test_studies_that_share_ids_are_never_paired():
    proxy, actual = made(Arm("one", 20, "proxy")), made(Arm("one", 20), seed=2)
    report = analyze(proxy, actual)
    gap = row(report, measure="accuracy", test="mixed ANOVA", effect="task x design")
    assert (gap.n, gap.df2) == (40, 38)
    assert "Not randomised" in gap.note
    alone = analyze(actual).results.drop(columns="study")
    beside = report.results[report.results.study == "made (source 2)"].drop(columns="study")
    pd.testing.assert_frame_equal(alone, beside.reset_index(drop=True))


def test_one_folder_may_hold_two_studies():
    both = made(Arm("actual", 6), study="x"), made(Arm("actual", 8), study="y")
    joined = Tables(**{name: pd.concat([getattr(t, name) for t in both]) for name in COLUMNS})
    report = analyze(joined)
    sizes = [row(report, study=s, measure="accuracy", effect="design", test=RM).n for s in "xy"]
    assert sizes == [6, 8]
    with pytest.raises(InputError, match="lists '1' twice"):
        analyze(
            Tables(**{name: frame.assign(study="x") for name, frame in joined.frames().items()})
        )


def test_the_same_people_in_both_tasks_are_paired():
    proxy, actual = made(Arm("all", 15, "proxy")), made(Arm("all", 15), seed=2)
    both = replace(actual, trials=pd.concat([proxy.trials, actual.trials]), ratings=pd.DataFrame())
    found = row(analyze(both), measure="accuracy", effect="task x design", test=RM)
    assert (found.n, found.df2) == (15, 14)


def test_constant_ratings_and_an_arm_without_designs_are_not_estimable():
    tables = made(Arm("actual", 12), Arm("advice", 6, orders=NO_DESIGN))
    report = analyze(replace(tables, ratings=tables.ratings.assign(value=3)))
    trust = row(report, measure="trust", effect="design", test=RM)
    assert np.isnan(trust.p)
    assert trust.note == "Not estimable: every score is 3."
    assert "Design in advice: not estimable, as there are no two designs" in words(report)
    assert row(report, measure="accuracy", effect="design", test=RM).p > 0


def test_reliance_worked_by_hand():
    patterns = ["011", "010", "011", "111", "111", "100", "101", "000"]
    trials = pd.DataFrame(map(list, patterns), columns=["first_answer", "ai", "answer"])
    people = pd.DataFrame({"participant": ["p"]})
    report = analyze(Tables(people, trials.assign(participant="p", truth="1")))
    means = report.results[report.results.effect == "mean"].set_index("measure").estimate
    expected = {"over_reliance": 2 / 3, "under_reliance": 1 / 5, "rair": 2 / 3, "rsr": 1 / 2}
    expected |= {"switching": 3 / 5, "accuracy": 5 / 8, "ai_accuracy": 5 / 8}
    assert means[list(expected)].to_dict() == approx(expected)
    assert "everyone | 62.5% | 62.5% | 0.0 | +12.5 | Not shown" in words(report)


def test_numeric_answers_give_error_and_weight_of_advice():
    columns = ["participant", "truth", "ai", "first_answer", "answer"]
    rows = [["p", 10, 12, 4, 6], ["p", 10, 8, 8, 9], ["p", 5, 6, 2, 9]]
    report = analyze(
        Tables(pd.DataFrame({"participant": ["p"]}), pd.DataFrame(rows, columns=columns))
    )
    assert row(report, measure="abs_error", effect="mean").estimate == approx(3)
    # A quarter of the way; undefined where the two agreed; past the advice counts as all the way.
    assert row(report, measure="weight_of_advice").estimate == approx((0.25 + 1) / 2)


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize("arms", [[Arm("actual", 3)], [Arm("proxy", 1, "proxy"), Arm("actual", 2)]])
def test_three_people_get_no_verdict(arms, described):
    report = analyze(replace(made(*arms), outline=outline() if described else None))
    assert set(answers(report)) <= {"cannot_tell", "not_tested"}
    assert "With only 3 people" in words(report)
    assert not re.search(r"\b(nan|inf)\b", words(report))


def test_the_method_describes_like_arms_together_and_says_who_thought_aloud():
    arms = [arm(name, assistance="advice", orders=[], think_aloud=name == "z") for name in "xyz"]
    tables = made(*(Arm(name, 2, orders=NO_DESIGN) for name in "xyz"))
    text = words(analyze(replace(tables, ratings=pd.DataFrame(), outline=outline(arms=arms))))
    did = "people made their own decisions with the AI's advice."
    assert (
        f"In the arms x (n = 2) and y (n = 2), {did} In the z arm (n = 2), {did} "
        "They thought aloud as they worked."
    ) in text


def test_studies_that_share_a_title_are_told_apart():
    studies = [replace(made(Arm("actual", 1), study=s), outline=outline(study=s)) for s in "xy"]
    title = outline().title
    assert [part.title for part in analyze(*studies).parts] == [f"{title} (x)", f"{title} (y)"]


def test_one_arm_says_what_it_cannot_test():
    report = analyze(replace(made(Arm("actual", 25)), outline=outline()))
    assert answers(report)[0] == "not_tested"
    assert "Anything about alone and proxy: nobody there can be analysed." in words(report)


def test_nobody_finished(tmp_path):
    tables = made(Arm("actual", 4))
    tables.participants["status"] = "in_progress"
    for source in (tables, Tables(outline=outline())):
        report = analyze(source)
        assert report.results.empty
        assert "Nothing yet" in report.write(tmp_path).read_text()
    assert "In progress | 4" in words(analyze(tables))


def test_everyone_left_out_is_accounted_for():
    tables = made(Arm("actual", 12))
    people = tables.participants
    people.loc[0, "status"], people.loc[1, "excluded"] = "abandoned", "too fast"
    people.loc[2, "excluded"], people.loc[3, "simulated"] = "withdrew consent", True
    report = analyze(replace(tables, participants=people.drop(4)))
    assert report.parts[0].summary == "7 of 12 people analysed."
    for line in (
        "Abandoned | 1",
        "Excluded: too fast | 2",
        "Simulated, among real people | 4",
        "Not listed in participants.csv | 5",
    ):
        assert line in words(report)
    assert row(report, scope="actual", measure="trust", test=RM).n == 7
    assert row(report, scope="actual (with excluded people)", measure="trust").n == 8


def test_real_and_simulated_studies_are_not_compared():
    proxy = made(Arm("proxy", 12, "proxy"), study="x")
    proxy.participants["simulated"] = True
    report = analyze(proxy, made(Arm("actual", 12), study="y"))
    assert [(part.study, part.simulated) for part in report.parts] == [("x", True), ("y", False)]


def test_a_scale_gets_its_reliability_and_its_items_no_tests():
    tables = made(Arm("actual", 12))
    items = [tables.ratings.assign(measure=f"q{n}") for n in (1, 2)]
    scale = Rating(measure="trust", prompt="", low=1, high=5, positions=[8, 16], items=["q1", "q2"])
    described = outline(arms=[arm("actual", orders=[["a", "b"]], ratings=[scale])])
    report = analyze(
        replace(tables, ratings=pd.concat([tables.ratings, *items]), outline=described)
    )
    assert row(report, measure="trust", test="Cronbach's alpha").estimate == approx(1)
    assert "q1" not in set(report.results.measure)


def test_declared_families_decide_the_correction():
    tables = made(Arm("proxy", 12, "proxy"), Arm("actual", 12))
    families = {"primary": [{"measure": "accuracy_ai_wrong", "scope": "actual"}]}
    report = analyze(replace(tables, outline=outline(analysis=AnalysisPlan(families=families))))
    primary = row(report, role="confirmatory")
    assert (primary.measure, primary.family, primary.p_adjusted) == (
        "accuracy_ai_wrong",
        "primary",
        primary.p,
    )
    wrong = AnalysisPlan(families={"primary": [{"measure": "speed"}]})
    with pytest.raises(InputError, match=r"analysis\.families\.primary: this study has no test"):
        analyze(replace(tables, outline=outline(analysis=wrong)))


def test_tables_that_contradict_their_study_are_refused():
    with pytest.raises(InputError, match=r"the arm 'other' is not in study\.json"):
        analyze(replace(made(Arm("other", 3)), outline=outline()))


def test_a_rating_asked_outside_the_trials_is_no_opinion_of_a_design():
    tables = made(Arm("actual", 40, orders=(("a",), ("b",)), accuracy={"a": 0.9, "b": 0.3}))
    trait = tables.ratings.assign(measure="curiosity", design=None, block=None, position=None)
    once = Rating(measure="curiosity", prompt="", low=1, high=5, positions=[])
    described = outline(arms=[arm("actual", orders=[["a"], ["b"]], ratings=[once])])
    report = analyze(replace(tables, ratings=trait, outline=described))
    assert answers(report)[2] == "not_tested"
    assert row(report, measure="curiosity", test="Welch's ANOVA").n == 40
