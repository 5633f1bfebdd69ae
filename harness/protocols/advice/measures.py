"""What each question of an advice study measures, and which role it has in the analysis."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from math import ceil, floor

from realtask.analysis.design.outline import Rating, Role
from realtask.harness.protocols.advice.conditions import ArmPlan, Condition, plans_of
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.occasions import Occasion, occasions
from realtask.harness.study.asked import Asked
from realtask.harness.study.asking import Forms, scores
from realtask.harness.study.wording import fill

OPEN_RANGE = 100  # Stands in for a number's missing limit until people have answered.


def asked_in(config: AdviceConfig, forms: Forms) -> Iterator[Asked]:
    """Each question, statement, score and final choice that some arm has."""
    by_arm = {name: occasions(plan) for name, plan in plans_of(config).items()}
    repeated = _repeated(config)
    for name in dict.fromkeys(name for own in by_arm.values() for name in own):
        first_in = tuple(arm for arm, own in by_arm.items() if _is_first(own.get(name, [])))
        every = [each for own in by_arm.values() for each in own.get(name, [])]
        of_trials = bool(every) and all(each.each in ("trial", "block") for each in every)
        is_form = name in config.questionnaires
        for one in (
            _of_form(config, forms, name) if is_form else [_of_question(config, name, repeated)]
        ):
            scale = one.scale + ", asked at the start" * bool(first_in)
            yield replace(one, scale=scale, first_in=first_in, of_trials=of_trials)
    for name in dict.fromkeys(name for arm in config.arms.values() for name in arm.compare):
        choice = config.comparisons[name]
        yield Asked(name, choice.prompt, "choices", "a final choice", choice.higher_is_better)


def _of_question(config: AdviceConfig, name: str, repeated: Set[str]) -> Asked:
    ask = config.questions[name]
    one = replace(ask.asked(name, config.scales), role=ask.role)
    if not one.limits:
        return one
    # An age or a count has no good end, so a number's direction is never assumed.
    if ask.higher_is_better and ask.role != "opinion":
        from realtask.analysis.design.measures import usual_direction  # Serving needs no pandas.

        one = replace(one, higher_is_better=usual_direction(name))
    # One asked once may be a demographic, which stays out of the report unless it is wanted there.
    is_wanted = ask.role in ("opinion", "description") or name in config.analysis.measures
    return replace(one, is_measure=is_wanted or name in repeated)


def _of_form(config: AdviceConfig, forms: Forms, name: str) -> Iterator[Asked]:
    form = config.questionnaires[name]
    scale = config.scales[form.scale].in_words
    for each in forms[name]:
        own = scale + ", reversed" * each.reverse
        yield Asked(
            each.measure, each.prompt, "ratings", own, form.higher_is_better, part_of=each.score
        )
    for score in scores(forms[name]):
        statements = [each for each in forms[name] if each.score == score]
        items = sorted(each.measure + " reversed" * each.reverse for each in statements)
        prompts = " ".join(each.prompt for each in statements)
        mean = f"the mean of {', '.join(items)}; {scale}"
        yield Asked(score, prompts, "ratings", mean, form.higher_is_better, form.role)


def _repeated(config: AdviceConfig) -> set[str]:
    """What any arm asks during the trials."""
    asked = (own for plan in plans_of(config).values() for own in occasions(plan).values())
    return {each.name for own in asked for each in own if each.positions}


def _is_first(asked: Sequence[Occasion]) -> bool:
    return bool(asked) and all(each.is_first for each in asked)


def _role(
    config: AdviceConfig, name: str, asked: Sequence[Occasion], repeated: Set[str]
) -> Role | None:
    """None where `Rating.counts_as` can tell from when it is asked."""
    if stated := (config.questions.get(name) or config.questionnaires[name]).role:
        return stated
    if _is_first(asked):
        return "covariate"
    return "opinion" if name in repeated and all(each.stage is None for each in asked) else None


def ratings_of(plan: ArmPlan, forms: Forms, is_staged: bool) -> list[Rating]:
    config, asked, repeated = plan.config, occasions(plan), _repeated(plan.config)
    shown = (name for *_, condition in plan.every_condition() for name in condition.designs)
    nouns = [config.designs[name].noun for name in plan.arm.designs or dict.fromkeys(shown)]
    words = {"ai": "[AI]", "evidence": "/".join(dict.fromkeys(nouns) if is_staged else nouns)}
    found: list[tuple[str, Rating]] = []
    for name in (name for name in asked if name in config.questions):
        ask, one = config.questions[name], _of_question(config, name, repeated)
        prompt = fill(ask.prompt, words)
        if ask.scale:
            found.append(
                (name, config.scales[ask.scale].rating(name, prompt, ask.higher_is_better))
            )
        elif one.is_measure:
            found.append((name, _number(one, prompt)))
    for name in (name for name in asked if name in config.questionnaires):
        form = config.questionnaires[name]
        for score, items in scores(forms[name]).items():
            prompt = f"The mean of {len(items)} items of {form.file}"
            rating = config.scales[form.scale].rating(score, prompt, form.higher_is_better, items)
            found.append((name, rating))

    def timed(name: str) -> dict[str, object]:
        ways = {each.each for each in asked[name] if each.positions and is_staged}
        return {
            "positions": [position for each in asked[name] for position in each.positions],
            "role": _role(config, name, asked[name], repeated),
            "each": next((way for way in ("stage", "block", "trial") if way in ways), None),
        }

    return [rating.model_copy(update=timed(name)) for name, rating in found]


def measures_in(plan: ArmPlan, forms: Forms, stage: str, condition: Condition) -> list[str]:
    """What is asked of a condition's trials."""
    found: list[str] = []
    for name, when in plan.asked(stage).items():
        is_due = when != "first_answer" or condition.timing == "decide_first"
        if plan.can_ask(name, forms, condition) and is_due:
            found += scores(forms[name]) if name in forms else [name]
    return found


def _number(one: Asked, prompt: str) -> Rating:
    low, high = one.limits or (None, None)
    if low is None:
        low = 0 if high is None or high > 0 else high - OPEN_RANGE
    return Rating(
        measure=one.measure,
        prompt=prompt,
        low=floor(low),
        high=ceil(low + OPEN_RANGE if high is None else high),
        positions=[],
        higher_is_better=one.higher_is_better,
    )


def question_cautions(config: AdviceConfig) -> Iterator[str]:
    """Settings that are valid, but would not do in the verdict what their author may expect."""
    from realtask.analysis.design.measures import usual_direction

    asked = {name: occasions(plan) for name, plan in plans_of(config).items()}
    repeated = _repeated(config)
    for table in ("questions", "questionnaires"):
        for name, ask in getattr(config, table).items():
            arms = [arm for key, arm in config.arms.items() if name in asked[key]]
            is_stated = "higher_is_better" in ask.model_fields_set
            if arms and ask.scale and not is_stated and usual_direction(name) is False:
                yield (
                    f"{table}.{name} counts a high rating in a design's favour. If it is a cost, "
                    "add higher_is_better = false."
                )
            is_within = any(len(a.designs) > 1 and a.designs_vary == "within" for a in arms)
            if ask.role == "opinion" and is_within and name not in repeated:
                yield (
                    f"{table}.{name} is asked once, so it cannot compare designs that one person "
                    'meets in turn. For that, ask it each "block".'
                )
    for name, ask in config.questions.items():
        is_open = ask.is_number and not ask.role and name in repeated
        if is_open and _of_question(config, name, repeated).higher_is_better is None:
            yield (
                f"questions.{name} is a number, so it is tested but stays out of the verdict. To "
                'count it there, add role = "opinion".'
            )
