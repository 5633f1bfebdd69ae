"""How often the report is wrong, over simulated nutrition studies whose truth is known.

Every study goes from trial-level tables through the analysis that `realtask analyze` runs.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from simulated import Population

from realtask.analysis.advice.findings import Findings, find
from realtask.analysis.advice.study import prepare
from realtask.analysis.compare.discrepancy import AGREE, DIFFER, REVERSE, Gap, overall
from realtask.analysis.design.outline import People
from realtask.analysis.design.sample import take_sample
from realtask.analysis.options import Options
from realtask.analysis.stats import estimates
from realtask.harness.study.load import load_study

ALPHA = 0.05

# The hardest case for "reverse": one side of each verdict has a large effect, the other none.
ONE_SIDED = People(
    means={
        "proxy": {"accuracy": {"inductive": 0.72, "deductive": 0.6}},
        "actual": {"trust": {"inductive": 3.2, "deductive": 3.8}},
    },
    choices={"actual": {"preference": {"inductive": 0.25, "deductive": 0.75}}},
)

Events = Iterator[tuple[str, str, float]]  # What is counted, for which test, and what happened.


def analysed(
    population: Population, people: int, seed: int, bound: float | None = None
) -> Findings:
    sample = take_sample("nutrition", population.tables(people, seed))
    return find(prepare(sample, Options(equivalence_bound=bound)))


def questions(findings: Findings) -> dict[str, list[Gap]]:
    (pair,) = findings.pairs
    return {
        "proxy task": pair.performance,
        "opinion by task": pair.opinion,
        "opinion": pair.actual.gaps,
    }


def name(row) -> str:
    return f"{row.scope}, {row.measure}, {row.effect}"


def under_null(findings: Findings) -> Events:
    families = defaultdict(list)
    for one in findings.tested:
        yield "planned test fires", name(one.result), one.result.p < ALPHA
        families[one.plan.family].append(one.result.p_adjusted < ALPHA)
    for family, fired in families.items():
        yield "any test of a family fires", family, any(fired)
    for question, gaps in questions(findings).items():
        yield "verdict is reverse", question, overall(gaps) == REVERSE
        yield "verdict is reverse or differ", question, overall(gaps) in (REVERSE, DIFFER)


def trust_gap(findings: Findings) -> Gap:
    return next(g for g in findings.pairs[0].opinion if g.first.tested.plan.measure == "trust")


def one_sided(findings: Findings) -> Events:
    for question, gaps in questions(findings).items():
        yield "verdict is reverse", question, overall(gaps) == REVERSE
    gap = trust_gap(findings)
    yield "equivalence test fires at the bound", "trust", gap.equivalence.p < ALPHA
    yield "verdict is agree at the bound", "trust", gap.verdict == AGREE


def planted(findings: Findings, truth: Findings) -> Events:
    for row, true in zip(findings.rows(), truth.rows(), strict=True):
        if np.isfinite(row.ci_low) and "TOST" not in row.test:
            kind = "bootstrap interval" if "bootstrap" in row.test else "interval"
            yield f"{kind} covers", name(row), row.ci_low <= true.estimate <= row.ci_high
            width = (row.ci_high - row.ci_low) / (2 * 1.96)
            yield "bias in standard errors", name(row), (row.estimate - true.estimate) / width
        if np.isfinite(row.effect_size_low) and row.effect_size_type in ("d", "d_z"):
            covered = row.effect_size_low <= true.effect_size <= row.effect_size_high
            yield "effect size's interval covers", name(row), covered
    for judged, true_judged in zip(findings.judged, truth.judged, strict=True):
        for effect, true_effect in zip(
            judged.telling + judged.opinion, true_judged.telling + true_judged.opinion, strict=True
        ):
            if not effect.tested.is_choice:
                low, high = effect.standing("inductive").interval(ALPHA)
                covered = low <= true_effect.standing("inductive").value <= high
                yield "standing's interval covers", name(effect.tested.result), covered
    for question, gaps in questions(findings).items():
        yield "verdict finds the planted gap", question, overall(gaps) in (REVERSE, DIFFER)


def calibrate(
    studies: int, large: int, scenarios: list[str]
) -> dict[str, dict[str, dict[str, float]]]:
    """Rates by scenario, then by what is counted, then by test. `large` people give the truth."""
    outline = load_study("nutrition").outline()
    outline = outline.model_copy(update={"people": outline.people | {"one-sided": ONE_SIDED}})
    null, lopsided, paper = (Population(outline, name) for name in ("null", "one-sided", "paper"))

    def events(scenario: str) -> Iterator[Events]:
        if scenario.startswith("null"):
            people = 300 if scenario == "null" else 64
            return (under_null(analysed(null, people, seed)) for seed in range(studies))
        if scenario == "one-sided":
            gap = trust_gap(analysed(lopsided, large, studies))
            sd = estimates.spread(gap.first.tested.columns + gap.second.tested.columns)
            bound = abs(gap.direct.estimate) / sd
            return (one_sided(analysed(lopsided, 300, seed, bound)) for seed in range(studies))
        truth = analysed(paper, large, studies)
        return (planted(analysed(paper, 300, seed), truth) for seed in range(studies))

    rates = {}
    for scenario in scenarios:
        seen = defaultdict(lambda: defaultdict(list))
        for what, test, value in (event for study in events(scenario) for event in study):
            seen[what][test].append(value)
        rates[scenario] = {
            what: {test: float(np.mean(values)) for test, values in tests.items()}
            for what, tests in seen.items()
        }
    return rates


def main() -> None:
    every = ["null", "null-small", "one-sided", "paper"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--large", type=int, default=100_000, help="People who give the truth.")
    parser.add_argument("--scenario", action="append", choices=every)
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    rates = calibrate(given.studies, given.large, given.scenario or every)
    if given.json:
        print(json.dumps({"studies": given.studies, "simulated": True, "rates": rates}, indent=2))
        return
    error = (ALPHA * (1 - ALPHA) / given.studies) ** 0.5
    print(
        f"{given.studies:,} simulated studies each. A rate of .05 has standard error {error:.4f}."
    )
    for scenario, counted in rates.items():
        for what, tests in counted.items():
            values = list(tests.values())
            spread = f"{min(values):.4f} to {max(values):.4f}, mean {np.mean(values):.4f}"
            print(f"{scenario:11}{what:38}{len(values):3} tests: {spread}")


if __name__ == "__main__":
    main()
