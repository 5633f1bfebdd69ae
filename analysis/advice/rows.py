"""Tidies a sample's rows for scoring: no practice, no blanks, each row tied to a person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from realtask.analysis.advice.measures import rating_name
from realtask.analysis.errors import InputError
from realtask.analysis.outline import MOST_LEVELS
from realtask.analysis.reader import numbers
from realtask.analysis.sample import NO_ARM, Sample

ANSWERS = ["truth", "ai", "first_answer", "answer"]


@dataclass
class Rows:
    """The eligible people's rows. `person` is a row's place in `people`."""

    people: pd.DataFrame
    trials: pd.DataFrame
    ratings: pd.DataFrame
    choices: pd.DataFrame
    numeric: bool
    notes: list[str]


def tidy_rows(sample: Sample) -> Rows:
    tables, notes = sample.tables, []
    people = sample.people[["participant", "arm"]].copy()
    ids, eligible = pd.Index(people.participant), sample.eligible.to_numpy()

    def placed(frame: pd.DataFrame) -> pd.DataFrame:
        codes, distinct = pd.factorize(frame.participant)
        person = ids.get_indexer(distinct)[codes]
        return frame.assign(person=person)[eligible[person]]

    trials, ratings, choices = placed(tables.trials), placed(tables.ratings), placed(tables.choices)
    trials["task"] = trials.task.fillna("actual").str.lower()
    if unknown := set(trials.task.unique()) - {"proxy", "actual"}:
        raise InputError(f"{sample.name}: task is {min(unknown)!r}. Write `proxy` or `actual`.")

    if not tables.outline and (trials.groupby(["person", "task"]).arm.nunique() > 1).any():
        notes.append("Some people appear in several arms, so the arms are analysed as designs.")
        people["arm"] = NO_ARM
        trials, ratings = _arms_as_designs(trials), _arms_as_designs(ratings)

    if tables.outline or trials.position.notna().any():
        practice = trials.position.isna()
        if practice.any() and not tables.outline:
            notes.append(f"{practice.sum():,} trials without a position are practice: not scored.")
        trials = trials[~practice]
    answered = trials.answer.notna() if trials.answer.notna().any() else trials.correct.notna()
    if not answered.all():
        notes.append(f"{(~answered).sum():,} trials have no answer and are not scored.")
    trials = trials[answered]

    numeric = _is_numeric(sample, trials)
    if numeric:
        for column in ANSWERS:
            trials[column] = numbers(trials[column].fillna(""))
    else:
        target = trials.truth.where(trials.task == "actual", trials.ai)
        known = trials.answer.notna() & target.notna()
        trials["correct"] = trials.correct.fillna(
            (trials.answer == target).where(known).astype("boolean")
        )
    for column, values in (("arm", people.arm), ("design", trials.design)):
        if values.nunique() > MOST_LEVELS:
            raise InputError(
                f"{sample.name} has {values.nunique():,} different values of `{column}`; the limit "
                f"is {MOST_LEVELS}. Check which column was mapped to it."
            )
    ratings = _placed_ratings(ratings.dropna(subset=["measure", "value"]), trials)
    choices = choices.dropna(subset=["measure", "choice"])
    twice = choices.drop_duplicates(["person", "measure", "choice"])
    twice = twice[twice.duplicated(["person", "measure"])]
    if len(twice):
        raise InputError(
            f"{sample.name}: {twice.participant.iloc[0]!r} has two answers to the choice "
            f"{twice.measure.iloc[0]!r}. Keep one."
        )
    return Rows(people, trials, ratings, choices, numeric, notes)


def _arms_as_designs(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(design=(frame.arm + " " + frame.design).fillna(frame.arm), arm=NO_ARM)


def _is_numeric(sample: Sample, trials: pd.DataFrame) -> bool:
    if sample.tables.outline:
        return sample.tables.outline.answer_type == "numeric"
    if "answer_type" in sample.tables.about:
        return bool(sample.tables.about["answer_type"] == "numeric")
    values = pd.concat([trials[column].dropna().drop_duplicates() for column in ANSWERS])
    all_numbers = pd.to_numeric(values, errors="coerce").notna().all()
    return bool(trials.correct.isna().all() and all_numbers and values.nunique() > 2)


def _placed_ratings(ratings: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """Gives each rating its task, and its design where the trials leave no doubt about it."""
    names = {name: rating_name(name) for name in ratings.measure.unique()}
    ratings = ratings.assign(
        measure=ratings.measure.replace({k: v for k, v in names.items() if k != v})
    )
    if "task" not in ratings:
        ratings["task"] = pd.Series(np.nan, index=ratings.index, dtype="str")
    for column in ("task", "design"):
        ratings[column] = ratings[column].where(ratings[column] != "")
        could_tell = ratings.person.isin(trials.person[trials[column].notna()])
        for keys in (["person"], ["person", "position"], ["person", "block"]):
            open_rows = ratings[could_tell & ratings[column].isna()].dropna(subset=keys)
            if len(open_rows):
                met = trials[trials.person.isin(open_rows.person)]
                met = met[[*keys, column]].drop_duplicates().drop_duplicates(keys, keep=False)
                found = open_rows[keys].merge(met, how="left", on=keys)[column]
                ratings[column] = ratings[column].fillna(found.set_axis(open_rows.index))
    return ratings.assign(task=ratings.task.fillna("actual"))
