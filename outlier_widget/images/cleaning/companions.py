"""The other files of an image set, which must follow their pictures when it is cleaned."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from ..inputs.folder_names import telling

#: By each picture's file, its new place, or None if it is dropped.
Places = Mapping[Path, Path | None]
Mirror = Callable[[Path], Path | None]


def _key(path: Path) -> tuple[str, ...]:
    return (*telling(path.parent.parts), path.stem)


class Companions:
    """Masks, and files named like a picture that lie beside it or in a mirrored folder."""

    def __init__(self, places: Places, masks: Places, mirrored: Mirror) -> None:
        self._places, self._masks, self._mirrored = places, masks, mirrored
        self._pictures: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in places:
            self._pictures[_key(path)].append(path)

    def _owners(self, path: Path) -> list[Path]:
        # a.jpg may have a.txt or a.jpg.txt.
        for owner in (self._masks.get(path), path.with_suffix("")):
            if owner and owner in self._places:
                return [owner]
        return self._pictures.get(_key(path), [])

    def has(self, path: Path) -> bool:
        return bool(self._owners(path))

    def place(self, path: Path) -> Path | None:
        """None if its picture is dropped. It moves and is renamed with a picture that does."""
        owner = next((one for one in self._owners(path) if self._places[one]), None)
        new = owner and self._places[owner]
        old, own = owner and self._mirrored(owner), self._mirrored(path)
        if not (owner and new and old and own):
            return None
        folder = new.parent if own.parent == old.parent else own.parent
        # In a mirrored tree, such as masks/cat beside images/cat, it changes class too.
        if old.parent.name == folder.name != new.parent.name and own.parent != old.parent:
            folder = folder.with_name(new.parent.name)
        return folder / own.name.replace(old.stem, new.stem, 1)
