"""Starts the participant workers and the console, and keeps them running."""

import contextlib
import multiprocessing
import os
import pkgutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from realtask.analysis.errors import InputError
from realtask.harness.store.sqlite_file import LOG_FILE, SqliteFile

if TYPE_CHECKING:
    from starlette.types import ASGIApp

PARTICIPANT_APP = "realtask.harness.server.app:create_app"
CONSOLE_APP = "realtask.harness.console.app:create_app"
BACKLOG = 4096
STOP_S = 5
STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "logger.level": "warning",
    "runner.postScriptGC": False,  # A full collection after each page load stalls every answer.
    "server.fileWatcherType": "none",
    "server.headless": True,
    "theme.base": "light",
    "theme.primaryColor": "#1f5f8b",
}


# On Linux, workers fork from one process that has imported the app: they share its memory, and
# one that dies is replaced within moments.
_PROCESSES = (
    multiprocessing.get_context("forkserver")
    if sys.platform == "linux"
    else multiprocessing.get_context("spawn")
)


class Server(NamedTuple):
    app: str
    listener: socket.socket
    folder: Path


def _warm_up() -> None:
    """Import the app on another core while the study loads."""
    if sys.platform == "linux":
        from multiprocessing import forkserver

        _PROCESSES.set_forkserver_preload(["uvicorn", PARTICIPANT_APP.partition(":")[0]])
        forkserver.ensure_running()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}:{port} ({reason}). Choose another port with --port."
        ) from None


def _listen_after(port: int) -> socket.socket:
    try:
        return listen("127.0.0.1", port % 65535 + 1)
    except InputError:
        return listen("127.0.0.1", 0)


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Launch(NamedTuple):
    study: str | None
    items: Path | None
    folder: Path
    db: str | None
    new_version: bool


def serve_study(
    launch: Launch,
    listener: socket.socket,
    workers: int,
    console_port: int | None,
    public_url: str | None,
) -> None:
    servers = [Server(PARTICIPANT_APP, listener, launch.folder)] * workers
    console = None
    if console_port != 0:
        # The console stays on loopback whatever the host, as it holds everyone's data.
        port = listener.getsockname()[1]
        console = listen("127.0.0.1", console_port) if console_port else _listen_after(port)
        servers.append(Server(CONSOLE_APP, console, launch.folder))
    _warm_up()
    # In a process of its own, so that what reading a study imports does not stay in memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent) as pool:
        addresses = (public_url or _address(listener), _address(console) if console else None)
        print(pool.submit(_prepare, launch, *addresses).result(), flush=True)
    try:
        _supervise(servers)
    finally:
        # So that run.sqlite alone is the whole run, for whoever copies it.
        SqliteFile(launch.folder / LOG_FILE).checkpoint(STOP_S)


def _prepare(launch: Launch, address: str, console: str | None) -> str:
    """Store the study in its run, and return what to tell the researcher."""
    from realtask.harness.runs.recruitment import check_secrets, links, reach_note
    from realtask.harness.runs.run import start_run
    from realtask.harness.runs.study_meant import study_meant
    from realtask.harness.study.placeholders import unwritten_consent

    study, sources = study_meant(launch.study, launch.items, launch.folder, launch.db)
    check_secrets(study.config.recruitment)
    run = start_run(launch.folder, study, sources, launch.db, launch.new_version)
    run.store.set_fact("address", address)
    run.store.close()
    lines = [
        f"Serving '{study.config.name}', with its data in {launch.folder}. Ctrl+C stops it.",
        f"Participants: {links(run, address)['live']}",
        *([f"Console:      {console}/?key={run.key('console')}"] if console else []),
        f"Preview:      {links(run, address)['preview']}",
        reach_note(address),
    ]
    if problem := unwritten_consent(study.config):
        lines.append(f"People on other machines can preview it, but not join. {problem}")
    if study.config.recruitment.platform != "open":
        lines.append("The platform fills in the participants' link. To try the study, use Preview.")
    return "\n".join(filter(None, lines))


def _supervise(servers: list[Server]) -> None:
    def start(server: Server) -> BaseProcess:
        process = _PROCESSES.Process(target=_work, args=(server,))
        process.start()
        return process

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: sys.exit())  # A closed terminal, without nohup.
    processes = [start(server) for server in servers]
    try:
        while True:
            wait([process.sentinel for process in processes])
            for number, process in enumerate(processes):
                if not process.is_alive():
                    print("A server process stopped; starting another.", file=sys.stderr)
                    processes[number] = start(servers[number])
    except KeyboardInterrupt:
        pass
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(STOP_S)


def _work(server: Server) -> None:
    _end_with_parent()
    _allow_many_connections()

    def create() -> "ASGIApp":
        try:
            app: ASGIApp = pkgutil.resolve_name(server.app)(server.folder)
        except Exception as error:
            time.sleep(1)  # It will be started again, and must not spin.
            sys.exit(f"Error: {error}")
        return app

    run_app(create, server.listener)


def run_app(create: Callable[[], "ASGIApp"], listener: socket.socket) -> None:
    """Serve a Streamlit app in this process until it is stopped."""
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    load_config_options(STREAMLIT_OPTIONS)
    config = uvicorn.Config(
        create(),
        access_log=False,  # Links hold recruitment ids and keys.
        log_level="warning",
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
        ws_max_size=2**20,
        ws_per_message_deflate=False,  # Its buffers cost far more memory than it saves.
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _allow_many_connections() -> None:
    """The usual limit of 1,024 open files would turn people away after a few hundred."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, min(most, 65_536)), most))


def _end_with_parent() -> None:
    """A process that outlived a killed server would hold its port or its run against a restart."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=(multiprocessing.parent_process(),), daemon=True).start()
