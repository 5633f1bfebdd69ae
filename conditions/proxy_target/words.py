"""Proxies and edits as the log and the tables write them, whatever a study's language."""

from realtask.conditions.proxy_target.proxy import Criterion, Proxy

_VERBS = {"threshold": "Set", "addition": "Add", "deletion": "Remove", "cutoff": "Cutoff"}


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def formula(criterion: Criterion) -> str:
    sign = "≤" if criterion.reversed else "≥"
    return f"{criterion.variable} {sign} {number(criterion.threshold)}"


def definition(proxy: Proxy, cutoff: int) -> str:
    return f"at least {cutoff} of: {'; '.join(map(formula, proxy.criteria))}"


def step(before: Proxy, after: Proxy) -> tuple[str, str]:
    """The kind of the one step between two proxies, and what it is about."""
    for criterion in after.criteria:
        if criterion not in before.criteria:
            return "threshold" if before.on(criterion.variable) else "addition", formula(criterion)
    if removed := [variable for variable in before.variables if not after.on(variable)]:
        return "deletion", ", ".join(removed)
    return ("cutoff", str(after.cutoff)) if after.cutoff else ("best_cutoff", "")


def change(before: Proxy, after: Proxy) -> str:
    kind, subject = step(before, after)
    return f"{_VERBS[kind]} {subject}" if subject else "Best cutoff"
