"""Sliders and lists of options, from the study file to the tables."""

import pytest

from realtask.harness.engine.questions import InvalidAnswer
from realtask.harness.engine.timeline import passes
from realtask.harness.study.asking import Ask
from support.authoring import ADVICE, BINARY, own_study, problems_of, simulated_tables

SLIDER = Ask(prompt="?", type="slider", low=-1, high=1, step=0.1)
SEVERAL = Ask(prompt="?", type="several", options=["a", "b", "c"])
RANKING = Ask(prompt="?", type="ranking", options=["a", "b", "c"])


@pytest.mark.parametrize(
    ("ask", "stored", "refused"),
    [
        (SLIDER, {"0.30000000000000004": 0.3, "-1": -1}, ["", "0.25", "1.1", "nan", "x"]),
        (SEVERAL, {"c|a": "a | c", "b": "b"}, ["", "a | a", "a | d", "a |"]),
        (RANKING, {"c|a|b": "c | a | b"}, ["", "a | b", "a | b | b", "a | b | c | a"]),
    ],
)
def test_an_answer_is_stored_in_one_spelling_or_refused(ask, stored, refused):
    question = ask.question("q", {}, {})
    assert {given: question.accept(given) for given in stored} == stored
    for given in refused:
        with pytest.raises(InvalidAnswer):
            question.accept(given)


def test_a_quiz_wants_the_exact_list_and_a_branch_wants_one_option():
    def passing(accepted, *answers):
        return [answer for answer in answers if passes({"q": accepted}, {"q": answer})]

    ticked, ranked = (None, "a", "b", "a | c", "a | b | c"), ("a | b | c", "b | a | c", "b | c | a")
    assert passing(SEVERAL.right_answers(["c", "a"], {}), *ticked) == ["a | c"]
    assert passing(SEVERAL.any_of(["c"], {}), *ticked) == ["a | c", "a | b | c"]
    assert passing(RANKING.right_answers(["b", "c", "a"], {}), *ranked) == ["b | c | a"]
    assert passing(RANKING.any_of(["b"], {}), *ranked) == ["b | a | c", "b | c | a"]


def test_simulated_people_answer_each_type_and_follow_its_branch(tmp_path):
    questions = """ask = { sure = "with_answer", used = "end", which = "end", order = "end" }
    [questions]
    sure = { prompt = "?", type = "slider", low = 50, high = 100, step = 5 }
    used = { prompt = "?", type = "several", options = ["Maps", "Chat", "Other"] }
    which = { prompt = "?", type = "line", only_if = { used = "Other" } }
    order = { prompt = "?", type = "ranking", options = ["x", "y"] }
    """
    tables = simulated_tables(own_study(tmp_path, BINARY + ADVICE + questions), 10)
    assert set(tables.frames()["ratings"].query("measure == 'sure'").value) <= set(
        range(50, 101, 5)
    )
    assert (tables.frames()["ratings"].measure == "sure").sum() == 40
    said = tables.frames()["responses"].query("question != 'sure'")
    said = said.pivot(index="participant", columns="question", values="response")
    assert set(said["order"]) == {"x | y", "y | x"}
    assert list(said["which"].notna()) == list(said["used"].str.contains("Other"))
    assert 0 < said["which"].count() < 10


def test_check_names_a_question_that_cannot_be_asked(tmp_path):
    questions = """[questions]
    a = { prompt = "?", type = "slider", low = 0 }
    b = { prompt = "?", type = "slider", low = 0, high = 10, step = 3 }
    c = { prompt = "?", type = "several", options = ["x | y", "z"] }
    d = { prompt = "?", type = "ranking" }
    """
    found = "\n".join(problems_of(own_study(tmp_path, BINARY + ADVICE + questions)))
    for why in ("needs low and high", "whole number of steps", "may hold |", "two or more"):
        assert why in found
