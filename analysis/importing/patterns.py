"""Matches a wide file's columns to a pattern such as `{design}_q{position}`."""

import re
from collections.abc import Iterable

from realtask.analysis.errors import InputError
from realtask.analysis.importing.request import PLACEHOLDER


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
    pattern: str, columns: Iterable[str], others: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Leaves out the columns that another map names more exactly, and `Q1_time` beside `Q1`."""
    found = matching(pattern, columns)
    taken = {
        name
        for other in others
        if fixed_length(other) > fixed_length(pattern) or not PLACEHOLDER.search(other)
        for name in matching(other, found)
    }
    return {
        name: values
        for name, values in found.items()
        if name not in taken
        and not any(name[: gap.start()] in found for gap in re.finditer(r"[_ .]", name))
    }
