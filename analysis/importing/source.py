"""One of the user's tables, seen through the maps."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from realtask.analysis.design.names import COVARIATE, FACTOR
from realtask.analysis.errors import InputError
from realtask.analysis.importing.filters import is_among, passes
from realtask.analysis.importing.patterns import pattern_columns
from realtask.analysis.importing.platforms import USUAL_COLUMNS, platform_of, prepared
from realtask.analysis.importing.request import (
    ANSWERS,
    FIELDS,
    KEYS,
    OUTCOMES,
    PLACEHOLDER,
    Map,
    factors_in,
    keys_in,
)
from realtask.analysis.reader import cell_error, find_column, ids, name_key, numbers, read_table
from realtask.analysis.reader.values import FLAGS, NO_VALUE

Convert = Callable[[pd.Series], pd.Series]
FILE_NAME = "file name"  # A column that stands for the person, where each has a file.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


@dataclass
class Source:
    name: str
    table: pd.DataFrame
    platform: str
    missing: Sequence[str] = ()
    recodes: dict[str, dict[str, str]] = field(default_factory=dict)
    maps: dict[str, Map] = field(default_factory=dict)  # Those whose columns are in this table.
    trial_rows: pd.Series | None = None  # Set where other screens have rows too.

    def names_in(self, theirs: str) -> list[str]:
        """The columns that a map's right side names; none if this table lacks any of them."""
        if PLACEHOLDER.search(theirs):
            return list(pattern_columns(theirs, list(self.table), []))
        known = {name_key(name) for name in self.table}
        for parts in ([theirs], theirs.split("+")):
            if all(name_key(part) in known for part in parts):
                return [find_column(self.table, part.strip(), self.name) for part in parts]
        return []

    def adopt(self, given: dict[str, Map]) -> None:
        """Takes the given maps that fit, then columns with our names or the platform's."""
        self.maps = {ours: m for ours, m in given.items() if m.theirs and self.names_in(m.theirs)}
        used = {name for m in self.maps.values() for name in self.names_in(m.theirs)}
        in_patterns = {key for m in self.maps.values() for key in m.keys}
        usual = USUAL_COLUMNS.get(self.platform, {})
        named = [name for name in self.table if name.startswith((FACTOR, COVARIATE))]
        for ours in (*FIELDS, *named):
            if ours in given or ours in in_patterns:
                continue
            found = [n for each in [ours, *usual.get(ours, [])] for n in self.names_in(each)]
            free = [name for name in found if name not in used and (self.table[name] != "").any()]
            if free and means_what_we_do(ours, self.table[free[0]]):
                self.maps[ours] = Map(free[0])

    @property
    def leading(self) -> str | None:
        """The field of which each cell is one trial."""
        return next((f for f in ("answer", "proxy_answer", "correct") if f in self.maps), None)

    def column(self, name: str) -> pd.Series:
        """A column by its own name, or else by ours."""
        if not self.names_in(name) and name in self.maps:
            name = self.maps[name].theirs
        return self.table[find_column(self.table, name, self.name)]

    def columns(self, ours: str) -> list[tuple[dict[str, str], pd.Series]]:
        """A field's columns after recoding, each with what its name says about the trial."""
        theirs, where = self.maps[ours].theirs, self.maps[ours].where
        if PLACEHOLDER.search(theirs):
            others = [m.theirs for m in self.maps.values()]
            matches = pattern_columns(theirs, list(self.table), others)
            found = [(values, self.table[name]) for name, values in matches.items()]
        else:
            first, *rest = (self.table[name] for name in self.names_in(theirs))
            found = [({}, first.str.cat(rest, sep="-") if rest else first)]
        counted = self.trial_rows if ours in (*ANSWERS, *OUTCOMES) else None
        counted = passes(where, self.column) if where else counted
        return [(values, self.cleaned(column, ours, counted)) for values, column in found]

    def cleaned(self, column: pd.Series, ours: str, counted: pd.Series | None) -> pd.Series:
        if counted is not None:
            column = column.where(counted, "")
        if recode := self.recodes.get(ours, {}):
            column = column.map({v: recode.get(v.casefold(), v) for v in column.unique()})
        if ours not in KEYS:
            absent = column.str.lower().isin(NO_VALUE)
            if self.missing:
                absent |= is_among(column, list(self.missing))
            column = column.mask(absent, recode.get("", ""))
        column.attrs = self.table.attrs
        return column

    @cached_property
    def keys(self) -> pd.DataFrame:
        """For each row, what its own columns say about who answered what."""
        plain = [key for key in keys_in(self.maps) if not self.maps[key].keys]
        found = {key: key_values(key)(self.columns(key)[0][1]) for key in plain}
        frame = pd.DataFrame(found, index=self.table.index).reset_index(drop=True)
        return frame.assign(row=np.arange(len(frame)))

    def long(self, ours: str, convert: Convert) -> pd.DataFrame:
        """One row for each cell of a field: its keys, the pattern's placeholders and the value."""
        parts = [
            self.keys.assign(
                **{k: float(v) if k in ("block", "position") else v for k, v in values.items()},
                **{ours: convert(column).array},
            )
            for values, column in self.columns(ours)
        ]
        if len(parts) == 1:
            return parts[0]
        return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.table.index[row]}"


def means_what_we_do(ours: str, column: pd.Series) -> bool:
    """Many files use a name such as `task` or `block` for something else."""
    values = pd.Series(column.unique(), dtype="str").str.lower()
    values = values[~values.isin(NO_VALUE)]
    if ours in ("block", "position"):
        return bool(values.str.fullmatch(r"\d+(?:[.,]0+)?").all())
    allowed = {"task": ["proxy", "actual"], "correct": list(FLAGS)}
    return ours not in allowed or bool(values.isin(allowed[ours]).all())


def text(column: pd.Series) -> pd.Series:
    return column.where(column != "")


def narrow(value: str) -> str:
    """Full-width letters and digits as plain ones. NFKC would also make x² into x2."""
    return value.translate(_FULL_WIDTH)


def label_key(value: str) -> str:
    """What is left of a label without its case, letter width, extra spaces and full stop."""
    words = unicodedata.normalize("NFC", narrow(value)).casefold().split()
    return " ".join(words).removesuffix(".")


def label(column: pd.Series) -> pd.Series:
    """Gives values that differ only in how they were typed their most common spelling."""
    spelling: dict[str, str] = {}
    common = {
        value: spelling.setdefault(label_key(value), value) for value in column.value_counts().index
    }
    return text(column.map(common).astype("str"))


def tasks(column: pd.Series) -> pd.Series:
    lower = column.str.lower()
    if len(unknown := column[~lower.isin(["proxy", "actual"])]):
        fix = f'is not proxy or actual. Add --recode "task:{unknown.iloc[0]}=actual" or =proxy.'
        raise cell_error(column, unknown.iloc[0], fix)
    return lower


def key_values(key: str) -> Convert:
    if factors_in([key]):
        return label
    special = {"block": numbers, "position": numbers, "arm": label, "design": label, "task": tasks}
    return special.get(key, lambda column: text(ids(column).str.replace("\xa0", " ")))


def open_source(paths: Sequence[Path], maps: dict[str, Map]) -> Source:
    """Reads one file, or several with like columns, such as one for each person."""
    likely = [m.theirs for m in maps.values() if m.theirs]
    tables = [read_table(path, likely=likely) for path in paths]
    name = paths[0].name if len(paths) == 1 else f"{paths[0].name} and the other files"
    table = tables[0]
    if len(paths) > 1:
        stems = [path.stem for path in paths]
        names = stems if len(set(stems)) == len(stems) else [str(path) for path in paths]
        spelling: dict[str, str] = {}
        table = pd.concat(
            each.rename(columns=lambda c: spelling.setdefault(name_key(c), c))
            .assign(**{FILE_NAME: person})
            .set_axis([f"{row} of {path.name}" for row in each.index])
            for each, path, person in zip(tables, paths, names, strict=True)
        ).fillna("")
        table.attrs = {"separator": tables[0].attrs.get("separator")}
    if table.empty:
        raise InputError(f"{name} has column names but no rows. Export the data again.")
    platform = platform_of(table)
    if platform == "jsPsych" and len(paths) == 1:
        table = table.assign(**{FILE_NAME: paths[0].stem})
    return Source(name, prepared(table, platform), platform)
