"""Whether the main results hold under other assumptions."""

from dataclasses import replace

from scipy import stats

from realtask.analysis.advice.findings import Findings
from realtask.analysis.stats.estimates import present
from realtask.analysis.stats.results import Result
from realtask.analysis.stats.tested import Tested

WITH_EXCLUDED = " (with excluded people)"


def rank_checks(findings: Findings) -> list[tuple[Result, Result]]:
    """Each test of a rating, with its counterpart that treats the scale as merely ordered."""
    return [
        (one.result, _by_ranks(one))
        for one in findings.tested
        if one.plan.measure in findings.study.design.ratings
        and len(one.plan.grid.factors) == 1
        and not one.plan.name
        and one.result.estimable
    ]


def _by_ranks(tested: Tested) -> Result:
    # Rounding lets equal means tie, whatever order their parts were summed in.
    columns = [column[present(column[:, None])] for column in tested.columns]
    rounded = [column.round(10) for column in columns]
    n, within = tested.result.n, len(tested.plan.groups) == 1
    row = Result(tested.plan.scope, tested.plan.measure, tested.plan.effect, "", n, role="check")
    if within and len(columns) == 2:
        differences = (columns[0] - columns[1]).round(10)
        differences = differences[differences != 0]
        ranks = stats.rankdata(abs(differences))
        row.test, row.statistic_type = "Wilcoxon signed-rank test", "V"
        row.statistic = float(ranks[differences > 0].sum())
        row.p = float(stats.wilcoxon(differences, method="asymptotic", correction=True).pvalue)
        return row.with_size("rank-biserial r", 2 * row.statistic / ranks.sum() - 1)
    found = stats.friedmanchisquare(*rounded) if within else stats.kruskal(*rounded)
    row.test = "Friedman test" if within else "Kruskal-Wallis test"
    row.statistic, row.p = float(found.statistic), float(found.pvalue)
    row.statistic_type, row.df1 = "chi-squared", len(columns) - 1
    if within:
        return row.with_size("Kendall's W", row.statistic / (n * row.df1))
    return row.with_size("epsilon squared", row.statistic / (n - 1))


def with_excluded(findings: Findings) -> list[tuple[Result, Result]]:
    """Each main test, and the same test with the people whom the exclusion rules removed."""
    again = findings.with_excluded.tested if findings.with_excluded else []
    return [
        (
            findings.by_key[other.plan.key].result,
            replace(other.result, scope=other.result.scope + WITH_EXCLUDED, role="check"),
        )
        for other in again
    ]
