"""YOLO's `data.yaml`: where each split's images are, and the names of the classes."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from outlier_widget.errors import InputError

SUFFIXES = (".yaml", ".yml")
SPLITS = ("train", "val", "test")
_USUAL_NAMES = ("data.yaml", "dataset.yaml", "data.yml")


@dataclass(frozen=True)
class YoloConfig:
    file: Path
    content: Mapping[str, Any]

    @classmethod
    def read(cls, file: Path) -> "YoloConfig":
        try:
            content = yaml.safe_load(file.read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise InputError(f"{file} cannot be read as YAML: {error}") from error
        if not isinstance(content, dict) or not isinstance(content.get("names", []), list | dict):
            raise InputError(f"{file} is not YOLO's data.yaml, with train, val and names.")
        return cls(file, content)

    @classmethod
    def within(cls, folder: Path) -> "YoloConfig | None":
        """The folder's own that names classes. One of an unusual name must also lead to images."""
        files = sorted(file for file in folder.glob("[!.]*.y*ml") if file.is_file())
        naming = [file for file in files if b"names" in file.read_bytes()]
        for file in (folder / name for name in _USUAL_NAMES):
            if file in naming:
                return cls.read(file)
        for file in naming:
            with suppress(InputError):  # a project has other settings too
                if (config := cls.read(file)).names and config.places("train"):
                    return config
        return None

    @property
    def names(self) -> dict[int, str]:
        names = self.content.get("names", [])
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in pairs if str(number).isdecimal()}

    def places(self, split: str) -> list[Path]:
        """The folders of a split's images, or the text files that list them, where they exist."""
        given = self.content.get(split) or []
        found = map(self._find, given if isinstance(given, list) else [given])
        return [place for place in found if place]

    def _find(self, entry: Any) -> Path | None:
        # The file's own folder comes first: a set that was copied still names where it came from.
        here, root = self.file.parent, Path(str(self.content.get("path") or "")).expanduser()
        # Roboflow writes ../train/images for a folder that is beside the file.
        tried = [here / str(entry).removeprefix("../"), here / root / str(entry), root / str(entry)]
        return next((Path(os.path.normpath(one.absolute())) for one in tried if one.exists()), None)

    def relocated(self, new_place: Callable[[Path], str | None]) -> bytes:
        """The file with each split at its new place, relative to the file, or else left out."""
        content = {name: value for name, value in self.content.items() if name != "path"}
        moves: dict[str, str | None] = {}
        for split in filter(content.get, SPLITS):
            listed = isinstance(content[split], list)
            entries = [*map(str, content[split] if listed else [content[split]])]
            moves |= {one: new_place(old) if (old := self._find(one)) else None for one in entries}
            places = [*filter(None, map(moves.get, entries))]
            content[split] = places if listed else next(iter(places), None)
        with suppress(UnicodeError, yaml.YAMLError):
            edited = _edited(self.file.read_bytes().decode(), moves)
            if yaml.safe_load(edited) == content:
                return edited.encode()
        # Anchors and the like defeat an edit of the text. The values matter more than the comments.
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode()


def _edited(text: str, moves: Mapping[str, str | None]) -> str:
    """With the splits' new places. `path`, and a listed place that is gone, become comments."""
    root: Any = yaml.compose(text, yaml.SafeLoader)
    for key, value in reversed(root.value):
        listed = isinstance(value, yaml.SequenceNode)
        for node in reversed(value.value if listed else [value]):
            start, end = node.start_mark.index, node.end_mark.index
            new = moves.get(str(node.value), node.value) if key.value in SPLITS else node.value
            if key.value == "path" or (new is None and listed and not value.flow_style):
                line = text.rfind("\n", 0, start) + 1 or int(text.startswith("\ufeff"))
                text = f"{text[:line]}# {text[line:]}"
            elif new is None:
                text = text[:start] + re.sub(r"^\s*,", "", text[end:])
            elif new != node.value:
                plain = re.fullmatch(r"[\w./-]+", new) and yaml.safe_load(new) == new
                text = text[:start] + (new if plain else json.dumps(new)) + text[end:]
    return text
