import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from math import log
from random import Random
from urllib.parse import parse_qsl

import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from typer.testing import CliRunner

from realtask.analysis.api import analyze
from realtask.analysis.errors import InputError
from realtask.harness.cli.main import app
from realtask.harness.engine.log import CONSENT_REVOKED
from realtask.harness.engine.questions import InvalidAnswer
from realtask.harness.engine.timeline import unpack
from realtask.harness.export import tables_of
from realtask.harness.protocols.crowd import phases
from realtask.harness.protocols.crowd.graph import draw_graph, mended
from realtask.harness.runs.messages import Reply
from realtask.harness.runs.simulate import Crowd, simulate
from realtask.harness.study.load import load_study
from support.sessions import PROLIFIC, arrive, open_sessions


def who(number):
    return f"{number:024x}"


def finish(sessions, person, target=None):
    """Answers as a simulated person would, but for the proposal's target."""
    plan = unpack(sessions.store.timeline(person.id))
    acts = sessions.run.study.play(
        person.cell, plan, "paper", 0, len(sessions.store.participants("live"))
    )
    if target:
        acts[1].values["target"] = target
    replies = [Reply(step=step, values=act.values) for step, act in enumerate(acts)]
    return sessions.submit(sessions.token(person.id), replies)


def fill_phase(sessions):
    """Everyone comes in turn, the proposers first, until the quota is met."""
    for number in count():
        position = arrive(sessions, who(number))
        if position.person and not position.ending:
            is_proposer = position.person.phase == "propose"
            finish(sessions, position.person, f"Secret{number}?" if is_proposer else None)
        elif not position.person and number >= 6:
            return


def reach(sessions, phase):
    while (name := phases.progress(sessions.run, "live").phase) != phase:
        fill_phase(sessions)
        phases.close(sessions.run, "live", name)
    return sessions


def held(sessions, phase):
    return sessions.store.jobs_held("live", phase, 1200)


def tasks_of(sessions, person):
    return [label for job in sessions.store.jobs_of(person.id) for label in job.key if label]


@pytest.fixture
def sessions(small_study, tmp_path):
    return open_sessions(small_study(end=PROLIFIC), tmp_path)


def test_graphs_are_connected_and_as_dense_as_planned():
    sizes = []
    for seed in range(60):
        pairs = draw_graph([str(n) for n in range(50)], 1.5, Random(seed))
        ends = tuple([int(pair[side]) for pair in pairs] for side in (0, 1))
        assert connected_components(coo_array(([1] * len(pairs), ends), shape=(50, 50)))[0] == 1
        sizes.append(len(pairs))
    assert sum(sizes) / 60 == pytest.approx(1.5 * log(50) / 50 * 1225, rel=0.04)


def test_losing_a_task_does_not_split_the_graph():
    assert mended("abde", ["ab", "bc", "cd", "de"]) == [("a", "b"), ("d", "e"), ("a", "d")]
    assert mended("abc", ["ab"]) == [("a", "b"), ("a", "c")]  # Restored after the graph was drawn.


def test_a_numeric_question_needs_a_unit(sessions):
    person = arrive(sessions, who(0)).person
    form = unpack(sessions.store.timeline(person.id))[1]
    values = sessions.run.study.play(person.cell, [form, form], "paper", 0, 0)[0].values
    values |= {"target_type": "numeric", "target_numeric": "3", "target_unit": " "}
    with pytest.raises(InvalidAnswer, match="target_unit needs an answer"):
        form.accept(values)


def test_every_quota_is_met_exactly_and_nobody_meets_their_own_task(sessions):
    reach(sessions, "closed")
    state = sessions.store.facts()["crowd"]["live"]
    assert {pair: n for pair, n in held(sessions, "rank").items() if all(pair)} == {
        tuple(pair): 3 for pair in state["pairs"]
    }
    assert held(sessions, "collect") == {(task, ""): 5 for task in state["selected"]}
    label = {task.proposer: task.label for task in phases.proposals(sessions.run, "live")}
    for number in range(6):
        records = {person.phase: person for person in sessions.store.records_of(who(number))}
        own = label[records.pop("propose").id]
        assert "rank" in records
        assert all(own not in tasks_of(sessions, person) for person in records.values())
        assert 0 < sum(bool(job.versus) for job in sessions.store.jobs_of(records["rank"].id)) <= 3
    arms = Counter(p.arm for p in sessions.store.participants("live") if p.phase == "propose")
    assert arms == {"no_example": 2, "obesity": 2, "savings": 2}
    assert arrive(sessions, who(99)).ending.reason == "study_full"


def test_quotas_hold_under_concurrent_arrivals_and_dropouts(small_study, tmp_path, db, monkeypatch):
    study = small_study(end=PROLIFIC)
    sessions = reach(open_sessions(study, tmp_path, db), "collect")
    desks = [sessions, open_sessions(study, tmp_path, db)]

    def rush(first):
        with ThreadPoolExecutor(8) as pool:
            came = pool.map(lambda n: arrive(desks[n % 2], who(n)).person, range(first, first + 16))
        return [person for person in came if person]

    placed = rush(100)
    assert len(placed) < 16
    assert set(held(sessions, "collect").values()) == {5}
    for person in placed[::2]:
        finish(sessions, person)
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    for person in rush(200):
        finish(sessions, person)
    assert set(tables_of(sessions.run, "live").extra["answers"].task.value_counts()) == {5}


def test_the_last_people_can_reload_after_collecting_has_closed(sessions):
    waiting = arrive(reach(sessions, "collect"), who(50)).person
    phases.close(sessions.run, "live", "collect", early=True)
    assert arrive(sessions, who(51)).ending.reason == "study_full"
    assert arrive(sessions, who(50)).person == waiting
    finish(sessions, waiting)
    assert arrive(sessions, who(50)).ending.code == "DONE1"


def test_a_withheld_proposal_is_replaced_and_never_shown(sessions):
    fill_phase(sessions)
    phases.withhold(sessions.run, "live", phases.proposals(sessions.run, "live")[0].proposer)
    with pytest.raises(InputError, match="5 of 6 proposals"):
        phases.close(sessions.run, "live", "propose")
    fill_phase(sessions)
    with pytest.raises(InputError, match="changed while you were reading"):
        phases.close(sessions.run, "live", "propose", reviewed=[])
    phases.close(sessions.run, "live", "propose")
    phases.withhold(sessions.run, "live", "t02")
    shown = "".join(str(arrive(sessions, who(number)).screens) for number in range(50, 60))
    assert [n for n in range(7) if f"Secret{n}?" in shown] == [2, 3, 4, 5, 6]


def test_erasing_a_proposer_leaves_none_of_their_words(sessions, tmp_path):
    reach(sessions, "collect")
    waiting = arrive(sessions, who(50)).person
    label = tasks_of(sessions, waiting)[0]
    task = next(task for task in phases.proposals(sessions.run, "live") if task.label == label)
    words = task.questions[0].text
    assert words in str(arrive(sessions, who(50)).screens)

    sessions.withdraw(sessions.token(task.proposer))
    shown = str(arrive(sessions, who(50)).screens)
    assert words not in shown
    assert "withdrawn" in shown
    assert finish(sessions, waiting).ending.reason == "finished"
    assert label not in tasks_of(sessions, arrive(sessions, who(51)).person)
    tables = tables_of(sessions.run, "live")
    kept = [
        *(path.read_bytes().decode("latin-1") for path in tmp_path.glob("run.sqlite*")),
        *(
            str(unpack(sessions.store.timeline(person.id)))
            for person in sessions.store.participants("live")
        ),
        *(frame.to_csv() for frame in tables.frames().values()),
        analyze(tables).html(),
    ]
    assert not any(words in text or task.proposer in text for text in kept)
    assert "Secret" in kept[-1]


def test_modes_have_their_own_phases_and_previews_reach_each(sessions):
    assert simulate(sessions.run, Crowd(30, "paper", 0)) > 6
    assert phases.progress(sessions.run, "simulated").phase == "closed"
    assert arrive(sessions, who(0)).person.phase == "propose"
    assert phases.proposals(sessions.run, "live") == []
    for arm, screen in {"savings": "propose", "rank": "vote", "collect": "answer"}.items():
        link = {"preview": sessions.run.key("preview"), "arm": arm, "browser": f"browser-{arm}"}
        screens = arrive(sessions, None, **link).screens
        assert screens[1].name == screen
        assert "withdrawn" not in str(screens)


def test_the_command_reviews_and_closes_one_phase_only(sessions, tmp_path):
    def phase(*options):
        command = ["phase", "--data", str(tmp_path), *options]
        return CliRunner().invoke(app, command, catch_exceptions=False).output

    with pytest.raises(InputError, match="at least 3 proposals"):
        phase("--close", "propose", "--early")
    finish(sessions, arrive(sessions, who(0)).person, "Clear\x1b[2J\nthe screen?")
    fill_phase(sessions)
    assert "Target: Clear[2J the screen?" in phase("--list")
    assert "The open phase is rank: 0 of" in phase("--close", "propose")
    with pytest.raises(InputError, match="open phase is rank"):
        phase("--close", "propose")
    with pytest.raises(InputError, match="6 disconnected groups"):
        phase("--close", "rank", "--early")
    assert "T03 (withheld)" in phase("--withhold", "T03", "--list")
    assert "withheld" not in phase("--restore", "T03", "--list")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"end": "[recruitment]\ntarget = 9"}, "own quota"),
        ({"replace": {"obesity =": "rank ="}}, "cannot be called rank"),
        ({"replace": {'"Factual"': '"Money or work"'}}, "topics must differ"),
        ({"end": '[prompts]\nvote_title = "Paar {nr}"'}, r"vote_title: \{nr\} stands for nothing"),
        ({"end": '[prompts]\ncheck = "Choose it."'}, r"check: people could not answer without"),
        ({"end": '[analysis.families]\nmain = [{ measure = "votes" }]'}, "tests are fixed"),
    ],
)
def test_mistakes_in_the_study_file_are_named(small_study, edit, cause):
    with pytest.raises(InputError, match=cause):
        load_study(small_study(**edit))


def test_workers_load_no_analysis_library():
    code = (
        "import sys, realtask.harness.protocols.crowd.study;"
        "sys.exit(bool({'pandas', 'sklearn', 'scipy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_someone_under_way_can_reload_after_their_phase_has_closed(sessions):
    waiting = arrive(sessions, who(50)).person
    for number in range(3):
        finish(sessions, arrive(sessions, who(number)).person)
    phases.close(sessions.run, "live", "propose", early=True)
    assert arrive(sessions, who(50)).person == waiting
    assert finish(sessions, waiting).ending.code == "DONE1"
    assert arrive(sessions, who(50)).person.phase == "rank"


def test_answers_to_a_placeholder_never_count_even_once_its_task_is_restored(sessions):
    for phase, table in (("rank", "votes"), ("collect", "answers")):
        reach(sessions, phase)
        person = arrive(sessions, who(900)).person
        sides = [getattr(s.record, "sides", ()) for s in unpack(sessions.store.timeline(person.id))]
        # Some of their other votes must be left.
        label = min(tasks_of(sessions, person), key=lambda task: sum(task in s for s in sides))
        phases.withhold(sessions.run, "live", label)
        assert "has been withdrawn" in repr(arrive(sessions, who(900)).screens)
        finish(sessions, person)
        phases.withhold(sessions.run, "live", label, withheld=False)
        rows = tables_of(sessions.run, "live").extra[table]
        own = rows[rows.participant == person.id]
        assert len(own)
        assert not (own == label).any(axis=None)
    fill_phase(sessions)
    counts = tables_of(sessions.run, "live").extra["answers"].task.value_counts()
    assert set(counts) == {sessions.config.collect.quota}


def test_a_finished_phases_code_is_shown_again_once_the_next_has_opened(sessions):
    ending = finish(sessions, arrive(sessions, who(900), STUDY_ID="first").person).ending
    reach(sessions, "rank")
    assert arrive(sessions, who(900), agrees=None, STUDY_ID="first").ending == ending
    assert arrive(sessions, who(900), agrees=None, STUDY_ID="second").ending is None

    again = arrive(sessions, who(1), agrees=None).ending  # Their link names no study.
    assert again.code == ending.code
    onward = dict(parse_qsl(again.next_phase[1:]))
    assert arrive(sessions, None, agrees=None, **onward).ending is None
    assert arrive(sessions, None, **onward).person.phase == "rank"


def test_a_task_goes_when_its_proposer_revokes_consent(sessions):
    task = phases.proposals(reach(sessions, "rank").run, "live")[0]
    sessions.store.exclude(task.proposer, CONSENT_REVOKED)
    for number in range(900, 904):
        assert task.questions[0].text not in repr(arrive(sessions, who(number)).screens)
