"""Adding, renaming and merging codes."""

import pandas as pd
import streamlit as st

from realtask.analysis.errors import InputError
from realtask.harness.console.actions import action, confirm
from realtask.harness.console.refresh import watched
from realtask.harness.console.tables import show_table
from realtask.harness.store.store import Store
from realtask.harness.think_aloud.codebook import (
    MAX_MEANING,
    MAX_NAME,
    Code,
    change_codebook,
    codebook_of,
)


def draw_codebook(store: Store) -> None:
    codes = watched(lambda: codebook_of(store).codes)
    names = {number: code.name for number, code in codes.items()}
    with st.container():
        if codes:
            show_table(pd.DataFrame({"code": c.name, "meaning": c.meaning} for c in codes.values()))
    adding, editing, merging = st.columns(3, border=True)
    with adding.form("add_code", border=False):
        st.text_input("New code", max_chars=MAX_NAME, key="add/name")
        st.text_area("When it applies", max_chars=MAX_MEANING, key="add/meaning")
        st.form_submit_button("Add", on_click=action(_add, store))
    if not codes:
        return
    number = editing.selectbox("Code to change", names, 0, names.__getitem__, "edit/code")
    code = codes[number]
    with editing.form(key := f"edit/{number}/{code}", border=False):
        st.text_input("Its name", code.name, MAX_NAME, key=f"{key}/name")
        st.text_area("Its meaning", code.meaning, max_chars=MAX_MEANING, key=f"{key}/meaning")
        st.form_submit_button("Save", on_click=action(_edit, store, number, code, key))
    with merging.form("merge_codes", clear_on_submit=True, border=False):
        st.selectbox("Code to merge", names, None, names.__getitem__, "merge/code")
        st.selectbox("Into", names, None, names.__getitem__, "merge/into")
        st.caption("This applies to every coder's work, and cannot be undone.")
        st.form_submit_button("Merge", on_click=action(_merge, store, names))


def _add(store: Store) -> None:
    name, meaning = st.session_state["add/name"], st.session_state["add/meaning"]
    change_codebook(store, lambda book: book.add(name, meaning))
    st.session_state.update({"add/name": "", "add/meaning": ""})


def _edit(store: Store, number: int, shown: Code, key: str) -> None:
    name, meaning = st.session_state[f"{key}/name"], st.session_state[f"{key}/meaning"]
    change_codebook(store, lambda book: book.edit(number, name, meaning, shown))


def _merge(store: Store, names: dict[int, str]) -> None:
    merged, into = st.session_state["merge/code"], st.session_state["merge/into"]
    if merged not in names or into not in names:
        raise InputError("Choose two different codes to merge.")
    change_codebook(store, lambda book: book.merge(merged, into))
    confirm(f"Merged '{names[merged]}' into '{names[into]}'.")
