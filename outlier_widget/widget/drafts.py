"""What was typed for an item and waits for its verdict, kept so that it outlasts the kernel."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..review import Review
from ..support.arrays import Ints
from ..support.files import cache_folder, write_whole
from ..views.common import Payload


class Drafts:
    """A file for each draft, named by its item's fingerprint, in the reviewer's own cache.

    A draft is no verdict, so it stays out of the file that colleagues read.
    """

    def __init__(self, review: Review) -> None:
        self._review = review
        #: These still outlast the page where the cache cannot be written.
        self._unwritten: dict[str, Payload] = {}

    @cached_property
    def _folder(self) -> Path:
        owner = json.dumps([str(self._review.path.resolve()), self._review.reviewer])
        return cache_folder() / "drafts" / hashlib.sha256(owner.encode()).hexdigest()

    def keep(self, items: Ints, draft: Payload | None) -> None:
        (name,) = self._review.fingerprints(items)
        self._unwritten.pop(name, None)
        if draft is None or not any(draft.get(field) for field in ("note", "cause", "value")):
            with suppress(OSError):
                (self._folder / name).unlink()
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._folder / name, json.dumps(draft).encode())
        except (OSError, InputError):
            self._unwritten[name] = draft

    def waiting(self) -> list[Payload]:
        """Those whose items are in this data."""
        drafts = {}
        for file in self._folder.glob("[!.]*"):
            with suppress(OSError, ValueError):
                drafts[file.name] = json.loads(file.read_bytes())
        drafts |= self._unwritten
        items = self._review.items_with_fingerprints(list(drafts)) if drafts else []
        pairs = zip(items, drafts.values(), strict=True)
        return [{"item": item, "draft": draft} for item, draft in pairs if item >= 0]
