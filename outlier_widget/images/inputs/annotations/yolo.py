"""YOLO: a text file per image, with a line per box."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from outlier_widget.errors import InputError

from ..boxes import Boxes
from ..changes import Changes
from .base import NO_BOXES, Annotations, unmatched_note
from .matching import match_files
from .yolo_config import YoloConfig
from .yolo_lines import BOX_VALUES, corners_of

_CLASS_FILE = "classes.txt"
_MARK = b"\xef\xbb\xbf"  # Windows editors start UTF-8 with it


class Yolo(Annotations):
    """`files` has each annotated image's labels."""

    def __init__(
        self,
        files: Mapping[int, Path],
        image_count: int,
        config: YoloConfig | None,
        class_file: Path | None = None,
    ) -> None:
        super().__init__([NO_BOXES] * image_count)
        self._files, self._class_file, self.config = files, class_file, config
        names = config.names if config else {}
        if class_file:
            text = self.read(class_file).decode("utf-8-sig", errors="replace")
            names = dict(enumerate(map(str.strip, text.rstrip().splitlines())))
        parsed = [self._parse(file) for file in files.values()]
        poses = config is not None and "kpt_shape" in config.content
        corners = corners_of([values for lines in parsed for _, values in lines], poses)
        for image, lines, end in zip(files, parsed, accumulate(map(len, parsed)), strict=True):
            labels = [names.get(number, number) for number, _ in lines]
            self.boxes[image] = Boxes(corners[end - len(lines) : end], labels, relative=True)
        unnamed = {number for lines in parsed for number, _ in lines} - names.keys()
        self.numbers = {str(number): number for number in unnamed}
        self.numbers |= {name: number for number, name in names.items()}

    @classmethod
    def in_folder(cls, folder: Path, files: Sequence[Path], images: Sequence[Path]) -> "Yolo":
        lists = [file for file in files if file.name == _CLASS_FILE]
        # Label Studio puts the list beside the folder of labels, and so does Darknet.
        lists += [
            *folder.parent.glob(_CLASS_FILE),
            *folder.glob("*.names"),
            *folder.parent.glob("*.names"),
        ]
        files = [file for file in files if file.name != _CLASS_FILE]
        matches = match_files(files, images, folder) if files else {}
        notes = unmatched_note(folder, len(files), list(matches.values()))
        # The labels are at labels/, labels/train/ or train/labels/ below the set's own folder.
        around = [folder, *folder.parents[: 1 + ("labels" in folder.parts[-2:])]]
        config = next(filter(None, map(YoloConfig.within, around)), None)
        # One outside the folder may be an older list than the set's data.yaml.
        class_file = next((one for one in lists if not config or folder in one.parents), None)
        labels = {image: files[index] for image, index in matches.items()}
        found = cls(labels, len(images), config, class_file)
        found.notes += notes
        return found

    @classmethod
    def configured(cls, config: YoloConfig, images: Sequence[Path]) -> "Yolo":
        mirrored = enumerate(map(_label_file, images))
        return cls({at: file for at, file in mirrored if file.is_file()}, len(images), config)

    def _lines(self, file: Path) -> list[bytes]:
        return self.read(file).removeprefix(_MARK).splitlines(keepends=True)

    def _parse(self, file: Path) -> list[tuple[int, list[float]]]:
        parsed = []
        for number, line in enumerate(self._lines(file), 1):
            if not line.strip():
                continue
            try:
                label, *values = map(float, line.split())
                if len(values) < BOX_VALUES:
                    raise ValueError("too few values")
                parsed.append((int(label), values))
            except (ValueError, OverflowError) as error:
                shown = line.decode(errors="replace").strip()[:60]
                raise InputError(
                    f"Line {number} of {file} is not YOLO's 'class x y width height': {shown!r}."
                ) from error
        return parsed

    def rewritten(self, changes: Changes) -> Iterator[tuple[Path, bytes]]:
        assert self.numbers is not None
        if self._class_file:
            yield self._class_file, self.read(self._class_file)
        for image, file in self._files.items():
            if image not in changes.kept:
                continue
            lines = self._lines(file)
            places = [at for at, line in enumerate(lines) if line.strip()]
            for box, name in changes.of_boxes(image):
                line = lines[places[box]]
                lines[places[box]] = (
                    b""
                    if name is None
                    else re.sub(rb"\S+", b"%d" % self.numbers[name], line, count=1)
                )
            yield file, b"".join(lines)


def _label_file(image: Path) -> Path:
    """YOLO's own rule: the last folder called images becomes labels."""
    steps = list(image.with_suffix(".txt").parts)
    if "images" in steps:
        steps[-1 - steps[::-1].index("images")] = "labels"
    return Path(*steps)
