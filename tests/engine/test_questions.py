import pytest

from realtask.harness.engine.questions import InvalidAnswer, Question
from realtask.harness.server.refusals import refusals
from realtask.harness.study.load import load_study
from realtask.harness.study.wording import Wording
from support.authoring import ADVICE, NUMERIC, own_study


def test_text_loses_what_no_output_can_hold_and_keeps_its_words_apart():
    question = Question("why", "Why?", "text")
    typed = "\0 a\0b\ud800\uffff\x08 c\x0cd\x1fe\u00a0f\tg\r\nh\ri 👩\u200d🔬"
    assert question.accept(typed) == "ab c d e\u00a0f\tg\nh\ni 👩\u200d🔬"
    with pytest.raises(InvalidAnswer, match="needs an answer"):
        question.accept("\0 \ufffe")


def test_a_far_limit_is_named_only_to_those_who_pass_it():
    question = Question("n", "How many?", "number", low=0.00001, high=1e12)
    said = refusals(question, Wording(decimal_mark=","))
    assert said["data-empty"] == "Please enter a number of 0,00001 or more."
    assert said["data-outside"] == "Please enter a number from 0,00001 to 1000000000000."


def test_a_translated_study_keeps_its_released_hash(tmp_path):
    words = 'decimal_mark = ","\ntrial = "Frage"\nnext = "Weiter"\ncomparison = "Vergleich"'
    flats = [{"id": n, "truth": 600 + n, "feature.Rooms": n} for n in range(4)]
    study = load_study(own_study(tmp_path, f"{NUMERIC}{ADVICE}[wording]\n{words}", flats))
    assert study.hash == "2d78a2e157061f80"
