"""Records each look at real outcomes, so that the report can say when collection was unblinded."""

from collections import Counter
from datetime import UTC, datetime

from realtask.harness.runs.run import Run

OPENED = "outcomes opened"


def record_look(run: Run, where: str) -> None:
    people = run.store.participants("live")
    finished = sum(person.has_finished for person in people)
    if people:
        run.store.record(OPENED, f"{where}, with {finished} finished", "live")


def looks(run: Run) -> Counter[str]:
    """How many there were, for each day, place and number finished."""
    return Counter(
        f"{datetime.fromtimestamp(entry.stored_at, UTC):%Y-%m-%d}, {entry.detail}"
        for entry in run.store.audit()
        if entry.action == OPENED
    )
