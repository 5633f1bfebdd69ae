"""The report's tables for LaTeX."""

from collections.abc import Sequence

from realtask.analysis.report import apa
from realtask.analysis.report.blocks import SIMULATED_LABEL, Part, Table

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After a line break, [ and * would be read as its options.
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "–": "--",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "′": "$'$",
        "\u200b": "",
        "×": r"$\times$",
        "±": r"$\pm$",
    }
)
_SYMBOLS = {"ηp²": r"$\eta_p^2$", "χ²": r"$\chi^2$", r"\textit{dz}": "$d_z$"}


def escape(text: str) -> str:
    pieces = ((piece.translate(_ESCAPES), italic) for piece, italic in apa.runs(text))
    escaped = "".join(rf"\textit{{{piece}}}" if italic else piece for piece, italic in pieces)
    for symbol, command in _SYMBOLS.items():
        escaped = escaped.replace(symbol, command)
    return escaped


def tables_tex(parts: Sequence[Part]) -> str:
    tables = [
        _table(block, part.simulated)
        for part in parts
        for section in part.sections
        for block in section.blocks
        if isinstance(block, Table)
    ]
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}", *tables]) + "\n"


def _table(table: Table, simulated: bool) -> str:
    width = len(table.header)

    def line(cells: Sequence[str]) -> str:
        texts = [escape(cell) for cell in cells]
        if len(texts) < width:
            texts[-1] = rf"\multicolumn{{{width - len(texts) + 1}}}{{l}}{{{texts[-1]}}}"
        return " & ".join(texts) + r" \\"

    def column(place: int) -> str:
        longest = max((len(row[place]) for row in table.rows if len(row) == width), default=0)
        return "r" if place >= table.labels else "p{7cm}" if longest > 45 else "l"

    caption = table.caption + f" ({SIMULATED_LABEL}.)" * simulated
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            rf"\caption{{{escape(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(map(column, range(width)))}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            *(
                [rf"\par\smallskip\footnotesize\textit{{Note.}} {escape(table.note)}"]
                if table.note
                else []
            ),
            r"\end{table}",
        ]
    )
