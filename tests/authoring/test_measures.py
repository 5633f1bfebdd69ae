"""Roles, number questions and versions: from the study file, by simulated people, to the report."""

import pandas as pd
import pytest
from pytest import approx
from typer.testing import CliRunner

from realtask.analysis import analyze
from realtask.analysis.errors import InputError
from realtask.analysis.tables import read_tables
from realtask.harness.cli.main import app
from realtask.harness.study.load import load_study
from support.authoring import (
    ADVICE,
    BINARY,
    NUMERIC,
    messages,
    own_study,
    problems_of,
    simulated_tables,
)
from support.sessions import open_sessions

QUESTIONS = """
[scales.seven]
labels = ["1", "2", "3", "4", "5", "6", "7"]
[questions]
trust = { prompt = "I trust it.", scale = "five" }
liking = { prompt = "I liked it.", scale = "five", role = "opinion" }
mood = { prompt = "I feel well.", scale = "five" }
sure = { prompt = "How sure?", type = "number", low = 0, high = 100 }
age = { prompt = "Age?", type = "number", low = 18 }
job = { prompt = "Job?", options = ["cook", "nurse"] }
[questionnaires.curious]
file = "curious.csv"
scale = "five"
[designs]
a = { use = "text", settings = { column = "reason" } }
b = { use = "text", settings = { column = "reason" }, intro = "Why:" }
[arms.one]
designs = ["a", "b"]
designs_vary = "between"
[arms.one.ask]
curious = "start"
age = "start"
job = "start"
sure = "trial"
trust = "block"
liking = "end"
mood = "end"
"""
CURIOUS = "prompt,reverse\nI like puzzles.,\nThinking tires me.,yes\n"


def study(folder, settings=QUESTIONS, items=6, curious=CURIOUS):
    rows = messages(items, right_reason="Its tone", wrong_reason="Its length")
    return own_study(folder / "study", BINARY + settings, rows, {"curious.csv": curious})


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def joined(folder, people, seed, *more, **changes):
    data = ["--data", folder / "data", "--new-version"]
    run("simulate", study(folder, *more, **changes), "-n", people, "--seed", seed, *data)


def exported(folder):
    run("export", folder / "data", "--out", folder / "tables")
    return read_tables(folder / "tables")


def means(tables, measure):
    return tables.ratings[tables.ratings.measure == measure].groupby("participant").value.mean()


def test_each_question_has_its_role(tmp_path):
    planted = "[people.p.means.one]\nliking = { a = 1.5, b = 4.5 }\nsure = { a = 25, b = 85 }\n"
    joined(tmp_path, 24, 1, QUESTIONS + planted)
    tables = exported(tmp_path)
    people = tables.participants.set_index("participant")
    assert set(people.filter(like="covariate.")) == {
        f"covariate.{name}" for name in ("curious", "age", "job")
    }
    score = (means(tables, "curious_1") + means(tables, "curious_2")) / 2
    assert people["covariate.curious"].astype(float)[score.index].tolist() == approx(list(score))
    assert set(people["covariate.job"]) == {"cook", "nurse"}
    assert "age" not in set(tables.ratings.measure)
    typed = tables.extra["responses"].query("question == 'sure'").response.astype(float)
    assert sorted(typed) == sorted(tables.ratings.query("measure == 'sure'").value)

    report = analyze(tables)
    tests = report.results[report.results.effect == "design"]
    roles = tests.groupby("measure").role.agg(set)
    assert "curious" not in roles and "confirmatory" not in roles["mood"]
    assert all("confirmatory" in roles[name] for name in ("liking", "sure", "trust"))
    main = tests[tests.test == "contrast of cell means"].groupby("measure").p.max()
    assert main[["sure", "liking"]].max() < 0.001
    counted = " ".join(
        v.basis for part in report.parts for v in part.verdicts if "opinions" in v.question
    )
    assert "liking" in counted and "mood" not in counted and "sure" not in counted


def test_any_measure_can_be_confirmatory(tmp_path):
    plan = """
    [analysis]
    moderators = ["curious"]
    families.main = [{ measure = "over_reliance" }, { measure = "seconds" }]
    contrasts.surer = { measure = "sure", weights = { a = -1, b = 1 } }
    """
    joined(tmp_path, 12, 1, QUESTIONS + plan)
    tables = exported(tmp_path)
    assert tables.outline.analysis.moderators == ["curious"]
    confirmatory = analyze(tables).results.query("role == 'confirmatory'")
    assert {"over_reliance", "seconds", "sure"} <= set(confirmatory.measure)
    assert "trust" not in set(confirmatory.measure)


def test_a_question_asked_first_in_one_arm_is_no_outcome_there(tmp_path):
    alone = '[arms.two]\nassistance = "none"\nask = { trust = "start" }\n'
    joined(tmp_path, 16, 1, QUESTIONS + alone)
    tables = exported(tmp_path)
    people = tables.participants
    assert people["covariate.trust"].notna().tolist() == (people.arm == "two").tolist()
    tests = analyze(tables).results.query("measure == 'trust' and role == 'confirmatory'")
    assert set(tests.scope) == {"one"}


def test_check_names_each_mistake_in_the_plan(tmp_path):
    plan = """
    [analysis]
    pre_test = "before"
    moderators = ["curios", "trust"]
    families.main = [{ measure = "over_relience" }, { measure = "rt_ms" }, { measure = "rair" }]
    families.other = [{ measure = "trust", scope = "two" }]
    contrasts.best = { measure = "trust", weights = { a = -1, c = 1 } }
    """
    expected = [
        "moderators: 'curios' is not a covariate.*Did you mean 'curious'",
        "moderators: 'trust' is not a covariate",
        "pre_test: this study has no stages",
        "families.main: 'over_relience' .*Did you mean 'over_reliance'",
        "families.main: write 'seconds'",
        "families.main: nobody would have a score on rair",
        "families.other: this study has no test",
        r"contrasts.best: nothing compares .*design \(a, b\)",
    ]
    found = pd.Series(problems_of(study(tmp_path, QUESTIONS + plan)))
    assert [found.str.contains(each).sum() for each in expected] == [1] * len(found)


@pytest.mark.parametrize("form", ['type = "text"', 'options = ["x", "y"]'])
def test_what_has_no_order_cannot_be_an_opinion(tmp_path, form):
    settings = QUESTIONS.replace('scale = "five", role', f"{form}, role")
    assert "questions.liking" in problems_of(study(tmp_path, settings))[0]


def test_check_notes_what_would_stay_out_of_the_verdict(tmp_path):
    settings = QUESTIONS.replace("mood", "workload")
    notes = "\n".join(load_study(study(tmp_path, settings)).cautions())
    assert "questions.sure is a number" in notes and "questions.workload counts a high" in notes


SEVEN = QUESTIONS.replace('"I trust it.", scale = "five"', '"I rely on it.", scale = "seven"')


def test_versions_say_what_differs_and_never_pool_two_scales(tmp_path):
    joined(tmp_path, 12, 1)
    wider = SEVEN.replace("high = 100", "high = 10").replace('"Why:"', '"Because:"')
    joined(tmp_path, 8, 2, wider, items=8, curious=CURIOUS + "I read a lot.,\n")
    tables = exported(tmp_path)
    said = tables.about["version_differences"]
    assert said[:4] == [
        "The items differ between versions 1 and 2: 2 only in version 2 (m6, m7).",
        "The wording of trust differs: “I trust it.” in version 1, and “I rely on it.” in "
        "version 2.",
        "Of versions 1 and 2, only version 2 asks curious_3.",
        "The wording differs between versions 1 and 2 in designs.b.intro.",
    ]
    assert len(said) == 7 and "trust_v2 is from version 2 (1 to 7" in said[-1]
    people = tables.participants.set_index("participant")
    for name in ("trust", "sure", "curious"):
        met = [set(people.version[means(tables, n).index]) for n in (name, f"{name}_v2")]
        assert met == [{version} for version in tables.about["versions"]]
    assert people[["covariate.curious", "covariate.curious_v2"]].count().tolist() == [12, 8]
    tops = {rating.measure: rating.high for rating in tables.outline.arms[0].ratings}
    assert [tops[name] for name in ("trust", "trust_v2", "sure", "sure_v2")] == [5, 7, 100, 10]

    report = analyze(tables)
    sizes = report.results.query("effect == 'design'").groupby("measure").n.max()
    assert sizes[["trust", "trust_v2", "liking"]].tolist() == [12, 8, 20]
    caveats = report.frames["headlines"].query("question == 'opinion'").caveats.iloc[0]
    assert all(sentence in caveats for sentence in said)


def test_only_what_analysed_people_met_counts_as_a_difference(tmp_path):
    joined(tmp_path, 6, 1)
    joined(tmp_path, 4, 2, QUESTIONS.replace('"five" }', '"five", role = "covariate" }', 1))
    everyone_fails = "[exclusions]\nfaster_than_minutes = 600\n"
    joined(tmp_path, 12, 3, SEVEN + everyone_fails, items=8)
    tables = exported(tmp_path)
    assert tables.about["version_differences"] == []
    assert tables.participants["covariate.trust"].count() == 10
    (trust,) = (r for r in tables.outline.arms[0].ratings if r.measure.startswith("trust"))
    assert (trust.measure, trust.high, len(means(tables, "trust"))) == ("trust", 5, 10)
    assert "versions of the study" not in analyze(tables).frames["headlines"].to_csv()


def test_answers_in_a_new_unit_cannot_join_a_run(tmp_path):
    rows = [row | {"truth": 500 + 100 * n} for n, row in enumerate(messages())]
    simulated_tables(own_study(tmp_path, NUMERIC + ADVICE, rows), 2)
    own_study(tmp_path, NUMERIC.replace("euros", "pounds") + ADVICE, rows)
    with pytest.raises(InputError, match=r"task\.number\.unit has changed"):
        open_sessions(tmp_path, tmp_path / "data", new_version=True)
