"""Measures and wraps labels in any script, and finds fonts that can draw them."""

import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

MAIN_FONT = "DejaVu Sans"  # Comes with Matplotlib.
# A line may end after a space or a joining sign, and between letters of scripts without spaces.
_PIECES = re.compile(
    r"[（「]?[\u3001-\u9fff][、。）」ー]*\s*|[^\s\u3001-\u9fff（]+?(?:[_+/-]+|\s+|(?=[\u3001-\u9fff（])|$)|."
)


def width(text: str) -> int:
    """In Latin letters. A Japanese or Chinese one is as wide as two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def wrap(text: str, letters: int, most: int | None = 4) -> str:
    """Never breaks a word. Past `most` lines it drops the middle, as names differ at the end."""
    lines = [""]
    for piece in _PIECES.findall(" ".join(text.split())):
        if most and width(piece) > 1.5 * letters:
            piece = f"{piece[: letters // 2]}…{piece[-letters // 2 :]}"
        if lines[-1] and width((lines[-1] + piece).rstrip()) > letters:
            lines.append("")
        lines[-1] += piece
    if most and len(lines) > most:
        lines[most - 1 :] = ["…" + lines[-1]]
    return "\n".join(line.rstrip() for line in lines)


def fonts_for(text: str) -> list[str]:
    """The main font, then any others that it takes to draw every letter of the text."""
    from matplotlib import font_manager

    missing = {ord(letter) for letter in text if letter.isprintable()}
    missing -= _letters_in(font_manager.findfont(MAIN_FONT))
    families = [MAIN_FONT]
    for name, path in _other_fonts() if missing else ():
        if missing & _letters_in(path):
            families.append(name)
            missing -= _letters_in(path)
        if not missing:
            break
    return [*families, "sans-serif"]


@cache
def _other_fonts() -> list[tuple[str, str]]:
    """A Japanese font that is installed with realtask, then the computer's own."""
    from matplotlib.font_manager import fontManager

    # Importing the package would change the font of every plot in the process.
    package = find_spec("matplotlib_fontja")
    own = [str(p) for p in Path(package.origin or "").parent.glob("*/*.ttf")] if package else []
    for path in own:
        fontManager.addfont(path)
    upright = (
        f for f in fontManager.ttflist if f.style == "normal" and f.weight in (400, "normal")
    )
    # A font of last resort has a box for every letter.
    real = (f for f in upright if "lastresort" not in f.name.lower().replace(" ", ""))
    return [(f.name, f.fname) for f in sorted(real, key=lambda f: (f.fname not in own, f.name))]


@cache
def _letters_in(path: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    try:
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError):  # Removed since Matplotlib listed it, or not readable.
        return frozenset()
