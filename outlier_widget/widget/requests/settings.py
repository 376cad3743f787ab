"""The requests of `js/src/protocol/settings.ts`."""

from ...support.progress import commit
from ...views import methods, overview, plots
from ...views.common import Payload
from ..changes import settings_from
from ..session import Answer, Params, Session


def _configure(session: Session, params: Params) -> Payload:
    changes = settings_from(session, params["changes"])
    screening = session.screening.with_settings(**changes)
    commit()
    session.adopt(screening)
    names = [name for name in params["names"] if name in session.screening.names]
    fences = dict(zip(names, plots.fences(session.screening, names), strict=True))
    return session.overview() | {"fences": [fences.get(name) for name in params["names"]]}


ANSWERS: dict[str, Answer] = {
    "overview": lambda s, _: s.overview(),
    "switches": lambda s, _: overview.switches(s.screening),
    "groupings": lambda s, _: overview.groupings(s.screening),
    "comparison": lambda s, _: methods.comparison(s.compared()),
    "statistics": lambda s, p: methods.statistics(s.compared(), p["without"]),
    "overlap": lambda s, p: methods.overlap(s.compared(), p["methods"], every=p["every"]),
    "pythonLine": lambda s, _: s.screening.python_line(),
    "configure": _configure,
}
SLOW = {"configure", "comparison", "statistics", "overlap"}
