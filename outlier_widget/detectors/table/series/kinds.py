"""The kinds of episode, and a stretch of one series that is of one kind."""

from dataclasses import dataclass

SPIKE = "spike"
LEVEL_SHIFT = "level shift"
STUCK = "stuck"
NO_READINGS = "no readings"
UNTIMELY = "unusual for its time"
UNUSUAL_STRETCH = "unusual stretch"
NOISE_CHANGE = "change in noise"
BROKEN_RELATION = "broken relation"
WRONG_TIME = "wrong time"
#: Those that are about the readings, and not about their times.
OF_READINGS = frozenset(
    (
        SPIKE,
        LEVEL_SHIFT,
        STUCK,
        NO_READINGS,
        UNTIMELY,
        UNUSUAL_STRETCH,
        NOISE_CHANGE,
        BROKEN_RELATION,
    )
)
FIRST_READINGS = 12  # that stand for a change that lasts


@dataclass(slots=True)
class Span:
    """The places `start:stop`, `excess` times as far out as their limit.

    A `lasting` change never came back, so its span holds only its first readings. One that
    `strayed` is far from every level that the fit saw. `size` is a change in noise, as a ratio.
    A `frequent` spike is one of many alike. A `reset` took a counter back. `news` weighs its rank.
    """

    kind: str
    start: int
    stop: int
    excess: float
    lasting: bool = False
    strayed: bool = False
    frequent: bool = False
    reset: bool = False
    size: float = 0.0
    news: float = 1.0

    @property
    def is_movement(self) -> bool:
        return self.kind not in (STUCK, NO_READINGS)

    def __len__(self) -> int:
        return self.stop - self.start
