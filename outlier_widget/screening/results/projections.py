"""Views of all columns at once: the biplot, kurtosis directions and distances."""

from dataclasses import dataclass

import numpy as np

from ... import stats
from ...detectors.analysis import Analysis
from ...detectors.columns.data import Data
from ...detectors.common.distance import RobustDistance
from ...detectors.common.methods import method_run
from ...detectors.scaler import Scaler, plot_sample
from ...errors import InputError
from ...stats.pena_prieto import MOST_COLUMNS
from ...stats.thresholds import NO_SPREAD
from ...support.arrays import Bools, Floats, sample_of

BULK = 9.0  # in scales; about where the default fences of a normal column lie
# A column has a long tail if more than this share of it, and than a few values, lie beyond that.
TAIL_SHARE, WILD_VALUES = 0.005, 3
LIVELY_SHARE = 0.05  # of a column's values must differ from its centre for it to steer an axis
LEAST_FOR_CLASSICAL = 4  # rows, as `stats.mahalanobis` asks
WIDEST_EXACT = 300  # columns; for more, two components are found sooner than all
ROUGH_AXES = 1e-4  # the error allowed in those two, which is far below a pixel
KURTOSIS_ROWS, DIRECTIONS_OFFERED = 2000, 3  # later directions show little but noise
CLASSICAL, ROBUST = "classical distance", "robust distance"
EMBEDDING_AXES = ("embedding 1", "embedding 2")


@dataclass(frozen=True)
class Biplot:
    """Scores per item, each column's correlation with the two axes, and their variance shares."""

    x: Floats
    y: Floats
    loadings: Floats
    shares: Floats
    #: Whether some columns have tails so long that they were put on a signed log scale.
    logged: bool


def biplot(analysis: Analysis, without: Bools | None = None) -> Biplot:
    """Principal components of the correlations, with wild values pulled in for the fit only."""
    sample = np.nan_to_num(plot_sample(analysis, without))
    wild = np.count_nonzero(np.abs(sample) > BULK, axis=1)
    long_tailed = wild > max(WILD_VALUES, TAIL_SHARE * sample.shape[1])

    def tamed(block: Floats) -> Floats:
        block[long_tailed] = np.arcsinh(block[long_tailed])
        return block

    sample = np.clip(tamed(sample), -BULK, BULK)
    # Scaled to unit variance, a column that is nearly all one value would point at one row.
    lively = np.count_nonzero(sample, axis=1) >= LIVELY_SHARE * sample.shape[1]
    if lively.sum() >= 2:
        sample[~lively] = 0
    mean, spread = sample.mean(axis=1, keepdims=True), sample.std(axis=1, keepdims=True)
    spread[spread < NO_SPREAD] = 1
    sample = (sample - mean) / (spread * np.sqrt(sample.shape[1]))
    axes, variances = _two_components(sample)
    weights = (axes / spread).T

    def placed(block: Floats) -> Floats:
        offsets = np.subtract(tamed(block), mean, out=block)
        offsets[np.isnan(offsets)] = 0
        return np.asarray(weights @ offsets)

    x, y = np.hstack(analysis.require(Scaler).over_rows(analysis.data, placed))
    shares = variances / (np.square(sample).sum() or 1)
    return Biplot(x, y, axes * np.sqrt(variances), shares, bool(long_tailed.any()))


def axis_names(data: Data) -> list[str]:
    width, count = len(data.names), len(data.fitted_items)
    names = list(EMBEDDING_AXES if data.embeddings else ())
    if not width:
        return names
    if count >= max(width + 2, LEAST_FOR_CLASSICAL) and width <= WIDEST_EXACT:
        names.append(CLASSICAL)
    names.append(ROBUST)
    if count > 2 * width and 2 <= width <= MOST_COLUMNS:
        places = range(1, min(width, DIRECTIONS_OFFERED) + 1)
        names += [f"{end} kurtosis {place}" for end in ("max", "min") for place in places]
    return names


def axis(analysis: Analysis, name: str) -> Floats:
    data = analysis.data
    if name not in (names := axis_names(data)):
        raise InputError(f"No axis {name!r}. Choose from: {', '.join(names)}.")
    if data.embeddings and name in EMBEDDING_AXES:
        return data.embeddings.components[:, EMBEDDING_AXES.index(name)].astype(np.float64)
    distance = analysis.require(RobustDistance)
    if name == ROBUST:
        return np.sqrt(distance.distances(analysis).distance)
    # Limits may have been saved without that method.
    if name == CLASSICAL and not isinstance(
        run := method_run(analysis, "mahalanobis", quick=True), str
    ):
        return np.sqrt(run.scores)
    matrix = distance.matrix(analysis)
    try:
        if name == CLASSICAL:
            return np.sqrt(stats.mahalanobis(matrix).scores)
        sample = sample_of(data.fitted_items, KURTOSIS_ROWS, analysis.settings.seed)
        found = analysis.kept("kurtosis axes", lambda: stats.kurtosis_directions(matrix[sample]))
    except stats.NotApplicable as reason:
        raise InputError(f"The axis {name!r} cannot be drawn. {reason}") from reason
    end, _, place = name.split()
    directions = np.array_split(found.directions, 2, axis=1)[end == "min"]
    along: Floats = matrix @ directions[:, min(int(place), directions.shape[1]) - 1]
    return along


def _two_components(sample: Floats) -> tuple[Floats, Floats]:
    """The two leading eigenvectors and eigenvalues of `sample @ sample.T`."""
    if min(sample.shape) > WIDEST_EXACT:
        from scipy.sparse.linalg import svds

        vectors, sizes, _ = svds(sample, k=2, v0=np.ones(min(sample.shape)), tol=ROUGH_AXES)
        values = np.square(sizes)
    elif len(sample) > WIDEST_EXACT:
        vectors, sizes, _ = np.linalg.svd(sample, full_matrices=False)
        values = np.square(sizes)
    else:
        values, vectors = np.linalg.eigh(sample @ sample.T)
    axes, variances = np.zeros((len(sample), 2)), np.zeros(2)
    for place, which in enumerate(np.argsort(-values)[:2]):
        vector = vectors[:, which]
        axes[:, place] = vector * np.sign(vector[np.abs(vector).argmax()])
        variances[place] = max(values[which], 0)
    return axes, variances
