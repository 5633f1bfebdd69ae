"""The stand-alone workbench's form for choosing columns, and what it found out about them."""

from functools import partial

import streamlit as st

from realtask.analysis.errors import InputError
from realtask.harness.console.text import plain
from realtask.harness.protocols.proxy_target.survey_file import Roles
from realtask.harness.workbench.saved import Workbench

CHOOSING = "columns"  # In the address, so that a reload stays on the form.


def choose_columns(bench: Workbench) -> None:
    variables, roles, draft = bench.file.variables, bench.roles, bench.draft or bench.roles

    def keep() -> Roles:
        bench.draft = Roles(*(st.session_state[role] for role in Roles._fields))
        return bench.draft

    def begin() -> None:
        outcomes, predictors, reverse = keep()
        # An outcome that has just been taken out takes its reversal with it.
        reverse = [name for name in reverse if name in outcomes or name not in roles.reverse]
        _open(bench, Roles(outcomes, predictors, reverse))

    st.write(
        f"The table has {len(bench.file.table):,} rows and {len(variables):,} columns. "
        "**Outcomes** are what a target may be built from. **Predictors** are what a model would "
        "know when it predicts the target. No column is both."
    )
    with st.container(border=True):
        named = partial(_named, bench)
        pick = partial(st.multiselect, options=list(variables), format_func=named, on_change=keep)
        pick("Outcomes", default=draft.outcomes, key="outcomes", placeholder="Type to search")
        st.caption(f"{len(st.session_state['outcomes']):,} chosen")
        pick("Predictors", default=draft.predictors, key="predictors", placeholder="All the others")
        reverse = "Reversed outcomes, whose low answers count"
        pick(reverse, default=draft.reverse, key="reverse", placeholder="Those in the dictionary")
        st.button("Start", type="primary", on_click=begin)


def draw_cautions(bench: Workbench, is_open: bool) -> None:
    if bench.notes:
        with st.expander(f"Columns left out of the predictors: {len(bench.notes)}", is_open):
            st.markdown("\n".join(f"- {plain(note)}" for note in bench.notes))
    if not (opposed := bench.opposed):
        return

    def reverse(is_theirs: bool) -> None:
        if bench.opposed != opposed:  # Another tab has chosen a side since.
            return
        names = [name for name in opposed if st.session_state.get(f"reverse {name}")]
        names = names if is_theirs else [n for name in names for n in opposed[name].opposites]
        _open(bench, bench.roles._replace(reverse=[*bench.roles.reverse, *names]))

    title = f"Outcomes that may be worded in reverse: {len(opposed)}"
    with st.expander(title, is_open), st.form("opposed", border=False):
        st.write(
            "High answers count towards the target, but these run against similar questions. "
            "Only you know which side describes your target. Reversing an outcome makes its low "
            "answers count in new criteria; **Change columns** undoes it."
        )
        with st.container(height=260 if len(opposed) > 8 else "content", border=False):
            for name in opposed:
                st.checkbox(plain(_named(bench, name)), True, f"reverse {name}")
        with st.container(horizontal=True):
            st.form_submit_button("Reverse these", on_click=reverse, args=(True,))
            if all(each.opposites for each in opposed.values()):
                st.form_submit_button("Reverse their opposites", on_click=reverse, args=(False,))


def _named(bench: Workbench, name: str) -> str:
    text = bench.file.variables[name].text
    return f"{name}: {text}" if text and text != name else name


def _open(bench: Workbench, roles: Roles) -> None:
    try:
        bench.open(roles)
        st.query_params.pop(CHOOSING, None)
    except InputError as error:
        st.session_state["problem"] = str(error)
