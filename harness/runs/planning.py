"""The outline that `power` and `preregister` plan from."""

from pathlib import Path

from realtask.analysis.design.outline import Outline
from realtask.analysis.errors import InputError
from realtask.harness.runs.study_meant import study_meant
from realtask.harness.study.load import load_study


def outline_to_plan(study: str | None, items: Path | None, run: Path | None = None) -> Outline:
    loaded = study_meant(study, items, run)[0] if run else load_study(study, items)
    if not loaded.plans_tests:
        raise InputError(
            f"'{loaded.config.name}' is a {loaded.config.protocol} study. Power and "
            "preregistration cover advice studies only."
        )
    return loaded.outline()
