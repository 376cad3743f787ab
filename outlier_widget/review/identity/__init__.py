"""Names items in a way that outlasts sorting, filtering and moving, and finds them again."""

from ...images import ImageSet
from ...screening import Screening
from ...tables import Table
from .base import DataDescription, Identity, Names, Scope
from .images import ImageIdentity
from .overlap import Match
from .table import TableIdentity

__all__ = ["DataDescription", "Identity", "Match", "Names", "Scope", "identity_of"]


def identity_of(screening: Screening, earlier: Identity | None = None) -> Identity:
    """The one place where a review tells tables from images. `earlier` lends its digests."""
    dataset = screening.dataset
    if isinstance(dataset, ImageSet):
        same = isinstance(earlier, ImageIdentity) and earlier.images is dataset
        return earlier if earlier and same else ImageIdentity(dataset)
    assert isinstance(dataset, Table)
    ids = None if screening.ids is None else screening.ids.alias(str(screening.settings.id))
    return TableIdentity.of(dataset, ids, screening.names, earlier)
