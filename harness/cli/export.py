"""`realtask export`"""

from pathlib import Path
from typing import Annotated

import typer

from realtask.analysis.errors import InputError
from realtask.harness.cli.options import DEFAULT_DATA, Db, Pilot


def export(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="RUN", help="A run's data folder.", show_default=str(DEFAULT_DATA)),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Another way to give the RUN.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save them.")] = Path("tables"),
    db: Db = None,
    pilot: Pilot = False,
) -> None:
    """Save a run's answers as tidy CSV tables."""
    if folder and data:
        raise InputError(
            f"Both {folder} and --data {data} name the run. Give one, and say where to save the "
            "tables with --out."
        )

    from realtask.analysis.tables import write_tables
    from realtask.harness.export import run_tables

    check_out(out)
    tables = run_tables(folder or data or DEFAULT_DATA, db, pilot)
    write_tables(tables, out)
    simulated = int(tables.participants["simulated"].sum())
    note = f" ({simulated} simulated)" if simulated else ""
    print(f"Saved the tables of {len(tables.participants)} people{note} in {out}.")


def check_out(out: Path, imported: bool = False) -> None:
    """Refuses a folder in which tables would replace someone's work, or be mistaken for a run."""
    from realtask.analysis.tables import check_tables_folder

    if out.is_dir():
        from realtask.harness.runs.run import is_run

        if is_run(out):
            raise InputError(f"{out} holds a run. Give --out a folder for the tables alone.")
    check_tables_folder(out, imported)
