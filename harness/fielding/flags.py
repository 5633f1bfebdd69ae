"""Notes what an analyst should know about how someone's answers came to be stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from realtask.harness.engine.log import SCREEN, SKIPPED_WAIT, Answer, Event, Participant

RESUMED_AFTER_RESTORE = "resumed_after_restore"  # They may have seen some screens twice.


class Flags:
    def __init__(
        self, people: Iterable[Participant], events: Iterable[Event], restores: Sequence[float]
    ) -> None:
        self._flags: dict[str, set[str]] = defaultdict(set)
        for event in events:
            if event.kind == SCREEN and event.data["kind"] == SKIPPED_WAIT:
                self._flags[event.participant].add(SKIPPED_WAIT)
        self._restored_at = {
            person.id: min(later)
            for person in people
            if (later := [at for at in restores if at > person.started_at])
        }

    def watch(self, answers: Iterable[Answer]) -> Iterator[Answer]:
        """Passes the answers on, since a large log can be read only once."""
        for answer in answers:
            if answer.stored_at > self._restored_at.get(answer.participant, answer.stored_at):
                self._flags[answer.participant].add(RESUMED_AFTER_RESTORE)
            yield answer

    def of(self, person: str) -> str:
        return " ".join(sorted(self._flags[person]))
