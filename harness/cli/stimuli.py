"""`realtask stimuli`: build an item bank."""

from pathlib import Path
from typing import Annotated

import typer

from realtask.analysis.errors import InputError

NUTRITION5K_URL = "https://storage.googleapis.com/nutrition5k_dataset/nutrition5k_dataset/"

app = typer.Typer(help="Build an item bank.", no_args_is_help=True)


@app.command()
def nutrition5k(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the bank.")],
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Read this local copy; download nothing."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Download from this mirror, not the official site."),
    ] = None,
) -> None:
    """Build a bank of real food photos from Nutrition5k (CC BY 4.0)."""
    if folder is not None and url is not None:
        raise InputError("--from and --url both say where Nutrition5k is. Give only one.")

    from rich import progress
    from rich.console import Console

    from realtask.stimuli.nutrition5k.bank import build_bank

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    steps: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True)) as bars:

        def show(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(step)
            bars.update(steps[step], completed=done, total=total)

        plates = build_bank(out, folder or (NUTRITION5K_URL if url is None else url), show)

    scored = sum(not plate.practice for plate in plates)
    typer.echo(f"Wrote {scored} scored plates and a practice plate to {out}")
    typer.echo(f"The credit that the photos need is in {out / 'ATTRIBUTION.md'}")
    typer.echo(f'Use them with: realtask serve --items "{out}"')
