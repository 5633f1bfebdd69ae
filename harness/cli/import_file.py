"""`realtask import`: someone else's file as the public tables."""

from pathlib import Path
from typing import Annotated

import typer

from realtask.harness.cli.export import check_out

Many = list[str] | None


def import_file(
    files: Annotated[
        list[Path], typer.Argument(help="A CSV, TSV, xlsx or JSON file, or several that are alike.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the tables.")],
    maps: Annotated[
        Many,
        typer.Option(
            "--map",
            metavar="OURS=THEIRS",
            help="Ours: participant, arm, design, factor.NAME, stage, block, position, item, "
            "truth, ai, first_answer, answer, proxy_answer, rt_ms, rating.NAME, choice.NAME, "
            "covariate.NAME and more. Theirs: a column, or for wide files a pattern such as "
            "Q{item}.",
        ),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="proxy|actual", help="proxy if people predicted the AI's decision."),
    ] = None,
    missing: Annotated[Many, typer.Option(metavar="VALUE", help="A code for no answer.")] = None,
    where: Annotated[
        Many, typer.Option(metavar="FILTER", help='Keep only some rows: "trial>=5", "arm in A,B".')
    ] = None,
    join: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A file with more columns: ratings, an answer key."),
    ] = None,
    recode: Annotated[
        Many, typer.Option(metavar="OURS:OLD=NEW", help="Replace a value: answer:1=yes.")
    ] = None,
    labels: Annotated[
        Many, typer.Option(metavar="A,B,C", help="A rating scale's labels, from low to high.")
    ] = None,
    answer_type: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="binary, categorical or numeric, if not as detected."),
    ] = None,
    no_ai: Annotated[Many, typer.Option(metavar="ARM", help="An arm that saw no advice.")] = None,
    study: Annotated[str | None, typer.Option(help="Its name; by default the file's.")] = None,
) -> None:
    """Turn a file from another tool into the tables that `analyze` reads."""
    from realtask.analysis.importing import Request, import_tables, save_import

    request = Request(
        files=files,
        maps=maps or (),
        join=join or (),
        task=task,
        where=where or (),
        missing=missing or (),
        recode=recode or (),
        labels=labels or (),
        answer_type=answer_type,
        no_ai=no_ai or (),
        study=study,
    )
    check_out(out, imported=True)
    tables = import_tables(request)
    save_import(tables, request, out)
    for ours, theirs in tables.about["maps"].items():
        typer.echo(f"  {ours} = {theirs}")
    for note in tables.about["notes"]:
        typer.echo(note)
    arms = tables.participants["arm"].value_counts(sort=False)
    typer.echo("People by arm: " + ", ".join(f"{arm} {count:,}" for arm, count in arms.items()))
    kind = f" with {tables.about['answer_type']} answers" if len(tables.trials) else ""
    typer.echo(
        f"Saved {len(tables.trials):,} trials{kind}, {len(tables.ratings):,} ratings and "
        f"{len(tables.choices):,} choices in {out}."
    )
