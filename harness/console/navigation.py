"""The console's frame: its pages, and the choice of whose data they show."""

import importlib
import pkgutil
from functools import partial
from pathlib import Path
from types import ModuleType

import streamlit as st

from realtask.harness.console import address, pages
from realtask.harness.console.actions import explained, showing_notice
from realtask.harness.console.blinding import note_visit
from realtask.harness.console.names import MODES
from realtask.harness.console.refresh import start_watching, watched
from realtask.harness.console.text import plain
from realtask.harness.engine.log import Mode
from realtask.harness.fielding.erasure import removals
from realtask.harness.runs.run import Run

SHOWN: list[Mode] = ["live", "pilot", "simulated"]
USUAL_ORDER = 50
_CODE = "".join(file.read_text("utf-8") for file in Path(__file__).with_name("static").glob("*.js"))
# Every page sends it, but a tab must run it once.
_SCRIPT = f"<script>window.isSetUp ??= (() => {{\n{_CODE}\nreturn true; }})();</script>"


def pages_of(run: Run) -> list[ModuleType]:
    names = (module.name for module in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."))
    found = [page for page in map(importlib.import_module, names) if page.applies(run)]
    return sorted(found, key=lambda page: getattr(page, "ORDER", USUAL_ORDER))


def _mode() -> Mode:
    return next((mode for mode in SHOWN if mode == address.chosen("mode")), "live")


def _draw_page(page: ModuleType, run: Run) -> None:
    mode = _mode()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(page.TITLE, anchor=False, width="content")
        st.badge(f"Showing: {MODES[mode]}", color="blue" if mode == "live" else "orange")
        st.html(_SCRIPT, unsafe_allow_javascript=True)
        start_watching()
    note_visit(page.TITLE, mode)
    if mode == "simulated":
        st.warning("These people are simulated. They are no evidence about real people.")
    with showing_notice(), explained():
        watched(partial(removals, run, mode))
        page.draw(run, mode)


def draw_console(run: Run) -> None:
    config = run.study.config
    st.set_page_config(f"{config.name}: realtask console", "📊", layout="wide")
    links = [
        st.Page(
            partial(_draw_page, page, run),
            title=page.TITLE,
            url_path=page.__name__.rpartition(".")[2],
        )
        for page in pages_of(run)
    ]
    # Streamlit's own links would drop the query string.
    current = st.navigation(links, position="hidden")
    with st.sidebar:
        with st.container(gap="xsmall"):
            for link in links:
                st.page_link(link, query_params=address.choices(), width="stretch")
        st.caption(f"{plain(config.title)}  \nVersion {run.study.hash}")
        key = address.chooser_key("mode")
        mode = st.radio("Show", SHOWN, SHOWN.index(_mode()), MODES.__getitem__, key)
    address.choose("mode", "" if mode == "live" else mode)
    address.write_address()
    current.run()
