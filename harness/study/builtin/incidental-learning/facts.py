"""An explanation that can be learnt from, and that names no decision."""

from realtask.conditions.content import AnyBlock, Table
from realtask.conditions.evidence import Evidence
from realtask.stimuli.drawn.recipes import fat_share


def fat_in_each(evidence: Evidence) -> list[AnyBlock]:
    foods = evidence.parts("ingredients")
    rows = tuple((food.capitalize(), f"{fat_share({food: 100}):.0f}%") for food in foods)
    return [Table(rows, ("On this plate", "Fat, of its nutrients"))]
