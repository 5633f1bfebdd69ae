"""Reads a `[people.NAME]` table: checks it against the study, and fills in what it leaves out."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np

from realtask.analysis.design.outline import ArmOutline, Outline, People, Rating
from realtask.analysis.design.people.model import RIGHT, WRONG, Floats
from realtask.analysis.design.people.schedule import asked_on, designs_of, error_chances, split_name
from realtask.analysis.errors import InputError

NULL = "null"
LONGEST_MS = 3_600_000
USUAL = {"accuracy": 0.68, "first_accuracy": 0.6, "rt_ms": 7000.0}
USUAL_RATING = 0.62  # Of the way from the bad end of the scale to the good end.
# In log odds. lme4 finds it, item by arm, in the data of He, Aishwarya and Gadiraju (IUI 2025).
USUAL_ITEM_BY_DESIGN_SD = 0.44


def find_population(outline: Outline, name: str) -> People:
    if name == NULL:
        people = outline.people.get(NULL, People())
        if people.means or people.sd or people.difference_sd or people.choices:
            raise InputError(
                "[people.null] has no effects, so it may set only failed_checks and "
                "item_by_design_sd. Give this population another name."
            )
        return people
    if name not in outline.people:
        known = ", ".join(dict.fromkeys([*outline.people, NULL]))
        raise InputError(
            f"The study has no population {name!r}. Choose from: {known}; "
            f"or add a [people.{name}] table to the study file."
        )
    return outline.people[name]


def item_by_design_sd(outline: Outline, population: str) -> float:
    """Taking it to be 0 would overstate power, so only `null`, in which nothing differs, does."""
    stated = find_population(outline, population).item_by_design_sd
    usual = 0.0 if population == NULL else USUAL_ITEM_BY_DESIGN_SD
    return usual if stated is None else stated


def measures_of(arm: ArmOutline) -> dict[str, Rating]:
    """Everything that a person in this arm answers. A scale stands for its items."""
    measures = {
        name: Rating(measure=name, prompt="", low=low, high=high, positions=[])
        for name, low, high in [
            ("accuracy", 0, 1),
            ("first_accuracy", 0, 1),
            ("rt_ms", 1, LONGEST_MS),
        ]
    }
    for scale in arm.ratings:
        measures |= dict.fromkeys(scale.items, scale)
    return measures | {rating.measure: rating for rating in arm.ratings if not rating.items}


def require_known(names: Iterable[str], known: Iterable[str], kind: str, where: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            options = f"Choose from: {', '.join(known)}." if known else "There is none; remove it."
            raise InputError(f"{where} names the unknown {kind} {name!r}. {options}")


def check_names(outline: Outline, people: People, population: str) -> None:
    arms = {arm.name: arm for arm in outline.arms}
    for key, by_arm in people.model_dump(exclude={"failed_checks", "item_by_design_sd"}).items():
        require_known(by_arm, arms, "arm", f"people.{population}.{key}")
        for name, values in by_arm.items():
            arm, where = arms[name], f"people.{population}.{key}.{name}"
            if key == "choices":
                require_known(values, (choice.measure for choice in arm.choices), "choice", where)
            else:
                known = list(dict.fromkeys([*measures_of(arm), *(r.measure for r in arm.ratings)]))
                require_known((split_name(n, known)[0] for n in values), known, "measure", where)
            for measure, value in values.items():
                if isinstance(value, dict):
                    require_known(value, designs_of(arm), "design", f"{where}.{measure}")
                elif key != "means" and not value > 0:
                    raise InputError(f"{where}.{measure} must be above 0.")
                if not np.isfinite(
                    list(value.values()) if isinstance(value, dict) else value
                ).all():
                    raise InputError(f"{where}.{measure} must be a finite number.")


def by_design(value: float | dict[str, float], designs: list[str]) -> Floats:
    if isinstance(value, dict):
        return np.array([value.get(design, fmean(value.values())) for design in designs])
    return np.full(max(len(designs), 1), value, float)


def error_share(outline: Outline, arm: ArmOutline, measure: str) -> float:
    return float(error_chances(outline)[asked_on(outline, arm, measure)].mean())


def stated_means(outline: Outline, people: People, arm: ArmOutline, measure: str) -> Floats:
    """[design, AI wrong or right], NaN where nothing is stated. A scale's mean holds for its items.

    Any two of the overall, right and wrong means give the third. An overall one alone is both.
    """
    given, designs = people.means.get(arm.name, {}), designs_of(arm)
    errs = error_share(outline, arm, measure)
    means = np.full((max(len(designs), 1), 2), np.nan)
    for name in [measure, *(scale.measure for scale in arm.ratings if measure in scale.items)]:
        overall, wrong, right = (
            by_design(np.nan if given.get(key, {}) == {} else given[key], designs)
            for key in (name, f"{name}_ai_wrong", f"{name}_ai_right")
        )
        found = np.column_stack([wrong, right])
        if 0 < errs < 1:
            implied = (overall - (1 - errs) * right) / errs, (overall - errs * wrong) / (1 - errs)
            found = filled(found, np.column_stack(implied))
        means = filled(means, filled(found, overall[:, None]))
    return means


def filled(values: Floats, others: Floats | float) -> Floats:
    return np.where(np.isnan(values), others, values)


def cell_means(outline: Outline, people: People, arm: ArmOutline, measure: str) -> Floats:
    """The stated means, with the gaps filled alike for every design, so that no effect is made up.

    A gap takes the average of the task's other arms, or else of all arms, or else a usual value.
    """
    rating, means = measures_of(arm)[measure], stated_means(outline, people, arm, measure)
    if (outside := means[(means < rating.low - 1e-9) | (means > rating.high + 1e-9)]).size:
        raise InputError(
            f"The means of {measure!r} in arm {arm.name!r} need a mean of {outside[0]:.3g} "
            f"on some trials, outside {rating.low} to {rating.high}. Correct them."
        )
    for arms in ([other for other in outline.arms if other.task == arm.task], outline.arms):
        elsewhere = np.array([stated_means(outline, people, a, measure).mean(axis=0) for a in arms])
        means = filled(means, np.ma.masked_invalid(elsewhere).mean(axis=0).filled(np.nan))
    place = USUAL_RATING if rating.higher_is_better is not False else 1 - USUAL_RATING
    means = filled(means, USUAL.get(measure, rating.low + place * (rating.high - rating.low)))
    if arm.assistance == "none":
        errs = error_share(outline, arm, measure)
        means[:] = (errs * means[:, WRONG] + (1 - errs) * means[:, RIGHT])[:, None]
    return means


def choice_shares(people: People, arm: ArmOutline, measure: str) -> Floats:
    """Designs that are not named share what is left equally."""
    given, designs = people.choices.get(arm.name, {}).get(measure, {}), designs_of(arm)
    left, unnamed = 1 - sum(given.values()), len(designs) - len(given)
    if min(given.values(), default=0) < 0 or left < -0.02 or not (unnamed or left < 0.02):
        raise InputError(
            f"The shares of choice {measure!r} in arm {arm.name!r} must be 0 or more and sum to 1."
        )
    return np.array([given.get(design, max(left, 0) / max(unnamed, 1)) for design in designs])
