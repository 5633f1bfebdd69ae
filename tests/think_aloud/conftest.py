import pytest

from realtask.harness.runs.run import start_run
from realtask.harness.runs.sessions import Sessions
from realtask.harness.study.load import load_with_sources
from support import speakers


@pytest.fixture(scope="session")
def lab_file(tmp_path_factory):
    return speakers.lab_study(tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="session")
def lab(lab_file):
    return load_with_sources(lab_file)


@pytest.fixture
def new_desk(lab, tmp_path):
    study, sources = lab
    imageless = type(sources)(sources.folder)  # Encoding them is most of the cost of a new run.
    return lambda db=None: Sessions(start_run(tmp_path / "data", study, imageless, db))


@pytest.fixture
def sessions(new_desk):
    return new_desk()


@pytest.fixture(scope="session")
def speak():
    return speakers.speak
