"""The power of a study's verdicts and planned tests, from simulating the study as designed."""

from realtask.analysis.power.estimate import Power, power_at, power_curve, simulate_power
from realtask.analysis.power.needed import samples_needed, with_needs

__all__ = ["Power", "power_at", "power_curve", "samples_needed", "simulate_power", "with_needs"]
