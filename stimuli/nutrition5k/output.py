"""Puts a finished bank in its folder, replacing only what an earlier run wrote there."""

import hashlib
import shutil
from pathlib import Path

from realtask.analysis.errors import InputError

UNFINISHED = ".nutrition5k-unfinished"
TEXTS = ("ATTRIBUTION.md", "credit.md", "items.csv")
RECORD = ".nutrition5k-files"


def replaceable_files(out: Path) -> list[Path]:
    """The earlier bank's files. Raises if building in `out` could lose someone's work."""
    if not out.exists():
        return []
    if not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    if not (out / RECORD).is_file():
        if {entry.name for entry in out.iterdir()} - {UNFINISHED, ".DS_Store"}:
            raise InputError(
                f"{out} holds files that this command did not write. "
                "Give --out a new or empty folder."
            )
        return []
    recorded = set((out / RECORD).read_text(encoding="utf-8").splitlines())
    texts = [file for file in (out / name for name in TEXTS) if file.exists()]
    names = {line.partition("  ")[2] for line in recorded}
    images = [file for file in out.glob("images/*.webp") if f"images/{file.name}" in names]
    for file in images + texts:
        if _checksum_line(file, out) not in recorded:
            raise InputError(
                f"{file} has been edited since it was built. Give --out a new folder, "
                "or delete that file to have it replaced."
            )
    return images + texts


def publish(staged: Path, out: Path) -> None:
    """Move a bank in. items.csv leaves first and arrives last, so half a bank never loads."""
    earlier = replaceable_files(out)
    files = [*sorted(staged.glob("images/*")), *(staged / name for name in TEXTS)]
    for place in (out / file.relative_to(staged) for file in files):
        if place.exists() and place not in earlier:
            raise InputError(f"{place} would be overwritten. Move it, or give --out a new folder.")
    # The record lists both banks, so that a build stopped from here on can be run again.
    lines = [_checksum_line(file, out) for file in earlier]
    lines += [_checksum_line(file, staged) for file in files]
    (staged / RECORD).write_text("".join(f"{line}\n" for line in sorted(set(lines))), "utf-8")
    (staged / RECORD).replace(out / RECORD)
    for file in reversed(earlier):
        file.unlink()
    (out / "images").mkdir(exist_ok=True)
    for file in files:
        file.replace(out / file.relative_to(staged))
    shutil.rmtree(out / UNFINISHED)


def _checksum_line(file: Path, root: Path) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(root).as_posix()}"
