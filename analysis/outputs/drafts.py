"""Hidden folders in which outputs are written. A lock tells a live draft from a killed run's."""

import errno
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from realtask.analysis.errors import InputError

PREFIX = ".realtask-draft-"
PATIENCE_S = 20


@contextmanager
def draft_folder(folder: Path, name: str = "") -> Iterator[Path]:
    """An empty folder inside `folder`, removed afterwards. Writers of one `name` take turns."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    draft = folder / f"{PREFIX}{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}"
    deadline = time.monotonic() + PATIENCE_S
    try:
        while True:
            folder.mkdir(parents=True, exist_ok=True)
            with _claim(draft) as is_ours:
                if is_ours:
                    shutil.rmtree(draft, ignore_errors=True)
                    draft.mkdir()
                    yield draft
                    return
            if time.monotonic() > deadline:
                raise InputError(f"Another command is saving {folder / name}. Let it end first.")
            time.sleep(0.05)
    finally:
        remove_if_empty(made)


def clear_abandoned(folder: Path) -> None:
    """Removes the drafts of killed runs, which can hold people's answers."""
    for draft in {path.with_suffix("") for path in folder.glob(f"{PREFIX}*")}:
        with suppress(PermissionError), _claim(draft):  # It may be another user's.
            pass


def remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _claim(draft: Path) -> Iterator[bool]:
    """Whether nobody else is using `draft`. If so, it is held for the block and then removed."""
    lock, is_ours = draft.with_suffix(".lock"), False
    try:
        with lock.open("ab") as file:
            with suppress(FileNotFoundError):  # Its last holder may have just removed it.
                is_ours = _lock(file.fileno()) and os.path.samestat(
                    os.fstat(file.fileno()), lock.stat()
                )
            try:
                yield is_ours
            finally:
                if is_ours:
                    shutil.rmtree(draft, ignore_errors=True)
                    if sys.platform != "win32":
                        lock.unlink(missing_ok=True)
    finally:
        if (
            is_ours and sys.platform == "win32"
        ):  # There, a file can go only once nobody has it open.
            with suppress(OSError):
                lock.unlink()


def _lock(descriptor: int) -> bool:
    """Takes a lock that the system frees when the file is closed or its process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error means a disk without locks, such as some network drives.
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
