"""Designs that show a column of the item sheet as it is."""

from realtask.analysis.errors import InputError
from realtask.conditions.content import AnyBlock, Bullets, Images, Overlay, Prose, Text
from realtask.conditions.evidence import Evidence


def text(evidence: Evidence, column: str = "text") -> list[AnyBlock]:
    return [Text(evidence[column])]


def markdown(evidence: Evidence, column: str = "text") -> list[AnyBlock]:
    return [Prose(evidence[column])]


def bullets(evidence: Evidence, column: str = "list") -> list[AnyBlock]:
    return [Bullets(evidence.parts(column))]


def examples(evidence: Evidence, column: str = "examples", alt: str = "Example") -> list[AnyBlock]:
    return [Images(evidence.parts(column), alt)]


def saliency(
    evidence: Evidence,
    column: str = "saliency",
    alt: str = "The image, with the parts that mattered to the AI marked",
    opacity: float = 0.6,
) -> list[AnyBlock]:
    if not evidence.image:
        raise InputError("a saliency map needs an image under it. Fill in the 'image' column.")
    return [Overlay(evidence.image, evidence[column], alt, opacity)]
