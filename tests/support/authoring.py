"""Tiny studies of a researcher's own, written into a folder."""

import csv

import pytest

from realtask.harness.export import tables_of
from realtask.harness.runs.run import start_run
from realtask.harness.runs.simulate import Crowd, simulate
from realtask.harness.study.load import StudyProblems, load_study, load_with_sources

TOP = """
name = "own"
title = "Own"
ignore_clicks_ms = 0
consent = { title = "Consent", text = "Take part?" }
debrief = { title = "Debrief", text = "Thanks." }
scales.five.labels = ["1", "2", "3", "4", "5"]
"""
BINARY = """
[task]
question = "Spam?"
options = { no = "Wanted", yes = "Junk" }
trials_per_block = 4
[ai]
errors_at = [2]
"""
NUMERIC = """
[task]
question = "What is the rent?"
number = { low = 0, high = 3000, tolerance = 50, unit = "euros" }
trials_per_block = 3
[ai]
errors_at = [2]
"""
ADVICE = '[arms.one]\nassistance = "advice"\n'


def messages(count=6, **columns):
    """Rows with alternating truths. A further column is a text, or a function of the row number."""
    return [
        {"id": f"m{n}", "truth": ("no", "yes")[n % 2], "text": f"Message {n} about lunch"}
        | {
            key.replace("_", ".", 1): cell(n) if callable(cell) else cell
            for key, cell in columns.items()
        }
        for n in range(count)
    ]


def own_study(folder, settings=BINARY + ADVICE, rows=None, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    rows = rows or messages()
    with (folder / "items.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    for name, text in {"study.toml": TOP + settings, **(files or {})}.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def problems_of(folder):
    with pytest.raises(StudyProblems) as refused:
        load_study(folder)
    return [line.replace(f"{folder}/", "") for line in refused.value.problems]


def simulated_tables(folder, people):
    run = start_run(folder / "data", *load_with_sources(folder))
    simulate(run, Crowd(people, "null", 0))
    return tables_of(run, "simulated")
