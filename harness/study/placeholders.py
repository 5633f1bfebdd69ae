"""Notices consent text that nobody has written yet, which real people must not be asked to sign."""

import re
import tomllib
from functools import cache
from pathlib import Path

from realtask.harness.study.config import StudyConfig
from realtask.harness.study.problems import Found

_FILLER = re.compile(
    r"(?i:replace this with|lorem ipsum|^\W*placeholder|(?:text|form|consent) goes here)"
    r"|\b(?:TODO|TBD|FIXME|XXX+)\b"
    r"|[\[<](?i:insert|your|name of|institution|university|researcher)\b[^\]>\n]*[\]>](?!\()"
)


def _words(text: str) -> str:
    return " ".join(text.split())


@cache
def _samples() -> set[str]:
    """The consent texts of the starter and the built-in studies."""
    studies = [tomllib.loads(p.read_text("utf-8")) for p in Path(__file__).parent.rglob("*.toml")]
    forms = (holder["consent"] for s in studies for holder in (s, s.get("think_aloud")) if holder)
    return {_words(form["text"]) for form in forms}


def filler_in_consent(config: StudyConfig) -> list[Found]:
    fix = "Write your own before you recruit."
    return [
        (f"{key}.text", f"it is still the placeholder ('{found[0] if found else ''}'). {fix}")
        for key, form in config.consent_forms().items()
        if (found := _FILLER.search(form.text)) or not form.text.strip()
    ]


def unwritten_consent(config: StudyConfig) -> str:
    """Why people on other machines may not join, if they may not."""
    samples = [
        (
            f"{key}.text",
            "it is realtask's sample. Write your own or, if these very words were approved, set "
            f"{key}.version to the approval's reference.",
        )
        for key, form in config.consent_forms().items()
        if _words(form.text) in _samples() and form.version == "1"
    ]
    return " ".join(f"{key}: {problem}" for key, problem in filler_in_consent(config) or samples)
