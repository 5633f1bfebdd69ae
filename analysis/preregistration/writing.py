"""Writes a registration as Markdown, under the headings that registries ask for."""

import re
from collections.abc import Iterable, Sequence

from realtask.analysis.design.outline import ArmOutline, Outline, Rating
from realtask.analysis.design.planned import planned_tests
from realtask.analysis.design.tests import METHODS
from realtask.analysis.preregistration.record import FENCE, Registration

STUDIES = 2000
TASKS = {"proxy": "predict the AI's decision", "actual": "make the decision"}
ASSISTANCE = {"none": "no AI", "advice": "advice only", "explanation": "an explanation"}


def document(registration: Registration) -> str:
    outline = registration.outline
    record = registration.model_dump_json().replace("`", r"\u0060")
    parts = [
        f"# Preregistration: {plain(outline.title)}",
        f"Study {plain(outline.study)}, content hash `{outline.hash}`. Written on "
        f"{registration.written:%Y-%m-%d at %H:%M} UTC by realtask {registration.realtask}. "
        "Each stored answer carries the hash of the study that it was given in.",
        "## Hypotheses",
        "Each test under Planned tests is of the hypothesis that its measure differs between "
        "the designs, arms or tasks named. No direction is assumed unless one is stated here.",
        "## Design",
        *design(outline),
        "## Measures",
        *measures(outline),
        "## Sample and exclusions",
        *sample(registration),
        "## Planned tests",
        *tests(registration),
        "## Record",
        "The report reads this record to list departures. Edit any section but this one.",
        f"{FENCE}\n{record}\n```",
    ]
    return "\n\n".join(parts) + "\n"


def plain(text: object) -> str:
    """Keeps a researcher's text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(str(text).split()))


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *([plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def design(outline: Outline) -> list[str]:
    if not outline.simulated_ai:
        errors = "The advice is a model's own, with whatever errors it makes."
    elif outline.error_positions:
        errors = f"The AI is simulated, and errs on trials {listed(outline.error_positions)}."
    else:
        counts = listed(outline.errors_per_block)
        errors = f"The AI is simulated; its errors in each block ({counts}) fall at random."
    options = f" ({plain(listed(outline.options))})" if outline.options else ""
    return [
        "People are assigned at random, in permuted blocks, to an arm and to an order of designs.",
        table(
            ["Arm", "Weight", "Task", "Assistance", "Orders of designs"], map(arm_row, outline.arms)
        ),
        f"Each person answers {outline.blocks * outline.trials_per_block} scored trials, "
        f"{outline.trials_per_block} to a block, from a bank of {outline.items} items. "
        f"Answers are {outline.answer_type}{options}. {errors}",
    ]


def arm_row(arm: ArmOutline) -> list[object]:
    assistance = [ASSISTANCE[arm.assistance]]
    if arm.assistance == "explanation" and arm.task == "actual":
        assistance = ["advice and an explanation"]
    assistance += [arm.timing.replace("_", " ")] * (arm.timing != "at_once")
    assistance += ["thinking aloud"] * arm.think_aloud
    orders = "; ".join(" then ".join(order) for order in arm.orders) or "none"
    return [arm.name, arm.weight, f"{arm.task}: {TASKS[arm.task]}", listed(assistance), orders]


def measures(outline: Outline) -> list[str]:
    trials = outline.blocks * outline.trials_per_block
    asked: dict[tuple[str, ...], list[str]] = {}
    for arm in outline.arms:
        rows = [rating_row(rating, trials) for rating in arm.ratings]
        rows += [(f"choice_{c.measure}", c.prompt, "a design", "at the end") for c in arm.choices]
        for row in rows:
            asked.setdefault(row, []).append(arm.name)
    performance = (
        "`abs_error` is a person's mean distance from the right answer"
        if outline.answer_type == "numeric"
        else "`accuracy` is a person's share of right answers"
    )
    text = (
        f"{performance}: the AI's decision in the proxy task, and the truth in the actual task. "
        "The endings `_ai_right` and `_ai_wrong` keep only the trials on which the AI was right, "
        "or wrong. A rating is averaged for each person and design."
    )
    head = ["Measure", "Question", "Answer", "Asked", "Arms"]
    return [
        text,
        *[table(head, ([*row, listed(arms)] for row, arms in asked.items()))] * bool(asked),
    ]


def rating_row(rating: Rating, trials: int) -> tuple[str, ...]:
    when = f"after trials {listed(rating.positions)}" if rating.positions else "once"
    if len(rating.positions) == trials:
        when = "after every trial"
    scale = f"{rating.low} to {rating.high}" + ", lower is better" * (not rating.higher_is_better)
    prompt = f"The mean of {listed(rating.items)}" if rating.items else rating.prompt
    return rating.measure, prompt, scale, when


def sample(registration: Registration) -> list[str]:
    from realtask.analysis.power.studies import arm_sizes

    outline, people = registration.outline, registration.sample
    size = "No sample size is fixed."
    if people:
        shares = listed(f"{plain(arm)} {n:,}" for arm, n in arm_sizes(outline, people).items())
        size = f"The sample is {people:,} people who finish ({shares})."
    rules = ["did not finish", *map(plain, outline.exclusion_rules)]
    return [
        f"{size} The study has {outline.attention_checks} attention checks. "
        "A person is left out of the analysis who:",
        "\n".join(f"- {rule}" for rule in rules),
        "A person who lacks a score for one design is left out of the tests that need it.",
    ]


def tests(registration: Registration) -> list[str]:
    outline, people, population = registration.outline, registration.sample, registration.population
    from realtask.analysis.power.estimate import assumptions, power_at

    planned = planned_tests(outline)
    head = ["Measure", "Effect", "In", "Test"]
    rows = [[test.measure, test.effect, test.scope, METHODS[test.test]] for test in planned]
    parts = [
        "People are the unit of analysis, and tests are two-sided. Holm's correction holds each "
        f"family below to an error rate of {outline.analysis.alpha:g}. Every other test is "
        "exploratory. Two advantages are said to agree only if an equivalence test puts their "
        f"difference within {outline.analysis.equivalence_bound:g} standard deviations."
    ]
    if people and population and planned:
        power = power_at(outline, population, [people], STUDIES)
        head += ["Power", "With Holm"]
        for row, alone, adjusted in zip(rows, power["power"], power["power_adjusted"], strict=True):
            row += [f"{alone:.2f}", f"{adjusted:.2f}"]
        parts.append(
            f"Power is from {STUDIES:,} simulated studies of the population {plain(population)}, "
            f"whose means are in the record. {' '.join(assumptions(outline, population))}"
        )
    for family in dict.fromkeys(test.family for test in planned):
        members = [row for row, test in zip(rows, planned, strict=True) if test.family == family]
        parts += [f"### Family: {plain(family)}", table(head, members)]
    return parts
