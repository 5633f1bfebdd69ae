"""The file that holds the stand-alone workbench's work."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from realtask.analysis.errors import InputError
from realtask.analysis.outputs import whole_file
from realtask.conditions.proxy_target.search import Event, State
from realtask.harness.protocols.proxy_target.survey_file import Roles
from realtask.stimuli.survey.table import Survey


class Saved(BaseModel, extra="forbid"):
    roles: Roles
    asked: Roles = Roles()  # What the command and the dictionary said at the last start.
    events: list[Event] = []
    searches: dict[str, list[Event]] = {}  # Older files have one for each set of outcomes.

    def join_searches(self, survey: Survey) -> None:
        """Make branches of one history out of an older file's searches, ending on this survey's."""
        digest = hashlib.sha256(json.dumps(list(survey.variables)).encode())
        digest.update(survey.outcomes.tobytes())
        for key in sorted(self.searches, key=digest.hexdigest().startswith):
            self.events += list(_as_branch(self.searches.pop(key), self.events))


def _as_branch(events: list[Event], earlier: list[Event]) -> Iterator[Event]:
    """Every search starts from the empty proxy, so only the numbers of its versions change."""
    alone, joined, numbers = State(), State(), {0: 0}
    for event in earlier:
        joined.apply(event)
    for event in events:
        alone.apply(event)
        changes: list[Event] = [{}]
        if event["action"] == "started" and earlier:
            changes = [{"action": a, "version": 0} for a in ("resumed", "returned", "switched")]
        elif event["action"] == "returned":
            changes = [{"version": numbers[event["version"]]}]
        for change in changes:
            joined.apply(event | change)
            yield event | change
        numbers[alone.current] = joined.current


class SaveFile:
    """It replaces only what it has itself read or written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known = self._on_disk()

    def read(self) -> Saved:
        if self._known is None:
            return Saved(roles=Roles())
        try:
            return Saved.model_validate_json(self._known)
        except ValidationError:
            problem = f"{self.path} is not a saved workbench. Give --save another file."
            raise InputError(problem) from None

    def write(self, saved: Saved) -> None:
        content = saved.model_dump_json().encode()
        try:
            if self._on_disk() not in (self._known, None):
                raise InputError(
                    f"That was not saved: something else, such as a second workbench, has changed "
                    f"{self.path}. Start this one again to go on from there."
                )
            with whole_file(self.path.resolve(), replace=True) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise InputError(
                f"Cannot save your work in {self.path} ({error.strerror}). Try another --save."
            ) from None
        self._known = content

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None
