"""One new file among the detectors, and no other change, reaches every part of the product."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.detectors import catalogue, table
from outlier_widget.tables import scan
from tests.widget.conftest import Page

UNLUCKY = [5, 170, 290]


@pytest.fixture(autouse=True)
def toy_detector(monkeypatch):
    monkeypatch.setattr(table, "__path__", [*table.__path__, str(Path(__file__).parent / "toy")])
    catalogue.catalogue.cache_clear()
    yield
    catalogue.catalogue.cache_clear()


def flats(count=300):
    rng = np.random.default_rng(0)
    floor = np.round(rng.uniform(1, 25, count), 3)
    floor[UNLUCKY] = 13
    return pl.DataFrame({"floor": floor, "rent": rng.uniform(700, 900, count)})


def test_it_reaches_the_frames():
    screening = ow.screen(flats())
    worst = screening.rows.sort("rank").head(3)
    assert worst["row", "kind", "reason", "pattern"].rows() == [
        (row, "unlucky", "Bad luck", 0) for row in UNLUCKY
    ]
    assert screening.findings["row", "column", "value", "expected"].rows() == [
        (row, "floor", "13", "14") for row in UNLUCKY
    ]
    assert screening.patterns["description"].to_list() == ["3 rows have a floor of 13"]


def test_it_reaches_saved_limits():
    ow.screen(flats()).limits().save("limits.json")
    batch = ow.Limits.load("limits.json").apply({"floor": [12, 13], "rent": [800, 800]})
    assert batch.rows["kind"].to_list() == [None, "unlucky"]


def test_it_reaches_a_stream_with_one_pattern_over_all_batches(monkeypatch):
    monkeypatch.setattr(scan, "CELLS_PER_BATCH", 1)
    monkeypatch.setattr(scan, "CELLS_HELD_WHOLE", 1)
    screening = ow.screen(pl.concat([flats(9000), flats(9000).reverse()]).lazy())
    found = screening.findings.filter(kind="unlucky")
    assert {*UNLUCKY, *(17_999 - row for row in UNLUCKY)} <= set(found["row"])
    assert screening.patterns.filter(kind="unlucky")["pattern", "count"].rows() == [
        (found["pattern"].unique().item(), found.height)
    ]


def test_it_reaches_the_widget_and_the_report():
    page = Page(ow.explore(flats()))
    assert page.ask("cards", items=[5])[0]["reason"] == "Bad luck"
    assert "Bad luck" in page.widget.review.report("flats.html").read_text()
    page.widget.close()


def test_its_pattern_stays_accepted():
    accepted = ow.screen(flats()).with_settings(accepted=UNLUCKY[:2])
    accepted.limits().save("limits.json")
    assert not accepted.flagged.any()
    assert not ow.Limits.load("limits.json").apply(flats()).flagged.any()
    assert ow.screen(flats(), accepted=UNLUCKY[:1]).counts.flagged == 3


def test_limits_that_need_an_absent_detector_are_refused(monkeypatch):
    ow.screen(flats()).limits().save("limits.json")
    monkeypatch.setattr(table, "__path__", table.__path__[:-1])
    catalogue.catalogue.cache_clear()
    with pytest.raises(ow.InputError, match="lacks: 'unlucky'"):
        ow.Limits.load("limits.json")
