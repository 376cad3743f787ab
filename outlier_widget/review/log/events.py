"""The lines of a verdict file. docs/reference/verdict-files.md describes the format."""

import hashlib
import json
import uuid
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np

from ...identity import DataDescription, Names, Scope
from ...identity.digests import from_hex, to_hex
from ..verdict import VERDICTS, Verdict


def _new_id() -> str:
    return uuid.uuid4().hex


class Step(NamedTuple):
    """When one call was made, and by whom. An import's verdicts bear other times and names."""

    written: datetime
    author: str


@dataclass(frozen=True, eq=False)
class DataEvent:
    event: str
    description: DataDescription

    @staticmethod
    def of(description: DataDescription) -> "DataEvent":
        """Named by content, so that every sitting on the same data shares one line."""
        unnamed = encode(DataEvent("", description))
        return DataEvent(hashlib.sha256(unnamed).hexdigest()[:32], description)


@dataclass(frozen=True, eq=False, kw_only=True, slots=True)
class VerdictEvent:
    """One verdict on one or many items."""

    verdict: Verdict
    step: Step
    items: Names
    blamed: tuple[str, ...]  # columns that a verdict on whole items is about, besides the screened
    data: str
    replaces: list[str]
    event: str = field(default_factory=_new_id)

    @property
    def size(self) -> int:
        return len(self.items["digests"])

    @property
    def scope(self) -> Scope:
        return scope_of(self.verdict, self.blamed)


def scope_of(verdict: Verdict, blamed: tuple[str, ...]) -> Scope:
    return Scope(blamed, True) if verdict.column is None else Scope((verdict.column,), False)


@dataclass(frozen=True, eq=False, kw_only=True, slots=True)
class UndoEvent:
    """Takes back verdict events: each whole (None), or on these entries of its items."""

    step: Step
    retracts: dict[str, list[int] | None]
    event: str = field(default_factory=_new_id)


Event = DataEvent | VerdictEvent | UndoEvent
_VERDICT_KINDS = ("verdict", "correction", "withdrawal")


def _members(instance: Any) -> dict[str, Any]:
    return {member.name: getattr(instance, member.name) for member in fields(instance)}


def _record(event: Event) -> dict[str, Any]:
    """What a reader of format 1 would misread has a kind of its own, which that reader skips."""
    if isinstance(event, DataEvent):
        return {"kind": "data", "event": event.event, **_members(event.description)}
    if isinstance(event, UndoEvent):
        whole = all(entries is None for entries in event.retracts.values())
        return {
            "kind": "undo" if whole else "partial undo",
            "event": event.event,
            "time": event.step.written,
            "reviewer": event.step.author,
            "retracts": list(event.retracts) if whole else event.retracts,
        }
    verdict = event.verdict
    kind = "verdict" if verdict.value is None else "correction"
    members = _members(event) | {"items": {"ids": None, "boxes": None} | event.items}
    del members["step"]
    head = {"kind": kind if verdict.verdict else "withdrawal"}
    return head | members | _members(verdict) | event.step._asdict()


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="microseconds")
    return to_hex(value) if value.dtype == np.uint64 else value.tolist()


def encode(event: Event) -> bytes:
    text = json.dumps(_record(event), default=_plain, ensure_ascii=False)
    # JSON allows these raw, but editors and `str.splitlines` take them for line ends.
    for line_end in "\x85\u2028\u2029":
        text = text.replace(line_end, f"\\u{ord(line_end):04x}")
    return text.encode(errors="replace") + b"\n"


def decode(record: dict[str, Any]) -> Event | None:
    """The event in a line's record, or None for a kind added later. Damage is a ValueError."""
    try:
        kind = record["kind"]
        if kind == "data":
            return DataEvent(str(record["event"]), _description(record))
        if kind in ("undo", "partial undo"):
            return _undo(record)
        return _verdict_event(record) if kind in _VERDICT_KINDS else None
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"not an event: {error}") from error


def _description(record: dict[str, Any]) -> DataDescription:
    known = [member.name for member in fields(DataDescription) if member.name in record]
    in_hex: dict[str, Any] = {
        name: from_hex(record[name]) for name in known if name.endswith(("sample", "digests"))
    }
    return DataDescription(**{name: record[name] for name in known} | in_hex)


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def _undo(record: dict[str, Any]) -> UndoEvent:
    given = record["retracts"]
    retracts = {
        str(id): None if entries is None else list(map(int, entries))
        for id, entries in (dict.fromkeys(given) if isinstance(given, list) else given).items()
    }
    step = Step(_time(record["time"]), str(record["reviewer"]))
    return UndoEvent(event=str(record["event"]), step=step, retracts=retracts)


def _verdict_event(record: dict[str, Any]) -> VerdictEvent:
    if record["verdict"] not in ((None,) if record["kind"] == "withdrawal" else VERDICTS):
        raise ValueError(f"unknown verdict {record['verdict']!r}")
    texts = ("verdict", "cause", "note", "column", "value", "pattern")
    verdict = Verdict(
        **{name: None if record.get(name) is None else str(record[name]) for name in texts},
        reviewer=str(record["reviewer"]),
        time=_time(record["time"]),
    )
    written = _time(record["written"]) if "written" in record else verdict.time
    return VerdictEvent(
        event=str(record["event"]),
        verdict=verdict,
        step=Step(written, str(record.get("author", verdict.reviewer))),
        items=_names(record["items"]),
        blamed=tuple(map(str, record.get("blamed", ()))),
        data=str(record["data"]),
        replaces=list(map(str, record["replaces"])),
    )


def _names(record: dict[str, Any]) -> Names:
    names: Names = {}
    for key, values in record.items():
        if values is None:
            continue
        if key.endswith("digests"):
            names[key] = from_hex(values)
        elif key.endswith(("occurrences", "twins")):
            names[key] = np.array(values, np.intp)
        elif key in ("ids", "boxes"):
            names[key] = np.fromiter(map(str, values) if key == "ids" else values, object)
    if "occurrences" not in names or set(map(len, names.values())) != {len(names["digests"])}:
        raise ValueError("the lists that name the items differ in length")
    return names
