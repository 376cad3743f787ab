"""Vectors that a network made of the items' pictures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlier_widget.support.arrays import Floats, Ints, sample_of

COMPONENTS = 24  # enough for the learner to tell one subject from another
COMPONENT_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Embeddings:
    """`vectors` has a row per image, and `image_of` says which is each item's."""

    vectors: Floats
    image_of: Ints

    @cached_property
    def components(self) -> Floats:
        """Each item's image on the principal components, of total variance 1."""
        from sklearn.utils.extmath import randomized_svd

        usable = np.isfinite(self.vectors).all(axis=1)
        scores = np.zeros((len(self.vectors), COMPONENTS), np.float32)
        if usable.any():
            points = self.vectors[usable]
            points -= points.mean(axis=0)
            sample = points[sample_of(np.arange(len(points)), COMPONENT_SAMPLE, 0)]
            axes = randomized_svd(sample, min(COMPONENTS, *sample.shape), random_state=0)[2]
            scores[usable, : len(axes)] = points @ axes.T
        scaled: Floats = scores / (np.sqrt(scores.var(axis=0).sum()) or 1)
        return scaled[self.image_of]
