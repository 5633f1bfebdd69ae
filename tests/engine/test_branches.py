"""Quizzes, branches, time limits and events, as the server decides them."""

import json
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from realtask.harness.engine.kinds import KINDS
from realtask.harness.export import tables_of
from realtask.harness.runs.messages import Happening, Reply
from realtask.harness.runs.simulate import Crowd, simulate
from realtask.harness.server.render import Renderer
from support.sessions import arrive, open_sessions
from support.staged import staged_study

QUIZ, RETRY, COOKS, KITCHEN, FIRST_TRIAL = 1, 2, 4, 5, 6


@pytest.fixture(params=["sqlite", "postgresql"])
def sessions(request, tmp_path):
    db = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    opened = open_sessions(staged_study(tmp_path / "study"), tmp_path / "data", db)
    yield opened
    opened.store.close()


def joined(sessions, who):
    token = sessions.token(arrive(sessions, who).person.id)

    def say(step, rt_ms=1000, events=(), **values):
        return sessions.submit(token, [Reply(step=step, values=values, rt_ms=rt_ms)], events)

    say(0)
    return say, token


def test_a_quiz_gives_its_tries_and_no_more(sessions):
    sent = arrive(sessions, "ann").screens
    assert list(sent) == [0, QUIZ]  # Nothing beyond the branch, which would show the right answer.
    assert "last word" in Renderer(sessions.config).screen(sent[QUIZ])["stage"]
    assert "accepted" not in json.dumps(Renderer(sessions.config).screen(sent[QUIZ]))

    say, token = joined(sessions, "ann")
    assert list(say(QUIZ, who="The AI").screens) == [RETRY]
    assert say(QUIZ, who="I do").step == arrive(sessions, "ann").step == RETRY  # A stale tab.
    assert say(RETRY, who="The AI").ending.reason == "screened_out"
    later = [
        Reply(step=RETRY, values={"who": "Me"}),
        Reply(step=3),
        Reply(step=COOKS, values={"cooks": "No"}),
    ]
    assert sessions.submit(token, later).ending.reason == "screened_out"
    assert arrive(sessions, "ann").ending.reason == "screened_out"
    assert sessions.store.holders("live", "", 600) == {}

    say, _ = joined(sessions, "bob")
    assert say(QUIZ, who="Me").step == COOKS
    assert say(RETRY, who="The AI").step == COOKS
    tables = tables_of(sessions.run, "live")
    assert list(tables.participants.status) == ["screened_out", "in_progress"]
    tries = tables.extra["quizzes"].sort_values(["correct", "attempt"])
    assert tries[["attempt", "correct"]].to_numpy().tolist() == [[1, False], [2, False], [1, True]]


def test_a_branch_holds_even_in_one_batch_of_answers(sessions):
    _, token = joined(sessions, "ann")
    given = {
        QUIZ: {"who": "Me"},
        RETRY: {"who": "The AI"},
        COOKS: {"cooks": "No"},
        KITCHEN: {"often": "5"},
    }
    position = sessions.submit(token, [Reply(step=n, values=v) for n, v in given.items()])
    assert position.step == FIRST_TRIAL
    answered = [answer.screen for answer in sessions.store.answers_of(position.person.id)]
    assert answered == ["how", "quiz, try 1", "cooks"]


def test_a_late_answer_is_no_answer_and_a_stale_tabs_events_are_dropped(sessions):
    say, token = joined(sessions, "ann")
    say(QUIZ, who="Me")
    trial = say(COOKS, cooks="Yes").screens[FIRST_TRIAL].record
    assert say(KITCHEN, often="5").step == FIRST_TRIAL
    opened = Happening(step=FIRST_TRIAL, number=0, kind="opened", at_ms=400)
    for _ in range(2):
        sessions.submit(token, [], [opened])
    assert [event.data["kind"] for event in arrive(sessions, "ann").events] == ["opened"]
    told = say(FIRST_TRIAL, answer=trial.truth).screens[FIRST_TRIAL + 1]
    assert [block.text for block in told.panels[-1].blocks] == [
        "You were right.",
        "Your bonus so far: £0.10",
    ]
    say(FIRST_TRIAL + 1)
    late = say(FIRST_TRIAL + 2, 601_000, answer="yes").screens[FIRST_TRIAL + 3]
    assert late.panels[-1].blocks[0].text == "The time ran out."
    sessions.submit(token, [], [opened.model_copy(update={"step": FIRST_TRIAL + 2})])

    tables = tables_of(sessions.run, "live")
    trials = tables.trials
    assert list(trials.timed_out) == list(trials.answer.isna()) == [False, True]
    assert list(trials.advice_opened) == [True, False] and trials.dwell_ms[0] == 600
    events = tables.extra["events"][["stage", "position", "kind", "at_ms"]]
    assert events.to_numpy().tolist() == [["timed", 1, "opened", 400]]


def test_a_new_kind_of_step_is_one_file_and_one_line(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
    code, stage = (
        re.search(rf"```{kind}\n(.*?)```", guide, re.DOTALL)[1] for kind in ("python", "toml")
    )
    module = ModuleType("realtask.harness.steps.recall")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(code, vars(module))
    monkeypatch.setitem(KINDS, *re.search(r'the line `"(.*?)": "(.*?)",`', guide).groups())

    arm = '[stages.work]\ntrials = 4\n[arms.main]\nstages = ["work", "memory"]'
    run = open_sessions(staged_study(tmp_path / "study", stage + arm), tmp_path / "data").run
    assert simulate(run, Crowd(3, "null", 0)) == 3
    assert list(tables_of(run, "simulated").extra["recall"].recalled) == [True] * 3
