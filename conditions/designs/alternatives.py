"""Designs that set the AI's decision against another that it could have made, the foil."""

from realtask.analysis.errors import InputError
from realtask.conditions.content import AnyBlock, Bullets, Table, Text
from realtask.conditions.evidence import Evidence


def counterfactual(
    evidence: Evidence,
    column: str = "changes",
    heading: str = "It would say “{foil}” with these changes:",
    neutral_heading: str = "It would decide differently with these changes:",
    now: str = "Now",
    changed: str = "Changed to",
) -> list[AnyBlock]:
    """Changes that would alter the decision (Wachter, Mittelstadt and Russell, 2017)."""
    title = Text(_heading(evidence, heading, neutral_heading))
    if not evidence.features:
        return [title, Bullets(evidence.parts(column))]
    features = {name.lower(): (name, value) for name, value in evidence.features.items()}
    changes = {name.lower(): value for name, value in evidence.pairs(column).items()}
    if unknown := sorted(changes.keys() - features.keys()):
        known = ", ".join(evidence.features)
        raise InputError(f"'{column}' changes '{unknown[0]}', which is no feature. Use: {known}.")
    rows = tuple((*features[name], value) for name, value in changes.items())
    return [title, Table(rows, ("", now, changed))]


def contrastive(
    evidence: Evidence,
    column: str = "why",
    foil_column: str = "why_not",
    heading: str = "Why “{decision}”",
    foil_heading: str = "Why not “{foil}”",
    neutral_heading: str = "Why it chose its answer",
    neutral_foil_heading: str = "Why not another answer",
) -> list[AnyBlock]:
    """Why this answer rather than that one (Miller, 2019)."""
    return [
        Text(_heading(evidence, heading, neutral_heading), strong=True),
        Bullets(evidence.parts(column)),
        Text(_heading(evidence, foil_heading, neutral_foil_heading), strong=True),
        Bullets(evidence.parts(foil_column)),
    ]


def _heading(evidence: Evidence, named: str, neutral: str) -> str:
    """The neutral form serves in the proxy task, and when the foil is not known."""
    if evidence.decision is None:
        return neutral
    others = [label for label in evidence.options if label != evidence.decision]
    foil = others[0] if len(others) == 1 else evidence.get("foil")
    if "{foil}" in named and not foil:
        return neutral
    return named.replace("{decision}", evidence.decision).replace("{foil}", foil)
