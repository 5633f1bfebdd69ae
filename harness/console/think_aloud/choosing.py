"""Which runs have these pages, and whom they are about."""

from functools import partial

import streamlit as st

from realtask.harness.console import address
from realtask.harness.console.names import person_name
from realtask.harness.console.refresh import watched
from realtask.harness.console.text import plain
from realtask.harness.engine.log import Mode, Participant
from realtask.harness.fielding.erasure import is_removed
from realtask.harness.runs.run import Run
from realtask.harness.think_aloud.timeline import speakers


def thinks_aloud(run: Run) -> bool:
    return any(arm.think_aloud for arm in run.study.outline().arms)


def name_of(run: Run, person: Participant) -> str:
    return person_name(person.id, run.store.recruit_ids(person.id).get(person.id))


def choose_person(run: Run, mode: Mode) -> Participant | None:
    """The newest comes first, as that is who a facilitator is sitting with.

    After that, only the facilitator changes the choice.
    """
    people = {person.id: person for person in reversed(watched(partial(speakers, run, mode)))}
    if not people:
        st.info("Nobody has thought aloud yet.")
        return None
    key, ids, earlier = _key(mode), run.store.recruit_ids(), address.chosen("person")
    newest = next(iter(people))
    if st.session_state.get(key) not in people:
        is_gone = earlier and is_removed(run, earlier)
        st.session_state[key] = earlier if earlier in people else None if is_gone else newest
    chosen = st.selectbox(
        "Person", people, format_func=lambda p: person_name(p, ids.get(p)), key=key, width=420
    )
    if chosen is None:
        st.info("The person you chose has withdrawn, revoked their consent or been erased.")
        return None
    address.choose("person", chosen)
    return people[chosen]


def offer_newcomer(run: Run, mode: Mode, chosen: Participant) -> None:
    newest = next(reversed(speakers(run, mode)), chosen)
    if newest.id != chosen.id and not newest.finished_at:
        name = plain(name_of(run, newest))
        st.warning(f"**{name}** has joined since. These notes go to {plain(name_of(run, chosen))}.")
        st.button(
            f"Switch to {name}", on_click=st.session_state.update, args=({_key(mode): newest.id},)
        )


def _key(mode: Mode) -> str:
    return address.chooser_key(f"speaker/{mode}")
