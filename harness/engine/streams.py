"""Named random streams, so that a change to one draw never shifts another."""

from random import Random


def stream(seed: int | str, *purpose: int | str) -> Random:
    return Random("/".join(map(str, (seed, *purpose))))
