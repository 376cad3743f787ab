"""The requests of `js/src/protocol/plots.ts`."""

from ...views import levels, pictures, plots, timeline
from ...views.common import place_of
from ..session import Answer

ANSWERS: dict[str, Answer] = {
    "groups": lambda s, _: plots.groups(s.screening),
    "columns": lambda s, p: plots.columns(s.screening, p["names"]),
    "fences": lambda s, p: plots.fences(s.screening, p["names"]),
    "biplot": lambda s, p: plots.biplot(s.screening, p["withoutFlagged"]),
    "axis": lambda s, p: plots.axis(s.screening, p["name"]),
    "banding": lambda s, p: levels.banding(s.screening, p["name"]),
    "timeline": lambda s, _: timeline.timeline(s.screening),
    "bands": lambda s, p: timeline.bands(s.screening, p["names"]),
    "episodes": lambda s, _: timeline.episodes(s.screening),
    "quantiles": lambda s, p: s.screening.column_quantiles(
        place_of(s.screening, p["name"]), p["steps"]
    ).tolist(),
    "pictures": lambda s, p: pictures.pictures(
        s.screening, p["items"], p["size"], whole=p["whole"]
    ),
}
SLOW = {"axis", "biplot", "bands"}
