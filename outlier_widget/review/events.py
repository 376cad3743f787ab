"""The lines of a verdict file. docs/review.md describes the format."""

import hashlib
import json
import uuid
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERDICTS = ("outlier", "normal", "unsure")
CAUSES = {
    "measurement": "Measurement or entry error",
    "intentional": "Deliberately wrong answer",
    "sampling": "From another population",
    "heterogeneity": "Natural variation",
}

Digests = NDArray[np.uint64]


def _new_id() -> str:
    return uuid.uuid4().hex


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, eq=False, kw_only=True)
class DataNote:
    """How the digests of the verdicts that cite it were made, and how to know the data again."""

    event: str = ""
    columns: list[str] | None  # None for images
    id_column: str | None
    sample: Digests  # the smallest digests, ascending
    copies: dict[str, list[str]]  # the paths of each picture that occurs more than once
    source: str | None = None  # a digest of the table's path
    column_digests: Digests = field(default_factory=lambda: np.empty(0, np.uint64))

    def __post_init__(self) -> None:
        # Named by content, so that every session on the same data shares one line.
        if not self.event:
            object.__setattr__(self, "event", hashlib.sha256(encode(self)).hexdigest()[:32])


@dataclass(frozen=True, eq=False, kw_only=True)
class Names:
    """What identifies some items; each member has an entry per item."""

    ids: list[str] | None
    digests: Digests
    occurrences: list[int]
    boxes: list[list[float] | None] | None = None  # corners, then occurrence among equal boxes


@dataclass(frozen=True, eq=False, kw_only=True)
class Verdict:
    """One ruling on one or many items."""

    time: datetime = field(default_factory=_now)
    reviewer: str
    verdict: str
    cause: str | None = None
    note: str | None = None
    column: str | None = None
    items: Names
    event: str = field(default_factory=_new_id)
    data: str
    replaces: list[str] = field(default_factory=list)

    def again(self) -> "Verdict":
        return replace(self, event=_new_id())


@dataclass(frozen=True, eq=False, kw_only=True)
class Retraction:
    """An undo."""

    time: datetime = field(default_factory=_now)
    reviewer: str
    retracts: list[str]
    event: str = field(default_factory=_new_id)


Event = DataNote | Verdict | Retraction
_KINDS: dict[type, str] = {DataNote: "data", Verdict: "verdict", Retraction: "undo"}


def to_hex(digests: Digests) -> list[str]:
    return digests.astype(">u8").tobytes().hex(" ", 8).split()


def _from_hex(texts: list[str]) -> Digests:
    return np.frombuffer(bytes.fromhex("".join(texts)), ">u8").astype(np.uint64)


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="microseconds")
    if isinstance(value, np.ndarray):
        return to_hex(value)
    return {member.name: getattr(value, member.name) for member in fields(value)}


def encode(event: Event) -> bytes:
    record = {"kind": _KINDS[type(event)], **_plain(event)}
    text = json.dumps(record, default=_plain, ensure_ascii=False)
    # JSON allows these raw, but editors and `str.splitlines` take them for line ends.
    for line_end in "\x85\u2028\u2029":
        text = text.replace(line_end, f"\\u{ord(line_end):04x}")
    return text.encode(errors="replace") + b"\n"


def decode(line: bytes) -> Event | None:
    """The event on a line, or None for a header or a kind added later. Damage is a ValueError."""
    try:
        record = json.loads(line)
        if "format" in record:
            return None
        return _from_record(record)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not an event: {error}") from error


def _from_record(record: dict[str, Any]) -> Event | None:
    kind, event = record["kind"], str(record["event"])
    if kind == "data":
        return DataNote(
            event=event,
            columns=record["columns"],
            id_column=record["id_column"],
            sample=_from_hex(record["sample"]),
            copies=dict(record["copies"]),
            source=record.get("source"),
            column_digests=_from_hex(record.get("column_digests", [])),
        )
    if kind not in _KINDS.values():
        return None
    time = datetime.fromisoformat(record["time"]).astimezone(UTC)
    reviewer = str(record["reviewer"])
    if kind == "undo":
        retracts = list(map(str, record["retracts"]))
        return Retraction(event=event, time=time, reviewer=reviewer, retracts=retracts)
    if record["verdict"] not in VERDICTS:
        raise ValueError(f"unknown verdict {record['verdict']!r}")
    return Verdict(
        event=event,
        time=time,
        reviewer=reviewer,
        verdict=record["verdict"],
        cause=_optional_text(record["cause"]),
        note=_optional_text(record["note"]),
        column=_optional_text(record["column"]),
        items=_names(record["items"]),
        data=str(record["data"]),
        replaces=list(map(str, record["replaces"])),
    )


def _optional_text(value: object) -> str | None:
    return None if value is None else str(value)


def _names(record: dict[str, Any]) -> Names:
    names = Names(
        ids=None if record["ids"] is None else list(map(str, record["ids"])),
        digests=_from_hex(record["digests"]),
        occurrences=list(map(int, record["occurrences"])),
        boxes=record["boxes"],
    )
    members = (names.ids, names.occurrences, names.boxes)
    if any(member is not None and len(member) != len(names.digests) for member in members):
        raise ValueError("the lists that name the items differ in length")
    return names
