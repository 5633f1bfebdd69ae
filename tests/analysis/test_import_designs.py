"""Factors, stages and covariates, from the command that a user types to the tests' results."""

import shlex

import pytest
from pytest import approx
from typer.testing import CliRunner

from realtask.analysis import analyze
from realtask.analysis.advice.study import prepare
from realtask.analysis.design.sample import take_sample
from realtask.analysis.errors import InputError
from realtask.analysis.options import Options
from realtask.analysis.tables import read_tables
from realtask.harness.cli.main import app


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Saves each keyword as NAME.csv, runs the command, and reads the tables back."""
    monkeypatch.chdir(tmp_path)

    def imported(maps="", options="", file="a.csv", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        mapped = [part for pair in shlex.split(maps) for part in ("--map", pair)]
        command = ["import", str(file), "--out", "out", *mapped, *shlex.split(options)]
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
        return read_tables(tmp_path / "out")

    return imported


def rows(frame, columns):
    return frame[columns.split()].astype(object).fillna("").values.tolist()


def prepared(tables):
    return prepare(take_sample("a", tables), Options())


def anova(results, measure, effect):
    """The first such F is the study's own, ahead of any simple effect."""
    is_classical = results.test.str.contains("ANOVA") & ~results.test.str.contains("Welch")
    found = results[is_classical & (results.measure == measure) & (results.effect == effect)]
    return found[["statistic", "df1", "df2"]].iloc[0].tolist()


DATING = (
    "participant=workerId factor.agreement=idpAgreement position=taskId item=globalId "
    "truth=decision ai=prediction answer=finalPrediction rating.trust=surveyTrust"
)
PUBLISHED = {
    "questions": (
        "factor.model=model factor.assistance=assistance position=trial rating.ease=ease",
        "--where assistance!=attn",
        "accuracy",
        {"model": (6.4923, 3), "assistance": (24.9707, 1), "model x assistance": (7.3708, 3)},
        327,
    ),
    "plans": (
        "factor.planning=planning factor.execution=execution position=trial "
        "rating.confidence_plan=confidence_plan covariate.propensity=propensity",
        "",
        "confidence_plan",
        {"planning": (13.9569, 1), "execution": (1.8334, 1), "planning x execution": (2.6341, 1)},
        244,
    ),
    "advisors": (
        "arm=advisor+justification position=trial rating.woa=woa",
        "",
        "woa",
        {
            "advisor": (0.9679, 1),
            "justification": (1.0286, 1),
            "advisor x justification": (0.1169, 1),
        },
        114,
    ),
    "loans": (
        "factor.support=condition answer=final ai=ai_advice covariate.trust=trust",
        "",
        "accuracy",
        {"support x ai_correct": (9.83587, 4)},
        301,
    ),
    "apartments": (
        "participant=worker_id factor.model=condition item=q_id truth=actual_price "
        "ai=model_pred answer=user_model_pred",
        "--task proxy --missing -1 --where 'q_id<10 and condition!=C4'",
        "abs_error",
        {"model": (57.637, 3)},
        994,
    ),
    "dating_trials": (
        f"{DATING} covariate.faith=faith",
        "--join '{folder}/dating_ratings.csv' --where taskId>=22",
        "agreement",
        {"agreement": (3.6652, 2)},
        298,
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_data_as_factors(imported, reference_data, name):
    """afex 1.2, type III: aov_ez("participant", measure, between = ..., within = ...)."""
    maps, options, measure, expected, df2 = PUBLISHED[name]
    folder = reference_data / "trials"
    results = analyze(imported(maps, options.format(folder=folder), folder / f"{name}.csv")).results
    for effect, (f, df1) in expected.items():
        assert anova(results, measure, effect) == approx([f, df1, df2], rel=1e-5, abs=5e-5)


def two_by_two():
    """Eight simulated people, whose number of right answers is 1, 2, 3, 4, 2, 1, 4 and 4."""
    lines = ["participant,why,sure,truth,answer"]
    for person, right in enumerate([1, 2, 3, 4, 2, 1, 4, 4]):
        levels = f"{['off', 'on'][person // 2 % 2]},{['low', 'high'][person // 4]}"
        lines += [f"{person},{levels},y,{'y' if trial < right else 'n'}" for trial in range(4)]
    return " / ".join(lines)


@pytest.mark.parametrize(
    "maps",
    [
        "factor.why=why factor.sure=sure",
        "design=why+sure",
        "arm=why+sure",
        "design=why+sure factor.why=why factor.sure=sure",
    ],
)
def test_a_factorial_design_comes_out_as_factors(imported, maps):
    """summary(aov(c(1, 2, 3, 4, 2, 1, 4, 4) ~ gl(2, 2, 8) * gl(2, 4)))"""
    results = analyze(imported(maps, a=two_by_two())).results
    assert anova(results, "accuracy", "why") == approx([27, 1, 4])
    assert anova(results, "accuracy", "why x sure") == approx([1 / 3, 1, 4])
    assert not results.effect.isin(["design", "arm"]).any()


def test_joined_columns_that_are_not_crossed_stay_one_condition(imported):
    tables = imported("design=a+b", a="participant,a,b,answer / 1,x,p,y / 2,x,q,y / 3,z,p,n")
    assert not tables.trials.filter(like="factor.").size


def test_factors_and_covariates_from_other_files(imported):
    tables = imported(
        "factor.why=why factor.level=level covariate.age=age covariate.job=job covariate.keen=keen",
        "--join people.csv --join key.csv",
        a="participant,item,answer / 1,a,y / 1,b,n / 2,a,y / 2,b,y",
        people="participant,why,age,job,keen / 1,on,31,nurse,Agree / 2,off,NA,cook,Disagree",
        key="item,truth,level / a,y,easy / b,n,hard",
    )
    assert rows(tables.trials, "factor.why factor.level") == [
        [why, level] for why in ("on", "off") for level in ("easy", "hard")
    ]
    assert rows(tables.participants, "covariate.age covariate.job covariate.keen") == [
        ["31", "nurse", "4"],
        ["", "cook", "2"],
    ]
    assert "1 of 2 people have no covariate.age." in tables.about["notes"]


def test_a_wide_file_of_ratings_names_its_factors_and_has_no_order(imported):
    tables = imported(
        "rating.trust=t_{factor.why} choice.best=best factor.group=group",
        "--join people.csv",
        a="participant,t_on,t_off,best / 1,5,2,ON / 2,4,3,off",
        people="participant,group / 1,p / 2,q",
    )
    assert rows(tables.ratings, "factor.why factor.group value") == [
        ["on", "p", 5],
        ["off", "p", 2],
        ["on", "q", 4],
        ["off", "q", 3],
    ]
    assert tables.choices.choice.tolist() == ["on", "off"]
    assert not tables.about["order_known"]


def test_a_design_whose_name_extends_another_is_not_dropped(imported):
    tables = imported("rating.trust=t_{design}", a="t_bars,t_bars_text,t_bars_time / 5,2,31")
    assert rows(tables.ratings, "design value") == [["bars", 5], ["bars_text", 2]]
    assert any("such as t_bars_time" in note for note in tables.about["notes"])


def test_a_copied_rating_compares_no_levels_that_it_was_copied_across(imported):
    lines = [
        f"{person},{design},{level},y,{person + len(design)},{person}"
        for person in (1, 2)
        for design in ("a", "bb")
        for level in ("easy", "hard")
    ]
    tables = imported(
        "factor.level=level rating.trust=trust rating.effort=effort",
        a=" / ".join(["participant,design,level,answer,trust,effort", *lines]),
    )
    assert rows(tables.ratings, "measure design value") == [
        *(["trust", "a", 2], ["trust", "bb", 3], ["trust", "a", 3], ["trust", "bb", 4]),
        *(["effort", "", 1], ["effort", "", 2]),
    ]
    assert "factor.level" not in tables.ratings


STAGED = (
    "participant,phase,position,why,truth,answer / 1,post,1,on,y,y / 1,post,2,on,y,y / 1,pre,1,,y,n"
    " / 2,post,1,off,y,n / 2,post,2,off,y,y / 2,pre,1,,y,n"
)


def test_a_pre_test_needs_no_level_and_comes_first(imported):
    tables = imported("stage=phase factor.why=why", a=STAGED)
    assert rows(tables.trials, "stage position")[:3] == [["post", 2], ["post", 3], ["pre", 1]]
    assert prepared(tables).rows.pre_test["factor.why"].tolist() == ["on", "off"]


def test_a_column_called_stage_counts_only_when_mapped(imported):
    tables = imported(a="participant,stage,answer / 1,II,y / 1,IV,n")
    assert "stage" not in tables.trials
    assert any("--map stage=stage" in note for note in tables.about["notes"])


def test_someone_who_left_before_any_answer_is_lost_from_their_group(imported):
    tables = imported(
        "factor.why=why answer=q{item}",
        a="participant,why,finished,q1 / 1,on,1,y / 2,off,1,n / 3,off,0, / 4,,0,y",
    )
    assert prepared(tables).rows.people["factor.why"].fillna("").tolist() == [
        "on",
        "off",
        "off",
        "",
    ]


LEVELS = (
    "participant,why,same,one,gaps,slip,age,typo,answer / 1,on,p,x,a,a,30,30,y"
    " / 1,on,p,x,a,b,31,30,n / 2,off,q,x,NA,b,40,4o,y / 3,off,q,x,b,b,50,50,y"
)


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ("covariate.age=age", "row 3 gives participant '1' a second covariate.age.*one value"),
        ("covariate.age=typo", "'4o' is not a number"),
        ("covariate.age=ag{item}", "one column, not a pattern"),
        ("factor.one=one", "only the level 'x'"),
        ("factor.gaps=gaps", "'2' has a row with no factor.gaps.*--recode \"factor.gaps:=none\""),
        ("factor.slip=slip", "participant '1' has a and b"),
        ("factor.why=why factor.same=same", "always change together"),
        ("factor.design=why", "map the column to design"),
        ("covariate.order=why", "already uses the name 'order'"),
        ("'factor.a x b=why'", "read as an interaction"),
        ("factor.why=why covariate.Why=one", "factor.why and covariate.Why have one name"),
        ("factor.=why", "not one of our columns"),
        ("answer= ai=why rating.age=age", "holds people's answers"),
    ],
)
def test_what_cannot_be_analysed_is_refused(imported, maps, message):
    with pytest.raises(InputError, match=message):
        imported(maps, a=LEVELS)


def test_the_ways_out_of_an_empty_level_work(imported):
    named = imported("factor.gaps=gaps", "--recode factor.gaps:=none", a=LEVELS)
    assert named.trials["factor.gaps"].tolist() == ["a", "a", "none", "b"]
    kept = imported("factor.gaps=gaps", "--where gaps!=", a=LEVELS.replace("NA", ""))
    assert kept.trials["factor.gaps"].tolist() == ["a", "a", "b"]


def test_an_edited_table_cannot_put_someone_in_two_groups(imported):
    tables = imported("factor.why=why", a=two_by_two())
    tables.trials.loc[0, "factor.why"] = "on"
    with pytest.raises(InputError, match="'0' has several"):
        analyze(tables)
