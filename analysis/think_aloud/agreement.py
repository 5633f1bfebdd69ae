"""Agreement between coders, and themes, from a row for each passage, coder and code."""

from collections.abc import Iterator
from itertools import combinations
from math import nan

import numpy as np
import pandas as pd

PASSAGE = ["participant", "passage"]
CODINGS_COLUMNS = [
    *PASSAGE,
    *("design", "position", "ai_right", "coder", "code", "applied", "applied_blind"),
]
KAPPA_COLUMNS = [
    "code",
    "first",
    "second",
    "passages",
    "both",
    "only_first",
    "only_second",
    "kappa",
]


def cohen_kappa(both: int, only_first: int, only_second: int, neither: int) -> float:
    """Cohen (1960), for a yes/no code. NaN if both coders always said yes, or always no."""
    from statsmodels.stats.inter_rater import cohens_kappa

    table = np.array([[both, only_first], [only_second, neither]])
    if table.sum() in (both, neither):
        return nan
    with np.errstate(all="ignore"):  # Its standard errors, which go unused, may divide by zero.
        return float(cohens_kappa(table, return_results=False))


def kappas(codings: pd.DataFrame) -> pd.DataFrame:
    """For each code and pair of coders, over the passages that both coded blind."""
    rows = []
    for code, own in codings.dropna(subset="applied_blind").groupby("code", sort=False):
        given = own.pivot(index=PASSAGE, columns="coder", values="applied_blind")
        for first, second in combinations(given.columns, 2):
            a, b = given[[first, second]].dropna().to_numpy(bool).T
            counts = [int(cell.sum()) for cell in (a & b, a & ~b, ~a & b, ~a & ~b)]
            if len(a):
                rows.append((code, first, second, len(a), *counts[:3], cohen_kappa(*counts)))
    return pd.DataFrame(rows, columns=KAPPA_COLUMNS)


def disagreements(codings: pd.DataFrame) -> pd.DataFrame:
    """Each code that some of a passage's coders now apply and others do not."""
    keys = [*PASSAGE, "code"]
    disputed = codings[codings.groupby(keys).applied.transform("nunique") > 1]
    sides: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
    for *key, coder, applied in disputed[[*keys, "coder", "applied"]].itertuples(index=False):
        sides.setdefault(tuple(key), ([], []))[not applied].append(coder)
    rows = [(*key, *map(", ".join, coders)) for key, coders in sides.items()]
    return pd.DataFrame(rows, columns=[*keys, "applied_by", "not_applied_by"])


def settled(codings: pd.DataFrame) -> pd.DataFrame:
    """A row for each passage and code. It is `applied` if more than half of its coders say so."""
    keys = [*PASSAGE, "code"]
    share = codings.applied.astype(float).groupby([codings[key] for key in keys]).transform("mean")
    judged = codings.assign(applied=share > 0.5).drop_duplicates(keys)
    return judged.drop(columns=["coder", "applied_blind"])


def contexts(passages: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "All passages", passages
    for design, own in passages.groupby("design"):
        yield f"Design {design}", own
    yield "AI right", passages[passages.ai_right.fillna(False)]
    yield "AI wrong", passages[~passages.ai_right.fillna(True)]
    yield "Interview", passages[passages.passage.astype("str").str.startswith("interview: ")]


def themes(codings: pd.DataFrame) -> pd.DataFrame:
    """How many passages, and people, have each code in each context."""
    rows = [
        (code, context, own.applied.sum(), len(own), own.participant[own.applied].nunique())
        for context, passages in contexts(settled(codings))
        for code, own in passages.groupby("code", sort=False)
    ]
    return pd.DataFrame(rows, columns=["code", "context", "passages", "of_passages", "people"])


def themes_grid(counts: pd.DataFrame) -> pd.DataFrame:
    """`themes` for reading: a row for each code, and cells such as `4 of 36 (3)`."""
    cells: dict[str, dict[str, str]] = {}
    for row in counts.itertuples():
        text = f"{row.passages} of {row.of_passages} ({row.people})"
        cells.setdefault(row.code, {"Code": row.code})[row.context] = text
    return pd.DataFrame(cells.values()).fillna("")
