"""Each measure's value on each simulated trial, by the report's own definitions."""

import numpy as np
import pandas as pd

from realtask.analysis.design.of_trials import OF_TRIALS, Trials
from realtask.analysis.design.outline import Outline
from realtask.analysis.power.studies import Answers, Cohort

# The model says only whether a numeric answer was near, so a far one counts as an error of 1.
ERRORS = {"abs_error": "accuracy", "first_abs_error": "first_accuracy"}
OF_ANSWERS = ("accuracy", "first_accuracy", "rt_ms")


def answers_behind(measure: str) -> tuple[str, ...]:
    """What has to be simulated to score a measure."""
    if measure == "accuracy" or measure not in OF_TRIALS:
        return (measure,)
    return (ERRORS[measure],) if measure in ERRORS else OF_ANSWERS


def is_modelled(outline: Outline, measure: str) -> bool:
    """Simulated people give no distances, and opening the advice is not part of their model."""
    if outline.answer_type == "numeric":
        return measure not in OF_TRIALS or measure in (*ERRORS, "seconds")
    return measure != "advice_opened"


def values_of(outline: Outline, cohort: Cohort, measure: str) -> Answers | None:
    """NaN on a trial where the measure does not apply, and None if the cohort has no such thing."""
    if not is_modelled(outline, measure):
        return None
    if measure == "accuracy" or measure not in OF_TRIALS:
        return cohort.answers.get(measure)
    if measure in ERRORS and outline.answer_type == "numeric":
        near = cohort.answers[ERRORS[measure]]
        is_given = measure == "abs_error" or cohort.arm.timing == "decide_first"
        return Answers(near.trial, 1 - near.value) if is_given else None
    if measure in ERRORS:
        return None
    values = Trials(trial_rows(cohort), numeric=False).values(measure)
    return Answers(np.arange(len(cohort.item)), values.reshape(cohort.item.shape))


def trial_rows(cohort: Cohort) -> pd.DataFrame:
    """The columns of trials.csv that measures read. Answers are 1 for the truth and 0 otherwise."""
    arm, ai = cohort.arm, np.broadcast_to(cohort.ai_right, cohort.item.shape).ravel().astype(float)
    correct, first, rt_ms = (cohort.answers[name].value.ravel() for name in OF_ANSWERS)
    columns = {
        "task": pd.Categorical.from_codes(np.zeros(len(ai), np.int8), pd.Index([arm.task])),
        "truth": 1.0,
        "ai": np.nan if arm.assistance == "none" else ai,
        "first_answer": first if arm.timing == "decide_first" else np.nan,
        "answer": (correct == ai).astype(float) if arm.task == "proxy" else correct,
        "correct": correct,
        "rt_ms": rt_ms.astype(float),
    }
    return pd.DataFrame(columns, copy=False)
