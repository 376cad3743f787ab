"""Pictures are matched by content first and path second; boxes by picture and corners."""

from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
import polars as pl

from ..identity import DataDescription, Found, Identity, Names, Scope, find_twins, twin_names
from ..identity.digests import DigestIndex, Digests, paired, row_digests, text_digests, to_hex
from ..identity.overlap import Match, census_of, match_of
from ..support.arrays import Bools, Floats, Ints

CORNER_DECIMALS = 2  # of a pixel; annotation formats differ in the rest


class ImageIdentity(Identity):
    """`digests` and `paths` go by picture, and the other arrays by item."""

    def __init__(
        self,
        digests: pl.Series,
        paths: pl.Series | None,
        pictures: Ints,
        corners: Floats,
        flat: Bools,
    ) -> None:
        super().__init__(paths)
        self._pictures, self._picture_of = DigestIndex(text_digests(digests)), pictures
        self._corners, self._flat = np.round(np.nan_to_num(corners), CORNER_DECIMALS), flat

    @cached_property
    def _by_content(self) -> DigestIndex:
        corners = pl.DataFrame(self._corners, orient="row")
        pictures = self._pictures.digests[self._picture_of]
        return DigestIndex(paired(pictures, row_digests(corners, corners.columns)))

    @cached_property
    def description(self) -> DataDescription:
        copies: dict[str, list[str]] = {}
        if self._ids is not None:
            digests = self._pictures.digests
            repeated = np.flatnonzero(self._pictures.count(digests) > 1)
            for digest, path in zip(to_hex(digests[repeated]), self._ids[repeated], strict=True):
                copies.setdefault(digest, []).append(path)
        sample, tally = census_of(self._pictures)
        return DataDescription(sample=sample, tally=tally, copies=copies)

    def probe(self) -> Digests:
        return self._pictures.digests

    def compare(self, earlier: DataDescription) -> Match:
        if earlier.columns is not None:
            return Match.OTHER
        return match_of(earlier.sample, earlier.tally, self._pictures, coincidence=0)

    def distinctive(self, items: Ints) -> Bools:
        return ~self._flat[items]

    @cached_property
    def _box_names(self) -> dict[int, list[float]]:
        """Each box item's corners, and its occurrence among its picture's equal boxes."""
        first = len(self._pictures.digests)
        pictures, boxes = self._picture_of[first:].tolist(), self._corners[first:].tolist()
        seen: dict[tuple[float, ...], int] = {}
        names = {}
        for item, (picture, box) in enumerate(zip(pictures, boxes, strict=True), first):
            key = (picture, *box)
            seen[key] = seen.get(key, -1) + 1
            names[item] = [*box, seen[key]]
        return names

    @cached_property
    def _box_items(self) -> dict[tuple[float, ...], int]:
        pictures = self._picture_of.tolist()
        return {(pictures[item], *name): item for item, name in self._box_names.items()}

    def name(self, items: Ints, scope: Scope) -> Names:
        pictures = self._picture_of[items].astype(np.intp)
        distinct, which = np.unique(pictures, return_inverse=True)
        names = {key: values[which] for key, values in twin_names(self._pictures, distinct).items()}
        if items.max() >= len(self._pictures.digests):
            names["boxes"] = np.fromiter(map(self._box_names.get, items.tolist()), object)
        return names | self._id_names(pictures)

    def locate(self, earlier: DataDescription, names: Names, scope: Scope) -> Found:
        if earlier.columns is not None:
            return Found.nowhere(names)
        items, stale = self._locate_pictures(earlier, names)
        for at, box in enumerate(names.get("boxes", ())):
            if box is not None:
                items[at] = self._box_items.get((int(items[at]), *box), -1)
        return Found(items, stale & (items >= 0))

    def _locate_pictures(self, earlier: DataDescription, names: Names) -> Found:
        if "ids" not in names or self._ids is None:
            return Found.unchanged(find_twins(self._pictures, names))
        digests, by_path = names["digests"], self._items_with_ids(names["ids"])
        items = np.where(self._pictures.digests[by_path] == digests, by_path, -1)
        moved = np.flatnonzero((items < 0) & (self._pictures.count(digests) > 0))
        moves: dict[tuple[str, str], dict[str, int]] = {}
        for at, digest in zip(moved, to_hex(digests[moved]), strict=True):
            path = names["ids"][at]
            before = earlier.copies.get(digest, [path])
            key = (digest, before[0])
            if key not in moves:
                now = self._pictures.equal_to(digests[[at]]).tolist()
                moves[key] = _pair_moves(before, dict(zip(self._ids[now], now, strict=True)))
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
