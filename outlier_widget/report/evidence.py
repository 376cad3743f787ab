"""The evidence on a report's cards, which shows no more of an unnamed item than its plots do.

That on a number is made in the page, from the plots' own points: see `js/src/report/evidence.ts`.
"""

from ..detectors.findings import DUPLICATE
from ..screening import Screening
from ..support.arrays import Ints
from ..views.captions import plotted_names
from ..views.common import Payload
from ..views.evidence import Subject, level_counts, related_pictures
from .captions import Captions
from .privacy import Cast

#: Counting a category is a pass over the rows. Cards get one until this many have been read.
MOST_COUNTED_ROWS = 3_000_000


def predictors(screening: Screening) -> dict[str, str]:
    """The plotted column that each is best drawn against, if there is one."""
    plotted = set(plotted_names(screening))
    best = {name: screening.best_predictor(name) for name in plotted_names(screening)}
    return {name: other for name, other in best.items() if other in plotted and other}


class CardEvidence:
    def __init__(self, screening: Screening, cast: Cast, captions: Captions) -> None:
        self._screening, self._cast, self._captions = screening, cast, captions
        self._rows_left = MOST_COUNTED_ROWS

    def of(self, items: Ints, card: Payload, expected: str | None) -> Payload | None:
        subject = Subject(self._screening, items, card["kind"], card["column"], expected)
        return self._copies(subject) if subject.kind == DUPLICATE else self._levels(subject)

    def _copies(self, subject: Subject) -> Payload | None:
        if (copies := related_pictures(subject)) is None:
            return None
        places = self._cast.renumbered(copies["items"])
        return copies | {"items": places} if len(places) == len(copies["items"]) else None

    def _levels(self, subject: Subject) -> Payload | None:
        """Only the categories that the card names anyway."""
        if self._rows_left <= 0 or self._captions.withholds(subject.items[0]):
            return None
        if (counted := level_counts(subject)) is None:
            return None
        self._rows_left -= self._screening.size
        named = [level for level in counted["levels"] if level["odd"] or level["expected"]]
        return counted | {"levels": named}
