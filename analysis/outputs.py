"""Saves outputs whole or not at all, and never over a user's own files."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from realtask.analysis.errors import InputError


@contextmanager
def whole_file(path: Path, *, replace: bool = False, private: bool = False) -> Iterator[Path]:
    """Gives a hidden draft to write, which becomes `path` only if the block ends well."""
    if path.exists() and not replace:
        raise InputError(f"{path} already exists. Choose a new name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        draft.touch(mode=0o600 if private else 0o666)
        yield draft
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
