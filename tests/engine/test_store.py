"""One suite for both databases, through the desk that every answer passes."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from realtask.harness.desk import BadToken, Desk
from realtask.harness.errors import UserError
from realtask.harness.export import tables_of
from realtask.harness.fielding.erasure import erase_person
from realtask.harness.fielding.monitor import roster, turned_away
from realtask.harness.flow.questions import InvalidAnswer
from realtask.harness.flow.records import CONSENT_REVOKED, Event
from realtask.harness.messages import Reply
from realtask.harness.run import Run, create_store, open_run
from realtask.harness.store.batches import stored_batches
from realtask.harness.store.copy import back_up, opened_backup, restore
from realtask.harness.store.schema import metadata
from realtask.harness.store.store import Erased
from support.desks import arrive, open_desk, replies, take_part
from support.studies import SHORT, edited_study


@pytest.fixture
def desk(tmp_path, db):
    study = edited_study(tmp_path / "study", end="[recruitment]\ntarget = 16", replace=SHORT)
    opened = open_desk(study, tmp_path / "data", db)
    yield opened
    opened.store.close()


def let_minutes_pass(monkeypatch, minutes):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + minutes * 60)


def test_migrations_make_the_tables_that_the_code_expects(desk):
    with desk.store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_bonus_batch_of_format_1_is_kept_as_it_was_written(desk, tmp_path):
    for who in ("bob", "ann"):
        bonus = {"batch": "live-1", "amount": "0.60"}
        desk.store.add_events([Event(take_part(desk, who).person.id, "bonus", "", bonus, 0)])
    with desk.store.database.exclusive() as connection:
        for back_to_format_1 in (
            "DROP TABLE leavers",
            "DROP TABLE batches",
            "ALTER TABLE recruits DROP COLUMN study_id",
            "UPDATE alembic_version SET version_num = '1'",
        ):
            connection.exec_driver_sql(back_to_format_1)
    erase_person(run := open_run(tmp_path / "data"), "bob")
    assert stored_batches(run.store)["live-1"].lines == "ann,0.60\nbob,0.60\n"
    run.store.close()


def test_the_first_answer_stands_and_none_is_taken_out_of_turn(desk):
    person = arrive(desk, "ann").person
    token, first = desk.token(person.id), replies(desk, person)
    second = replies(desk, person, last_option=True)
    assert desk.submit(token, first[:3]).step == 3
    assert desk.submit(token, first[5:7]).step == 3
    assert desk.submit(token, second[1:4]).step == 4
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: desk.submit(token, second), range(6)))
    stored = desk.store.answers_of(person.id)
    assert [answer.given for answer in stored] == [r.values for r in first[:3] + second[3:]]
    assert {answer.version for answer in stored} == {desk.run.study.hash}
    assert desk.store.participant(person.id).finished_at


def test_an_answer_needs_the_token_and_must_fit_the_plan(desk):
    person, other = (arrive(desk, who).person for who in ("ann", "bob"))
    token, valid = desk.token(person.id), replies(desk, person)
    with pytest.raises(BadToken):
        desk.submit(desk.token(other.id).replace(other.id, person.id), valid)
    for values in ({"answer": "maybe"}, {}, {"answer": "yes", "extra": "1"}):
        with pytest.raises(InvalidAnswer):
            desk.submit(token, [*valid[:2], Reply(step=2, values=values)])
    with pytest.raises(InvalidAnswer):
        desk.submit(token, [Reply(step=len(valid))])
    assert desk.store.progress(person.id) == 0


def test_half_a_cell_walks_away_and_a_late_finisher_is_kept_and_flagged(desk, monkeypatch):
    people = [take_part(desk, f"early{n}", steps=3).person for n in range(16)]
    gone = [person for person in people if person.arm == "proxy"][:3]
    assert arrive(desk, "waiting", agrees=None).ending.reason == "study_full"
    let_minutes_pass(monkeypatch, 15)
    for person in set(people) - set(gone):
        desk.submit(desk.token(person.id), replies(desk, person)[:4])
    let_minutes_pass(monkeypatch, 15)

    refills = [arrive(desk, f"new{n}").person for n in range(3)]
    assert Counter(p.cell for p in refills) == Counter(p.cell for p in gone)
    assert arrive(desk, "one-too-many").ending.reason == "study_full"
    assert desk.submit(desk.token(gone[0].id), replies(desk, gone[0])).ending.reason == "finished"
    table = tables_of(desk.run, "live").participants.set_index("participant")
    assert list(table.index[table["late"]]) == [gone[0].id]
    assert table["status"].value_counts().to_dict() == {
        "in_progress": 16,
        "abandoned": 2,
        "finished": 1,
    }


def test_people_who_answer_again_hold_their_places_again(desk, monkeypatch):
    people = [take_part(desk, f"early{n}", steps=3).person for n in range(16)]
    let_minutes_pass(monkeypatch, 25)
    # A researcher's note is no sign of life.
    desk.store.add_events([Event(people[0].id, "note", "1", {}, time.time())])
    assert set(roster(desk.run, "live")["status"]) == {"abandoned"}
    assert sum(desk.store.holders("live", "", 1200).values()) == 0
    assert arrive(desk, "looks-in", agrees=None).ending is None
    for person in people:
        desk.submit(desk.token(person.id), replies(desk, person)[:4])

    assert set(roster(desk.run, "live")["status"]) == {"in_progress"}
    assert arrive(desk, "one-too-many").ending.reason == "study_full"
    for person in people:
        desk.submit(desk.token(person.id), replies(desk, person))
    assert not tables_of(desk.run, "live").participants["late"].any()


def test_nobody_joins_again_after_withdrawing_or_after_the_pilot(desk):
    pilot = {"pilot": desk.run.key("pilot")}
    desk.withdraw(desk.token(take_part(desk, "ann").person.id))
    take_part(desk, "bob")
    erase_person(desk.run, "bob")
    take_part(desk, "piloted", steps=2, **pilot)
    desk.withdraw(desk.token(take_part(desk, "piloted-and-left", **pilot).person.id))

    again = {"browser": "another-browser", "SESSION_ID": "2"}
    for agrees in (None, True):
        endings = [
            arrive(desk, who, agrees=agrees, **again).ending.reason
            for who in ("ann", "bob", "piloted", "piloted-and-left")
        ]
        assert endings == ["withdrawn", "withdrawn", "took_part", "took_part"]
    assert desk.store.participants("live") == []
    assert take_part(desk, "piloted", **pilot).ending.reason == "finished"


def test_a_revoked_consent_cannot_be_undone_by_hand(desk):
    person = take_part(desk, "ann").person
    desk.store.exclude(person.id, CONSENT_REVOKED)
    for reason in ("", "another reason"):
        with pytest.raises(UserError, match="revoked their consent"):
            desk.store.exclude(person.id, reason)
    assert tables_of(desk.run, "live").trials.empty


def test_previews_pilots_and_excluded_people_hold_no_place(desk):
    keys = {mode: {mode: desk.run.key(mode)} for mode in ("preview", "pilot")}
    for n in range(10):
        take_part(desk, None, browser=f"preview-{n}", **keys["preview"])
    take_part(desk, "tester", **keys["pilot"])
    take_part(desk, "careless", attentive=False)
    for who in ("bot1", "bot2"):
        desk.store.exclude(take_part(desk, who).person.id, "a bot")

    launched = [arrive(desk, f"real{n}").person for n in range(16)]
    assert Counter(p.arm for p in launched) == {
        "proxy": 6,
        "actual": 6,
        "no_explanation": 2,
        "no_ai": 2,
    }
    table = tables_of(desk.run, "live", "simulated").participants
    assert len(table) == 19
    assert sorted(table["excluded"].dropna()) == ["a bot", "a bot", "failed attention checks"]
    assert len(tables_of(desk.run, "pilot").participants) == 1


def test_pausing_stops_new_people_only(desk):
    person = arrive(desk, "ann").person
    desk.store.set_fact("paused", True)
    assert arrive(desk, "bob").ending.reason == "paused"
    assert arrive(desk, "ann").person == person
    assert take_part(desk, "ann").ending.reason == "finished"


def test_erasure_leaves_a_count_and_nothing_else(desk, tmp_path):
    take_part(desk, "stays")
    erased = take_part(desk, "erase-me-42", text="my secret remark").person
    desk.store.add_events([Event(erased.id, "note", "1", {}, 0)], b"recorded voice")
    leaver = take_part(desk, "leaver-43", steps=4).person
    unsent = replies(desk, leaver)
    erase_person(open_run(tmp_path / "data"), "erase-me-42")
    Desk(desk.run).withdraw(desk.token(leaver.id))

    for late in (unsent[4:], unsent):  # This desk still has the plan in memory.
        with pytest.raises(Erased):
            desk.submit(desk.token(leaver.id), late)
    with desk.store.database.transaction() as connection:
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
    assert turned_away(desk.run, "live") == {
        "no_consent": 0,
        "study_full": 0,
        "withdrew": 1,
        "erased": 1,
        "lost": 0,
    }


def test_a_backup_taken_under_load_restores_and_carries_on(desk, tmp_path, db, request):
    half_way = take_part(desk, "ann", steps=5).person
    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(take_part, desk, f"busy{n}") for n in range(12)]
        writers[2].result()
        back_up(desk.store, tmp_path / "backup")
    other_db = None if db else request.getfixturevalue("postgres").new_database()
    with opened_backup(tmp_path / "backup") as backup:
        restore(backup, store := create_store(tmp_path / "restored", other_db))
        with pytest.raises(UserError, match="already holds a run"):
            restore(backup, store)

    restored = Desk(Run(store, tmp_path / "restored"))
    assert (roster(restored.run, "live")["status"] == "finished").sum() >= 2
    for person in store.participants("live"):
        copied = store.answers_of(person.id)
        assert copied == desk.store.answers_of(person.id)[: len(copied)]
        assert (person.finished_at is not None) == (len(copied) == person.steps)
    ending = restored.submit(desk.token(half_way.id), replies(restored, half_way)[5:]).ending
    assert ending == take_part(desk, "ann").ending
    assert store.image_names() == desk.store.image_names()
    store.close()
