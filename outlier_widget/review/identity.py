"""Names items in a way that outlasts sorting, filtering and moving, and finds them again."""

import hashlib
import os
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .digests import DigestIndex, Items, column_digests, row_digests, text_digests
from .events import DataNote, Digests, Names, to_hex

if TYPE_CHECKING:
    from ..images import ImageSet

SAMPLE_SIZE = 128
_PROBE_ITEMS = 256
_FIRST_ROWS = 64


class Found(NamedTuple):
    """Where named items are now (-1: not in this data), and whether their content changed."""

    items: Items
    stale: NDArray[np.bool_]


def _nowhere(count: int) -> Found:
    return Found(np.full(count, -1, np.intp), np.zeros(count, bool))


def _spread(count: int) -> Items:
    return np.linspace(0, count - 1, min(count, _PROBE_ITEMS)).astype(np.intp)


class Identity(ABC):
    """One data set's side of the matching."""

    def __init__(self, ids: pl.Series | None) -> None:
        self._ids = ids

    @property
    @abstractmethod
    def note(self) -> DataNote:
        """The line that new verdicts cite."""

    @abstractmethod
    def fingerprint(self) -> str:
        """Eight hex digits from a few items, for a new file's name."""

    @abstractmethod
    def index_for(self, note: DataNote) -> DigestIndex | None:
        """This data's digests, made the way the note's were; None if that cannot be done."""

    @abstractmethod
    def differs_by_columns(self, note: DataNote) -> bool:
        """Whether this is the note's table with whole columns changed, removed or renamed."""

    @abstractmethod
    def name(self, items: Items) -> Names: ...

    @abstractmethod
    def locate(self, note: DataNote, names: Names) -> Found: ...

    @cached_property
    def _id_index(self) -> DigestIndex | None:
        return None if self._ids is None else DigestIndex(text_digests(self._ids))

    def items_with_ids(self, ids: list[str] | None, count: int) -> Items:
        if ids is None or self._id_index is None:
            return _nowhere(count).items
        return self._id_index.find(text_digests(pl.Series(ids, dtype=pl.String)))

    def _names_in(self, index: DigestIndex, items: Items) -> Names:
        return Names(
            ids=None if self._ids is None else self._ids.gather(items).to_list(),
            digests=index.digests[items],
            occurrences=index.occurrences(items).tolist(),
        )


def _short_hex(digests: Digests) -> str:
    return to_hex(digests.sum(keepdims=True))[0][:8]


class TableIdentity(Identity):
    """Rows are matched by content, and by id where content cannot decide."""

    def __init__(self, frame: pl.DataFrame, path: Path | None = None) -> None:
        super().__init__(None)
        self._frame, self._path = frame, path
        self._columns = sorted(frame.columns)
        self._id_column: str | None = None
        self._indexes: dict[tuple[str, ...], DigestIndex] = {}

    def with_ids(self, ids: pl.Series | None, id_column: str | None) -> "TableIdentity":
        """The same table under another id setting, keeping the digests made so far."""
        other = TableIdentity(self._frame, self._path)
        other._ids, other._id_column, other._indexes = ids, id_column, self._indexes
        return other

    @cached_property
    def note(self) -> DataNote:
        sample = self._index(self._columns).distinct()[:SAMPLE_SIZE].copy()
        return DataNote(
            columns=self._columns,
            id_column=self._id_column,
            sample=sample,
            copies={},
            source=self._source,
            column_digests=self._column_digests,
        )

    @cached_property
    def _source(self) -> str | None:
        """A digest, since verdict files are passed around and a path names its owner."""
        if self._path is None:
            return None
        return hashlib.sha256(os.fsencode(self._path.resolve())).hexdigest()[:16]

    @cached_property
    def _column_digests(self) -> Digests:
        """Without the ids, which two data sets may well have in common."""
        first_rows = self._frame.head(_FIRST_ROWS)
        return column_digests(first_rows[[n for n in self._columns if n != self._id_column]])

    def differs_by_columns(self, note: DataNote) -> bool:
        if not len(note.column_digests):
            return False
        shared = int(np.isin(note.column_digests, self._column_digests).sum())
        fewer = min(len(note.column_digests), len(self._column_digests))
        if self._source is not None and self._source == note.source:
            return shared > 0 and 2 * shared >= fewer
        # Elsewhere, a column with other values may be what makes this another data set.
        return 0 < shared == fewer and self.index_for(note) is None

    def fingerprint(self) -> str:
        probe = self._frame[_spread(self._frame.height)]
        return _short_hex(row_digests(probe, self._columns, probe.height))

    def _index(self, columns: list[str]) -> DigestIndex:
        key = tuple(columns)
        if key not in self._indexes:
            frame = self._frame
            if self._ids is not None and not set(columns) <= set(self._columns):
                frame = frame.with_columns(self._ids.alias(str(self._id_column)))
            self._indexes[key] = DigestIndex(row_digests(frame, key, frame.height))
        return self._indexes[key]

    def index_for(self, note: DataNote) -> DigestIndex | None:
        # The id column may have become a pandas index, which is not among the columns.
        if note.columns is None or not set(note.columns) <= {*self._columns, self._id_column}:
            return None
        return self._index(note.columns)

    def name(self, items: Items) -> Names:
        return self._names_in(self._index(self._columns), items)

    def locate(self, note: DataNote, names: Names) -> Found:
        count = len(names.digests)
        index = self.index_for(note)
        same_ids = self._ids is not None and note.id_column == self._id_column
        by_id = self.items_with_ids(names.ids if same_ids else None, count)
        if index is None:
            return Found(by_id, by_id >= 0)
        by_content = index.find(names.digests, np.array(names.occurrences, np.intp))
        if not same_ids:
            return Found(by_content, np.zeros(count, bool))
        if note.columns is not None and self._id_column in note.columns:
            # The id is part of the content, so this also finds id 7 when it is spelt 7.0.
            by_id = np.where(by_id >= 0, by_id, by_content)
        return Found(by_id, (by_id >= 0) & (index.digests[by_id] != names.digests))


class ImageIdentity(Identity):
    """Pictures are matched by content first and path second; boxes by picture and corners."""

    def __init__(self, images: "ImageSet") -> None:
        super().__init__(None if images.ids is None else images.ids.head(images.image_count))
        self._images = images

    @cached_property
    def _index(self) -> DigestIndex:
        return DigestIndex(text_digests(pl.Series(self._images.digests, dtype=pl.String)))

    @cached_property
    def note(self) -> DataNote:
        copies: dict[str, list[str]] = {}
        if self._ids is not None:
            repeated = pl.Series(self._index.digests).is_duplicated().arg_true().to_numpy()
            digests = to_hex(self._index.digests[repeated])
            for digest, path in zip(digests, self._ids.gather(repeated), strict=True):
                copies.setdefault(digest, []).append(path)
        sample = self._index.distinct()[:SAMPLE_SIZE].copy()
        return DataNote(columns=None, id_column=None, sample=sample, copies=copies)

    def fingerprint(self) -> str:
        return _short_hex(self._index.digests)

    def index_for(self, note: DataNote) -> DigestIndex | None:
        return self._index if note.columns is None else None

    def differs_by_columns(self, note: DataNote) -> bool:
        return False

    @cached_property
    def _box_names(self) -> dict[int, list[float]]:
        """Each box item's corners, and its occurrence among its picture's equal boxes."""
        first = self._images.image_count
        corners = np.nan_to_num(np.asarray(self._images.box_corners[first:], float)).round(2)
        pictures = self._images.item_id[first:].tolist()
        seen: dict[tuple[float, ...], int] = {}
        names = {}
        for item, (picture, box) in enumerate(zip(pictures, corners.tolist(), strict=True), first):
            key = (picture, *box)
            seen[key] = seen.get(key, -1) + 1
            names[item] = [*box, seen[key]]
        return names

    @cached_property
    def _box_items(self) -> dict[tuple[float, ...], int]:
        pictures = self._images.item_id.tolist()
        return {(pictures[item], *name): item for item, name in self._box_names.items()}

    def name(self, items: Items) -> Names:
        names = self._names_in(self._index, self._images.item_id[items].astype(np.intp))
        if items.max() < self._images.image_count:
            return names
        boxes = [self._box_names.get(item) for item in items.tolist()]
        return Names(
            ids=names.ids, digests=names.digests, occurrences=names.occurrences, boxes=boxes
        )

    def locate(self, note: DataNote, names: Names) -> Found:
        if note.columns is not None:
            return _nowhere(len(names.digests))
        items, stale = self._locate_pictures(note, names)
        for at, box in enumerate(names.boxes or ()):
            if box is not None:
                items[at] = self._box_items.get((int(items[at]), *box), -1)
        return Found(items, stale & (items >= 0))

    def _locate_pictures(self, note: DataNote, names: Names) -> Found:
        count = len(names.digests)
        if names.ids is None or self._ids is None:
            items = self._index.find(names.digests, np.array(names.occurrences, np.intp))
            return Found(items, np.zeros(count, bool))
        by_path = self.items_with_ids(names.ids, count)
        items = np.where(self._index.digests[by_path] == names.digests, by_path, -1)
        moved = np.flatnonzero((items < 0) & (self._index.find(names.digests) >= 0))
        moves: dict[tuple[str, str], dict[str, int]] = {}
        for at, digest in zip(moved, to_hex(names.digests[moved]), strict=True):
            path = names.ids[at]
            before = note.copies.get(digest, [path])
            key = (digest, before[0])
            if key not in moves:
                now = self._index.equal_to(int(digest, 16))
                moves[key] = _pair_moves(before, dict(zip(self._ids.gather(now), now, strict=True)))
            items[at] = moves[key].get(path, -1)
        stale = (items < 0) & (by_path >= 0)
        return Found(np.where(stale, by_path, items), stale)


def _pair_moves(before: list[str], now: dict[str, int]) -> dict[str, int]:
    """Where the copies of one picture that left their paths have gone: same file name first."""
    known = set(before)
    arrived: dict[str, list[int]] = {}
    for path, item in now.items():
        if path not in known:
            arrived.setdefault(PurePosixPath(path).name, []).append(item)
    gone = [path for path in before if path not in now]
    moves = {
        path: namesakes.pop(0)
        for path in gone
        if (namesakes := arrived.get(PurePosixPath(path).name))
    }
    renamed = sorted(item for items in arrived.values() for item in items)
    return moves | dict(zip((path for path in gone if path not in moves), renamed, strict=False))
