"""What the console calls modes and people."""

from realtask.harness.engine.log import Mode
from realtask.harness.runs.recruitment import ANONYMOUS

MODES: dict[Mode, str] = {
    "live": "Real people",
    "pilot": "Pilot",
    "simulated": "Simulated people",
    "preview": "Preview",
}


def person_name(pseudonym: str, recruit_id: str | None) -> str:
    is_named = recruit_id and not recruit_id.startswith(ANONYMOUS)
    return f"{pseudonym} ({recruit_id})" if is_named else pseudonym
