"""Runs stored by every released format open, export whole, and carry on."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from realtask.analysis.tables import write_tables
from realtask.harness.engine.timeline import unpack
from realtask.harness.export import run_tables
from realtask.harness.runs.run import open_run
from realtask.harness.runs.sessions import Sessions
from realtask.harness.server.render import Renderer
from realtask.harness.store.schema import FORMAT
from realtask.harness.study.protocols import PROTOCOLS
from support.sessions import take_part

STORED = {path.name.split(".")[0]: path for path in Path(__file__).parent.glob("*.tar.xz")}


def test_each_protocol_has_a_stored_run_in_the_current_format():
    assert {f"format-{FORMAT}-{protocol}" for protocol in PROTOCOLS} <= STORED.keys()


@pytest.mark.parametrize("name", sorted(STORED))
def test_a_stored_run_exports_what_it_did_when_it_was_stored(name, tmp_path):
    shutil.unpack_archive(STORED[name], tmp_path, filter="data")
    write_tables(run_tables(tmp_path), tmp_path / "now")
    tables = sorted((tmp_path / "tables").glob("*.csv"))
    assert len(tables) > 4
    for path in tables:
        then, now = pd.read_csv(path), pd.read_csv(tmp_path / "now" / path.name)
        pd.testing.assert_frame_equal(now[then.columns], then, obj=path.name)

    run = open_run(tmp_path)
    renderer = Renderer(run.study.config)
    for person in run.store.participants("live", "simulated"):
        assert (
            len([renderer.screen(s) for s in unpack(run.store.timeline(person.id))[:-1]])
            == person.steps
        )
    if name.endswith("advice"):
        assert take_part(Sessions(run), "scripted-leaver").ending.reason == "finished"
