"""Suggests what a mistyped name should have been."""

from collections.abc import Iterable
from difflib import get_close_matches

LISTED = 15


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_lower = {each.lower(): each for each in known}
    close = get_close_matches(name.lower()[:200], by_lower, n=1, cutoff=0.7)
    return by_lower[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """What to write in place of a name that is not known."""
    known = list(known)
    if meant := nearest(name, known):
        return f"Did you mean '{meant}'?"
    more = " and more" if len(known) > LISTED else ""
    return f"Choose from: {', '.join(known[:LISTED])}{more}." if known else "There is none yet."
