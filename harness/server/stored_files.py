"""Serves a run's audio, video and linked files, whole or by range."""

import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from realtask.analysis.outputs import whole_file
from realtask.harness.runs.run import Run
from realtask.harness.server.files import FOREVER
from realtask.stimuli.media import media_type

FOLDER = "files"
HEADERS = FOREVER | {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_NAME = re.compile(r"[0-9a-f]{24}\.[a-z0-9]{3,4}")


async def stored_file(run: Run, name: str, off_loop: Callable[..., Awaitable[Any]]) -> Response:
    """It is copied from the database to disk once, so that no worker holds a clip in memory."""
    if not _NAME.fullmatch(name):
        raise HTTPException(404)
    path = run.folder / FOLDER / name
    if not path.is_file():
        await off_loop(_copy_out, run, path)
    return FileResponse(path, headers=HEADERS, media_type=media_type(name))


def _copy_out(run: Run, path: Path) -> None:
    if path.is_file():  # An earlier request in the queue asked for it too.
        return
    if (data := run.store.image(path.name)) is None:
        raise HTTPException(404)
    path.parent.mkdir(exist_ok=True)
    with whole_file(path, replace=True) as draft:
        draft.write_bytes(data)
