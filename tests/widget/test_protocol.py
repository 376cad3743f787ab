"""The Python and TypeScript ends of the protocol must not drift apart."""

import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.views import wire
from outlier_widget.views.wire import encode
from outlier_widget.widget.requests import ANSWERS

JS = Path(__file__).parents[2] / "js"
MESSAGE = json.loads((JS / "test" / "message.json").read_text())


def literal(value):
    """A reply as TypeScript, whose compiler then finds each missing, extra or mistyped field."""
    if isinstance(value, np.ndarray):
        return f"new {value.dtype.name.capitalize()}Array(0)"
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(k)}:{literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(literal, value[:6])) + "]"
    return json.dumps(value)


def lists_in(value, path):
    """The path of each list in a reply, and whether it holds anything to check."""
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from lists_in(entry, f"{path}.{key}")
    elif isinstance(value, list):
        yield path, bool(value)
        for entry in value:
            yield from lists_in(entry, f"{path}[]")


def type_errors(source, folder):
    (folder / "replies.mts").write_text(
        f"import type {{ Kind, Reply }} from {json.dumps((JS / 'src/protocol.ts').as_posix())};\n"
        + source
    )
    options = json.loads((JS / "tsconfig.json").read_text())["compilerOptions"]
    options |= {"types": [], "noUnusedLocals": False}
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    command = ["node", JS / "node_modules/typescript/bin/tsc", "-p", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr


def table_replies(open_page, plant):
    at = pl.int_range(300)
    data = plant.with_columns(
        at=at.cast(pl.Date),
        lot=pl.format("lot {}", at // 150),
        acid=pl.when(at % 9 == 0).then(-9999).otherwise("acid"),
    )
    page = open_page(data, id="day", time="at", by="lot")
    review = page.widget.review
    ow.Review(review.screening, review.path, "second").label([7, 40], "outlier")
    with review.path.open("a") as file:
        file.write("{half a line\n")
    query, names = {"since": None, "ahead": 5}, {"names": ["flow", "day"]}
    page.label([7], "outlier", column="flow")
    yield "label", page.label([7, 40], "outlier", note="fuse")
    requests = {
        "review": query,
        "undo": query,
        "redo": query,
        "learn": query | {"on": False},
        "secondOpinion": query | {"on": False},
        "confirmStale": query,
        "annotate": query | {"layout": 0, "items": [7], "cause": None, "note": "pump"},
        "withdraw": query | {"layout": 0, "items": [40], "column": None},
        "keepDraft": {"layout": 0, "items": [7], "draft": None},
        "cleaned": {"how": "drop"},
        "search": {"text": "day 7"},
        "sorted": {"name": "flow", "descending": True},
        "columns": {"names": ["flow"]},
        "fences": {"names": ["flow"]},
        "rows": {"items": [7], "names": ["flow"]},
        "cards": {"items": [7]},
        "rulings": {"items": [7, 40]},
        "gaps": names,
        "banding": {"name": "lot"},
        "bands": {"names": ["flow"]},
        "biplot": {"withoutFlagged": False},
        "axis": {"name": review.screening.axis_names[0]},
        "quantiles": {"name": "flow", "steps": [0.5]},
        "statistics": {"without": "nothing"},
        "overlap": {"methods": ["quantile_range"], "every": True},
        "preview": {"how": "drop"},
        "similar": {"item": 7},
        "export": {"format": "csv"},
        "select": {"layout": 0, "items": [7]},
        "configure": names | {"changes": {"ownRules": {"flow": {"kind": "zscore", "k": 3}}}},
    }
    page.ask("keepDraft", layout=0, items=[7], draft={"note": "fuse", "whole": False})
    yield "correct", page.correct([40], "heat", "61")
    for kind in sorted(ANSWERS.keys() - {"label", "correct", "pictures"}):
        yield kind, page.ask(kind, **requests.get(kind, {}))
    page.configure(methods=["quantile_range", "mcd"])
    yield "cards", page.ask("cards", items=[7, 40])
    yield "cards", open_page(plant).ask("cards", items=[7, 40])
    fuel = pl.Series("fuel", ["petrol"] * 5 + ["petrl"] * 3 + ["petrol", "diesel"] * 146)
    yield "cards", open_page(plant.with_columns(fuel)).ask("cards", items=[5, 7])
    yield "cards", open_page(pl.concat([plant, plant[5]]).drop("day")).ask("cards", items=[300])
    stuck = pl.when(at.is_between(100, 160)).then(60).otherwise("heat")
    page = open_page(data.with_columns(heat=stuck, acid=(10 * plant["acid"]).exp()), time="at")
    yield "episodes", page.ask("episodes")
    yield "cards", page.ask("cards", items=[130])
    yield "configure", page.configure(transform="log")
    yield "overview", page.ask("overview")
    yield "columns", page.ask("columns", names=["acid"])


def image_replies(open_page):
    images = np.random.default_rng(0).integers(0, 255, (40, 16, 16), dtype=np.uint8)
    page = open_page(images, ow.explore_images, boxes=[[[2, 2, 9, 9]]] * 40, classes=[0, 1] * 20)
    yield "overview", page.ask("overview")
    yield "cards", page.ask("cards", items=[0, 1, 79])
    yield "pictures", page.ask("pictures", items=[3], size=64, whole=True)


def test_every_reply_has_its_declared_type_at_every_depth(open_page, plant, tmp_path):
    replies = [*table_replies(open_page, plant), *image_replies(open_page)]
    lists = [found for kind, reply in replies for found in lists_in(reply, kind)]
    # An empty list would pass whatever its entries are declared to be.
    unchecked = {path for path, _ in lists} - {path for path, filled in lists if filled}
    assert {path for path in unchecked if not path.endswith((".notes", ".skipped"))} == set()
    source = [f"const kinds: Record<Kind, 0> = {literal(dict.fromkeys(ANSWERS, 0))};"]
    source += [
        f'const {kind}{place}: Reply<"{kind}"> = {literal(reply)};'
        for place, (kind, reply) in enumerate(replies)
    ]
    assert type_errors("\n".join(source), tmp_path) == ""


def test_the_check_finds_a_field_that_is_missing_deep_down(page, tmp_path):
    overview = page.ask("overview")
    del overview["columns"][0]["digits"]
    assert "digits" in type_errors(f'const _: Reply<"overview"> = {literal(overview)}', tmp_path)


def test_a_large_reply_goes_in_pieces_that_every_host_takes(page, monkeypatch):
    content, whole = page.send("biplot", withoutFlagged=False)
    page.messages.clear()
    monkeypatch.setattr(wire, "MOST_BYTES", 1000)
    request = {"id": "page:large", "kind": "biplot", "params": {"withoutFlagged": False}}
    page.widget._handle_custom_msg(request, [])
    page.wait()
    sent = [message for message in page.messages if "id" in message[0]]
    assert max(sum(map(len, buffers)) for _, buffers in sent) == 1000
    assert [piece["piece"] for piece, _ in sent] == [[at, len(sent)] for at in range(len(sent))]
    joined, text_size = (
        b"".join(part for _, parts in sent for part in parts),
        sent[0][0]["sizes"][0],
    )
    assert json.loads(joined[:text_size]) == content["reply"]
    assert joined[text_size:] == b"".join(whole)


def test_a_payload_is_packed_as_the_browser_unpacks_it():
    content, buffers = encode(
        {
            "name": "</script>",
            "limits": (-np.inf, np.float64(2.5), np.nan, None),
            "columns": [{"values": np.float32([1.5, 0, -2])[::2]}],
            "items": np.uint32([7, 2**32 - 1]),
            "bytes": b"ok",
        }
    )
    assert (content, [part.hex() for part in buffers]) == (MESSAGE["json"], MESSAGE["buffers"])


def test_a_bitset_is_unpacked_as_the_browser_packs_it(open_page, plant):
    bitset = MESSAGE["bitset"]
    page = open_page(plant.head(bitset["size"]))
    page.ask("select", [memoryview(bytes.fromhex(bitset["bytes"]))], layout=0)
    assert page.widget.selection == bitset["items"]


def test_wide_integers_are_refused_rather_than_narrowed():
    with pytest.raises(TypeError, match="int64"):
        encode(np.array([2**53 + 1]))


def test_a_request_in_pieces_is_answered_once_it_is_whole(page):
    bits = np.packbits(np.isin(np.arange(300), [7, 299]), bitorder="little")
    request = {"id": "page:large", "kind": "select", "params": {"layout": 0}}
    page.widget._handle_custom_msg(request | {"piece": [1, 2]}, [bits[20:].data])
    assert page.messages == []
    page.widget._handle_custom_msg(request | {"piece": [0, 2]}, [bits[:20].data])
    assert page.widget.selection == [7, 299]
