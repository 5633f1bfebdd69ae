"""`realtask serve`"""

from typing import Annotated

import typer

from realtask.harness.cli.options import DEFAULT_DATA, Data, Db, Items, NewVersion, StudyName


def serve(
    study: StudyName = None,
    data: Data = DEFAULT_DATA,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes.")] = 1,
    db: Db = None,
    items: Items = None,
    console_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 for no console.", show_default="next free port"),
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that people use, if proxied.")
    ] = None,
    new_version: NewVersion = False,
) -> None:
    """Serve a study to participants, and its console to you."""
    from realtask.harness.server.workers import Launch, listen, serve_study

    launch = Launch(study, items, data, db, new_version)
    serve_study(launch, listen(host, port), workers, console_port, public_url)
