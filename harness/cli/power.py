"""`realtask power`: each planned test's power, and the sample that it needs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realtask.harness.cli.options import Items, StudyName
from realtask.harness.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from realtask.analysis.tables import Tables


def power(
    study: StudyName = None,
    people: Annotated[
        str | None,
        typer.Option(help="A population of the study file, or null. By default its first."),
    ] = None,
    n: Annotated[
        int | None,
        typer.Option("-n", help="People recruited over all arms. Leave out for a curve."),
    ] = None,
    pilot: Annotated[
        Path | None, typer.Option(help="Take the effects from this folder of tables or data.")
    ] = None,
    target: Annotated[float, typer.Option(min=0.01, max=0.999, help="The power wanted.")] = 0.8,
    up_to: Annotated[int, typer.Option(help="The largest sample on the curve.")] = 1600,
    studies: Annotated[
        int | None, typer.Option(help="Studies to simulate: 2,000 with -n, otherwise 1,000.")
    ] = None,
    seed: int = 0,
    items: Items = None,
    figure: Annotated[Path | None, typer.Option(help="Draw the curves: PNG, SVG or PDF.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Simulate the study as designed, and give each planned test's power."""
    from rich.console import Console
    from rich.progress import Progress

    from realtask.analysis.power import power_at, power_curve, samples_needed
    from realtask.analysis.power.estimate import assumptions, usual_population
    from realtask.analysis.power.pilot import PILOT, with_pilot
    from realtask.analysis.power.studies import arm_sizes
    from realtask.analysis.power.table import table_lines
    from realtask.harness.study.planning import outline_to_plan

    if pilot and people:
        raise UserError("Effects come from --people or from --pilot. Give only one.")
    if figure and n is not None:
        raise UserError("--figure draws the curve over sample sizes. Leave out -n.")
    if figure and figure.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"The figure's name must end in .png, .svg or .pdf, unlike {figure.name}.")
    if figure:
        from realtask.analysis.power.figure import figure_output

        figure_output(figure).check()
    outline, notes = outline_to_plan(study, items, pilot), list[str]()
    if pilot:
        outline, notes = with_pilot(outline, pilot_tables(pilot))
    population = PILOT if pilot else people or usual_population(outline)
    if studies is None:
        studies = 1000 if n is None else 2000
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Simulating studies", total=studies)
        run = (studies, seed, lambda done: bar.advance(task, done))
        if n is None:
            curve = power_curve(outline, population, up_to, *run)
        else:
            curve = power_at(outline, population, [n], *run)
    notes = assumptions(outline, population) + notes
    tests = curve[curve["n"] == curve["n"].max()]
    title = (
        f"Power of {outline.study}: {studies:,} simulated studies of the population {population}"
    )
    result = {"study": outline.study, "hash": outline.hash, "people": population}
    details = {"simulated": True, "studies": studies, "seed": seed, "alpha": outline.analysis.alpha}
    if n is None:
        tests = tests.merge(samples_needed(curve, target))
        details |= {"target": target}
        parts = {"tests": records(tests), "curve": records(curve)}
    else:
        sizes = arm_sizes(outline, n)
        notes.insert(
            0, "Recruited: " + ", ".join(f"{a} {size:,}" for a, size in sizes.items()) + "."
        )
        parts = {"n": n, "arms": sizes, "tests": records(tests)}
    if figure:
        from realtask.analysis.power.figure import save_curves

        save_curves(curve, target, title, figure)
    if as_json:
        typer.echo(json.dumps(result | details | parts | {"notes": notes}, indent=2))
    else:
        typer.echo("\n".join([title, *table_lines(tests, curve, target), "", *notes]))


def pilot_tables(folder: Path) -> "Tables":
    """A folder of tables; or a run's pilot people, or its other people if it has no pilot."""
    from realtask.analysis.tables import read_tables
    from realtask.harness.export import run_tables

    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give --pilot a run's folder or its tables.")
    if (folder / "participants.csv").is_file():
        return read_tables(folder)
    tables = run_tables(folder, pilot=True)
    return tables if len(tables.participants) else run_tables(folder)


def records(frame: "pd.DataFrame") -> object:
    return json.loads(frame.to_json(orient="records"))
