"""What the protocols' reports share, and sentences that must stay true of the data."""

from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from realtask.analysis import analyze
from realtask.analysis.crowd.settings import Assess, Settings
from realtask.analysis.design.of_trials import OF_TRIALS, Measure, OfTrials
from realtask.analysis.design.outline import AnalysisPlan, Selector
from realtask.analysis.errors import InputError
from realtask.analysis.report import plots
from realtask.analysis.tables import Tables
from support.advice_tables import Arm, made, row
from support.outlines import paper_outline


def text(report):
    return str([section.blocks for section in report.parts[0].sections])


def proposals(families=None):
    """A crowd study after its first phase, in which an example makes every question numeric."""
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(16)], "arm": ["none", "x"] * 8})
    asked = people.assign(type=["boolean", "numeric"] * 8, response="How?", unit="", task="")
    settings = Settings(topics=["Health"], arms=["none", "x"], quota=20, assess=Assess())
    extra = {
        "settings": pd.DataFrame({"json": [settings.model_dump_json()]}),
        "tasks": people.assign(task="", withheld=False, selected_for=""),
        "proposals": pd.concat([asked.assign(position=n) for n in (0, 1)], ignore_index=True),
        "votes": pd.DataFrame(columns=["participant", "winner", "loser", "winner_side"]),
        "descriptions": pd.DataFrame(
            columns=["participant", "task", "position", "measure", "value"]
        ),
        "answers": pd.DataFrame(columns=["participant", "task", "target"]),
    }
    changes = {"protocol": "crowd", "arms": [], "analysis": AnalysisPlan(families=families or {})}
    outline = paper_outline().model_copy(update=changes)
    return Tables(people.assign(**{"platform.age": 41}), extra=extra, outline=outline)


def test_a_crowd_study_follows_its_declared_families():
    usual = row(analyze(proposals()), measure="numeric")
    assert usual.p_adjusted > usual.p
    report = analyze(proposals({"main": [Selector(measure="numeric")]}))
    declared = row(report, measure="numeric")
    assert (declared.family, declared.role) == ("main", "confirmatory")
    assert declared.p_adjusted == declared.p
    assert row(report, measure="numeric_target").role == "exploratory"
    assert "(exploratory)" in report.parts[0].verdicts[-1].text


def test_a_crowd_study_refuses_settings_that_would_do_nothing():
    with pytest.raises(InputError, match="no test with"):
        analyze(proposals({"main": [Selector(measure="trust")]}))
    with pytest.raises(InputError, match="no rating or choice called 'trust'"):
        analyze(proposals(), lower_is_better=["trust"])


def test_a_crowd_studys_bundle_holds_no_demographics():
    assert "platform.age" not in analyze(proposals()).parts[0].data["participants"]


def test_a_correlation_with_a_cost_says_that_its_sign_is_turned():
    tables = replace(made(Arm("actual", 12)), choices=pd.DataFrame())
    usual, turned = analyze(tables), analyze(tables, lower_is_better=["trust"])
    before, after = (row(r, measure="trust vs accuracy", effect="person") for r in (usual, turned))
    assert after.estimate == -before.estimate
    assert "turned round" in after.note and "positive r means agreement" in text(turned)
    assert "positive r means agreement" not in text(usual)


def test_one_entry_adds_a_measure(monkeypatch):
    rule = OfTrials(Measure("dissent", share=True), lambda t: 1 - t.follows, reliance=True)
    monkeypatch.setitem(OF_TRIALS, "dissent", rule)
    report = analyze(made(Arm("actual", 8)))
    scores = report.frames["scores"]
    assert list(scores.dissent) == pytest.approx(list(1 - scores.agreement))
    added, usual = (row(report, measure=m, effect="design") for m in ("dissent", "agreement"))
    assert added.p == pytest.approx(usual.p)
    assert "Dissent" in text(report)


def test_lines_and_dots_give_a_series_the_same_colour():
    def colour_of_b(plot):
        axes = Figure().add_subplot()
        plot.draw(axes)
        return next(line.get_color() for line in axes.lines if line.get_label() == "b")

    point = plots.Point(1, 0, 2)
    dots = plots.dots([plots.Row("score", {"a": point, "b": point})], ["a", "b"], "x")
    assert colour_of_b(plots.lines({"a": {}, "b": {1: point}}, "x", "y")) == colour_of_b(dots)
