"""Reconciliation against Prolific's export, and bonus files."""

import streamlit as st

from realtask.harness.console.reconciling import draw_reconciling
from realtask.harness.console.text import plain
from realtask.harness.engine.log import Mode
from realtask.harness.fielding import bonuses
from realtask.harness.runs.run import Run
from realtask.harness.store.batches import add_batches, stored_batches

TITLE = "Payment"
ORDER = 60


def applies(run: Run) -> bool:
    return True


def draw(run: Run, mode: Mode) -> None:
    if mode == "simulated":
        st.write("Simulated people are not paid.")
        return
    draw_reconciling(run, mode)
    _draw_bonuses(run, mode)


def _draw_bonuses(run: Run, mode: Mode) -> None:
    st.subheader("Bonuses", anchor=False)
    st.write("Making a batch pays nobody. Give each one to Prolific **once**.")
    if st.button("Put what is owed in a new batch"):
        new = bonuses.owed(run, mode)
        add_batches(run.store, new.batches)
        if not new.batches:
            st.info("Nobody else is owed a bonus.")
        if new.note:
            st.warning(new.note)
    for name, batch in stored_batches(run.store).items():
        if batch.mode == mode:
            label, file = plain(f"{name} ({bonuses.summary(batch)})"), f"bonuses-{name}.csv"
            st.download_button(label, batch.lines, file, "text/csv", on_click="ignore")
            if batch.may_repeat:
                st.warning(bonuses.MAY_REPEAT)
