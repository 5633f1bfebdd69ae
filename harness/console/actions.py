"""Runs what a button does, on what the page showed when it was clicked.

Streamlit calls a button's callback as it was last drawn, so the arguments are what was on screen.
Give the button a key that names them: a late click then cannot reach its successor.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec

import streamlit as st

from realtask.analysis.errors import InputError
from realtask.harness.console.address import choosers
from realtask.harness.console.text import plain
from realtask.harness.store.store import Erased

P = ParamSpec("P")
GONE = "That person has withdrawn or been erased."
_NOTICE = "notice"


@contextmanager
def explained(say: Callable[[str], object] = st.error) -> Iterator[None]:
    """Puts a problem that the researcher can understand in place of Streamlit's error page."""
    try:
        yield
    except InputError as error:
        say(plain(error))
    except Erased:
        say(GONE)


def action(do: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> Callable[[], None]:
    """A button's callback. It refuses if the choice of mode, person or coder has changed since."""
    shown = choosers()

    def callback() -> None:
        with explained(partial(_leave_notice, st.error)):
            # A tap on a button also sends what was typed in a box just before.
            if any(shown.get(key, value) != value for key, value in choosers().items()):
                raise InputError("Nothing was done, as your choice had changed. Try again.")
            do(*args, **kwargs)

    return callback


def confirm(text: str) -> None:
    """Says what an action did, at the top of the page."""
    _leave_notice(st.success, plain(text))


def _leave_notice(draw: Callable[[str], object], text: str) -> None:
    st.session_state[_NOTICE] = partial(draw, text)


@contextmanager
def showing_notice() -> Iterator[None]:
    """The last action's notice, kept until the page has been drawn to its end."""
    with st.container():  # Always there, so that what follows keeps its place and its state.
        if draw := st.session_state.get(_NOTICE):
            draw()
    yield
    st.session_state.pop(_NOTICE, None)
