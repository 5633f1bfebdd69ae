"""The database's files and connections, when a server is stopped, moved or frozen."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import psutil
import psycopg
import pytest

from realtask.harness.runs.run import open_run
from realtask.harness.runs.sessions import Sessions
from realtask.harness.store import copy
from realtask.harness.store.database import POSTGRES_CONNECTIONS, StoreUnavailable
from support.servers import REALTASK, Server, free_port, realtask, wait_until
from support.sessions import arrive, entry, open_sessions, replies, take_part
from support.studies import SHORT, edited_study


@pytest.fixture
def study(tmp_path):
    return edited_study(tmp_path / "study", replace=SHORT, arms=["actual"])


def people_in_a_copy(data, tmp_path):
    with closing(
        sqlite3.connect(shutil.copyfile(data / "run.sqlite", tmp_path / "copy"))
    ) as copied:
        return copied.execute("SELECT count(*) FROM participants").fetchone()[0]


def test_a_moved_folder_is_noticed_and_a_stopped_runs_file_is_whole(study, tmp_path):
    data, away = tmp_path / "data", tmp_path / "away"
    with Server(study, data, console=True) as server, httpx.Client(base_url=server.url) as client:
        sessions = Sessions(open_run(data))
        joined = [
            client.post("api/enter", json=entry(sessions, f"p{n}").model_dump()) for n in range(5)
        ]
        token = joined[0].json()["token"]
        first = replies(sessions, sessions.store.participant(sessions.holder_of(token)))[
            0
        ].model_dump()
        requests = {
            "api/answers": {"token": token, "answers": [first]},
            "api/enter": entry(sessions, "newcomer").model_dump(),
            "api/withdraw": {"token": token},
        }
        data.rename(away)
        assert {client.post(path, json=body).status_code for path, body in requests.items()} == {
            503
        }
        assert "run.sqlite has been moved, deleted or replaced" in server.output
        away.rename(data)
        assert client.post("api/answers", json=requests["api/answers"]).json()["step"] == 1

        os.killpg(server.process.pid, signal.SIGINT)
        server.process.wait(60)
        assert people_in_a_copy(data, tmp_path) == 5


def test_a_command_leaves_the_runs_file_whole(study, tmp_path):
    realtask("simulate", study, "-n", 3, "--data", tmp_path / "data")
    assert people_in_a_copy(tmp_path / "data", tmp_path) == 3


def test_a_kill_during_start_up_leaves_no_process_behind(study, tmp_path):
    os.mkfifo(study.with_name("hangs.py"))  # Loading the study waits on this for ever.
    edited_study(study.parent, end='[designs.own]\nuse = "hangs.py:explain"')
    command = [REALTASK, "serve", study, "--data", tmp_path / "data", "--port", free_port()]
    server = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: any("spawn_main" in str(c.cmdline()) for c in server.children()))
    finally:
        children = server.children(recursive=True)
        server.kill()
        server.wait()

    def alive():
        return [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]

    try:
        wait_until(lambda: not alive())
    finally:
        for child in alive():
            child.kill()


def test_a_backup_that_is_stopped_leaves_nothing_in_the_way(study, tmp_path):
    sessions, out = open_sessions(study, tmp_path / "data"), tmp_path / "out" / "run.backup"
    take_part(sessions, "ann")
    stop = "import os; from realtask.harness.store.database import Database as D; "
    stop += "D.snapshot = lambda _: os._exit(9); from realtask.harness.cli.main import main; main()"
    arguments = ["backup", "--data", str(tmp_path / "data"), "--out", str(out)]

    assert subprocess.run([sys.executable, "-c", stop, *arguments]).returncode == 9
    assert not out.exists()
    assert realtask(*arguments).returncode == 0
    assert list(out.parent.iterdir()) == [out]
    with copy.opened_backup(out) as backup:
        assert len(backup.participants("live")) == 1


def test_sqlite_syncs_fully_and_checkpoints_only_while_no_writer_can_start(study, tmp_path):
    sessions = open_sessions(study, tmp_path / "data")
    with sessions.store.database.transaction() as connection:
        settings = ("fullfsync", "wal_autocheckpoint")
        assert [connection.exec_driver_sql(f"PRAGMA {s}").scalar() for s in settings] == [1, 0]
    file = sessions.store.database.file
    with sessions.store.database.exclusive():
        assert not file.checkpoint()
    assert file.checkpoint()

    log = tmp_path / "data" / "run.sqlite-wal"
    before = log.stat().st_size
    for number in range(1500):
        sessions.store.set_fact("count", number)
    assert log.stat().st_size < max(before + 1, 1500 * 4096)


def test_postgres_connections_are_bounded_checked_and_given_up_when_frozen(
    study, tmp_path, postgres, monkeypatch
):
    db = postgres.new_database()
    sessions = open_sessions(study, tmp_path / "data", db)
    database, person = sessions.store.database, arrive(sessions, "ann").person
    ours = "FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
    with psycopg.connect(db, autocommit=True) as admin, ThreadPoolExecutor(4) as pool:
        with ExitStack() as held:
            for _ in range(POSTGRES_CONNECTIONS):
                held.enter_context(database.transaction())
            waiting = [pool.submit(sessions.store.progress, person.id) for _ in range(4)]
            with pytest.raises(TimeoutError):
                waiting[0].result(0.5)
            assert admin.execute(f"SELECT count(*) {ours}").fetchone()[0] == POSTGRES_CONNECTIONS
        assert [each.result() for each in waiting] == [0] * 4

        admin.execute(f"SELECT pg_terminate_backend(pid, 30000) {ours}")
        assert sessions.store.progress(person.id) == 0

        monkeypatch.setattr("realtask.harness.store.postgres.SILENCE_S", 2)
        frozen = None
        try:
            with (
                pytest.raises(StoreUnavailable, match="no answer from it in 2 s"),
                database.transaction() as connection,
            ):
                frozen = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
                os.kill(frozen, signal.SIGSTOP)
                connection.exec_driver_sql("SELECT 1")
        finally:
            os.kill(frozen, signal.SIGCONT)
    monkeypatch.undo()
    assert take_part(sessions, "ann").ending.reason == "finished"
    sessions.store.close()
