"""Person by person: does someone do better with the design that they like better?"""

from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from scipy import special

from realtask.analysis.advice.describe import sampling_noise
from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import Array
from realtask.analysis.design.design import Comparison
from realtask.analysis.design.measures import AI_RIGHT
from realtask.analysis.stats import estimates
from realtask.analysis.stats.estimates import present
from realtask.analysis.stats.results import Result, adjust
from realtask.analysis.stats.tested import Tested

TIE = "(tie)"
TURNED = "Where lower is better, the score is turned round, so a positive r means agreement."


@dataclass
class Match:
    """One opinion against one measure of performance."""

    opinion: Tested
    performance: Tested
    correlation: Result
    people: pd.DataFrame  # participant, preferred, better; empty if each met one design.


@dataclass
class Individuals:
    comparison: Comparison
    matches: list[Match]
    reliability: dict[str, Result]

    def rows(self) -> list[Result]:
        return [*(match.correlation for match in self.matches), *self.reliability.values()]


def individuals(findings: Findings) -> list[Individuals]:
    study, design, found = findings.study, findings.study.design, []
    for comparison in (one for one in design.comparisons if one.task == "actual"):
        effects = findings.main_effects(comparison, comparison.grid.names[0])
        whole = [one for one in effects.values() if one.plan.grid == comparison.grid]
        telling = [
            t
            for t in whole
            if t.plan.measure in design.performance and not t.plan.measure.endswith(AI_RIGHT)
        ]
        opinion = [
            t
            for t in whole
            if t.plan.measure in comparison.opinion and design.is_opinion(t.plan.measure)
        ]
        matches = [
            Match(said, did, _correlation(study, said, did), _preferred(study, said, did))
            for did in telling
            for said in opinion
        ]
        adjust(match.correlation for match in matches)
        reliability = {one.plan.measure: _reliability(study, one) for one in telling}
        found += [Individuals(comparison, matches, reliability)] * bool(matches)
    return found


def _best(study: Study, effect: Tested) -> Array:
    scores = effect.arrays[0] * study.measure(effect.plan.measure).sign
    top = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    names = np.array(effect.levels, dtype=object)[top.argmax(axis=1)]
    return np.where(top.sum(axis=1) == 1, names, TIE)


def _preferred(study: Study, said: Tested, did: Tested) -> pd.DataFrame:
    if len(did.arrays) > 1 or len(did.plan.grid.factors) > 1:
        return pd.DataFrame(columns=["participant", "preferred", "better"])
    people = {
        "participant": study.scores.ids,
        "preferred": _best(study, said),
        "better": _best(study, did),
    }
    return pd.DataFrame(people)[present(said.arrays[0]) & present(did.arrays[0])]


def _residuals(arrays: list[Array], keep: list[Array]) -> tuple[Array, int]:
    """Scores without the designs' means and, within people, without the people's; with their df."""
    parts, df = [np.empty(0)], 0
    for array, rows in zip(arrays, keep, strict=True):
        if rows.any():
            centred = array[rows] - array[rows].mean(axis=0)
            if array.shape[1] > 1:
                centred -= centred.mean(axis=1, keepdims=True)
            parts.append(
                np.where(abs(centred) > 1e-12 * abs(array[rows]).max(), centred, 0).ravel()
            )
            df += (rows.sum() - 1) * max(array.shape[1] - 1, 1)
    return np.concatenate(parts), int(df)


def _correlation(study: Study, said: Tested, did: Tested) -> Result:
    """For two designs within people, Pearson's r between the two differences.

    In general, the correlation left after removing designs and people (Bland and Altman, 1995).
    """
    test = did.plan
    keep = [present(a) & present(b) for a, b in zip(said.arrays, did.arrays, strict=True)]
    (x, df), (y, _) = (_residuals(effect.arrays, keep) for effect in (said, did))
    row = Result(test.scope, f"{said.plan.measure} vs {test.measure}", "person", "correlation")
    row.n, row.family = int(np.sum(keep)), f"correlations in {test.scope}"
    if df < 4 or not (x.any() and y.any()):
        return row.cannot("it needs five people whose scores vary")
    r = (
        study.measure(said.plan.measure).sign
        * study.measure(did.plan.measure).sign
        * float(x @ y / np.sqrt((x @ x) * (y @ y)))
    )
    r = float(np.clip(r, -1 + 1e-12, 1 - 1e-12))
    row.with_t(estimates.Estimate(r, np.sqrt((1 - r**2) / (df - 1)), df - 1), study.alpha, "r")
    margin = special.ndtri(1 - study.alpha / 2) / np.sqrt(df - 2)
    row.ci_low, row.ci_high = map(float, np.tanh(np.arctanh(r) + np.array([-margin, margin])))
    if -1 in (study.measure(said.plan.measure).sign, study.measure(did.plan.measure).sign):
        row.remark(TURNED)
    return row.with_size("r", r, row.ci_low, row.ci_high)


def _reliability(study: Study, effect: Tested) -> Result:
    """The share of what is correlated that is not the noise of a few trials."""
    test, arrays = effect.plan, effect.arrays
    noise, trials = np.mean(
        [sampling_noise(study, cell, test.measure) for cell in test.cells], axis=0
    )
    residuals, df = _residuals(arrays, [present(array) for array in arrays])
    variance = residuals @ residuals / df if df > 3 and residuals.any() else nan
    what = "a person's difference between designs" if len(arrays) == 1 else "a person's score"
    row = Result(
        test.scope, test.measure, "reliability", "intraclass correlation", role="descriptive"
    )
    row.n, row.estimate = effect.result.n, float(np.maximum(0, 1 - noise / variance))
    unit = "trial" if np.round(trials) == 1 else "trials"
    row.contrast = f"{what}, from {trials:.0f} {unit} per {test.effect}"
    return row.cannot("too few people or trials") if np.isnan(row.estimate) else row
