"""A simulated 3 x 2 study with covariates. Designs suit some items better than others."""

import numpy as np
import pandas as pd

from realtask.analysis.tables import Tables

ITEMS = 24


def factorial(within=(), people=120, seed=0, moderation=0.0, names=None, ordinary=True):
    """`design` (a, b, c) by `timing` (early, late); those in `within` vary within people.

    Design b helps, as do practice and `skill`. `moderation` is how many logits more b helps for
    each SD of skill. The covariate `field` does nothing.

    Unless `ordinary`, the null is made hard: groups and orders are unequal, skill is skewed, the
    skilled vary more and gain more from practice, and design by skill differs from item to item.
    """
    rng = np.random.default_rng(seed)
    skill = rng.normal(size=people) if ordinary else rng.exponential(size=people) - 1
    own, periods = {}, 1
    for name, size in (("timing", 2), ("design", 3)):
        shares = np.ones(size) if ordinary else np.arange(1.0, size + 1)
        own[name] = rng.choice(size, people, p=shares / shares.sum())
        periods *= size if name in within else 1
    person, position = np.divmod(np.arange(people * ITEMS), ITEMS)
    block = position // (ITEMS // periods)
    design = (own["design"][person] + block * ("design" in within)) % 3
    timing = (own["timing"][person] + block // max(periods // 2, 1) * ("timing" in within)) % 2
    item = rng.permuted(np.tile(np.arange(ITEMS), (people, 1)), axis=1).ravel()

    x, hard = skill[person], not ordinary
    ability = rng.normal(size=people) * 0.5 * (1 + hard * (skill + 1) / 2)
    by_item = rng.normal(size=(2, ITEMS, 3))[:, item, design]
    shared = ability[person] + x * (0.3 + 0.3 * hard * by_item[0] + 0.5 * hard * block / periods)
    shared += (0.5 + moderation * x) * (design == 1) + 0.4 * by_item[1] + 0.3 * block / periods
    # Even odds on average, since a constant effect in logits is not constant in shares elsewhere.
    correct = shared - 0.3 + rng.logistic(size=len(x)) > 0
    truth = item % 2
    rows = pd.DataFrame(
        {
            "participant": [f"p{at}" for at in person],
            "design": np.array(["a", "b", "c"])[design],
            "factor.timing": np.array(["early", "late"])[timing],
            "block": block + 1,
            "position": position + 1,
            "item": [f"item{at}" for at in item],
        }
    )
    trials = rows.assign(
        truth=truth,
        ai=np.where(position % 4 == 3, 1 - truth, truth),
        answer=np.where(correct, truth, 1 - truth),
        rt_ms=np.rint(np.exp(rng.normal(8, 0.6, len(x)))),
    )
    trust = np.clip(np.rint(50 + 8 * (shared + rng.normal(size=len(x)))), 0, 100)
    participants = pd.DataFrame(
        {
            "study": "factorial",
            "participant": rows.participant.unique(),
            "simulated": True,
            "covariate.skill": (4 + skill).round(3),
            "covariate.field": rng.choice(["arts", "law", "other"], people, p=[0.55, 0.43, 0.02]),
        }
    )
    frames = [participants, trials, rows.assign(measure="trust", value=trust)]
    if names:
        frames = [frame.replace(names).rename(columns=names) for frame in frames]
    return Tables(*frames)
