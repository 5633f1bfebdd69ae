"""What the log holds about a person, as plain data."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from realtask.harness.engine.allocation import Cell
from realtask.harness.engine.questions import Value

# People of different modes never share places, counts or results.
Mode = Literal["live", "pilot", "preview", "simulated"]
# The one reason for exclusion that also keeps a person's answers out of exports.
CONSENT_REVOKED = "consent revoked on the platform"
UNRECORDED = "submitted_without_record"  # Starts the name of each fact that counts such people.
RESTORES = "restores"  # The run's fact that lists the times at which a backup was restored.
SKIPPED_WAIT = "skipped_wait"  # A fact of an answer that came before its advice could be shown.


@dataclass(frozen=True, slots=True)
class Participant:
    id: str  # A pseudonym. The recruitment id is kept apart.
    mode: Mode
    phase: str
    arm: str
    variant: str
    seed: str
    version: str
    consent: str
    steps: int
    started_at: float
    finished_at: float | None = None
    lapsed: bool = False  # Someone else joined while they were idle, and may have their place.
    failed_checks: int = 0
    excluded: str = ""

    @property
    def cell(self) -> Cell:
        return Cell(self.arm, self.variant)


class Answer(NamedTuple):
    """One screen, answered. Times ending in `_ms` are the browser's."""

    participant: str
    step: int
    screen: str
    facts: dict[str, Any]
    given: dict[str, Value]
    rt_ms: float
    away_ms: float  # Spent in another tab or app.
    opened_ms: float | None  # When advice on demand was opened.
    shown_at_ms: float
    resumed: bool  # The first screen after a reload, so perhaps seen before.
    version: str
    stored_at: float


class Event(NamedTuple):
    """Anything else that belongs to one person, such as a move within an activity."""

    participant: str
    kind: str
    key: str
    data: dict[str, Any]
    stored_at: float
