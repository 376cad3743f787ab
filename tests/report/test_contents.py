import base64
import json
import re

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.report import privacy


def embedded(html):
    """The page's data, with its arrays unpacked."""
    text = re.search(r'id="data">(.*?)</script>', html)[1]
    buffers = [base64.b64decode(buffer) for buffer in json.loads(text)["buffers"]]

    def unpack(entry):
        if "$buffer" not in entry:
            return entry
        return np.frombuffer(buffers[entry["$buffer"]], entry["dtype"])

    return json.loads(text, object_hook=unpack)["payload"]


def test_only_flagged_or_reviewed_rows_are_named(review, tmp_path):
    html = review.report("report.html").read_text("utf-8")
    assert set(re.findall(r"day (\d+)\.", html)) == {"7", "40", "100"}
    for private in ("confidential", "salary band", "lone lot", str(tmp_path), review.path.name):
        assert private not in html
    assert "3 flagged or reviewed rows" in html
    assert "295 of the other 297" in html


def test_the_sample_has_no_exact_values_times_or_input_order(review, plant):
    data = embedded(review.report_html())
    assert data["values"].reshape(3, 2)[:, 0].tolist() == plant["flow"][[7, 40, 100]].to_list()
    rows = review.screening.order[data["ranks"] - 1][3:]
    assert abs(np.corrcoef(rows, np.arange(len(rows)))[0, 1]) < 0.2

    flow = data["columns"][0]
    error = abs(flow["values"][3:] + flow["centre"] - plant["flow"].to_numpy()[rows])
    step = np.ptp(flow["domain"]) / 1000
    assert step / 10 < np.median(error) < error.max() < step

    days = (data["times"]["values"][3:].astype(float) + data["times"]["centre"]) / 86_400_000
    error = abs(days - plant["at"].cast(pl.Int32).to_numpy()[rows])
    assert 1 < np.median(error) < error.max() < 15


def test_a_small_group_has_no_summary_to_spell_out_its_rows(plant):
    plant = plant.with_columns(lot=pl.Series(["north"] * 297 + ["trial"] * 3))
    data = embedded(ow.Review(ow.screen(plant, by="lot")).report_html())
    assert data["groups"]["labels"] == ["north", "(small group)"]
    summaries = data["columns"][0] | data["fences"][0]
    for name in ("q1", "median", "q3", "lowWhisker", "highWhisker", "lower", "upper"):
        assert np.isfinite(summaries[name]).tolist() == [True, False]


def test_a_large_report_is_bounded_keeps_verdicts_and_says_so(monkeypatch):
    monkeypatch.setattr(privacy, "MOST_NAMED", 20)
    data = np.random.default_rng(0).uniform(size=(20_000, 2))
    data[:50, 0] = 100 + np.arange(50)
    review = ow.Review(ow.screen(data, methods=["quantile_range"]))
    review.label(500, "unsure")
    html = review.report_html()
    assert embedded(html)["overview"]["size"] == 20 + 5000
    assert embedded(html)["lines"][-1]["id"] == "Row 500"
    assert "Another 31 did not fit" in html
    assert "5,000 of the other 19,949" in html


def test_pictures_come_without_exif_or_absolute_paths(photos, tmp_path):
    review = ow.Review(ow.screen_images(photos))
    review.label(3, "outlier", note=f"as {photos[0]} and C:\\Users\\first\\My Photos\\1.jpg")
    html = review.report_html()
    data = embedded(html)
    assert {"…/photos/dogs/3.jpg", "…/photos/cats/4.jpg"} <= {one["id"] for one in data["lines"]}
    assert len(data["thumbnails"]) == review.screening.counts.flagged < 10
    for picture in data["thumbnails"] + data["largePictures"]:
        assert b"photographer" not in picture["bytes"].tobytes()
    assert tmp_path.name not in html
    assert "My Photos" not in html


def test_a_column_named_like_a_path_stays_whole(plant):
    names = ["/line/1/pump/flow", "/line/2/pump/flow"]
    data = plant.select(**dict.fromkeys(names, "flow"))
    columns = embedded(ow.Review(ow.screen(data)).report_html())["overview"]["columns"]
    assert [column["name"] for column in columns] == names


@pytest.mark.parametrize(
    "screening",
    [
        lambda plant: ow.screen([3, 2, 3, 4, 999]),
        lambda plant: ow.screen(plant[50:]),
        lambda plant: ow.screen(plant, methods=["mcd", "kurtosis"], exclude=[7]),
        lambda plant: ow.screen(plant).limits().apply(plant[:10]),
    ],
)
def test_any_screening_has_a_report(plant, screening):
    screened = screening(plant)
    overview = embedded(ow.Review(screened).report_html())["overview"]
    assert len(overview["flaggedItems"]) == screened.counts.flagged
    assert overview["size"] == screened.counts.total


def test_a_report_is_named_as_a_web_page(review):
    with pytest.raises(ow.InputError, match=r"\.html"):
        review.report("report.csv")
