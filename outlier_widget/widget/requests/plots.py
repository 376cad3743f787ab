"""The requests of `js/src/protocol/plots.ts`."""

from ...views import cards, plots
from ..session import Answer

ANSWERS: dict[str, Answer] = {
    "groups": lambda s, _: plots.groups(s.screening),
    "columns": lambda s, p: plots.columns(s.screening, p["names"]),
    "fences": lambda s, p: plots.fences(s.screening, p["names"]),
    "biplot": lambda s, p: plots.biplot(s.screening, p["withoutFlagged"]),
    "axis": lambda s, p: plots.axis(s.screening, p["name"]),
    "times": lambda s, _: plots.times(s.screening),
    "quantiles": lambda s, p: plots.quantiles(s.screening, p["name"], p["steps"]),
    "pictures": lambda s, p: cards.pictures(s.screening, p["items"], p["size"]),
}
SLOW = {"axis", "biplot"}
