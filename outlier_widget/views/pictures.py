"""Pictures for the page, with the boxes that are drawn on them."""

from collections.abc import Sequence
from operator import itemgetter

from ..errors import InputError
from ..screening import Screening
from .common import Payload

CORNERS = itemgetter("x0", "y0", "x1", "y1")


def pictures(
    screening: Screening, items: Sequence[int], size: int, *, whole: bool = False
) -> list[Payload]:
    """A box is shown close up, or with `whole` by the picture that it is on."""
    if (source := screening.pictures) is None:
        raise InputError("These rows have no pictures. Name a column of paths with image=.")

    def picture(item: int) -> Payload:
        shown = source.picture_of(item) if whole else item
        content, mime = source.thumbnail(shown, size)
        boxes = [
            {"item": box["item"], "label": box["label"] or "", "corners": CORNERS(box)}
            for box in (source.boxes(item) if source.picture_of(shown) == shown else [])
        ]
        return {"bytes": content, "mime": mime, "boxes": boxes}

    return [picture(item) for item in items]
