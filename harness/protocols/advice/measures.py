"""What each question of an advice study measures, and which role it has in the analysis."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, floor

from realtask.analysis.design.outline import Rating, Role
from realtask.harness.protocols.advice.config import AdviceConfig, Arm
from realtask.harness.study.asked import Asked
from realtask.harness.study.asking import Forms, scores
from realtask.harness.study.wording import fill

OPEN_RANGE = 100  # Stands in for a number's missing limit until people have answered.


def asked_in(config: AdviceConfig, forms: Forms) -> Iterator[Asked]:
    """Each question, statement, score and final choice that some arm has."""
    for name in dict.fromkeys(name for arm in config.arms.values() for name in arm.ask):
        first_in = tuple(key for key, arm in config.arms.items() if arm.ask.get(name) == "start")
        is_form = name in config.questionnaires
        for one in _of_form(config, forms, name) if is_form else [_of_question(config, name)]:
            scale = one.scale + ", asked at the start" * bool(first_in)
            yield replace(one, scale=scale, first_in=first_in)
    for name in dict.fromkeys(name for arm in config.arms.values() for name in arm.compare):
        choice = config.comparisons[name]
        yield Asked(name, choice.prompt, "choices", "a final choice", choice.higher_is_better)


def _of_question(config: AdviceConfig, name: str) -> Asked:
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
    return replace(one, is_measure=is_wanted or _is_repeated(config, name))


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


def _is_repeated(config: AdviceConfig, name: str) -> bool:
    """Whether any arm asks it during the trials."""
    return any(config.positions(arm.ask.get(name, "end")) for arm in config.arms.values())


def _role(config: AdviceConfig, arm: Arm, name: str) -> Role | None:
    """None where `Rating.counts_as` can tell from when it is asked."""
    if stated := (config.questions.get(name) or config.questionnaires[name]).role:
        return stated
    if arm.ask[name] == "start":
        return "covariate"
    return "opinion" if arm.ask[name] == "end" and _is_repeated(config, name) else None


def ratings_of(config: AdviceConfig, forms: Forms, arm: Arm) -> list[Rating]:
    nouns = "/".join(config.designs[design].noun for design in arm.designs)
    words = {"ai": "[AI]", "evidence": nouns}
    found: list[tuple[str, Rating]] = []
    for name in (name for name in arm.ask if name in config.questions):
        ask, one = config.questions[name], _of_question(config, name)
        prompt = fill(ask.prompt, words)
        if ask.scale:
            found.append(
                (name, config.scales[ask.scale].rating(name, prompt, ask.higher_is_better))
            )
        elif one.is_measure:
            found.append((name, _number(one, prompt)))
    for name in (name for name in arm.ask if name in config.questionnaires):
        form = config.questionnaires[name]
        for score, items in scores(forms[name]).items():
            prompt = f"The mean of {len(items)} items of {form.file}"
            rating = config.scales[form.scale].rating(score, prompt, form.higher_is_better, items)
            found.append((name, rating))
    return [
        rating.model_copy(
            update={"positions": config.positions(arm.ask[name]), "role": _role(config, arm, name)}
        )
        for name, rating in found
    ]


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

    for table in ("questions", "questionnaires"):
        for name, ask in getattr(config, table).items():
            arms = [arm for arm in config.arms.values() if name in arm.ask]
            is_stated = "higher_is_better" in ask.model_fields_set
            if arms and ask.scale and not is_stated and usual_direction(name) is False:
                yield (
                    f"{table}.{name} counts a high rating in a design's favour. If it is a cost, "
                    "add higher_is_better = false."
                )
            is_within = any(len(a.designs) > 1 and a.designs_vary == "within" for a in arms)
            if ask.role == "opinion" and is_within and not _is_repeated(config, name):
                yield (
                    f"{table}.{name} is asked once, so it cannot compare designs that one person "
                    'meets in turn. For that, ask it each "block".'
                )
    for name, ask in config.questions.items():
        is_open = ask.is_number and not ask.role and _is_repeated(config, name)
        if is_open and _of_question(config, name).higher_is_better is None:
            yield (
                f"questions.{name} is a number, so it is tested but stays out of the verdict. To "
                'count it there, add role = "opinion".'
            )
