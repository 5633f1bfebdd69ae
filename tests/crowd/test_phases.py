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
from realtask.harness.cli.main import app
from realtask.harness.errors import UserError
from realtask.harness.export import tables_of
from realtask.harness.flow.questions import InvalidAnswer
from realtask.harness.flow.records import CONSENT_REVOKED
from realtask.harness.flow.screens import unpack
from realtask.harness.messages import Reply
from realtask.harness.protocols.crowd import phases
from realtask.harness.protocols.crowd.graph import draw_graph, mended
from realtask.harness.protocols.crowd.workload import handed_out, share_of
from realtask.harness.simulate import Crowd, simulate
from realtask.harness.study.load import load_study
from support.desks import PROLIFIC, arrive, open_desk


def who(number):
    return f"{number:024x}"


def finish(desk, person, target=None):
    """Answers as a simulated person would, but for the proposal's target."""
    plan = unpack(desk.store.plan(person.id))
    acts = desk.run.study.play(person.cell, plan, "paper", 0, len(desk.store.participants("live")))
    if target:
        acts[1].values["target"] = target
    replies = [Reply(step=step, values=act.values) for step, act in enumerate(acts)]
    return desk.submit(desk.token(person.id), replies)


def fill_phase(desk):
    """Everyone comes in turn, the proposers first, until the quota is met."""
    for number in count():
        standing = arrive(desk, who(number))
        if standing.person and not standing.ending:
            is_proposer = standing.person.phase == "propose"
            finish(desk, standing.person, f"Secret{number}?" if is_proposer else None)
        elif not standing.person and number >= 6:
            return


def reach(desk, phase):
    while (name := phases.progress(desk.run, "live").phase) != phase:
        fill_phase(desk)
        phases.close(desk.run, "live", name)
    return desk


def held(desk, phase):
    return handed_out(desk.store.holders("live", phase, 1200))


@pytest.fixture
def desk(small_study, tmp_path):
    return open_desk(small_study(end=PROLIFIC), tmp_path)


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


def test_a_numeric_question_needs_a_unit(desk):
    person = arrive(desk, who(0)).person
    form = unpack(desk.store.plan(person.id))[1]
    values = desk.run.study.play(person.cell, [form], "paper", 0, 0)[0].values
    values |= {"target_type": "numeric", "target_numeric": "3", "target_unit": " "}
    with pytest.raises(InvalidAnswer, match="target_unit needs an answer"):
        form.accept(values)


def test_every_quota_is_met_exactly_and_nobody_meets_their_own_task(desk):
    reach(desk, "closed")
    state = desk.store.facts()["crowd"]["live"]
    assert held(desk, "rank")[0] == {tuple(pair): 3 for pair in state["pairs"]}
    assert held(desk, "collect")[1] == dict.fromkeys(state["selected"], 5)
    label = {task.proposer: task.label for task in phases.proposals(desk.run, "live")}
    for number in range(6):
        records = {person.phase: person for person in desk.store.records_of(who(number))}
        own = label[records.pop("propose").id]
        assert "rank" in records
        assert all(own not in person.variant for person in records.values())
        assert len(share_of(records["rank"].variant).pairs) <= 3
    arms = Counter(p.arm for p in desk.store.participants("live") if p.phase == "propose")
    assert arms == {"no_example": 2, "obesity": 2, "savings": 2}
    assert arrive(desk, who(99)).ending.reason == "study_full"


def test_quotas_hold_under_concurrent_arrivals_and_dropouts(small_study, tmp_path, db, monkeypatch):
    study = small_study(end=PROLIFIC)
    desk = reach(open_desk(study, tmp_path, db), "collect")
    desks = [desk, open_desk(study, tmp_path, db)]

    def rush(first):
        with ThreadPoolExecutor(8) as pool:
            came = pool.map(lambda n: arrive(desks[n % 2], who(n)).person, range(first, first + 16))
        return [person for person in came if person]

    placed = rush(100)
    assert len(placed) < 16
    assert set(held(desk, "collect")[1].values()) == {5}
    for person in placed[::2]:
        finish(desk, person)
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    for person in rush(200):
        finish(desk, person)
    assert set(tables_of(desk.run, "live").extra["answers"].task.value_counts()) == {5}


def test_the_last_people_can_reload_after_collecting_has_closed(desk):
    waiting = arrive(reach(desk, "collect"), who(50)).person
    phases.close(desk.run, "live", "collect", early=True)
    assert arrive(desk, who(51)).ending.reason == "study_full"
    assert arrive(desk, who(50)).person == waiting
    finish(desk, waiting)
    assert arrive(desk, who(50)).ending.code == "DONE1"


def test_a_withheld_proposal_is_replaced_and_never_shown(desk):
    fill_phase(desk)
    phases.withhold(desk.run, "live", phases.proposals(desk.run, "live")[0].proposer)
    with pytest.raises(UserError, match="5 of 6 proposals"):
        phases.close(desk.run, "live", "propose")
    fill_phase(desk)
    with pytest.raises(UserError, match="changed while you were reading"):
        phases.close(desk.run, "live", "propose", reviewed=[])
    phases.close(desk.run, "live", "propose")
    phases.withhold(desk.run, "live", "t02")
    shown = "".join(str(arrive(desk, who(number)).screens) for number in range(50, 60))
    assert [n for n in range(7) if f"Secret{n}?" in shown] == [2, 3, 4, 5, 6]


def test_erasing_a_proposer_leaves_none_of_their_words(desk, tmp_path):
    reach(desk, "collect")
    waiting = arrive(desk, who(50)).person
    label = next(iter(share_of(waiting.variant).tasks))
    task = next(task for task in phases.proposals(desk.run, "live") if task.label == label)
    words = task.questions[0].text
    assert words in str(arrive(desk, who(50)).screens)

    desk.withdraw(desk.token(task.proposer))
    shown = str(arrive(desk, who(50)).screens)
    assert words not in shown
    assert "withdrawn" in shown
    assert finish(desk, waiting).ending.reason == "finished"
    assert label not in arrive(desk, who(51)).person.variant
    tables = tables_of(desk.run, "live")
    kept = [
        *(path.read_bytes().decode("latin-1") for path in tmp_path.glob("run.sqlite*")),
        *(str(unpack(desk.store.plan(person.id))) for person in desk.store.participants("live")),
        *(frame.to_csv() for frame in tables.frames().values()),
        analyze(tables).html(),
    ]
    assert not any(words in text or task.proposer in text for text in kept)
    assert "Secret" in kept[-1]


def test_modes_have_their_own_phases_and_previews_reach_each(desk):
    assert simulate(desk.run, Crowd(30, "paper", 0)) > 6
    assert phases.progress(desk.run, "simulated").phase == "closed"
    assert arrive(desk, who(0)).person.phase == "propose"
    assert phases.proposals(desk.run, "live") == []
    for arm, screen in {"savings": "propose", "rank": "vote", "collect": "answer"}.items():
        link = {"preview": desk.run.key("preview"), "arm": arm, "browser": f"browser-{arm}"}
        screens = arrive(desk, None, **link).screens
        assert screens[1].name == screen
        assert "withdrawn" not in str(screens)


def test_the_command_reviews_and_closes_one_phase_only(desk, tmp_path):
    def phase(*options):
        command = ["phase", "--data", str(tmp_path), *options]
        return CliRunner().invoke(app, command, catch_exceptions=False).output

    with pytest.raises(UserError, match="at least 3 proposals"):
        phase("--close", "propose", "--early")
    finish(desk, arrive(desk, who(0)).person, "Clear\x1b[2J\nthe screen?")
    fill_phase(desk)
    assert "Target: Clear[2J the screen?" in phase("--list")
    assert "The open phase is rank: 0 of" in phase("--close", "propose")
    with pytest.raises(UserError, match="open phase is rank"):
        phase("--close", "propose")
    with pytest.raises(UserError, match="6 disconnected groups"):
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
    with pytest.raises(UserError, match=cause):
        load_study(small_study(**edit))


def test_workers_load_no_analysis_library():
    code = (
        "import sys, realtask.harness.protocols.crowd.study;"
        "sys.exit(bool({'pandas', 'sklearn', 'scipy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_someone_under_way_can_reload_after_their_phase_has_closed(desk):
    waiting = arrive(desk, who(50)).person
    for number in range(3):
        finish(desk, arrive(desk, who(number)).person)
    phases.close(desk.run, "live", "propose", early=True)
    assert arrive(desk, who(50)).person == waiting
    assert finish(desk, waiting).ending.code == "DONE1"
    assert arrive(desk, who(50)).person.phase == "rank"


def test_answers_to_a_placeholder_never_count_even_once_its_task_is_restored(desk):
    for phase, table in (("rank", "votes"), ("collect", "answers")):
        reach(desk, phase)
        person = arrive(desk, who(900)).person
        share = share_of(person.variant)
        label = share.pairs[0][0] if share.pairs else next(iter(share.tasks))
        phases.withhold(desk.run, "live", label)
        assert "has been withdrawn" in repr(arrive(desk, who(900)).screens)
        finish(desk, person)
        phases.withhold(desk.run, "live", label, withheld=False)
        rows = tables_of(desk.run, "live").extra[table]
        own = rows[rows.participant == person.id]
        assert len(own)
        assert not (own == label).any(axis=None)
    fill_phase(desk)
    counts = tables_of(desk.run, "live").extra["answers"].task.value_counts()
    assert set(counts) == {desk.config.collect.quota}


def test_a_finished_phases_code_is_shown_again_once_the_next_has_opened(desk):
    ending = finish(desk, arrive(desk, who(900), STUDY_ID="first").person).ending
    reach(desk, "rank")
    assert arrive(desk, who(900), agrees=None, STUDY_ID="first").ending == ending
    assert arrive(desk, who(900), agrees=None, STUDY_ID="second").ending is None

    again = arrive(desk, who(1), agrees=None).ending  # Their link names no study.
    assert again.code == ending.code
    onward = dict(parse_qsl(again.next_phase[1:]))
    assert arrive(desk, None, agrees=None, **onward).ending is None
    assert arrive(desk, None, **onward).person.phase == "rank"


def test_a_task_goes_when_its_proposer_revokes_consent(desk):
    task = phases.proposals(reach(desk, "rank").run, "live")[0]
    desk.store.exclude(task.proposer, CONSENT_REVOKED)
    for number in range(900, 904):
        assert task.questions[0].text not in repr(arrive(desk, who(number)).screens)
