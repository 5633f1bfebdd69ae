"""Keeps real outcomes out of sight until a researcher opens them on purpose."""

import streamlit as st

from realtask.harness.engine.log import Mode
from realtask.harness.fielding.blinding import record_look
from realtask.harness.runs.run import Run

_OPEN, _VISIT, _RECORDED = "outcomes_open", "visit", "look_recorded"


def note_visit(page: str, mode: Mode) -> None:
    """Coming back to a page of outcomes is another look."""
    if st.session_state.get(_VISIT) != (page, mode):
        st.session_state.update({_VISIT: (page, mode), _RECORDED: None})


def note_look(run: Run, mode: Mode) -> None:
    if mode == "live":
        record_look(run, "in the console")


def outcomes_open(run: Run, mode: Mode) -> bool:
    """Whether outcomes may be shown. If not, this offers to open them."""
    if mode != "live":
        return True
    if st.session_state.get(_OPEN):
        # Staying on the page while more people finish counts as another look.
        people = run.store.participants(mode)
        sample = bool(people), sum(person.has_finished for person in people)
        if st.session_state[_RECORDED] != sample:
            st.session_state[_RECORDED] = sample
            note_look(run, mode)
        return True
    st.info(
        "Outcomes are hidden. Looking while you collect invites stopping when a result appears, "
        "which inflates false positives. Each opening is recorded, and the report lists them."
    )
    is_sure = st.checkbox("I understand, and want to see the outcomes")
    st.button(
        "Open the outcomes",
        type="primary",
        disabled=not is_sure,
        on_click=st.session_state.update,
        args=({_OPEN: True},),
    )
    return False
