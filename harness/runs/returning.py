"""What someone's earlier records mean when they open the link again."""

from collections.abc import Sequence

from realtask.harness.engine.log import Participant
from realtask.harness.runs.messages import Ending
from realtask.harness.store.store import Recruit, Store


class History:
    def __init__(self, store: Store, recruit: Recruit) -> None:
        self.store, self.recruit = store, recruit
        self._in_any_mode = store.records_of(recruit.recruit_id)
        self.records = [record for record in self._in_any_mode if record.mode == recruit.mode]

    def to_resume(self, idle_s: float) -> Participant | None:
        """Their record in the open phase, or one that they were still at when its phase closed."""
        _, mode, phase, _ = self.recruit
        for person in sorted(self.records, key=lambda record: record.phase != phase):
            if person.phase == phase:
                return person
            if not person.finished_at and person.id not in self.store.idle(mode, idle_s):
                return person
        return None

    def refusal(self, had_a_record: bool) -> Ending | None:
        """Nobody takes part twice. `had_a_record` means that their browser has proof of one."""
        identity, mode, phase, _ = self.recruit
        if mode not in ("live", "pilot"):
            return None
        leavings = self.store.leavings(identity)
        for leaving in leavings:
            if (leaving.mode, leaving.phase) == (mode, phase):
                return Ending("lost" if leaving.reason == "lost" else "withdrawn")
        modes = {each.mode for each in self._in_any_mode} | {each.mode for each in leavings}
        if mode == "live" and "pilot" in modes:
            return Ending("took_part")
        if had_a_record and mode not in modes:
            self.store.add_leaver(self.recruit, "lost")
            return Ending("lost")
        return None

    def last_finished(self) -> Participant | None:
        """The latest phase that they finished, if they came by the same study of the platform."""
        finished = [
            record
            for record in self.records
            if record.finished_at and self.store.study_id(record.id) == self.recruit.study_id
        ]
        return max(finished, key=lambda record: record.started_at, default=None)

    def may_repeat(self, person: Participant, restores: Sequence[float]) -> bool:
        """Whether a backup was restored after the last answer that is stored."""
        if not restores or person.finished_at:
            return False
        times = [answer.stored_at for answer in self.store.answers_of(person.id)]
        return max(times, default=person.started_at) < restores[-1]
