"""What the plots, the run chart and the pictures are sent."""

import io
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.views.axes import COLUMN_REACH, drawn_axis

RANDOM = np.random.default_rng(0)
YELLOW = (255, 210, 63)


def in_units(axis):
    scale, drawn = axis["scale"], axis["values"].astype(float) + axis["centre"]
    return scale["origin"] + (scale["knee"] * np.sinh(drawn) if scale["knee"] else np.exp(drawn))


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.standard_cauchy(3000),
        RANDOM.lognormal(5, 2, 3000),
        1000 + RANDOM.standard_cauchy(3000),
        -RANDOM.lognormal(0, 2, 30_000) * 1e-9,
        RANDOM.lognormal(0, 3, 3000) * (RANDOM.random(3000) < 0.08),
    ],
    ids=["signed", "positive", "far from zero", "tiny", "mostly zero"],
)
def test_long_tails_get_a_log_scale_that_holds_them_and_keeps_the_units(values):
    axis = drawn_axis("x", values, COLUMN_REACH)
    np.testing.assert_allclose(in_units(axis), values, rtol=1e-4, atol=axis["scale"]["knee"] / 1e5)
    low, high = axis["domain"]
    assert np.mean((axis["values"] < low) | (axis["values"] > high)) < 0.002


@pytest.mark.parametrize(
    "values",
    [RANDOM.normal(size=3000), RANDOM.exponential(size=3000), np.r_[RANDOM.random(400), 1e9, 1e8]],
    ids=["normal", "exponential", "two wild values"],
)
def test_other_columns_stay_linear(values):
    assert drawn_axis("x", values, COLUMN_REACH)["scale"] is None


def test_log_scale_names_the_columns_it_changed_and_redraws_them(open_page, plant):
    cost = np.random.default_rng(1).lognormal(3, 0.6, 300)
    page = open_page(plant.with_columns(cost=cost))
    assert page.ask("columns", names=["cost"])[0]["scale"] is None
    assert page.configure(transform="log")["transformed"] == ["cost"]
    logged, plain = page.ask("columns", names=["cost", "heat"])
    np.testing.assert_allclose(in_units(logged), cost, rtol=1e-5)
    assert plain["scale"] is None


def test_long_tails_do_not_crowd_the_biplot_into_its_middle():
    values = np.random.default_rng(2).standard_cauchy((3000, 6))
    found = ow.screen(values).biplot()
    assert np.abs(found.x).max() < 20 * np.abs(found.x).mean()


def test_any_column_gives_levels_that_hold_what_they_name(open_page, plant):
    lots = [
        None if row % 50 == 0 else f"lot {row % 7 if row % 2 else row % 40}" for row in range(300)
    ]
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 10, 26), eager=True)
    rain = np.where(np.arange(300) % 10, 0.0, np.arange(300))
    frame = plant.with_columns(lot=pl.Series(lots), at=days, shift=np.arange(300) % 3, rain=rain)
    page = open_page(frame)

    def named(column):
        found = page.ask("banding", name=column)
        assert np.bincount(found["codes"]).tolist() == found["counts"]
        return [found["names"][code] for code in found["codes"]]

    assert named("shift") == [str(row % 3) for row in range(300)]
    for lot, name in zip(lots, named("lot"), strict=True):
        assert name == "(empty)" if lot is None else name == lot or name.endswith(" others")
    for column, read in (("flow", float), ("rain", float), ("at", str)):
        names = named(column)
        assert len(set(names)) == 5
        for value, name in zip(map(read, frame[column]), names, strict=True):
            match name.split():
                case ["under" | "before", high]:
                    assert value < read(high)
                case ["from", low]:
                    assert value >= read(low)
                case [low, "to", high]:
                    assert read(low) <= value < read(high)
                case _:
                    pytest.fail(name)


@pytest.fixture
def stations():
    """Two stations by the hour, shuffled. In the south, flow sticks from hour 300 to hour 359."""
    random, hours = np.random.default_rng(0), np.arange(600)
    at = [datetime(2024, 5, 1) + timedelta(hours=int(hour)) for hour in hours]
    flow = 10 + 3 * np.sin(hours * np.pi / 12) + random.normal(0, 0.3, (2, 600))
    flow[1, 300:360] = flow[1, 300]
    frame = pl.DataFrame(
        {"at": at * 2, "site": ["north"] * 600 + ["south"] * 600, "flow": flow.ravel()}
    )
    return frame.sample(fraction=1, shuffle=True, seed=0)


def test_the_timeline_is_each_series_in_order_with_its_band_and_episodes(open_page, stations):
    page = open_page(stations, time="at", by="site")
    line = page.ask("timeline")
    ordered = stations[line["items"].astype(int)]
    assert ordered.equals(stations.sort("site", "at"))
    assert line["times"].tolist() == ordered["at"].dt.epoch("ms").to_list()
    assert (line["starts"].tolist(), line["step"], line["joined"]) == ([0, 600, 1200], 3.6e6, True)

    (band,) = page.ask("bands", names=["flow"])
    flow = stations["flow"].to_numpy() - band["centre"]
    assert np.mean((band["lower"] <= flow) & (flow <= band["upper"])) > 0.95
    assert np.median(band["upper"] - band["lower"]) < 6

    (episode,) = page.ask("episodes")
    hours = [(episode[end] - line["times"][0]) / 3.6e6 for end in ("from", "to")]
    assert hours in ([300, 359], [301, 359])
    (card,) = page.ask("cards", items=[episode["item"]])
    assert card["pattern"]["evidence"]["columns"] == episode["columns"] == ["flow"]


def test_a_plain_time_axis_is_offered_taken_and_given_up(open_page, stations):
    page = open_page(stations.filter(site="south").sort("at"))
    assert page.ask("overview")["timeCandidate"] == "at"
    overview = page.configure(time="at")
    assert (overview["time"], overview["timeCandidate"]) == ("at", None)
    assert page.widget.screening.patterns["kind"].to_list() == ["stuck"]
    assert page.configure(time=None)["timeCandidate"] == "at"


@pytest.mark.parametrize(
    "box",
    [
        [20, 10, 40, 30],
        [90, 10, 110, 30],
        [-30, -30, -10, -10],
        [30, 5, 30.2, 40],
        [900, 9, 990, 20],
    ],
    ids=["inside", "off the edge", "before the corner", "sliver", "far away"],
)
def test_a_box_is_shown_on_its_picture_wherever_it_lies(open_page, box):
    pixels = np.random.default_rng(0).integers(0, 40, (12, 48, 64, 3), np.uint8)
    pixels[..., 2] += 200
    boxes = [[box, [1, 1, 9, 9]]] + [[]] * 11
    page = open_page(list(pixels), ow.explore_images, boxes=boxes, cache=False)

    (close,) = page.ask("pictures", items=[12], size=96, whole=False)
    shown = np.asarray(Image.open(io.BytesIO(close["bytes"])))
    assert (shown == YELLOW).all(axis=2).sum() > 10
    assert np.mean(shown[..., 2] > 190) > 0.03

    (whole,) = page.ask("pictures", items=[12], size=640, whole=True)
    assert np.array_equal(Image.open(io.BytesIO(whole["bytes"])), pixels[0])
    assert [each["item"] for each in whole["boxes"]] == [12, 13]
    np.testing.assert_allclose(np.multiply(whole["boxes"][0]["corners"], [64, 48] * 2), box, 1e-6)


def test_a_picture_at_full_size_keeps_its_noise(open_page):
    pixels = np.random.default_rng(0).normal(128, 4, (3, 300, 2500, 3)).astype(np.uint8)
    page = open_page(list(pixels), ow.explore_images, cache=False)
    (picture,) = page.ask("pictures", items=[0], size=8192, whole=True)
    shown = np.asarray(Image.open(io.BytesIO(picture["bytes"])))
    assert np.corrcoef(shown.ravel(), pixels[0].ravel())[0, 1] > 0.85
