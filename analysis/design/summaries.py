"""Scores that are not a plain mean of a person's trials.

Each function gives every trial a value such that a person's mean is their score, and a trial's
distance from that mean is its pull on the score. Tests over items then need nothing special.
"""

import numpy as np
import pandas as pd
from scipy import special

from realtask.analysis.design.cells import Array


def _own_mean(person: Array, values: Array) -> Array:
    return np.asarray(np.bincount(person, values)[person] / np.bincount(person)[person])


def median(person: Array, value: Array, ai_right: Array) -> Array:
    """One tab left open for hours moves a median no more than any slow trial does."""
    middle = pd.Series(value).groupby(person).transform("median").to_numpy()
    pull = np.minimum(value, 2 * middle)
    return np.asarray(middle + pull - _own_mean(person, pull))


def _z_of_following(person: Array, follows: Array, among: Array) -> Array:
    """The probit of the share of some trials that someone followed. NaN if they met none.

    Half a trial is added each way, which keeps it finite (Hautus, 1995).
    """
    trials, followed = np.bincount(person, among), np.bincount(person, among * follows)
    z = np.where(trials > 0, special.ndtri((followed + 0.5) / (trials + 1)), np.nan)
    slope = np.bincount(person) / (trials + 1) * np.sqrt(2 * np.pi) * np.exp(z**2 / 2)
    share = followed / np.maximum(trials, 1)
    return np.asarray(z[person] + among * slope[person] * (follows - share[person]))


def sensitivity(person: Array, follows: Array, ai_right: Array) -> Array:
    """d prime, where following right advice is a hit and following wrong advice a false alarm."""
    hits, alarms = (_z_of_following(person, follows, ai_right == state) for state in (1, 0))
    return np.asarray(hits - alarms)


def criterion(person: Array, follows: Array, ai_right: Array) -> Array:
    """c, which is higher for someone who is less ready to follow any advice."""
    hits, alarms = (_z_of_following(person, follows, ai_right == state) for state in (1, 0))
    return np.asarray(-(hits + alarms) / 2)
