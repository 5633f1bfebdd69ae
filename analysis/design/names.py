"""How the tables name factors and covariates, and which names they cannot have."""

from realtask.analysis.design.cells import ORDER, RESERVED

FACTOR, COVARIATE = "factor.", "covariate."


def name_problem(name: str) -> str | None:
    """Why an effect with this name could be mistaken for another in results.csv."""
    if name in RESERVED or name.startswith(f"{ORDER} of "):
        return f"the analysis already uses the name {name!r}"
    return "' x ' in a name would read as an interaction" if " x " in name else None
