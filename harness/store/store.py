"""What is stored about people: their records, answers and events."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import NamedTuple

import sqlalchemy as sa

from realtask.analysis.errors import InputError
from realtask.harness.engine.allocation import Cell, Job, JobCounts
from realtask.harness.engine.log import CONSENT_REVOKED, Answer, Event, Mode, Participant
from realtask.harness.engine.records import End, Page, dump_record, load_record
from realtask.harness.engine.timeline import Timeline, next_step
from realtask.harness.store import statements
from realtask.harness.store.run_store import RunStore, add_to_audit
from realtask.harness.store.schema import (
    answers,
    events,
    jobs,
    leavers,
    participants,
    plans,
    recruits,
)

_person = participants.c


class Recruit(NamedTuple):
    """Someone as their platform knows them. They get one record in each mode and phase."""

    recruit_id: str
    mode: Mode
    phase: str
    study_id: str = ""  # The platform's name for the study that sent them.


class Leaving(NamedTuple):
    """All that is kept of a record that has gone."""

    mode: Mode
    phase: str
    reason: str  # "withdrew", "erased" or "lost".


class Enrolment(NamedTuple):
    person: Participant
    timeline: bytes
    jobs: Sequence[Job]


class Erased(LookupError):
    """The person's record no longer exists."""


class Store(RunStore):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._append = statements.if_next(self._insert_new[answers])
        self._append_sql = str(self._append.compile(self.database.engine))

    # People

    def participant(self, person: str) -> Participant:
        rows = self._rows(statements.PARTICIPANT, person=person)
        if not rows:
            raise Erased(person)
        return Participant(*rows[0])

    def participants(self, *modes: Mode) -> list[Participant]:
        return [Participant(*row) for row in self._rows(_participants_in(modes))]

    def records_of(self, recruit_id: str) -> list[Participant]:
        """Someone's records, over all modes and phases."""
        with self.database.transaction() as connection:
            return _records_of(connection, recruit_id)

    def recruit_ids(self, person: str | None = None) -> dict[str, str]:
        """Recruitment ids by pseudonym, for the person named or else for everyone."""
        query = statements.RECRUIT_ID if person else statements.RECRUIT_IDS
        return dict(self._rows(query, person=person))

    def recruits(self, mode: Mode) -> dict[str, Recruit]:
        """By pseudonym."""
        query = sa.select(recruits.c.participant, *(recruits.c[name] for name in Recruit._fields))
        rows = self._rows(query.where(recruits.c.mode == mode))
        return {person: Recruit(*recruit) for person, *recruit in rows}

    def study_id(self, person: str) -> str:
        query = sa.select(recruits.c.study_id).where(recruits.c.participant == person)
        return str(self._value(query) or "")

    def leavings(self, recruit_id: str) -> list[Leaving]:
        """Someone's records that have gone, over all modes and phases."""
        rows = self._rows(statements.LEAVINGS, id_hash=self.key(f"leaver {recruit_id}"))
        return [Leaving(*row) for row in rows]

    def timeline(self, person: str) -> bytes:
        packed: bytes | None = self._value(
            sa.select(plans.c.plan).where(plans.c.participant == person)
        )
        if packed is None:
            raise Erased(person)
        return packed

    def holders(self, mode: Mode, phase: str, idle_s: float) -> dict[Cell, int]:
        """How many people hold a place in each cell."""
        with self.database.transaction() as connection:
            return _holders(connection, mode, phase, time.time() - idle_s)

    def jobs_held(self, mode: Mode, phase: str, idle_s: float) -> JobCounts:
        """How many of those who hold a place have each job."""
        with self.database.transaction() as connection:
            return _jobs_held(connection, mode, phase, time.time() - idle_s)

    def jobs_of(self, person: str) -> tuple[Job, ...]:
        rows = self._rows(statements.JOBS.where(jobs.c.participant == person))
        return tuple(Job(item, versus, tuple(types)) for _, item, versus, types in rows)

    def jobs(self, *modes: Mode) -> dict[str, list[Job]]:
        """By person."""
        found: dict[str, list[Job]] = {}
        for who, item, versus, types in self._rows(statements.JOBS.where(jobs.c.mode.in_(modes))):
            found.setdefault(who, []).append(Job(item, versus, tuple(types)))
        return found

    def take_back(self, person: str, gone: Iterable[Job]) -> None:
        """Free these jobs of someone's for other people."""
        is_gone = sa.tuple_(jobs.c.item, jobs.c.versus).in_([job.key for job in gone])
        with self.database.transaction() as connection:
            connection.execute(jobs.delete().where(jobs.c.participant == person, is_gone))

    def idle(self, mode: Mode, idle_s: float) -> set[str]:
        """Those who hold no place just now, having done nothing for `idle_s`."""
        rows = self._rows(statements.IDLE, in_mode=mode, cutoff=time.time() - idle_s)
        return {person for (person,) in rows}

    def enrol(
        self,
        recruit: Recruit,
        idle_s: float,
        place: Callable[[Mapping[Cell, int], JobCounts], Enrolment | None],
    ) -> Participant | None:
        """Return the recruit's record, making it with `place` if they are new and there is room.

        Enrolments take turns, so `place` always sees the true count of holders.
        """
        with self.database.exclusive() as connection:
            for known in _records_of(connection, recruit.recruit_id):
                if (known.mode, known.phase) == (recruit.mode, recruit.phase):
                    return known
            cutoff = time.time() - idle_s
            among = (connection, recruit.mode, recruit.phase, cutoff)
            placed = place(_holders(*among), _jobs_held(*among))
            if placed is None:
                return None
            connection.execute(statements.LAPSE, {"in_mode": recruit.mode, "cutoff": cutoff})
            person, timeline, share = placed
            connection.execute(participants.insert(), asdict(person))
            connection.execute(recruits.insert(), {"participant": person.id, **recruit._asdict()})
            connection.execute(plans.insert(), {"participant": person.id, "plan": timeline})
            if share:
                whose = {"participant": person.id, "mode": person.mode, "phase": person.phase}
                rows = [whose | {"number": n} | job._asdict() for n, job in enumerate(share)]
                connection.execute(jobs.insert(), rows)
        return person

    def exclude(self, person: str, reason: str, *, by_platform: bool = False) -> None:
        """Set the reason why someone is left out; an empty one brings them back.

        Only the platform can undo a consent that was revoked there. Nothing undoes screening out.
        """
        with self.database.exclusive() as connection:
            row = connection.execute(statements.PARTICIPANT, {"person": person}).first()
            if row is None:
                raise Erased(person)
            if Participant(*row).is_screened_out and not reason:
                if not by_platform:
                    raise InputError(f"{person} was screened out, so they stay excluded.")
                reason = "screened out"
            if row.excluded == reason:
                return
            if row.excluded == CONSENT_REVOKED and not by_platform:
                raise InputError(f"{person} revoked their consent, so they stay excluded.")
            update = participants.update().where(_person.id == person)
            connection.execute(update.values(excluded=reason))
            add_to_audit(connection, "excluded" if reason else "included again", "", row.mode)

    def erase(self, person: str, action: str) -> None:
        """Remove all that is stored about someone, but for a count and a keyed hash of their id."""
        with self.database.exclusive() as connection:
            whose = sa.select(*(recruits.c[name] for name in Recruit._fields))
            row = connection.execute(whose.where(recruits.c.participant == person)).first()
            if row is None:
                return
            connection.execute(participants.delete().where(_person.id == person))
            self._add_leaver(connection, Recruit(*row), action)
        self.database.scrub()

    def add_leaver(self, recruit: Recruit, reason: str) -> None:
        with self.database.transaction() as connection:
            self._add_leaver(connection, recruit, reason)

    def _add_leaver(self, connection: sa.Connection, recruit: Recruit, reason: str) -> None:
        add_to_audit(connection, reason, "", recruit.mode)
        if recruit.mode in ("live", "pilot"):
            leaving = Leaving(recruit.mode, recruit.phase, reason)._asdict()
            id_hash = self.key(f"leaver {recruit.recruit_id}")
            connection.execute(self._insert_new[leavers], {"id_hash": id_hash, **leaving})

    # The log

    def progress(self, person: str) -> int:
        """The step that comes next."""
        with self.database.transaction() as connection:
            return _progress(connection, person)

    def append(
        self,
        person: Participant,
        timeline: Timeline,
        given: Sequence[Answer],
        happened: Sequence[Event],
        conclude: Callable[[str, Sequence[Answer]], tuple[int, str]],
    ) -> int:
        """Store those answers that come next in turn, and return the step to go on from.

        Each branch is decided in the transaction that reaches it, so a retry cannot undo it. At an
        ending, `conclude` gives the person's failed checks and any reason to exclude them.
        """
        with _unless_erased(), self.database.transaction() as connection:
            start = _progress(connection, person.id) if happened else 0
            for stretch in _between_branches(timeline, given):
                self._add_answers(connection, stretch)
                step = _progress(connection, person.id)
                if timeline[step].is_decided:
                    step = self._decide(connection, person, timeline, step, conclude)
            # Drop events from a stale tab, whose screen had already been answered elsewhere.
            if kept := [event for event in happened if start <= event.data["step"] <= step]:
                rows = [event._asdict() | {"attachment": None} for event in kept]
                connection.execute(self._insert_new[events], rows)
        return step

    def _add_answers(self, connection: sa.Connection, given: Sequence[Answer]) -> None:
        if rows := [a._asdict() | {"record": dump_record(a.record)} for a in given]:
            connection.execute(self._append, rows)

    def _decide(
        self,
        connection: sa.Connection,
        person: Participant,
        timeline: Timeline,
        reached: int,
        conclude: Callable[[str, Sequence[Answer]], tuple[int, str]],
    ) -> int:
        whose, now = {"person": person.id}, time.time()
        log = list(_answers(connection, statements.ANSWERS_OF, whose))
        step = next_step(timeline, reached, {k: v for each in log for k, v in each.given.items()})
        blank = Answer(person.id, 0, "", Page(), {}, 0, 0, 0, False, person.version, now)
        self._add_answers(connection, [blank._replace(step=n) for n in range(reached, step)])
        if isinstance(end := timeline[step].record, End):
            failed, reason = conclude(end.outcome, log)
            ending = {"now": now, "ended_as": end.outcome, "failed": failed, "reason": reason}
            connection.execute(statements.FINISH, whose | ending)
        return step

    def append_without_waiting(self, answer: Answer) -> bool:
        """Store one answer if it is the next, and the database is a local file that is free."""
        if not (file := self.database.file):
            return False
        texts = (json.dumps(dump_record(answer.record)), json.dumps(answer.given))
        values = [*answer[:3], *texts, *answer[5:], *answer[:2]]
        return file.write_without_waiting(self._append_sql, values)

    def answers_of(self, person: str) -> list[Answer]:
        with self.database.transaction() as connection:
            return list(_answers(connection, statements.ANSWERS_OF, {"person": person}))

    def last_answers(self, mode: Mode) -> dict[str, tuple[int, str]]:
        """The step and screen of the last answer of each person who has not finished."""
        latest = answers.alias()
        last_step = sa.select(sa.func.max(latest.c.step)).where(
            latest.c.participant == _person.id, latest.c.screen != ""
        )
        is_last = (answers.c.participant == _person.id) & (
            answers.c.step == last_step.scalar_subquery()
        )
        query = (
            sa.select(_person.id, answers.c.step, answers.c.screen)
            .join_from(participants, answers, is_last)
            .where(_person.mode == mode, _person.outcome != "finished")
        )
        return {person: (step, screen) for person, step, screen in self._rows(query)}

    @contextmanager
    def log(
        self, *modes: Mode
    ) -> Iterator[tuple[list[Participant], Iterator[Answer], list[Event]]]:
        """The people of these modes with their answers and events, as of one moment."""
        with self.database.snapshot() as connection:
            in_modes = _person.mode.in_(modes)
            people = [Participant(*row) for row in connection.execute(_participants_in(modes))]
            found = connection.execute(statements.EVENTS.join(participants).where(in_modes)).all()
            log = _answers(connection, statements.ANSWERS.join(participants).where(in_modes), {})
            yield people, log, [Event(*row) for row in found]

    # Events

    def add_events(
        self, added: Sequence[Event], attachment: bytes | None = None, *, replace: bool = False
    ) -> None:
        """Store events. One whose kind and key the person already has is kept, or replaced."""
        if not added:
            return
        statement = self._insert_new[events]
        if replace:
            insert = self._insert(events)
            changes = {name: insert.excluded[name] for name in ("data", "stored_at", "attachment")}
            statement = insert.on_conflict_do_update(
                index_elements=events.primary_key, set_=changes
            )
        with _unless_erased(), self.database.transaction() as connection:
            connection.execute(statement, [e._asdict() | {"attachment": attachment} for e in added])

    def events(self, kind: str, person: str | None = None) -> list[Event]:
        """Events in order of person and key."""
        query = statements.EVENTS.where(events.c.kind == kind)
        rows = self._rows(query.where(events.c.participant == person) if person else query)
        return [Event(*row) for row in rows]

    def consented_events(self, kind: str) -> list[Event]:
        """Without those of people who have revoked their consent."""
        query = statements.EVENTS.join(participants).where(_person.excluded != CONSENT_REVOKED)
        return [Event(*row) for row in self._rows(query.where(events.c.kind == kind))]

    def attachment(self, event: Event) -> bytes:
        return bytes(self._value(sa.select(events.c.attachment).where(_is_event(event))) or b"")

    def remove_events(self, removed: Iterable[Event]) -> None:
        with self.database.transaction() as connection:
            for event in removed:
                connection.execute(events.delete().where(_is_event(event)))


@contextmanager
def _unless_erased() -> Iterator[None]:
    try:
        yield
    except sa.exc.IntegrityError as error:  # The only constraint left is that the person exists.
        raise Erased from error


def _between_branches(timeline: Timeline, given: Sequence[Answer]) -> list[list[Answer]]:
    """The answers in stretches, so that each branch is decided before any answer beyond it."""
    stretches: list[list[Answer]] = [[]]
    for answer in (answer for answer in given if not timeline[answer.step].is_end):
        stretch = stretches[-1]
        if stretch and (timeline[answer.step].branches or answer.step != stretch[-1].step + 1):
            stretches.append([])
        stretches[-1].append(answer)
    return stretches


def _is_event(event: Event) -> sa.ColumnElement[bool]:
    return sa.tuple_(*events.primary_key) == (event.participant, event.kind, event.key)


def _participants_in(modes: Sequence[Mode]) -> sa.Executable:
    return sa.select(participants).where(_person.mode.in_(modes)).order_by(_person.started_at)


def _records_of(connection: sa.Connection, recruit_id: str) -> list[Participant]:
    rows = connection.execute(statements.RECORDS, {"recruit_id": recruit_id})
    return [Participant(*row) for row in rows]


def _progress(connection: sa.Connection, person: str) -> int:
    return int(connection.execute(statements.PROGRESS, {"participant": person}).scalar_one())


def _answers(
    connection: sa.Connection, query: sa.Executable, values: Mapping[str, str]
) -> Iterator[Answer]:
    for rows in connection.execute(query, values).partitions():
        yield from (Answer._make((*row[:3], load_record(row[3]), *row[4:])) for row in rows)


def _jobs_held(connection: sa.Connection, mode: Mode, phase: str, cutoff: float) -> JobCounts:
    if not phase:  # Only phases have work to share out.
        return Counter()
    values = {"in_mode": mode, "phase": phase, "cutoff": cutoff}
    counts = connection.execute(statements.JOBS_HELD, values)
    return Counter({(item, versus): count for item, versus, count in counts})


def _holders(connection: sa.Connection, mode: Mode, phase: str, cutoff: float) -> dict[Cell, int]:
    values = {"in_mode": mode, "phase": phase, "cutoff": cutoff}
    counts = connection.execute(statements.HOLDERS, values)
    return {Cell(arm, variant): count for arm, variant, count in counts}
