import base64
import json
import re
from html import unescape

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.report import privacy
from outlier_widget.views.axes import PADDING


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


def test_patterns_and_corrections_are_listed_with_their_verdicts(plant):
    fuel = pl.Series("fuel", ["petrl"] * 3 + ["petrol"] * 147 + ["diesel"] * 150)
    review = ow.Review(ow.screen(plant.with_columns(fuel), id="day"))
    pattern = review.screening.patterns.row(by_predicate=pl.col("column") == "fuel", named=True)
    review.label_pattern(pattern["pattern"], "normal")
    review.correct(7, "flow", 90.5)
    page = review.report_html()
    words = {
        title: unescape(re.sub("<[^>]+>", " ", body)).split()
        for title, body in re.findall(r"<h2>(\w+)(.*?)</section>", page, re.S)
    }
    assert "Misspelt category 3 1 0 False alarm 3" in " ".join(words["Findings"])
    assert f"{pattern['description']} False alarm 3" in " ".join(words["Patterns"])
    assert "flow 9000.125 90.5" in " ".join(words["Corrections"])
    assert words["Verdicts"].count("False") == 1


def test_the_sample_has_no_exact_values_times_or_input_order(review, plant):
    data = embedded(review.report_html())
    assert data["values"].reshape(3, 2)[:, 0].tolist() == plant["flow"][[7, 40, 100]].to_list()
    rows = review.screening.order[data["ranks"] - 1][3:]
    assert abs(np.corrcoef(rows, np.arange(len(rows)))[0, 1]) < 0.2

    flow = data["columns"][0]
    error = abs(flow["values"][3:] + flow["centre"] - plant["flow"].to_numpy()[rows])
    assert 1e-3 < np.median(error) < error.max() < 0.1

    line = data["timeline"]
    days = line["times"][np.argsort(line["items"])][3:] / 86_400_000
    error = abs(days - plant["at"].cast(pl.Int32).to_numpy()[rows])
    assert 1 < np.median(error) < error.max() < 15


def numbers_of(data):
    """Every number that a report gives of its first column, and what follows from its fences."""
    column, fences = data["columns"][0], data["fences"][0]
    centred = np.concatenate([column["values"], column["domain"], column["bulk"], [0]])
    low, high = column["bulk"]
    pad = (high - low) * PADDING / (1 + 2 * PADDING)
    lower, upper = (fences[side][np.isfinite(fences[side])] for side in ("lower", "upper"))
    return np.concatenate(
        [
            np.r_[centred.astype(float), low + pad, high - pad] + column["centre"],
            *(column[name] for name in ("q1", "median", "q3", "lowWhisker", "highWhisker")),
            (4 * lower + 3 * upper) / 7,
            (3 * lower + 4 * upper) / 7,
        ]
    )


@pytest.mark.parametrize("size", [1, 5, 9, 10, 19, 39])
def test_no_unflagged_value_can_be_read_from_any_groups_plot(size):
    # With 19 or 39 values the quartiles and the fences' quantiles are values themselves.
    pay = np.random.default_rng(size).uniform(3000, 6000, 39 + size)
    table = pl.DataFrame({"team": ["large"] * 39 + ["other"] * size, "pay": pay})
    screening = ow.screen(table, by="team", methods=["quantile_range"])
    assert screening.counts.flagged == 0
    data = embedded(ow.Review(screening).report_html())
    assert np.nanmin(abs(numbers_of(data)[:, None] - pay)) > 0.005
    assert data["groups"]["labels"] == ["large", "other" if size >= 10 else "(small group)"]
    column = data["columns"][0]
    assert np.isfinite(column["median"]).tolist() == [True, size >= 10]
    drawn = [column[name][0] for name in ("q1", "median", "q3")]
    assert drawn == pytest.approx(np.quantile(pay[:39], [0.25, 0.5, 0.75]), abs=200)


def test_blended_values_depend_on_the_means_of_their_runs_alone():
    values, groups = np.arange(40.0) ** 2, np.arange(40) // 20
    moved = values.copy()
    moved[[5, 9, 20, 21]] += [2, -2, -3, 3]
    assert privacy.blended(moved, groups) == pytest.approx(privacy.blended(values, groups))


def test_an_outlier_in_a_small_group_does_not_quote_the_rest(plant):
    plant = plant.with_columns(lot=pl.Series(["north"] * 3 + ["trial"] * 9 + ["north"] * 288))
    screening = ow.screen(plant, by="lot", threshold="iqr")
    html = ow.Review(screening).report_html()
    card = next(card for card in embedded(html)["cards"] if card["id"] == "Row 7")
    assert {share["expected"] for share in card["shares"]} == {""}
    assert not re.search(r"\d", card["reason"])
    assert screening.reasons([7])[0] not in html


def test_a_categorys_evidence_counts_only_the_levels_that_its_card_names(plant):
    fuel = pl.Series("fuel", ["petrl"] * 3 + ["petrol"] * 147 + ["kerosene"] * 150)
    html = ow.Review(ow.screen(plant.select("flow", fuel))).report_html()
    (pattern,) = [each for each in embedded(html)["patterns"].values() if each["column"] == "fuel"]
    counts = {level["name"]: level["count"] for level in pattern["evidence"]["levels"]}
    assert counts == {"petrl": 3, "petrol": 147}
    assert "kerosene" not in html


def test_notes_and_ids_that_look_like_paths_are_left_alone(plant):
    note = "Reads 900 /h, should be about 100 m3/h"
    plant = plant.with_columns(day=pl.format("/site1/line0/dev/{}", pl.int_range(300)))
    review = ow.Review(ow.screen(plant, id="day"))
    review.label(7, "outlier", note=note)
    html = review.report_html()
    card = embedded(html)["cards"][0]
    assert (card["id"], embedded(html)["rulings"]["0"][0]["note"]) == ("/site1/line0/dev/7", note)
    assert f"<span>{note}</span>" in html
    assert "<td>/site1/line0/dev/7</td>" in html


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
    review.label(3, "outlier", note="black")
    html = review.report_html()
    data = embedded(html)
    assert {"…/photos/dogs/3.jpg", "…/photos/cats/4.jpg"} <= {one["id"] for one in data["lines"]}
    assert len(data["thumbnails"]) == review.screening.counts.flagged < 10
    for picture in data["thumbnails"] + data["largePictures"]:
        assert b"photographer" not in picture["bytes"].tobytes()
    assert tmp_path.name not in html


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
    others = screened.counts.total - screened.counts.flagged
    assert overview["size"] == screened.counts.flagged + others * (others >= 10)


def test_a_report_is_named_as_a_web_page(review):
    with pytest.raises(ow.InputError, match=r"\.html"):
        review.report("report.csv")


def test_every_box_of_a_flagged_picture_is_drawn():
    pixels = np.random.default_rng(0).integers(0, 255, (20, 32, 32), np.uint8)
    boxes = [[[2, 2, 12, 12], [16, 16, 28, 28]]] * 19 + [[[2, 2, 12, 12], [40, 2, 50, 12]]]
    screening = ow.screen_images(pixels, boxes=boxes)
    assert screening.order[0] == 59
    picture = embedded(ow.Review(screening).report_html())["largePictures"][0]
    assert [(box["item"], box["corners"][0]) for box in picture["boxes"]] == [
        (None, 2 / 32),
        (0, 40 / 32),
    ]


def test_the_tables_account_for_rows_that_another_finding_or_check_flags():
    values = np.random.default_rng(0).normal(100, 10, (600, 3))
    values[:10, 0] = values[5:300, 1] = 0
    frame = pl.DataFrame(values, ["pulse", "sugar", "age"])
    review = ow.Review(ow.screen(frame.with_columns(twice=2 * pl.col("age"))))
    review.label(range(10), "outlier")
    page = review.report_html()
    assert "5 under another finding" in page
    compared = review.screening.compare([*review.screening.method_flags, "mahalanobis", "pcout"])
    beyond = review.screening.flagged & ~np.any(list(compared.flags.values()), axis=0)
    assert f"Other checks flag {beyond.sum()} more" in page
    assert ">-inf<" not in page
