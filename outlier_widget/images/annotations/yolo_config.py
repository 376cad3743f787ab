"""YOLO's `data.yaml`: where each split's images are, and the names of the classes."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...errors import InputError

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
        for split in SPLITS:
            if content.get(split):
                places = [new for old in self.places(split) if (new := new_place(old))]
                single = not isinstance(content[split], list)
                content[split] = next(iter(places), None) if single else places
        if content == self.content:
            return self.file.read_bytes()
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode()
