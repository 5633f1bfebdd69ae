"""The questions that a design can answer, and the tests that each one rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from realtask.analysis.design.cells import TASK, Grid
from realtask.analysis.design.design import Comparison, Design, task_pairs
from realtask.analysis.design.planned import task_tests
from realtask.analysis.design.tests import Key, PlannedTest

PROXY, BY_TASK, OPINION = QUESTIONS = ("proxy", "opinion_by_task", "opinion")


@dataclass(frozen=True)
class Question:
    """Would a level of `factor` chosen by the `judged` tests be wrong by the `true` ones?"""

    name: str
    scope: str
    factor: str
    levels: tuple[str, ...]
    judged: tuple[Key, ...]
    true: tuple[Key, ...]
    gaps: tuple[Key, ...] = ()  # Tests that one measure's effect differs between the tasks.

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.judged + self.true + self.gaps


def questions_of(design: Design) -> list[Question]:
    found = list(across_tasks(design, design))
    for comparison in (one for one in design.comparisons if one.task == "actual"):
        for factor in comparison.to_choose:
            opinions = _opinions(design, comparison)
            liked = _keys(design, comparison, factor, opinions)
            did = _keys(design, comparison, factor, design.performance)
            levels = _levels(design, comparison, factor, [*opinions, *design.performance])
            if liked and did and len(levels) > 1:
                found.append(Question(OPINION, comparison.scope, factor, levels, liked, did))
    return found


def across_tasks(first: Design, second: Design) -> Iterator[Question]:
    """The first study's proxy task against the second's actual task. They may be one study."""
    whole = {(one.task, one.scope): one for one in first.comparisons if one.task == "proxy"}
    whole |= {(one.task, one.scope): one for one in second.comparisons if one.task == "actual"}
    for shared in task_pairs(first, second):
        proxy, actual = (whole[side.task, side.scope] for side in shared)
        gaps = list(task_tests(second, *shared))
        for factor in proxy.to_choose:
            own = [test for test in gaps if test.factors == (TASK, factor)]
            liked = _opinions(first, proxy)
            scored = {*_levels(first, proxy, factor, [*first.performance, *liked])}
            scored &= {
                *_levels(second, actual, factor, [*second.performance, *_opinions(second, actual)])
            }
            levels = (
                tuple(at for at in shared[0].grid.factor(factor).levels if at in scored)
                if own
                else ()
            )
            if len(levels) < 2:
                continue
            about = (own[0].scope, factor, levels)
            judged = _keys(first, proxy, factor, [*first.performance, *liked])
            if true := _keys(second, actual, factor, second.performance):
                of_scores = tuple(t.key for t in own if t.measure in second.performance)
                yield Question(PROXY, *about, judged, true, of_scores)
            if both := [t for t in own if t.measure in liked and second.is_opinion(t.measure)]:
                names = [test.measure for test in both]
                sides = (_keys(first, proxy, factor, names), _keys(second, actual, factor, names))
                yield Question(BY_TASK, *about, *sides, tuple(test.key for test in both))


def performance_keys(design: Design, comparison: Comparison, factor: str) -> tuple[Key, ...]:
    return _keys(design, comparison, factor, design.performance)


def _opinions(design: Design, comparison: Comparison) -> list[str]:
    return [name for name in comparison.opinion if design.is_opinion(name)]


def _levels(
    design: Design, comparison: Comparison, factor: str, measures: Sequence[str]
) -> tuple[str, ...]:
    """Those that every measure has. One with no AI, say, has no rating of trust in it."""
    grids = [comparison.grid, *(design.grid_for(comparison, measure) for measure in measures)]
    each = [grid.factor(factor).levels for grid in grids if factor in grid.names]
    return tuple(level for level in each[0] if all(level in own for own in each)) if each else ()


def _keys(
    design: Design, comparison: Comparison, factor: str, measures: Sequence[str]
) -> tuple[Key, ...]:
    """The tests of the factor's main effect, on the measures that tell its levels apart."""

    def tells_apart(test: PlannedTest, grid: Grid) -> bool:
        return factor in grid.names and (grid.factor(factor).within or not test.is_choice)

    tests = (
        PlannedTest("", measure, design.grid_for(comparison, measure), (factor,), "")
        for measure in measures
    )
    return tuple(test.key for test in tests if tells_apart(test, test.grid))
