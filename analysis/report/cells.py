"""A test's result as the cells of a table."""

from realtask.analysis.report import apa
from realtask.analysis.stats.results import NOT_ESTIMABLE, Result

TEST_HEADER = ("Test", "p", "Holm p", "Effect size")


def reason(result: Result) -> str:
    """Why a result is not estimable, without the rest of its note."""
    return result.note.removeprefix(NOT_ESTIMABLE).split(". ")[0].rstrip(".")


def result_cells(result: Result, adjusted: bool = True, size: bool = True) -> list[str]:
    """The statistic, p, Holm's p and effect size; or one cell that says why there are none."""
    if not result.estimable:
        return [f"{NOT_ESTIMABLE}{reason(result)}."]
    cells = [apa.statistic(result), apa.p_value(result.p)]
    return cells + [apa.p_value(result.p_adjusted)] * adjusted + [apa.effect_size(result)] * size
