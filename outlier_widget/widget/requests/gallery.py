"""The requests of `js/src/protocol/gallery.ts`."""

from ...views import findings, flags, gallery
from ...views.common import item_list
from ..session import Answer, Params, Session


def _select(session: Session, params: Params) -> None:
    session.selected = session.items(params)


ANSWERS: dict[str, Answer] = {
    "findings": lambda s, _: findings.findings(s.screening),
    "fields": lambda s, _: gallery.fields(s.screening),
    "rows": lambda s, p: gallery.rows(s.screening, p["items"], p["names"]),
    "oddCells": lambda s, _: flags.odd_cells(s.screening),
    "gaps": lambda s, p: [flags.gaps(s.screening, name) for name in p["names"]],
    "order": lambda s, _: item_list(s.screening.order),
    "sorted": lambda s, p: gallery.sorted_by(s.screening, p["name"], descending=p["descending"]),
    "search": lambda s, p: gallery.search(s.screening, p["text"]),
    "selection": lambda s, _: item_list(s.selected),
    "select": _select,
}
