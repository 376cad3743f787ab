import json

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow


@pytest.fixture
def plant():
    """300 days of three sensors. Day 7 is wild in `flow`, and day 40 in `heat`."""
    rng = np.random.default_rng(0)
    flow, heat, acid = rng.normal([[100], [60], [7]], [[5], [2], [0.1]], (3, 300))
    flow[7], heat[40] = 900, 20
    days = [f"day {day}" for day in range(300)]
    return pl.DataFrame({"day": days, "flow": flow, "heat": heat, "acid": acid})


class Page:
    """Talks to a widget as a browser would, and keeps what it is sent."""

    def __init__(self, widget):
        self.widget, self.messages = widget, []
        widget.send = lambda content, buffers=(): self.messages.append(
            (json.loads(json.dumps(content, allow_nan=False)), buffers)
        )

    def send(self, kind, buffers=(), **params):
        request = f"page:{len(self.messages)}"
        self.widget._handle_custom_msg({"id": request, "kind": kind, "params": params}, buffers)
        return self.reply_to(request)

    def wait(self):
        while self.messages[-1][0].get("work"):
            self.widget._handle_custom_msg({"id": "page:poll", "kind": "poll"}, [])

    def reply_to(self, request):
        self.wait()
        (reply,) = [entry for entry in self.messages if entry[0].get("id") == request]
        return reply

    def ask(self, kind, buffers=(), **params):
        content, parts = self.send(kind, buffers, **params)
        assert "error" not in content, content["error"]
        return unpack(content["reply"], parts)

    def error(self, kind, **params):
        return self.send(kind, **params)[0]["error"]

    def configure(self, **changes):
        return self.ask("configure", changes=changes, names=[])

    def label(self, items, verdict, since=None, **fields):
        usual = {"cause": None, "note": None, "column": None, "settle": False, "layout": 0}
        usual |= {"scope": "item", "onlyOpen": False}
        return self.ask(
            "label", items=items, verdict=verdict, since=since, ahead=5, **usual | fields
        )

    def correct(self, items, column, value=None, **fields):
        usual = {"cause": None, "note": None, "scope": "item", "settle": False, "layout": 0}
        query = {"since": None, "ahead": 5}
        return self.ask(
            "correct", items=items, column=column, value=value, **usual | query | fields
        )

    @property
    def notices(self):
        return [content for content, _ in self.messages if "notice" in content]


def unpack(value, buffers):
    if isinstance(value, list):
        return [unpack(entry, buffers) for entry in value]
    if not isinstance(value, dict):
        return value
    if "$buffer" in value:
        return np.frombuffer(buffers[value["$buffer"]], value["dtype"])
    if "$float" in value:
        return float(value["$float"])
    return {key: unpack(entry, buffers) for key, entry in value.items()}


@pytest.fixture
def open_page():
    pages = []

    def open_(data, explore=ow.explore, **options):
        pages.append(Page(explore(data, **options)))
        return pages[-1]

    yield open_
    for page in pages:
        page.widget.close()


@pytest.fixture
def page(open_page, plant):
    return open_page(plant, id="day")
