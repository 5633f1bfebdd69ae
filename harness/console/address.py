"""The choices that the page's address holds, so that a reload or a new tab keeps them."""

from typing import Literal, get_args

import streamlit as st

# The person is a pseudonym: erasure could not take a recruitment id out of a browser's history.
Choice = Literal["mode", "person", "coder"]
_PREFIX = "choice/"


def choices() -> dict[str, str]:
    """The address is read once. After that, a link clicked just after a choice may be behind."""
    given = {name: value for name in get_args(Choice) if (value := st.query_params.get(name))}
    kept: dict[str, str] = st.session_state.setdefault("address", given)
    return kept


def chosen(name: Choice) -> str:
    return choices().get(name, "")


def choose(name: Choice, value: str) -> None:
    """A change draws the page again, since its links carry the address."""
    if value != chosen(name):
        st.session_state["address"] = {k: v for k, v in (choices() | {name: value}).items() if v}
        st.rerun()


def write_address() -> None:
    if st.query_params.to_dict() != choices():
        st.query_params.from_dict(choices())


def chooser_key(name: str) -> str:
    """The key for a widget that says whom the page is about."""
    return _PREFIX + name


def choosers() -> dict[str, object]:
    """What each such widget holds."""
    return {
        key: st.session_state[key] for key in map(str, st.session_state) if key.startswith(_PREFIX)
    }
