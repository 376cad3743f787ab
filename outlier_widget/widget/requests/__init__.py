"""The answer to each of `Requests` in `js/src/protocol.ts`."""

from . import plots, review, settings

ANSWERS = plots.ANSWERS | review.ANSWERS | settings.ANSWERS
#: Requests that may take long enough to be mistaken for a dead kernel.
SLOW_REQUESTS = plots.SLOW | review.SLOW | settings.SLOW
