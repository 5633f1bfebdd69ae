"""`realtask phase`"""

from typing import TYPE_CHECKING, Annotated

import typer

from realtask.analysis.errors import InputError
from realtask.harness.cli.options import DEFAULT_DATA, Data, Db, Pilot

if TYPE_CHECKING:
    from realtask.harness.engine.log import Mode
    from realtask.harness.protocols.crowd.tasks import ProposedTask


def phase(
    data: Data = DEFAULT_DATA,
    db: Db = None,
    show: Annotated[bool, typer.Option("--list", help="Print the proposals.")] = False,
    withhold: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Keep a proposal from other people.")
    ] = None,
    restore: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Undo --withhold.")
    ] = None,
    close: Annotated[
        str | None,
        typer.Option(metavar="PHASE", help="Close propose, rank or collect, and open the next."),
    ] = None,
    early: Annotated[bool, typer.Option("--early", help="Close it short of its quota.")] = False,
    pilot: Pilot = False,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Use the simulated people.")
    ] = False,
) -> None:
    """Show a crowd study's open phase, review its proposals, or close it."""
    from realtask.harness.protocols.crowd import phases
    from realtask.harness.runs.run import open_run

    if pilot and simulated:
        raise InputError("Pilot and simulated people have separate phases. Name only one of them.")
    mode: Mode = "pilot" if pilot else "simulated" if simulated else "live"
    run = open_run(data, db)
    for names, withheld in ((withhold, True), (restore, False)):
        for name in names or ():
            phases.withhold(run, mode, name, withheld)
            print(f"{'Withheld' if withheld else 'Restored'} {name}.")
    if close:
        phases.close(run, mode, close.lower(), early, phases.listed(run, mode) or None)
        print(f"Closed the {close.lower()} phase.")
    tasks = phases.proposals(run, mode) if show else []
    for task in tasks:
        _print_proposal(task)
    phases.note_listed(run, (task for task in tasks if not task.label))
    print(phases.progress(run, mode).summary)


def _print_proposal(task: "ProposedTask") -> None:
    print(f"{task.label or task.proposer}{' (withheld)' * task.withheld}")
    for position, asked in enumerate(task.questions):
        # A stranger's text must not reach the terminal as control codes.
        text = "".join(letter if letter.isprintable() else " " for letter in asked.with_unit)
        print(f"  {'Input: ' if position else 'Target:'} {text}")
    print()
