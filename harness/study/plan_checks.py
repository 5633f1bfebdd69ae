"""Finds the mistakes under [analysis], which would otherwise show only after the study."""

from collections.abc import Iterable, Iterator

from realtask.analysis.design.outline import AnalysisPlan, Outline
from realtask.analysis.errors import InputError
from realtask.harness.study.asked import Asked
from realtask.harness.study.problems import STUDY_FILE, Found, in_study_file, unknown_names

NEEDS_TIMING = {
    **dict.fromkeys(("rair", "rsr", "switching", "weight_of_advice"), "decide_first"),
    "advice_opened": "on_demand",
}
NEEDS_ERRORS = ("over_reliance", "d_prime", "criterion", "rsr")
OTHER_NAMES = {"rt_ms": "seconds", "response_time": "seconds"}


def plan_problems(outline: Outline, asked: Iterable[Asked]) -> Iterator[str]:
    plan = outline.analysis
    covariates = [one.measure for one in asked if one.is_covariate]
    what = 'a covariate (a question asked at the "start", or with role = "covariate")'
    found = list(unknown_names("analysis.moderators", plan.moderators, covariates, what))
    if plan.pre_test is not None:
        problem = "this study has no stages, so none is a pre-test. Remove it."
        found.append(("analysis.pre_test", problem))
    yield from map(in_study_file, found)
    if plan.families or plan.contrasts:
        yield from _test_problems(outline)


def _test_problems(outline: Outline) -> Iterator[str]:
    """Each entry is tried alone, so that one mistake hides no other; then all of them together."""
    from realtask.analysis.design.design import Design
    from realtask.analysis.design.planned import all_tests

    def refusal(plan: AnalysisPlan) -> list[str]:
        try:
            all_tests(Design.of(outline.model_copy(update={"analysis": plan})))
        except InputError as error:
            return [f"{STUDY_FILE}: {error}"]
        return []

    plan = outline.analysis
    entries = [
        (f"analysis.families.{name}", each.measure, AnalysisPlan(families={name: [each]}))
        for name, family in plan.families.items()
        for each in family
    ] + [
        (f"analysis.contrasts.{name}", each.measure, AnalysisPlan(contrasts={name: each}))
        for name, each in plan.contrasts.items()
    ]
    design = Design.of(outline.model_copy(update={"analysis": AnalysisPlan()}))
    measures = dict.fromkeys([*(test.measure for test in all_tests(design)), *design.ratings])
    known = [name for name in measures if not _why_unscored(name, outline)]
    problems = [
        in_study_file((f"analysis.families.{name}", "it has no tests. List some, or remove it."))
        for name, family in plan.families.items()
        if not family
    ]
    for key, measure, alone in entries:
        if wrong := list(_measure_problems(key, measure, known, outline)) if measures else []:
            problems += map(in_study_file, wrong)
        else:
            problems += refusal(alone)
    yield from problems or refusal(plan)


def _measure_problems(key: str, name: str, known: list[str], outline: Outline) -> Iterator[Found]:
    if why := _why_unscored(name, outline):
        yield key, f"nobody would have a score on {name}, since {why}."
    elif name in OTHER_NAMES and name not in known:
        yield key, f"write '{OTHER_NAMES[name]}' in place of '{name}'."
    else:
        yield from unknown_names(key, [name], known, "a measure that this study tests")


def _why_unscored(name: str, outline: Outline) -> str | None:
    from realtask.analysis.design.of_trials import OF_TRIALS

    if name not in OF_TRIALS:
        return None
    answers = "numbers" if outline.answer_type == "numeric" else "options"
    if OF_TRIALS[name].answers not in ("any", answers):
        return f"the answers are {answers}"
    if name in NEEDS_TIMING and all(arm.timing != NEEDS_TIMING[name] for arm in outline.arms):
        return f'no arm has timing = "{NEEDS_TIMING[name]}"'
    return (
        "the AI never errs" if name in NEEDS_ERRORS and not any(outline.errors_per_block) else None
    )
