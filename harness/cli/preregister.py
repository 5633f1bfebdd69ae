"""`realtask preregister`: the study's design and planned tests as a document to register."""

from pathlib import Path
from typing import Annotated

import typer

from realtask.analysis.errors import InputError
from realtask.harness.cli.options import Items, StudyName


def preregister(
    study: StudyName = None,
    out: Annotated[Path, typer.Option(help="The Markdown file.")] = Path("preregistration.md"),
    n: Annotated[
        int | None,
        typer.Option("-n", help="People to recruit over all arms; by default the study's target."),
    ] = None,
    people: Annotated[
        str | None,
        typer.Option(help="The population whose effects you expect. By default the study's first."),
    ] = None,
    items: Items = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over the file.")] = False,
) -> None:
    """Write a preregistration, which the report later checks the data against."""
    from datetime import UTC, datetime

    from realtask.analysis.outputs import whole_file
    from realtask.analysis.preregistration import document, register
    from realtask.harness.runs.planning import outline_to_plan

    if out.is_file() and not replace:
        raise InputError(f"{out} exists and may be registered. Choose another --out, or --replace.")
    with whole_file(out, replace=replace) as draft:
        registration = register(outline_to_plan(study, items), datetime.now(UTC), n, people)
        draft.write_text(document(registration), "utf-8")
    typer.echo(f"Saved {out} for study hash {registration.outline.hash}.")
    if registration.sample is None:
        typer.echo("It fixes no sample size. To fix one, and list each test's power, add -n.")
    typer.echo("Add your hypotheses, then deposit it with a registry before you collect data.")
