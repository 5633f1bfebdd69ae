"""What items add to answers: each is easier or harder, and suits some designs better."""

import zlib
from collections.abc import Sequence

import numpy as np

from realtask.analysis.design.outline import ArmOutline
from realtask.analysis.design.people.model import Floats


def stream(seed: Sequence[int], *names: str) -> np.random.Generator:
    """Random numbers that depend on nothing but the seed and the names."""
    return np.random.default_rng(
        [*(part % 2**64 for part in seed), *(zlib.crc32(name.encode()) for name in names)]
    )


def draw_ease(seed: Sequence[int], studies: int, items: int) -> Floats:
    """[study, item], with mean 0 and SD 1 in each bank, so that none shifts the stated means."""
    ease: Floats = stream(seed, "ease").standard_normal((studies, items), np.float32)
    ease -= ease.mean(axis=1, keepdims=True)
    return ease / ease.std(axis=1, keepdims=True) if items > 1 else ease


def draw_suits(
    seed: Sequence[int], studies: int, items: int, arm: ArmOutline, design: str | None, measure: str
) -> Floats:
    """[study, item]: how well each item suits a design. Arms that show the same thing share it."""
    shown = (arm.task, arm.assistance, arm.timing, design or "")
    return stream(seed, *shown, measure).standard_normal((studies, items), np.float32)


def pool_means(effects: Floats, pools: Sequence[Sequence[int]]) -> Floats:
    """[AI wrong or right, ...]: the mean of [..., item] over the items that can be shown so."""
    return np.stack([effects[..., pool].sum(axis=-1) / max(len(pool), 1) for pool in pools])
