"""The other files of an image set, which must follow their pictures when it is cleaned."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from .folder_names import telling
from .folders import IMAGE_SUFFIXES

#: By each picture's file, its new place, or None if it is dropped.
Places = Mapping[Path, Path | None]
Mirror = Callable[[Path], Path | None]

_INDEXES = (".txt", ".csv", ".tsv", ".jsonl")
_ENDINGS = "|".join(map(re.escape, IMAGE_SUFFIXES))
_PICTURE_NAME = re.compile(rf'(?:^|(?<=[",;\t]))[^",;\t]*?(?:{_ENDINGS})(?=$|[",;\s])', re.I)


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


def rewritten_index(file: Path, places: Places, mirrored: Mirror) -> bytes | None:
    """A list or table of pictures, without the dropped ones and with the others' new paths.

    None if the file is no such thing. Pascal VOC's ImageSets list bare stems.
    """
    home = mirrored(file)
    if file.suffix.lower() not in _INDEXES or home is None:
        return None
    text = file.read_bytes().decode(errors="surrogateescape")
    if "ImageSets" in file.parts[-3:]:
        dropped = {path.stem for path in places} - {path.stem for path in places if places[path]}
        lines = [one for one in text.splitlines(True) if next(iter(one.split()), "") not in dropped]
        return "".join(lines).encode(errors="surrogateescape")
    by_name: dict[str, Path | None] = {}
    for path in places:
        by_name[path.name] = None if path.name in by_name else path
    lines = []
    for line in _records(text, quoted=file.suffix.lower() == ".csv"):
        found = _PICTURE_NAME.search(line)
        name = found[0].strip() if found else ""
        named = Path(os.path.normpath(file.parent / name))
        picture = named if named in places else by_name.get(name)
        if picture is None:
            lines.append(line)
        elif new := places[picture]:
            if picture != named:
                line = line.replace(name, new.name, 1)
            elif new != mirrored(picture) or Path(name).is_absolute():
                # YOLO takes only a path that starts with ./ as relative to the list.
                start = "./" if name.startswith("./") or file.suffix == ".txt" else ""
                line = line.replace(
                    name, start + Path(os.path.relpath(new, home.parent)).as_posix(), 1
                )
            lines.append(line)
    return "".join(lines).encode(errors="surrogateescape")


def _records(text: str, quoted: bool) -> Iterator[str]:
    """Lines, joined where a quoted field runs over several."""
    record = ""
    for line in re.split(r"(?<=\n)", text):
        record += line
        if not (quoted and record.count('"') % 2):
            yield record
            record = ""
    yield record
