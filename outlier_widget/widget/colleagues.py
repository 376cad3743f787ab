"""Brings other reviewers' verdicts to an open inspector."""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress

from ..errors import OutlierWidgetError
from ..review import Review

#: A look costs one stat call. File events would not do: a network drive sends none.
SECONDS_BETWEEN_LOOKS = 2.0


def watch(review: Review) -> Callable[[], None]:
    """Read the verdict file as it grows, until the review is freed or the result is called."""
    stopped, alive = threading.Event(), weakref.ref(review)

    def look() -> bool:
        if (watched := alive()) is not None:
            # A file that cannot be read now is reported by the reviewer's next step.
            with suppress(OutlierWidgetError, OSError):
                watched.refresh()
        return watched is not None

    def run() -> None:
        while not stopped.wait(SECONDS_BETWEEN_LOOKS) and look():
            pass

    threading.Thread(target=run, name="outlier-widget colleagues", daemon=True).start()
    return stopped.set
