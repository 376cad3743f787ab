"""Lists and tables of a set's pictures that we do not read, but must keep true when cleaning."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..inputs.folders import IMAGE_SUFFIXES
from .companions import Mirror, Places

_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl")
_ENDINGS = "|".join(map(re.escape, IMAGE_SUFFIXES))
_PICTURE_NAME = re.compile(rf'(?:^|(?<=[",;\t]))[^",;\t]*?(?:{_ENDINGS})(?=$|[",;\s])', re.I)
_BETWEEN_FIELDS = re.compile(r'(\s*[",;\t\r\n}][\s",;]*|^\s+)')

#: A line's text before and after its picture's name, as fields with their separators between.
Fields = list[str]
_NAME = "\0"  # stands for the name among them


def rewritten_index(file: Path, places: Places, mirrored: Mirror) -> bytes | None:
    """The file without the dropped pictures, and with the others' new paths and classes.

    None if the file is no such thing. Pascal VOC's ImageSets list bare stems.
    """
    home = mirrored(file)
    if file.suffix.lower() not in _SUFFIXES or home is None:
        return None
    text = file.read_bytes().decode(errors="surrogateescape")
    if "ImageSets" in file.parts[-3:]:
        dropped = {path.stem for path in places} - {path.stem for path in places if places[path]}
        lines = [one for one in text.splitlines(True) if next(iter(one.split()), "") not in dropped]
        return "".join(lines).encode(errors="surrogateescape")

    entries, lines = list(_entries(file, text, places)), []
    by_class: dict[str, list[Fields]] = defaultdict(list)
    for line, name, picture in entries:
        if picture:
            by_class[picture.parent.name].append(_fields(line, name))
    class_fields = _class_fields(by_class)
    for line, name, picture in entries:
        if picture is None:
            lines.append(line)
        elif new := places[picture]:
            moved = new != mirrored(picture)
            if moved:
                was, now = picture.parent.name, new.parent.name
                line = "".join(
                    now if field == was else class_fields.get(at, {}).get(now, field)
                    for at, field in enumerate(_fields(line, name))
                ).replace(_NAME, name, 1)
            if Path(name).name == name and picture.parent != file.parent:
                line = line.replace(name, new.name, 1)
            elif moved or Path(name).is_absolute():
                # YOLO takes only a path that starts with ./ as relative to the list.
                dotted = name.startswith("./") or (
                    Path(name).is_absolute() and file.suffix == ".txt"
                )
                relative = Path(os.path.relpath(new, home.parent)).as_posix()
                line = line.replace(name, "./" * dotted + relative, 1)
            lines.append(line)
    return "".join(lines).encode(errors="surrogateescape")


def _entries(file: Path, text: str, places: Places) -> Iterator[tuple[str, str, Path | None]]:
    """Each line, with the name in it and the picture that this means, if any."""
    by_name: dict[str, Path | None] = {}
    for path in places:
        by_name[path.name] = None if path.name in by_name else path
    line = ""
    for part in [*re.split(r"(?<=\n)", text), None]:
        line += part or ""
        if part and file.suffix.lower() == ".csv" and line.count('"') % 2:
            continue  # a quoted field runs over several lines
        found = _PICTURE_NAME.search(line)
        name = found[0].strip() if found else ""
        named = Path(os.path.normpath(file.parent / name))
        yield line, name, named if named in places else by_name.get(name)
        line = ""


def _fields(line: str, name: str) -> Fields:
    before, _, after = line.partition(name)
    return [*_BETWEEN_FIELDS.split(before), _NAME, *_BETWEEN_FIELDS.split(after)]


def _class_fields(by_class: dict[str, list[Fields]]) -> dict[int, dict[str, str]]:
    """By position, the fields that have one value for each class, such as its number."""
    if all(len(lines) == 1 for lines in by_class.values()):
        return {}
    columns = {name: list(map(set, zip(*lines, strict=False))) for name, lines in by_class.items()}
    return {
        at: {name: min(own) for name, own in zip(columns, values, strict=True)}
        for at, values in enumerate(zip(*columns.values(), strict=False))
        if all(len(own) == 1 for own in values)
    }
