"""The Python and TypeScript ends of the protocol must not drift apart."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.views.wire import encode
from outlier_widget.widget.session import ANSWERS

JS = Path(__file__).parents[2] / "js"
PROTOCOL = (JS / "src" / "protocol.ts").read_text(encoding="utf-8")
MESSAGE = json.loads((JS / "test" / "message.json").read_text())


def fields_of(interface):
    pattern = rf"export interface {interface}(?: extends (\w+))? {{\n(.*?)\n}}"
    parent, body = re.search(pattern, PROTOCOL, re.DOTALL).groups()
    return set(re.findall(r"^  (\w+):", body, re.MULTILINE)) | (
        fields_of(parent) if parent else set()
    )


def test_every_request_has_an_answer():
    assert set(ANSWERS) == fields_of("Requests")


def test_replies_have_the_fields_that_the_views_expect(open_page):
    images = np.random.default_rng(0).integers(0, 255, (40, 8, 8), dtype=np.uint8)
    page = open_page(images, ow.explore_images)
    review = page.label([3], "outlier")
    (card,) = page.ask("cards", items=[3])
    replies = {
        "Overview": page.ask("overview"),
        "Axis": page.ask("biplot", withoutFlagged=False)["x"],
        "Biplot": page.ask("biplot", withoutFlagged=True),
        "Column": page.ask("columns", names=["mean"])[0],
        "Fences": page.ask("fences", names=["mean"])[0],
        "Groups": page.ask("groups"),
        "Row": page.ask("rows", items=[3], names=["mean"])[0],
        "Card": card,
        "Ruling": card["verdicts"][0],
        "Picture": page.ask("pictures", items=[3], size=64)[0],
        "ReviewState": review,
        "Progress": page.ask("progress"),
        "Grid": page.ask("preview", how="drop"),
        "Comparison": page.ask("comparison"),
    }
    assert {name: set(reply) for name, reply in replies.items()} == {
        name: fields_of(name) for name in replies
    }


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
