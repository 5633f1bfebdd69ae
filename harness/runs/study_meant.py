"""Which study a command means, when it is about a run."""

from pathlib import Path

from realtask.analysis.errors import InputError
from realtask.harness.runs.run import find_run
from realtask.harness.study.base import Sources, Study
from realtask.harness.study.load import load_with_sources, read_toml
from realtask.harness.study.problems import STUDY_FILE


def study_meant(
    named: str | None, items: Path | None, folder: Path, db: str | None = None
) -> tuple[Study, Sources]:
    """With none named, the run's own: from ./study.toml if that is its file, or else as stored."""
    run = None if named else find_run(folder, db)
    if run is None:
        return load_with_sources(named, items)
    run.store.close()
    own, here = run.study, Path(STUDY_FILE)
    if here.is_file() and read_toml(here).get("name") == own.config.name:
        return load_with_sources(here, items)
    if items is None:
        return own, Sources(folder)
    usual = load_with_sources(None, items)
    if usual[0].config != own.config:
        raise InputError(
            f"{folder} holds a run of '{own.config.name}'. Name its study, to use --items."
        )
    return usual
