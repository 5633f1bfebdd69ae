"""The stand-alone workbench's work lasts through other columns, restarts and releases."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from realtask.analysis.errors import InputError
from realtask.conditions.proxy_target.proxy import Proxy
from realtask.conditions.proxy_target.search import Search
from realtask.harness.protocols.proxy_target.survey_file import Roles
from realtask.harness.protocols.proxy_target.target_files import definition_json, labelled_csv
from realtask.harness.workbench import figures
from realtask.harness.workbench.saved import Workbench

OUTCOMES = Roles(["q1", "q2"])
ONE, BOTH = Proxy.of([("q1", 4, False)]), Proxy.of([("q1", 4, False), ("q2", 3, False)])


@pytest.fixture
def start(table, read, tmp_path):
    file = read(table)
    return lambda roles=OUTCOMES, name="work.json": Workbench(file, roles, tmp_path / name)


def now(bench):
    return bench.make(lambda search: None)


def adopt(bench, *proxies):
    for proxy in proxies:
        bench.make(lambda search, proxy=proxy: (search.inspect(proxy), search.adopt()))


def looks(bench):
    search = bench.make(Search.finish)
    return json.loads(definition_json(search, search.score(search.state.proxy)))["held_out_looks"]


def test_the_history_and_the_looks_outlast_a_change_of_columns(table, read, tmp_path):
    file = read(table.assign(sleep=table.q1 + table.job + table.sleep // 2))
    adopt(bench := Workbench(file, OUTCOMES, tmp_path / "work.json"), ONE, BOTH)
    bench.make(lambda search: (search.rate({"q1": 1, "q2": 0.5}), search.exclude("q2")))
    assert looks(bench) == 1

    bench.open(Roles(["q1", "q2", "sleep"]))
    assert [version.proxy for version in now(bench).state.versions] == [Proxy(), ONE, BOTH]
    assert looks(bench) == 2  # With one predictor fewer, it is another model.

    bench.open(Roles(["q1", "sleep"]))
    search = bench.make(lambda search: search.go_back(2))
    assert search.state.proxy == ONE and search.candidates()
    assert [node.is_usable for node in figures.history(search)] == [True, True, False, True]
    assert looks(bench) == 3

    bench.open(OUTCOMES)
    state = now(bench).state
    assert (state.proxy, state.ratings, state.excluded) == (BOTH, {"q1": 1, "q2": 0.5}, {"q2"})
    assert looks(bench) == 3  # This score has been seen before.


def test_a_restart_keeps_the_columns_until_the_command_names_others(start, table, read, tmp_path):
    chosen = Roles(["q1", "q2", "sleep"], ["hours", "job"], ["q2"])
    start().open(chosen)
    assert start().scorer.survey.predictor_names == ["hours", "job"]
    assert start().roles == start(Roles()).roles == chosen
    assert start(Roles(["q1", "job"])).roles == Roles(["q1", "job"], ["hours"], [])
    assert start(Roles([], ["town"])).roles == Roles(["q1", "job"], ["town"], [])

    without = Workbench(read(table.drop(columns="town")), Roles(), tmp_path / "work.json")
    assert without.scorer is None and without.draft == Roles(["q1", "job"], [], [])
    assert start(Roles()).roles.predictors == ["town"]


def test_a_file_of_the_first_release_opens_whole(start, tmp_path):
    """It has a search on q1 and q2, and a later one on q1 and sleep. Each branches and finishes."""
    shutil.copy(Path(__file__).with_name("first-release.workbench.json"), tmp_path / "work.json")
    for _ in range(2):
        bench = start(Roles())
        state = now(bench).state
        assert bench.roles == Roles(["q1", "q2"], ["hours", "job"], ["q2"])
        assert (state.proxy, state.metric, state.ratings) == (BOTH, "accuracy", {"q1": 1})
        named = [("+".join(v.proxy.variables), v.parent) for v in state.versions]
        assert named == [
            ("", None),
            ("sleep", 0),
            ("q1", 0),
            ("q1+sleep", 1),
            ("q2", 0),
            ("q1+q2", 2),
        ]
        assert looks(bench) == 2


@pytest.mark.parametrize("content", ["", "{}", "my notes"])
def test_a_users_own_file_is_never_replaced(start, tmp_path, content):
    for name in ("mine", "work.json.part"):
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="not a saved workbench"):
        start(name="mine")
    bench = start()
    (tmp_path / "work.json").write_text(content)
    with pytest.raises(InputError, match="has changed"):
        adopt(bench, ONE)
    assert {(tmp_path / n).read_text() for n in ("mine", "work.json", "work.json.part")} == {
        content
    }


def test_a_second_workbench_does_not_undo_the_firsts_work(start):
    first, second = start(), start()
    adopt(first, ONE)
    with pytest.raises(InputError, match="a second workbench"):
        adopt(second, BOTH)
    assert now(start()).state.proxy == ONE


def test_a_reopened_export_neither_uses_nor_keeps_its_old_label(table, read, tmp_path):
    def export(frame, proxy, roles=OUTCOMES):
        (tmp_path / "work.json").unlink(missing_ok=True)
        adopt(bench := Workbench(file := read(frame), roles, tmp_path / "work.json"), proxy)
        search = now(bench)
        csv = labelled_csv(search, search.score(proxy), file.table)
        return search.survey.predictor_names, pd.read_csv(io.BytesIO(csv))

    own = table.assign(split=["a", "b"] * 100)
    predictors, first = export(own, BOTH)
    again, second = export(first, ONE)
    assert again == predictors and "split=a" in again
    assert list(second) == [*own, "proxy_target", "criteria_met", "split #2"]
    assert list(second.proxy_target) == list(table.q1 >= 4) != list(first.proxy_target)

    _, third = export(first, ONE, Roles(["q1", "proxy_target"]))
    assert third.earlier_proxy_target.equals(first.proxy_target)
    assert third.proxy_target.equals(second.proxy_target)
