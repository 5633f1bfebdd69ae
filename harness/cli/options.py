"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATA = Path("realtask-data")


StudyName = Annotated[
    str | None,
    typer.Argument(
        metavar="STUDY",
        help="A built-in name, a study file or its folder.",
        show_default="the run's own, or ./study.toml, or else nutrition",
    ),
]
Data = Annotated[Path, typer.Option(metavar="DIR", help="Where the run lives.")]
Db = Annotated[
    str | None,
    typer.Option(metavar="URL", envvar="REALTASK_DB", help="Keep the run in PostgreSQL."),
]
Items = Annotated[
    Path | None, typer.Option(metavar="DIR", help="An item bank to use in place of the study's.")
]
NewVersion = Annotated[
    bool,
    typer.Option("--new-version", help="Accept an edited study, for new people only."),
]
Pilot = Annotated[bool, typer.Option("--pilot", help="Use the pilot's people.")]
