"""How often the report finds a moderator in simulated 3 x 2 studies: `moderators.py [STUDIES]`."""

import sys
from pathlib import Path

import numpy as np

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.models import covariate_models
from realtask.analysis.advice.study import prepare
from realtask.analysis.design.sample import take_sample
from realtask.analysis.options import Options
from realtask.analysis.stats.tested import run_tests

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.factorial import factorial

ROWS = {
    "between | none": {},
    "between | none, awkward": {"ordinary": False},
    "mixed | none, awkward": {"ordinary": False, "within": ("design",)},
    "within | none, awkward": {"ordinary": False, "within": ("design", "timing")},
    "between | 0.4 logits an SD": {"moderation": 0.4},
}


def one_study(**settings) -> list[float]:
    """Whether any moderator is found, and the shares of single tests that fire."""
    study = prepare(take_sample("simulated", factorial(people=240, **settings)), Options())
    main = [test for test in study.tests() if test.confirmatory and len(test.factors) == 1]
    found = covariate_models(Findings(study, run_tests(study.scores, main, 0.05))).moderations
    return [
        any(one.general.p_adjusted < 0.05 for one in found),
        np.mean([one.general.p < 0.05 for one in found if one.general.estimable]),
        np.mean([one.classical.p < 0.05 for one in found if one.classical.estimable]),
    ]


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 400
    print("design | moderation | any found | single tests | single type III tests")
    for name, settings in ROWS.items():
        found = [one_study(seed=seed, **settings) for seed in range(studies)]
        print(name, *np.mean(found, axis=0).round(3), sep=" | ", flush=True)
