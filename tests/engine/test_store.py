"""One suite for both databases, through the sessions that every answer passes."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from realtask.analysis.errors import InputError
from realtask.harness.engine.log import CONSENT_REVOKED, Event
from realtask.harness.engine.questions import InvalidAnswer
from realtask.harness.engine.timeline import pack
from realtask.harness.export import tables_of
from realtask.harness.fielding.erasure import erase_person
from realtask.harness.fielding.monitor import roster, turned_away
from realtask.harness.runs.messages import Reply
from realtask.harness.runs.run import Run, create_store, open_run
from realtask.harness.runs.sessions import BadToken, Sessions
from realtask.harness.store.batches import stored_batches
from realtask.harness.store.copy import back_up, opened_backup, restore
from realtask.harness.store.schema import metadata, plans
from realtask.harness.store.store import Erased
from support.sessions import arrive, open_sessions, replies, take_part
from support.studies import SHORT, edited_study


@pytest.fixture
def sessions(tmp_path, db):
    study = edited_study(tmp_path / "study", end="[recruitment]\ntarget = 16", replace=SHORT)
    opened = open_sessions(study, tmp_path / "data", db)
    yield opened
    opened.store.close()


def let_minutes_pass(monkeypatch, minutes):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + minutes * 60)


def test_migrations_make_the_tables_that_the_code_expects(sessions):
    with sessions.store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_bonus_batch_of_format_1_is_kept_as_it_was_written(sessions, tmp_path):
    for who in ("bob", "ann"):
        bonus = {"batch": "live-1", "amount": "0.60"}
        sessions.store.add_events(
            [Event(take_part(sessions, who).person.id, "bonus", "", bonus, 0)]
        )
    with sessions.store.database.exclusive() as connection:
        for back_to_format_1 in (
            "DELETE FROM answers",
            "ALTER TABLE answers RENAME COLUMN record TO facts",
            "ALTER TABLE answers ADD COLUMN opened_ms FLOAT",
            "DROP INDEX holders",
            "CREATE INDEX holders ON participants (mode)",
            "ALTER TABLE participants DROP COLUMN outcome",
            "DROP TABLE jobs",
            "DROP TABLE leavers",
            "DROP TABLE batches",
            "ALTER TABLE recruits DROP COLUMN study_id",
            "UPDATE alembic_version SET version_num = '1'",
        ):
            connection.exec_driver_sql(back_to_format_1)
        connection.execute(plans.update().values(plan=pack([])))
    erase_person(run := open_run(tmp_path / "data"), "bob")
    assert stored_batches(run.store)["live-1"].lines == "ann,0.60\nbob,0.60\n"
    run.store.close()


def test_the_first_answer_stands_and_none_is_taken_out_of_turn(sessions):
    person = arrive(sessions, "ann").person
    token, first = sessions.token(person.id), replies(sessions, person)
    second = replies(sessions, person, last_option=True)
    assert sessions.submit(token, first[:3]).step == 3
    assert sessions.submit(token, first[5:7]).step == 3
    assert sessions.submit(token, second[1:4]).step == 4
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: sessions.submit(token, second), range(6)))
    stored = sessions.store.answers_of(person.id)
    assert [answer.given for answer in stored] == [r.values for r in first[:3] + second[3:]]
    assert {answer.version for answer in stored} == {sessions.run.study.hash}
    assert sessions.store.participant(person.id).finished_at


def test_an_answer_needs_the_token_and_must_fit_the_plan(sessions):
    person, other = (arrive(sessions, who).person for who in ("ann", "bob"))
    token, valid = sessions.token(person.id), replies(sessions, person)
    with pytest.raises(BadToken):
        sessions.submit(sessions.token(other.id).replace(other.id, person.id), valid)
    for values in ({"answer": "maybe"}, {}, {"answer": "yes", "extra": "1"}):
        with pytest.raises(InvalidAnswer):
            sessions.submit(token, [*valid[:2], Reply(step=2, values=values)])
    with pytest.raises(InvalidAnswer):
        sessions.submit(token, [Reply(step=len(valid))])
    assert sessions.store.progress(person.id) == 0


def test_half_a_cell_walks_away_and_a_late_finisher_is_kept_and_flagged(sessions, monkeypatch):
    people = [take_part(sessions, f"early{n}", steps=3).person for n in range(16)]
    gone = [person for person in people if person.arm == "proxy"][:3]
    assert arrive(sessions, "waiting", agrees=None).ending.reason == "study_full"
    let_minutes_pass(monkeypatch, 15)
    for person in set(people) - set(gone):
        sessions.submit(sessions.token(person.id), replies(sessions, person)[:4])
    let_minutes_pass(monkeypatch, 15)

    refills = [arrive(sessions, f"new{n}").person for n in range(3)]
    assert Counter(p.cell for p in refills) == Counter(p.cell for p in gone)
    assert arrive(sessions, "one-too-many").ending.reason == "study_full"
    assert (
        sessions.submit(sessions.token(gone[0].id), replies(sessions, gone[0])).ending.reason
        == "finished"
    )
    table = tables_of(sessions.run, "live").participants.set_index("participant")
    assert list(table.index[table["late"]]) == [gone[0].id]
    assert table["status"].value_counts().to_dict() == {
        "in_progress": 16,
        "abandoned": 2,
        "finished": 1,
    }


def test_people_who_answer_again_hold_their_places_again(sessions, monkeypatch):
    people = [take_part(sessions, f"early{n}", steps=3).person for n in range(16)]
    let_minutes_pass(monkeypatch, 25)
    # A researcher's note is no sign of life.
    sessions.store.add_events([Event(people[0].id, "note", "1", {}, time.time())])
    assert set(roster(sessions.run, "live")["status"]) == {"abandoned"}
    assert sum(sessions.store.holders("live", "", 1200).values()) == 0
    assert arrive(sessions, "looks-in", agrees=None).ending is None
    for person in people:
        sessions.submit(sessions.token(person.id), replies(sessions, person)[:4])

    assert set(roster(sessions.run, "live")["status"]) == {"in_progress"}
    assert arrive(sessions, "one-too-many").ending.reason == "study_full"
    for person in people:
        sessions.submit(sessions.token(person.id), replies(sessions, person))
    assert not tables_of(sessions.run, "live").participants["late"].any()


def test_nobody_joins_again_after_withdrawing_or_after_the_pilot(sessions):
    pilot = {"pilot": sessions.run.key("pilot")}
    sessions.withdraw(sessions.token(take_part(sessions, "ann").person.id))
    take_part(sessions, "bob")
    erase_person(sessions.run, "bob")
    take_part(sessions, "piloted", steps=2, **pilot)
    sessions.withdraw(sessions.token(take_part(sessions, "piloted-and-left", **pilot).person.id))

    again = {"browser": "another-browser", "SESSION_ID": "2"}
    for agrees in (None, True):
        endings = [
            arrive(sessions, who, agrees=agrees, **again).ending.reason
            for who in ("ann", "bob", "piloted", "piloted-and-left")
        ]
        assert endings == ["withdrawn", "withdrawn", "took_part", "took_part"]
    assert sessions.store.participants("live") == []
    assert take_part(sessions, "piloted", **pilot).ending.reason == "finished"


def test_a_revoked_consent_cannot_be_undone_by_hand(sessions):
    person = take_part(sessions, "ann").person
    sessions.store.exclude(person.id, CONSENT_REVOKED)
    for reason in ("", "another reason"):
        with pytest.raises(InputError, match="revoked their consent"):
            sessions.store.exclude(person.id, reason)
    assert tables_of(sessions.run, "live").trials.empty


def test_previews_pilots_and_excluded_people_hold_no_place(sessions):
    keys = {mode: {mode: sessions.run.key(mode)} for mode in ("preview", "pilot")}
    for n in range(10):
        take_part(sessions, None, browser=f"preview-{n}", **keys["preview"])
    take_part(sessions, "tester", **keys["pilot"])
    take_part(sessions, "careless", attentive=False)
    for who in ("bot1", "bot2"):
        sessions.store.exclude(take_part(sessions, who).person.id, "a bot")

    launched = [arrive(sessions, f"real{n}").person for n in range(16)]
    assert Counter(p.arm for p in launched) == {
        "proxy": 6,
        "actual": 6,
        "no_explanation": 2,
        "no_ai": 2,
    }
    table = tables_of(sessions.run, "live", "simulated").participants
    assert len(table) == 19
    assert sorted(table["excluded"].dropna()) == ["a bot", "a bot", "failed attention checks"]
    assert len(tables_of(sessions.run, "pilot").participants) == 1


def test_pausing_stops_new_people_only(sessions):
    person = arrive(sessions, "ann").person
    sessions.store.set_fact("paused", True)
    assert arrive(sessions, "bob").ending.reason == "paused"
    assert arrive(sessions, "ann").person == person
    assert take_part(sessions, "ann").ending.reason == "finished"


def test_erasure_leaves_a_count_and_nothing_else(sessions, tmp_path):
    take_part(sessions, "stays")
    erased = take_part(sessions, "erase-me-42", text="my secret remark").person
    sessions.store.add_events([Event(erased.id, "note", "1", {}, 0)], b"recorded voice")
    leaver = take_part(sessions, "leaver-43", steps=4).person
    unsent = replies(sessions, leaver)
    erase_person(open_run(tmp_path / "data"), "erase-me-42")
    Sessions(sessions.run).withdraw(sessions.token(leaver.id))

    for late in (unsent[4:], unsent):  # This sessions still has the plan in memory.
        with pytest.raises(Erased):
            sessions.submit(sessions.token(leaver.id), late)
    with sessions.store.database.transaction() as connection:
        rows = [connection.execute(sa.select(table)).all() for table in metadata.sorted_tables]
    files = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    everything = repr([tuple(row) for table in rows for row in table]).encode() + files
    assert b"stays" in everything
    for trace in (
        "erase-me-42",
        "secret remark",
        "recorded voice",
        erased.id,
        "leaver-43",
        leaver.id,
    ):
        assert trace.encode() not in everything
    assert turned_away(sessions.run, "live") == {
        "no_consent": 0,
        "study_full": 0,
        "withdrew": 1,
        "erased": 1,
        "lost": 0,
    }


def test_a_backup_taken_under_load_restores_and_carries_on(sessions, tmp_path, db, request):
    half_way = take_part(sessions, "ann", steps=5).person
    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(take_part, sessions, f"busy{n}") for n in range(12)]
        writers[2].result()
        back_up(sessions.store, tmp_path / "backup")
    other_db = None if db else request.getfixturevalue("postgres").new_database()
    with opened_backup(tmp_path / "backup") as backup:
        restore(backup, store := create_store(tmp_path / "restored", other_db))
        with pytest.raises(InputError, match="already holds a run"):
            restore(backup, store)

    restored = Sessions(Run(store, tmp_path / "restored"))
    assert (roster(restored.run, "live")["status"] == "finished").sum() >= 2
    for person in store.participants("live"):
        copied = store.answers_of(person.id)
        assert copied == sessions.store.answers_of(person.id)[: len(copied)]
        assert (person.finished_at is not None) == (len(copied) == person.steps)
    ending = restored.submit(sessions.token(half_way.id), replies(restored, half_way)[5:]).ending
    assert ending == take_part(sessions, "ann").ending
    assert store.image_names() == sessions.store.image_names()
    store.close()
