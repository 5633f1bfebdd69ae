"""The workbench as an activity screen: a clock that the server keeps, and a justification."""

import time
import unicodedata
from collections.abc import Callable

import streamlit as st

from realtask.conditions.proxy_target.search import Search
from realtask.harness.console.text import plain
from realtask.harness.engine.questions import MAX_TEXT, storable
from realtask.harness.protocols.proxy_target.phrases import Phrases
from realtask.harness.protocols.proxy_target.records import Judgments, SearchTask
from realtask.harness.protocols.proxy_target.study import ProxyTargetStudy
from realtask.harness.runs.activity import Activity, draft_key
from realtask.harness.store.database import StoreUnavailable
from realtask.harness.store.store import Erased
from realtask.harness.workbench import figures
from realtask.harness.workbench.markup import set_up_page, show
from realtask.harness.workbench.views import Make, as_shown, draw_views


def draw_activity(study: ProxyTargetStudy, activity: Activity) -> None:
    say = Phrases(study.config.wording.workbench)

    def make(move: Callable[[Search], None]) -> None:
        try:
            _make(study, activity, move)
        except StoreUnavailable:
            st.toast(plain(say("not_saved")))
        except Erased:
            pass  # The page that follows says so.

    search = _make(study, activity, lambda search: None)
    set_up_page(say)
    is_tutorial = _task(activity).is_tutorial
    if search.state.justified or (is_tutorial and search.state.finished):
        activity.finish()
    elif search.state.finished:
        _ask_why(study, activity, search, make, say)
    else:
        with st.container(key="toolbar", horizontal=True, vertical_alignment="center"):
            left = study.config.task.minutes * 60 - search.seconds
            show("clock", say=say, seconds=left, title=search.survey.title)
            if is_tutorial:
                st.button(
                    plain(say("end_practice")), type="primary", on_click=make, args=(_finish,)
                )
            else:
                with st.popover(plain(say("finish"))):
                    st.write(plain(say("finish_warning")))
                    label, finish = plain(say("finish_confirm")), as_shown(search, Search.finish)
                    st.button(label, type="primary", on_click=make, args=(finish,))
        draw_views(search, make, say, opposed={})


def _make(study: ProxyTargetStudy, activity: Activity, move: Callable[[Search], None]) -> Search:
    """Make a move on the stored search, first starting it or ending it if that is due."""
    stored = activity.events()
    search = study.search(event.data for event in stored)
    if not stored:
        study.begin(search, _task(activity), _own_judgments(activity))
    else:
        cap = study.config.task.minutes * 60
        search.seconds = min(time.time() - stored[0].stored_at, cap)
        if search.seconds == cap:
            _finish(search, "time")
    move(search)
    activity.add(len(stored), *search.new)
    return search


def _task(activity: Activity) -> SearchTask:
    assert isinstance(activity.screen.record, SearchTask)
    return activity.screen.record


def _own_judgments(activity: Activity) -> dict[str, float]:
    block, answers = _task(activity).block, activity.store.answers_of(activity.person.id)
    rated = (
        a.record.of(a.given)
        for a in answers
        if isinstance(a.record, Judgments) and a.record.block == block
    )
    return {variable: rating for each in rated for variable, rating in each.items()}


def _finish(search: Search, reason: str = "chosen") -> None:
    if not search.state.finished:
        search.finish(reason)


def _ask_why(
    study: ProxyTargetStudy, activity: Activity, search: Search, make: Make, say: Phrases
) -> None:
    """The held-out score stays hidden, so that it sways neither the ratings nor the next task."""
    refusals = f"refusals {activity.step}"

    def justify(typed: object) -> None:
        if text := _as_text(str(typed)):
            make(lambda now: None if now.state.justified else now.log("justified", text=text))
        else:
            st.session_state[refusals] = st.session_state.get(refusals, 0) + 1

    with st.container(key="ending"):
        if search.state.ended_by == "time":
            st.info(plain(say("time_up")))
        now = figures.summary(search, search.state.proxy)
        show("final", say=say, survey=search.survey, state=search.state, now=now, held_out=False)
        show(
            "why",
            justify,
            say=say,
            refusals=st.session_state.get(refusals, 0),
            question=study.config.task.justification,
            button=study.config.wording.next,
            most=MAX_TEXT,
            draft=draft_key(activity.person.id, activity.step),
        )


def _as_text(typed: str) -> str:
    """What was typed, with its spaces and joiners. It is empty if none of it can be seen."""
    text = storable(typed[:MAX_TEXT])
    is_blank = all(c.isspace() or unicodedata.category(c) == "Cf" for c in text)
    return "" if is_blank else text
