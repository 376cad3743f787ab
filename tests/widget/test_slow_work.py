import threading
import time

import pytest

from outlier_widget.screening import Screening
from outlier_widget.support.progress import steps
from outlier_widget.widget import backlog

CHANGE = {"changes": {"methods": ["pcout"]}, "names": []}


@pytest.fixture
def gate(monkeypatch):
    """Holds a change of settings half way, in a step that cannot be stopped."""
    opened, usual = threading.Event(), Screening.with_settings

    def held(screening, **changes):
        changed = usual(screening, **changes)
        for step in steps(range(2), "Refitting"):
            if step:
                opened.wait(60)
                break
        return changed

    monkeypatch.setattr(Screening, "with_settings", held)
    monkeypatch.setattr(backlog, "PATIENCE_SECONDS", 0.01)
    yield opened
    opened.set()


def post(page, request, kind, **params):
    page.widget._handle_custom_msg({"id": request, "kind": kind, "params": params}, [])


def begin(page):
    post(page, "slow", "configure", **CHANGE)
    while page.messages[-1][0]["work"] != {"title": "Refitting", "share": 0.5}:
        post(page, "page:poll", "poll")


def test_slow_work_reports_its_share_and_later_requests_wait_their_turn(page, gate):
    begin(page)
    post(page, "later", "pythonLine")
    gate.set()
    assert "pcout" in page.reply_to("later")[0]["reply"]
    assert [content["id"] for content, _ in page.messages if "id" in content] == ["slow", "later"]
    assert page.widget.screening.settings.methods == ("pcout",)


def test_cancelling_keeps_the_earlier_result_even_if_the_work_goes_on_to_its_end(page, gate):
    earlier, threads = page.widget.screening, set(threading.enumerate())
    begin(page)
    (worker,) = set(threading.enumerate()) - threads
    post(page, "page:cancel", "cancel")
    assert page.reply_to("slow")[0]["cancelled"]
    assert page.label([7], "outlier")["outliers"] == 1
    gate.set()
    worker.join(60)
    assert page.widget.screening is page.widget.review.screening is earlier


def test_a_verdict_behind_slow_work_is_saved_though_the_page_has_gone(page, gate):
    begin(page)
    page.reply_to = lambda _: ({"reply": None}, [])
    page.label([7], "outlier")
    gate.set()
    for _ in range(3000):
        if page.widget.review.confirmed:
            break
        time.sleep(0.01)
    assert page.widget.review.confirmed == [7]
