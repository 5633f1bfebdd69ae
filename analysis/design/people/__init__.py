"""The one model of simulated people, behind both `simulate` and `power`."""

from realtask.analysis.design.people.calibrate import build_model, check_people
from realtask.analysis.design.people.person import Person, play

__all__ = ["Person", "build_model", "check_people", "play"]
