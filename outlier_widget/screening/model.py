"""The default ranking: fitted on a sample, it then judges each row alone."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats
from .ellipsoid import Ellipsoid


@dataclass(frozen=True)
class Judgement:
    """`oddness` is in [0, 1); `distance` is the squared robust distance."""

    oddness: Floats
    strong: Bools
    distance: Floats


@dataclass(frozen=True)
class Model:
    ellipsoid: Ellipsoid
    cutoff: float

    def judge(self, block: Floats) -> Judgement:
        offset, pull = self.ellipsoid.offsets(block)
        distance = np.einsum("ij,ij->j", offset, pull)
        level = np.log1p(distance)
        return Judgement(level / (1 + level), distance > self.cutoff, distance)


def sample_size(width: int) -> int:
    return int(np.clip(15 * width, 3000, 4000))


def fit_model(block: Floats, seed: int) -> Model:
    ellipsoid, core = Ellipsoid.sphere(len(block)), np.ones(block.shape[1], dtype=np.bool_)
    for _ in range(4):
        offset, pull = ellipsoid.offsets(block)
        level = np.log1p(np.einsum("ij,ij->j", offset, pull))
        middle = np.median(level)
        cutoff = middle + 4.5 * np.median(np.abs(level - middle))
        core = level <= cutoff
        ellipsoid = ellipsoid.refit(block[:, core], np.zeros(len(block)))
    return Model(ellipsoid, float(np.expm1(cutoff)))
