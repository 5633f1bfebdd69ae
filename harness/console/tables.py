"""Shows a DataFrame the same way on every page."""

from typing import Any

import pandas as pd
import streamlit as st

from realtask.harness.console.text import plain


def show_table(frame: pd.DataFrame, **options: Any) -> Any:
    headings = {name: _heading(name) for name in frame}
    shown = frame.round(1)
    return st.dataframe(shown, hide_index=True, column_config=headings, placeholder="", **options)


def show_words(frame: pd.DataFrame) -> None:
    """For cells that hold sentences, which `show_table` would cut off."""
    st.table(frame.map(plain).rename(columns=_heading), hide_index=True)


def _heading(name: object) -> str:
    return str(name).replace("_", " ").capitalize()
