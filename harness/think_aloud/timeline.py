"""When a person was on each trial, by their browser's clock, and the facilitator's timed notes."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from realtask.analysis.errors import InputError
from realtask.harness.engine.log import CONSENT_REVOKED, Answer, Event, Mode, Participant
from realtask.harness.runs.run import Run
from realtask.harness.steps.trial import Trial
from realtask.harness.store.store import Store

NOTE = "note"
MAX_NOTE = 2000
ANSWERS_FOR_CLOCK = 10


@dataclass(frozen=True)
class Segment:
    """A trial with its ratings, a question of the interview, or any other screen."""

    name: str
    start_ms: float
    end_ms: float
    design: str | None = None
    position: int | None = None  # Only of a trial that counts.
    ai_right: bool | None = None


def speakers(run: Run, mode: Mode) -> list[Participant]:
    """The people who were asked to think aloud, less any who have revoked their consent."""
    people = [p for p in run.store.participants(mode) if p.excluded != CONSENT_REVOKED]
    aloud = {
        (version, arm.name)
        for version in {person.version for person in people}
        for arm in run.version(version).outline().arms
        if arm.think_aloud
    }
    return [person for person in people if (person.version, person.arm) in aloud]


def answered_at(answer: Answer) -> float:
    return answer.shown_at_ms + answer.rt_ms


def starts(answers: Sequence[Answer]) -> list[float]:
    """A screen begins as the last one is answered, since a reload resets its own time."""
    return [answers[0].shown_at_ms, *map(answered_at, answers[:-1])] if answers else []


def segments(answers: Sequence[Answer]) -> list[Segment]:
    found = []
    timed = zip(answers, starts(answers), strict=True)
    for name, grouped in groupby(timed, lambda pair: pair[0].record.segment() or pair[0].screen):
        screens = list(grouped)
        (first, start), (last, _) = screens[0], screens[-1]
        trial = first.record if isinstance(first.record, Trial) and first.record.position else None
        ai_right = trial.ai_right if trial and trial.ai is not None else None
        place = (trial.design, trial.position, ai_right) if trial else (None, None, None)
        found.append(Segment(name, start, answered_at(last), *place))
    return found


def browser_now_ms(answers: Sequence[Answer]) -> float:
    """The time on the person's clock. The answer that came fastest shows how far off it is."""
    lags = [1000 * answer.stored_at - answered_at(answer) for answer in answers]
    return 1000 * time.time() - min(lags[-ANSWERS_FOR_CLOCK:], default=0)


def add_note(
    store: Store, person: str, text: str, at_ms: float | None = None, key: str | None = None
) -> None:
    """Notes a moment on the person's clock: by default, the present one.

    A note that is sent twice under one `key` is stored once.
    """
    if not 0 < len(text.strip()) <= MAX_NOTE:
        raise InputError(f"Write a note of 1 to {MAX_NOTE:,} characters.")
    at_ms = browser_now_ms(store.answers_of(person)) if at_ms is None else at_ms
    data = {"at_ms": at_ms, "text": text.strip()}
    store.add_events([Event(person, NOTE, key or secrets.token_hex(8), data, time.time())])


def notes_of(store: Store, person: str) -> list[Event]:
    return sorted(store.events(NOTE, person), key=lambda note: note.data["at_ms"])
