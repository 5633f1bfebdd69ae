"""What was registered. The document ends with this record, so one file serves readers and code."""

from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import Field, ValidationError

from realtask.analysis.design.outline import Outline, Strict
from realtask.analysis.design.people.stated import NULL, find_population
from realtask.analysis.design.planned import planned_tests
from realtask.analysis.errors import InputError
from realtask.analysis.reader.formats import read_text
from realtask.analysis.tables import Tables

FILE_NAME = "preregistration.md"
KEY = "preregistration"  # Of `Tables.about`.
FENCE = "```json realtask-registration"


class RegisteredTest(Strict):
    scope: str
    measure: str
    effect: str
    test: str
    family: str


class Registration(Strict):
    written: datetime
    realtask: str
    sample: int | None = Field(None, description="People to recruit over all arms.")
    population: str | None = None
    over_items: bool = False  # Whether its verdicts were to hold over items too.
    tests: list[RegisteredTest]  # Stored, since a later version might plan other tests.
    outline: Outline


def tests_of(outline: Outline) -> list[RegisteredTest]:
    return [
        RegisteredTest(**{key: getattr(test, key) for key in RegisteredTest.model_fields})
        for test in planned_tests(outline)
    ]


def register(
    outline: Outline, now: datetime, sample: int | None = None, population: str | None = None
) -> Registration:
    if sample is not None and sample < 2:
        raise InputError("The sample must be 2 people or more.")
    if population:
        find_population(outline, population)
    return Registration(
        written=now.replace(microsecond=0),
        realtask=version("realtask"),
        sample=sample or outline.target,
        population=population or next((name for name in outline.people if name != NULL), None),
        over_items=True,
        tests=tests_of(outline),
        outline=outline,
    )


def read_registration(path: Path) -> Registration:
    record = f"\n{read_text(path)}".rpartition(f"\n{FENCE}")[2].partition("\n```")[0]
    try:
        return Registration.model_validate_json(record)
    except ValidationError:
        raise InputError(
            f"{path} lacks the record that ends a preregistration, or the record is damaged. "
            "Give the file that `realtask preregister` wrote, with its last section unchanged."
        ) from None


def with_registration(tables: Tables, folder: Path) -> Tables:
    """The tables, knowing of the preregistration in `folder` if it holds one."""
    if not (path := folder / FILE_NAME).is_file():
        return tables
    record = read_registration(path).model_dump(mode="json")
    return replace(tables, about=tables.about | {KEY: record})
