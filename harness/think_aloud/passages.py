"""The unit of coding: all that one person said during one trial or other screen."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from realtask.harness.engine.log import Event, Mode
from realtask.harness.runs.run import Run
from realtask.harness.think_aloud.timeline import Segment, speakers

TRANSCRIPT = "transcript"


@dataclass(frozen=True, kw_only=True)
class Passage(Segment):
    participant: str
    text: str

    @cached_property
    def key(self) -> str:
        """It changes with the words, so a coding never moves to words its coder did not read."""
        return hashlib.sha256(f"{self.participant}\n{self.name}\n{self.text}".encode()).hexdigest()


def passages_in(events: Iterable[Event]) -> list[Passage]:
    return [
        Passage(participant=event.participant, **stored)
        for event in events
        if event.kind == TRANSCRIPT
        for stored in event.data["passages"]
    ]


def passages_of(run: Run, mode: Mode) -> list[Passage]:
    people = {person.id for person in speakers(run, mode)}
    return passages_in(e for e in run.store.events(TRANSCRIPT) if e.participant in people)
