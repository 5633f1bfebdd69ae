"""Keeps an open page true while other tabs, commands and participants change the run."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from realtask.harness.console.actions import explained

T = TypeVar("T")
WATCH_S = 3
_WATCHED = "watched"


def every(seconds: float, draw: Callable[[], None]) -> None:
    """Draws one part of the page now, and again on a timer."""

    @st.fragment(run_every=seconds)
    def part() -> None:
        with explained():
            draw()

    with st.container():  # Streamlit tells fragments of one function apart by their container.
        part()


def watched(read: Callable[[], T]) -> T:
    """What `read` gives now. The whole page is drawn again once it gives something else."""
    value = read()
    st.session_state[_WATCHED].append((read, value))
    return value


def start_watching() -> None:
    def redraw_if_changed() -> None:
        if any(read() != value for read, value in st.session_state[_WATCHED]):
            st.rerun()

    st.session_state[_WATCHED] = []
    every(WATCH_S, redraw_if_changed)
