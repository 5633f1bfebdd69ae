"""The workbench on a user's own table: choosing columns, searching, and taking the target away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp

from realtask.analysis.errors import InputError
from realtask.conditions.proxy_target.metrics import METRICS
from realtask.conditions.proxy_target.search import Search
from realtask.conditions.proxy_target.strategies import STRATEGIES
from realtask.harness.console.text import plain
from realtask.harness.protocols.proxy_target.phrases import Phrases
from realtask.harness.protocols.proxy_target.target_files import definition_json, labelled_csv
from realtask.harness.workbench import figures
from realtask.harness.workbench.columns import CHOOSING, choose_columns, draw_cautions
from realtask.harness.workbench.markup import set_up_page, show
from realtask.harness.workbench.saved import Workbench
from realtask.harness.workbench.views import Make, as_shown, draw_views

ENGLISH = Phrases()


def create_app(bench: Workbench) -> ASGIApp:
    def script() -> None:
        st.set_page_config("Proxy-target workbench", "🎯", layout="wide")
        set_up_page(ENGLISH)
        st.subheader(f"Define a target for {plain(bench.file.name)}", anchor=False)
        if problem := st.session_state.pop("problem", ""):
            st.error(plain(problem))
        if bench.scorer is None or CHOOSING in st.query_params:
            choose_columns(bench)
        else:
            _draw_search(bench)

    # Another site must not read the table by pointing a name of its own at this machine.
    local_only = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return st.App(script, middleware=[local_only])


def _draw_search(bench: Workbench) -> None:
    def make(move: Callable[[Search], None]) -> None:
        try:
            bench.make(move)
        except InputError as error:
            st.session_state["problem"] = str(error)

    search = bench.make(lambda search: None)
    survey, state = search.survey, search.state
    st.caption(
        f"{survey.rows:,} rows, {len(survey.variables)} outcomes and "
        f"{len(survey.predictor_names)} predictors. A fifth of the rows stay unseen until you "
        f"finish. Your work is saved in {plain(bench.path)}."
    )
    draw_cautions(bench, is_open=len(state.versions) == 1)
    if state.finished:
        return _draw_result(bench, search, make)

    def switch(setting: str) -> None:
        def move(now: Search) -> None:
            # Another tab may have changed the other setting, or have a final score on show.
            settings: dict[str, Any] = {"strategy": now.state.strategy, "metric": now.state.metric}
            if not now.state.finished:
                now.switch(**settings | {setting: st.session_state[setting]})

        make(move)

    st.session_state.update(strategy=state.strategy, metric=state.metric)
    with st.container(key="toolbar", horizontal=True, vertical_alignment="bottom"):
        pick = partial(st.selectbox, on_change=switch, width=220)
        pick("Strategy", STRATEGIES, format_func=STRATEGIES.get, key="strategy", args=("strategy",))
        pick("Metric", METRICS, format_func=METRICS.get, key="metric", args=("metric",))
        st.space("stretch")
        st.button("Change columns", on_click=lambda: st.query_params.update({CHOOSING: "yes"}))
        is_empty, finish = not search.score(state.proxy), as_shown(search, Search.finish)
        st.button("Finish", type="primary", disabled=is_empty, on_click=make, args=(finish,))
    return draw_views(search, make, ENGLISH, bench.opposed)


def _draw_result(bench: Workbench, search: Search, make: Make) -> None:
    now, stem = figures.summary(search, search.state.proxy), Path(bench.file.name).stem
    with st.container(key="ending"):
        show(
            "final",
            say=ENGLISH,
            survey=search.survey,
            state=search.state,
            now=now,
            held_out=True,
            opposed=bench.opposed,
        )
        with st.container(horizontal=True):
            if score := now.score:
                offer = partial(st.download_button, type="primary", on_click="ignore")
                definition = definition_json(search, score, bench.notes)
                table = partial(labelled_csv, search, score, bench.file.table)
                offer("Download the definition", definition, f"{stem}-target.json")
                offer("Download the labelled table", table, f"{stem}-labelled.csv", "text/csv")
            st.button("Search on", on_click=make, args=(lambda now: now.log("resumed"),))
