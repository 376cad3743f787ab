"""The answer to each of `Requests` in `js/src/protocol.ts`."""

from . import gallery, plots, review, settings

ANSWERS = gallery.ANSWERS | plots.ANSWERS | review.ANSWERS | settings.ANSWERS
#: Requests that may take long enough to need a share and a Cancel button.
SLOW_REQUESTS = plots.SLOW | review.SLOW | settings.SLOW
