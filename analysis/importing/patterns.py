"""Matches a wide file's columns to a pattern such as `{design}_q{position}`."""

import re
from collections.abc import Collection, Iterable

from realtask.analysis.errors import InputError
from realtask.analysis.importing.request import PLACEHOLDER

TOOLS_OWN = re.compile(
    r"(?i:time|rt)|(?:\d+_)?TEXT|DO(?:_.+)?|(?:First|Last) Click|Page Submit|Click Count"
)


def fixed_length(pattern: str) -> int:
    return len(PLACEHOLDER.sub("", pattern))


def matching(pattern: str, columns: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each column that fits, with what it puts in each placeholder."""
    parts = PLACEHOLDER.split(pattern)
    names = parts[1::2]
    if len(set(names)) < len(names):
        raise InputError(f"The pattern {pattern!r} repeats a placeholder. Use each one once.")
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (r"(\d+)" if name in ("block", "position") else "(.+?)" for name in names)
    shape = re.compile("".join(parts), re.IGNORECASE)
    return {
        column: dict(zip(names, found.groups(), strict=True))
        for column in columns
        if (found := shape.fullmatch(column))
    }


def pattern_columns(
    pattern: str, columns: Collection[str], others: Collection[str]
) -> dict[str, dict[str, str]]:
    """Leaves out the columns that another map names more exactly, and any side columns."""
    found = matching(pattern, columns)
    left_out = set(side_columns(pattern, columns, others))
    return {
        name: found[name] for name in _not_taken(pattern, found, others) if name not in left_out
    }


def side_columns(pattern: str, columns: Collection[str], others: Collection[str]) -> list[str]:
    """Those that extend another's name, as `Q1_time` does `Q1`.

    Conditions are often named like that (`bars`, `bars_text`), so there each one is kept, unless
    it ends as a survey tool's own columns do.
    """
    found = matching(pattern, columns)
    is_condition = PLACEHOLDER.split(pattern)[-2] not in ("item", "block", "position")
    return [
        name
        for name in _not_taken(pattern, found, others)
        if any(
            name[: gap.start()] in found
            and (not is_condition or TOOLS_OWN.fullmatch(name[gap.end() :]))
            for gap in re.finditer(r"[_ .]", name)
        )
    ]


def _not_taken(pattern: str, found: Collection[str], others: Iterable[str]) -> list[str]:
    taken = {
        name
        for other in others
        if fixed_length(other) > fixed_length(pattern) or not PLACEHOLDER.search(other)
        for name in matching(other, found)
    }
    return [name for name in found if name not in taken]
