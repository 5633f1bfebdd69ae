"""Any item in any arm and design, with the AI right and with it wrong. Nothing is stored."""

import streamlit as st

from realtask.harness.engine.log import Mode
from realtask.harness.runs.run import Run

TITLE = "Preview"
ORDER = 15
DEVICES = {"Desktop": (960, 640), "Phone": (375, 667)}


def applies(run: Run) -> bool:
    return run.study.config.protocol == "advice"


def draw(run: Run, mode: Mode) -> None:
    from realtask.harness.console.preview_page import preview_page
    from realtask.harness.protocols.advice.preview import trial_versions
    from realtask.harness.protocols.advice.study import AdviceStudy

    study = run.study
    assert isinstance(study, AdviceStudy)
    items = {item.id: item for item in study.items}
    left, middle, right = st.columns(3)
    arm = study.config.arms[left.selectbox("Arm", study.config.arms)]
    design = middle.selectbox("Design", arm.designs, disabled=not arm.designs)
    item = items[right.selectbox("Item", items)]
    versions = trial_versions(study.config, arm, item, design)

    names = [screen.name for screen in next(iter(versions.values()))]
    usual = next(step for step, name in enumerate(names) if ":" not in name)
    step = left.selectbox(
        "Screen",
        range(len(names)),
        usual,
        lambda step: names[step].partition(": ")[2] or "decision",
    )
    device = middle.radio("Device", DEVICES, horizontal=True)
    st.text(f"True answer: {study.config.answers.label(item.truth)}")
    if study.real_ai and arm.assistance != "none":
        st.caption("A real model has one answer to each item, so there is one version.")
    st.iframe(preview_page(study.config, versions, step, run.store.image, DEVICES[device]))
