"""Checks that the parts of a proxy-target study file fit each other, and fit its survey."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from realtask.analysis.design.outline import People
from realtask.conditions.proxy_target.scoring import Scorer
from realtask.conditions.proxy_target.strategies import STRATEGIES
from realtask.harness.protocols.proxy_target.config import (
    EVERYONE,
    JUSTIFICATION,
    ProxyTargetConfig,
)
from realtask.harness.study.checks import page_problems, text_problems, unknown_scale
from realtask.harness.study.problems import Found, unknown_names, unknown_placeholders


def config_problems(config: ProxyTargetConfig) -> Iterator[Found]:
    if len(set(config.task.strategies)) < 2:
        yield "task.strategies", "name two different strategies."
    if config.bonus and config.bonus.per_correct:
        yield "bonus.per_correct", "this protocol has no correct answers. Use bonus.flat."
    if JUSTIFICATION in config.questions:
        yield f"questions.{JUSTIFICATION}", "the task's own question has that name. Rename it."
    for name, ask in config.questions.items():
        yield from unknown_scale(f"questions.{name}", ask.scale, config.scales)
        yield from unknown_placeholders(f"questions.{name}.prompt", ask.prompt, ["goal"])
    for number, page in enumerate(config.introduction):
        yield from page_problems(f"introduction.{number}", page)
    for strategy, guide in config.guides.items():
        allowed = ("goal", "block", "minutes", "contact")
        yield from unknown_placeholders(f"guides.{strategy}", guide, allowed)
    yield from unknown_placeholders("task.justification", config.task.justification, ())
    yield from text_problems("wording.workbench", config.wording.workbench)
    for name, people in config.people.items():
        yield from _people(config, f"people.{name}", people)
    if config.analysis.families:
        yield from _families(config)


def _families(config: ProxyTargetConfig) -> Iterator[Found]:
    """A mistake here would otherwise show only in the report, once the study is over."""
    from realtask.analysis.proxy_target import findings, relevance, scores

    rated = (f"{scores.RATED}{name}" for name, ask in config.questions.items() if ask.scale)
    measures = [findings.PERFORMANCE, *relevance.MEASURES, *findings.EXPLORATORY, *rated]
    known = {"measure": measures, "scope": [findings.SCOPE], "effect": ["design"]}
    family_of: dict[str, str] = {}
    for family, selectors in config.analysis.families.items():
        key = f"analysis.families.{family}"
        for selector in selectors:
            for column, name in selector.model_dump(exclude_none=True).items():
                yield from unknown_names(key, [name], known[column], f"the {column} of any test")
            if (other := family_of.setdefault(selector.measure, family)) != family:
                yield key, f"'{selector.measure}' is also in {other}. Keep it in one."


def _people(config: ProxyTargetConfig, key: str, people: People) -> Iterator[Found]:
    for unused in sorted(people.model_fields_set - {"means"}):
        yield f"{key}.{unused}", "this protocol's simulated people take only means. Remove it."
    yield from unknown_names(f"{key}.means", people.means, [EVERYONE], "a group that has means")
    key, means = f"{key}.means.{EVERYONE}", people.means.get(EVERYONE, {})
    rated = [name for name, ask in config.questions.items() if ask.scale]
    yield from unknown_names(key, means, rated, "a rating under [questions]")
    for name, mean in means.items():
        if isinstance(mean, dict):
            yield from unknown_names(f"{key}.{name}", mean, STRATEGIES, "a strategy")


def survey_problems(config: ProxyTargetConfig, scorer: Scorer) -> Iterator[Found]:
    survey = scorer.survey
    if (config.survey.factors or 0) > len(survey.variables):
        yield "survey.factors", f"there are only {len(survey.variables)} outcomes. Ask for fewer."
    named = {f"scenarios.{name}": scenario for name, scenario in config.scenarios.items()}
    named |= {"tutorial": config.tutorial} if config.tutorial else {}
    for key, scenario in named.items():
        if unknown := [name for name in scenario.start if name not in survey.variables]:
            known = ", ".join(list(survey.variables)[:60])
            yield f"{key}.start", f"{', '.join(unknown)} is not an outcome. Choose from {known}."
        elif not scorer.score(scenario.first_proxy(survey), config.task.metric):
            yield f"{key}.start", "nearly everyone falls in one class. Start from other outcomes."
        for pattern in scenario.simulated_relevant:
            if not any(fnmatchcase(name, pattern) for name in survey.variables):
                yield f"{key}.simulated_relevant", f"'{pattern}' matches no outcome. Remove it."
