"""Which phase is open, and what earlier phases froze for it.

The run's fact holds, for each mode, `phase`, the `pairs` to compare and the tasks `selected`. It
knows tasks by label only.
"""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from realtask.harness.engine.log import Mode
from realtask.harness.protocols.crowd.config import PROPOSE, RANK
from realtask.harness.protocols.crowd.graph import Pair, mended
from realtask.harness.protocols.crowd.tasks import TASK_EVENT, ProposedTask, from_events
from realtask.harness.study.base import Phase

if TYPE_CHECKING:
    from realtask.harness.store.store import Store

FACT = "crowd"
WITHHELD = "proposal withheld"


class Work(NamedTuple):
    """What a phase has to share out."""

    tasks: dict[str, ProposedTask]
    pairs: list[Pair]


def open_phase(facts: Mapping[str, Any], mode: Mode) -> Phase:
    state = facts.get(FACT, {}).get(mode, {})
    return Phase(state.get("phase", PROPOSE), state)


def available_tasks(
    store: "Store", mode: Mode, among: Container[str] | None = None
) -> dict[str, ProposedTask]:
    """The tasks that have been neither withheld, revoked nor erased since proposing closed."""
    stored = store.consented_events(TASK_EVENT)
    events = (e for e in stored if among is None or e.data["label"] in among)
    tasks = from_events(events, mode)
    return {label: tasks[label] for label in sorted(tasks) if not tasks[label].withheld}


def work_of(phase: Phase, store: "Store", mode: Mode) -> Work:
    if phase.name == PROPOSE:
        return Work({}, [])
    if phase.name == RANK:
        tasks = available_tasks(store, mode)
        return Work(tasks, mended(tasks, phase.frozen["pairs"]))
    return Work(available_tasks(store, mode, phase.frozen["selected"]), [])
