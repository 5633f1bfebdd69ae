"""A crowd study's phases: quotas, review of proposals, and closing."""

import streamlit as st

from realtask.harness.console.actions import action
from realtask.harness.console.refresh import watched
from realtask.harness.engine.log import Mode
from realtask.harness.protocols.crowd import phases
from realtask.harness.protocols.crowd.config import CLOSED, COLLECT, PROPOSE, RANK, CrowdConfig
from realtask.harness.protocols.crowd.state import open_phase
from realtask.harness.protocols.crowd.tasks import ProposedTask
from realtask.harness.runs.run import Run

TITLE = "Phases"
ORDER = 15
PROPOSALS_A_PAGE = 25
STEPS = {PROPOSE: "Propose", RANK: "Rank", COLLECT: "Collect", CLOSED: "Assess"}
ON_CLOSING = {
    PROPOSE: "Closing shows every proposal that you have not withheld to the people who rank.",
    RANK: "Closing picks the tasks to collect answers for, from the votes and ratings so far.",
    COLLECT: "Closing turns new people away.",
}


def applies(run: Run) -> bool:
    return isinstance(run.study.config, CrowdConfig)


def draw(run: Run, mode: Mode) -> None:
    watched(lambda: open_phase(run.store.facts(), mode).name)
    now = phases.progress(run, mode)
    steps = (f"**{t}**" if name == now.phase else f":gray[{t}]" for name, t in STEPS.items())
    st.write(" → ".join(steps))
    st.progress(min(now.done / max(now.wanted, 1), 1.0), f"{now}, {now.under_way} people under way")
    closing = st.container()
    # People finish out of turn. A proposal that is new to this tab goes last, where reading ends.
    order: dict[str, int] = st.session_state.setdefault(f"proposal_order/{mode}", {})
    tasks = phases.proposals(run, mode)
    for task in tasks:
        order.setdefault(task.proposer, len(order))
    tasks.sort(key=lambda task: (task.label not in now.by_task, order[task.proposer]))
    shown: set[str] = st.session_state.setdefault(f"proposals_shown/{mode}", set())
    shown.update(task.proposer for task in _draw_review(run, mode, tasks, now.by_task))
    with closing:
        if now.phase == CLOSED:
            st.success("Every phase is closed. The Results page tests which tasks can be learned.")
        else:
            _draw_closing(run, mode, now, tasks, frozenset(shown))


def _draw_closing(
    run: Run, mode: Mode, now: phases.Progress, tasks: list[ProposedTask], shown: frozenset[str]
) -> None:
    st.write(f"{ON_CLOSING[now.phase]} It cannot be undone. People under way can still finish.")
    key = f"sure/{mode}/{now.phase}"
    # A tick confirms the proposals that were on show before it, not any newer ones.
    read, was_complete = st.session_state.get(f"{key}/for", (shown, now.is_complete))
    unread = [n for n, task in enumerate(tasks) if not (task.withheld or task.proposer in read)]
    if st.session_state.get(key) and now.phase == PROPOSE and unread:
        pages = ", ".join(map(str, sorted({n // PROPOSALS_A_PAGE + 1 for n in unread})))
        where = f"on page {pages}" if len(tasks) > PROPOSALS_A_PAGE else "at the end of the list"
        st.warning(f"Proposals that you had not been shown: {len(unread)}, {where}.")
        st.session_state[key] = False
    elif was_complete and not now.is_complete:
        st.session_state[key] = False
    ready = "I have read the proposals" if now.phase == PROPOSE else "I want to close this phase"
    is_sure = st.checkbox(
        ready if now.is_complete else f"{ready}, and accept that it is short of its quota",
        key=key,
        on_change=st.session_state.update,
        args=({f"{key}/for": (shown, now.is_complete)},),
    )
    st.button(
        f"Close the {now.phase} phase",
        type="primary",
        disabled=not is_sure,
        on_click=action(phases.close, run, mode, now.phase, not was_complete, read),
    )


def _draw_review(
    run: Run, mode: Mode, tasks: list[ProposedTask], answers: dict[str, int]
) -> list[ProposedTask]:
    """Returns those on the page that it drew."""
    st.subheader("Proposals", anchor=False)
    if not tasks:
        st.info("Nobody has proposed a task yet.")
        return []
    st.caption(
        "Withhold any that are offensive or could identify someone. Their proposers are still "
        "paid. Arms and votes are left off this page, so that they cannot sway you."
    )
    starts = range(0, len(tasks), PROPOSALS_A_PAGE)
    start = 0
    if len(starts) > 1:
        name = {first: f"Page {n}" for n, first in enumerate(starts, 1)}
        start = st.selectbox("Page", starts, 0, name.__getitem__, f"page/{mode}", width=200)
    drawn = tasks[start : start + PROPOSALS_A_PAGE]
    for task in drawn:
        with st.container(border=True, horizontal=True):
            target, *inputs = (asked.with_unit for asked in task.questions)
            count = f", {answers[task.label]} answers" if task.label in answers else ""
            with st.container():
                st.caption(f"{task.label or task.proposer}{count}{', withheld' * task.withheld}")
                st.text("\n".join([f"Target: {target}", *(f"Input: {text}" for text in inputs)]))
            st.button(
                "Restore" if task.withheld else "Withhold",
                key=f"withhold/{task.proposer}/{task.withheld}",
                on_click=action(phases.withhold, run, mode, task.proposer, not task.withheld),
            )
    return drawn
