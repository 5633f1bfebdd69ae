"""The report as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Callable, Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from realtask.analysis.report import apa
from realtask.analysis.report.blocks import SIMULATED_LABEL, Block, Figure, Glossary, Part


def render_page(parts: Sequence[Part], svg: Callable[[Figure], bytes], files: bool) -> str:
    """`files` says whether the page will stand beside the report's other files."""
    templates = Environment(
        loader=PackageLoader("realtask.analysis.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "symbols": _symbols,
        "breakable": _breakable,
        "in_columns": _in_columns,
        "by_kind": _by_kind,
        "svg": lambda figure: "data:image/svg+xml;base64," + base64.b64encode(svg(figure)).decode(),
    }
    page = templates.get_template("page.html")
    return page.render(parts=parts, files=files, simulated_label=SIMULATED_LABEL)


def _symbols(text: str) -> Markup:
    text = re.sub(
        r"(?<=[\w)²]) ([=<>]) (?=[−.\d])", "\xa0\\1\xa0", text
    )  # p = .03 stays on one line.
    return Markup().join(
        Markup("<i>%s</i>") % run if italic else run for run, italic in apa.runs(text)
    )


def _breakable(text: str) -> Markup:
    """Lets a long name in a table wrap at its joins, as it would at spaces."""
    return Markup("<wbr>").join(map(_symbols, re.split(r"(?<=\w[_+/])(?=\w)", text)))


def _in_columns(blocks: Sequence[Block]) -> list[list[Block]]:
    """An opening's figure and terms stand beside its answers, if it has a figure."""
    if not any(isinstance(block, Figure) for block in blocks):
        return [list(blocks)]
    return [[b for b in blocks if isinstance(b, Figure | Glossary) == side] for side in (0, 1)]


def _by_kind(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, so that figures can share a row."""
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda block: type(block).__name__)]
