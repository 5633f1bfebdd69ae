"""An R script that recomputes the tests from the bundled data and checks results.csv."""

from collections.abc import Iterable, Sequence
from importlib.resources import files

from realtask.analysis.report.blocks import SIMULATED_LABEL, Part
from realtask.analysis.report.psych_ds import study_keys


def r_text(text: str) -> str:
    """A string literal in which only plain ASCII stands for itself."""
    letters = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(letters)}"'


def r_texts(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_text, texts))})"


def r_script(parts: Sequence[Part]) -> str:
    lines = [files(__package__).joinpath("reproduce.R").read_text("utf-8")]
    for part, key in zip(parts, study_keys(parts), strict=True):
        if part.r_calls:
            lines += [f"# {SIMULATED_LABEL}."] * part.simulated
            lines += [
                f"study <- load_study({r_text(part.study)}, {r_text(key)})",
                *part.r_calls,
                "",
            ]
    return "\n".join([*lines, "finish()", ""])
