"""Recognises the outputs of version 0.1, which kept no checksums.

It saved one file last, so a file with a later time was edited. A copy can lose those times, so the
files that people edit most must also still have the form in which they were saved.
"""

import json
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

TABLES = ["participants.csv", "trials.csv", "ratings.csv", "choices.csv"]
LONGEST_SAVE_S = 600
COPYING_S = 0.1  # A copy's files get their times in any order.
NEVER_SAVED_IN_WORD = b">2013-12-23T23:15:00Z</dcterms:modified>"  # python-docx's template.


def earlier_tables(folder: Path) -> dict[str, bool]:
    about = _json(folder / "run.json")
    if not isinstance(about, dict) or not isinstance(extra := about.get("extra_tables", []), list):
        return {}
    names = [*TABLES, *(f"{name}.csv" for name in extra)]
    if "imported" not in about:
        names.append("study.json")
    found = _unedited(folder, names, last="run.json")
    for name in found.keys() & TABLES:
        with (folder / name).open("rb") as file:
            header = file.readline(100_000)
        found[name] &= header.startswith(b"study,participant,arm,") and header.endswith(b"\r\n")
    return found if any(map(found.get, TABLES)) else {}


def earlier_report(folder: Path) -> dict[str, bool]:
    names = _json(folder / ".report-files.json")
    if not isinstance(names, list):
        return {}
    found = _unedited(folder, map(str, names), last=".report-files.json")
    if found.get("report.docx"):
        found["report.docx"] = False
        with (
            suppress(zipfile.BadZipFile, KeyError),
            zipfile.ZipFile(folder / "report.docx") as docx,
        ):
            found["report.docx"] = NEVER_SAVED_IN_WORD in docx.read("docProps/core.xml")
    return found


def _unedited(folder: Path, names: Iterable[str], last: str) -> dict[str, bool]:
    end = (folder / last).stat().st_mtime
    return {
        name: -LONGEST_SAVE_S < (folder / name).stat().st_mtime - end < COPYING_S
        for name in (*names, last)
        if (folder / name).is_file()
    }


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
