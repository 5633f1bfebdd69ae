"""Finds the outcomes that seem to be worded in reverse, but are not declared so."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from realtask.stimuli.survey.factors import WEAKEST_LOADING, Loading, correlations
from realtask.stimuli.survey.table import Survey


class Opposed(NamedTuple):
    """High answers here go with the answers that do not count on another outcome."""

    other: str
    correlation: float  # Of the answers as they stand, so it is positive if `other` is reversed.
    opposites: list[str]  # All of the other side. None, if declared reversals settle the direction.


def find_opposed(survey: Survey, loadings: Mapping[str, Loading]) -> dict[str, Opposed]:
    """Outcomes that load against their factor. Only the user knows which way the target lies.

    So a factor points the way that its declared reversals say. Without any, it follows a larger
    factor with which it correlates, since all its questions may be worded in reverse. Failing that,
    it goes with the greater part of its loadings.
    """
    names, between = list(survey.variables), correlations(survey)
    factors, values = np.array([loadings[name] for name in names]).T
    declared = np.array([survey.variables[name].reversed for name in names])
    members = [factors == factor for factor in np.unique(factors)]
    pointed = np.empty((0, len(names)))  # Each factor's weights, scaled to a variance of 1.
    leaders: list[int] = []  # For each of those, the first of the factors that it turns with.
    leader_of = np.full(len(names), -1)
    for own in sorted(members, key=lambda own: (-declared[own].sum(), -own.sum())):
        weights = values * own / np.sqrt((values * own) @ between @ (values * own) or 1)
        links = pointed @ between @ weights
        closest = max(links, key=abs, default=0)
        followed = closest if abs(closest) >= WEAKEST_LOADING else 0
        direction = -weights[declared].sum() or followed or weights.sum()
        pointed = np.vstack([pointed, np.copysign(1, direction) * weights])
        leader = leaders[np.abs(links).argmax()] if followed else -1
        is_free = followed and not declared[own | (leader_of == leader)].any()
        leaders.append(leader if is_free else len(leaders))
        leader_of[own] = leaders[-1]
    is_opposed = (pointed.sum(axis=0) < 0) & ~declared
    counting = np.where(is_opposed, 0, between * np.where(declared, -1, 1))

    def opposites(place: int) -> list[str]:
        together = leader_of == leader_of[place]
        is_open = not declared[together].any()
        return [names[n] for n in np.flatnonzero(together & ~is_opposed)] if is_open else []

    return {
        names[place]: Opposed(names[other], float(between[place, other]), opposites(place))
        for place, other in enumerate(counting.argmin(axis=1))
        if is_opposed[place] and counting[place, other] < 0
    }


def reversal_note(opposed: Mapping[str, Opposed], setting: str) -> list[str]:
    """For the terminal. It is empty if there is nothing to say."""
    note = f"These outcomes may be worded in reverse: {', '.join(opposed)}."
    return [f"{note} Their high answers count unless {setting} names them."] if opposed else []
