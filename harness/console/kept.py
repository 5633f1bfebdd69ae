"""Results that outlast a click or a reload, but never an erasure, withdrawal or revoked consent."""

from typing import Any

import streamlit as st

from realtask.harness.engine.log import Mode
from realtask.harness.fielding.erasure import Removals, removals
from realtask.harness.runs.run import Run

DISCARDED = "someone has since withdrawn, revoked their consent or been erased"


@st.cache_resource(show_spinner=False)
def _by_mode() -> dict[Mode, tuple[Removals, dict[str, Any]]]:
    return {}


def kept_results(run: Run, mode: Mode) -> dict[str, Any]:
    """A mode's results by name, with None for each that had to be discarded.

    Take this before reading the data. If someone is removed meanwhile, what you then put in it is
    never handed out again.
    """
    now = removals(run, mode)
    then, results = _by_mode().setdefault(mode, (now, {}))
    if then != now:
        results = dict.fromkeys(results)
        _by_mode()[mode] = now, results
    return results
