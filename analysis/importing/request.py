"""What to import, and the small language of `--map` and `--recode`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realtask.analysis.design.cells import STAGE
from realtask.analysis.design.names import COVARIATE, FACTOR
from realtask.analysis.errors import InputError

KEYS = ("participant", "arm", "task", "design", "block", "position", "item")
ANSWERS = ("answer", "proxy_answer", "first_answer", "ai", "truth")
OUTCOMES = ("correct", "rt_ms", "proxy_rt_ms")
OF_PERSON = ("excluded", "finished", "simulated")
FIELDS = (*KEYS, *ANSWERS, *OUTCOMES, *OF_PERSON)
RATING, CHOICE = "rating.", "choice."
PREFIXES = (FACTOR, COVARIATE, RATING, CHOICE)
PLACEHOLDER = re.compile(r"\{(design|stage|block|position|item|factor\.[^{}]+)\}")


@dataclass(frozen=True)
class Request:
    """The options of `realtask import`, as typed."""

    files: Sequence[Path]
    maps: Sequence[str] = ()
    join: Sequence[Path] = ()
    task: str | None = None
    where: Sequence[str] = ()
    missing: Sequence[str] = ()
    recode: Sequence[str] = ()
    labels: Sequence[str] = ()
    answer_type: str | None = None
    no_ai: Sequence[str] = ()
    study: str | None = None


@dataclass(frozen=True)
class Map:
    theirs: str  # A column, columns joined by +, or a pattern. Empty turns a default off.
    where: str = ""

    @property
    def keys(self) -> list[str]:
        """The fields that a pattern takes from the names of its columns."""
        return PLACEHOLDER.findall(self.theirs)


def factors_in(fields: Iterable[str]) -> list[str]:
    """The stage, and the factors that the user named."""
    return [field for field in fields if field == STAGE or field.startswith(FACTOR)]


def keys_in(fields: Iterable[str]) -> list[str]:
    """Those that say who answered what, and under which conditions."""
    fields = list(fields)
    return [*(key for key in KEYS if key in fields), *factors_in(fields)]


def field_name(typed: str, option: str) -> str:
    kind, dot, name = typed.strip().partition(".")
    field = kind.lower() + dot + name.strip()
    if field in (*FIELDS, STAGE) or (name and field.startswith(PREFIXES)):
        return field
    raise InputError(
        f"{option}: {typed!r} is not one of our columns. Ours goes before the =, and is one of: "
        f"{', '.join([*FIELDS, STAGE, *(prefix + 'NAME' for prefix in PREFIXES)])}."
    )


def parse_maps(typed: Sequence[str]) -> dict[str, Map]:
    maps = {}
    for text in typed:
        ours, equals, theirs = text.partition("=")
        if not equals:
            raise InputError(f"--map {text!r} has no =. Write it like --map answer=final_choice.")
        field = field_name(ours, "--map")
        if field in maps:
            raise InputError(f"--map gives {field} twice. Keep one.")
        column, _, where = theirs.partition(" where ")
        maps[field] = Map(column.strip().replace("*", "{item}"), where)
    return maps


def parse_recodes(typed: Sequence[str]) -> dict[str, dict[str, str]]:
    """By field, each old value in lower case with its replacement. "" is any empty cell."""
    recodes: dict[str, dict[str, str]] = {}
    for text in typed:
        parts = re.fullmatch(r"([^:]+):(.*)=([^=]*)", text)
        if not parts:
            raise InputError(f"--recode {text!r} cannot be read. Write it like answer:1=yes.")
        field = field_name(parts[1], "--recode")
        recodes.setdefault(field, {})[parts[2].strip().casefold()] = parts[3].strip()
    return recodes
