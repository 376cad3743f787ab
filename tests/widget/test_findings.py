"""The list of findings, the cards' evidence, the gallery and the way out."""

import io
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.widget import downloads


@pytest.fixture
def cars():
    """Row 7 is ten times too light, three rows misspell their fuel, and twelve have no grip."""
    rng = np.random.default_rng(0)
    length, grip = rng.uniform(3.5, 5, 400).round(2), rng.uniform(20, 30, 400).round(1)
    weight = (400 * length - 300 + rng.normal(0, 20, 400)).round()
    fuel = rng.choice(["petrol", "diesel"], 400)
    weight[7], fuel[30:33], grip[100:112] = weight[7] / 10, "petrl", 0
    return pl.DataFrame(
        {
            "make": rng.choice(["Alder", "Birch", "Cedar"], 400),
            "model": [f"type {row}" for row in range(400)],
            "length": length,
            "weight": weight,
            "fuel": fuel,
            "grip": grip,
        }
    )


def test_each_flagged_row_is_under_one_finding(open_page, cars):
    page = open_page(cars)
    entries = page.ask("findings")
    listed = np.concatenate([entry["items"] for entry in entries])
    assert sorted(listed) == page.widget.screening.rows.filter("flagged")["row"].to_list()
    patterns = [sorted(entry["items"]) for entry in entries if entry["pattern"]]
    assert sorted(patterns) == [[30, 31, 32], list(range(100, 112))]


def test_a_card_draws_the_cell_against_what_predicts_it(open_page, cars):
    (card,) = open_page(cars).ask("cards", items=[7])
    shown, (fix,) = card["evidence"], card["fixes"]
    assert card["name"] == f"{cars[7, 'make']} type 7"
    assert (shown["x"]["label"], shown["y"]["label"]) == ("length", "weight")
    assert (*shown["odd"]["x"], *shown["odd"]["y"]) == cars["length", "weight"].row(7)
    assert shown["expected"]["y"] == float(fix["value"])
    assert float(fix["value"]) == pytest.approx(400 * cars[7, "length"] - 300, rel=0.05)
    assert set(zip(*shown["crowd"].values(), strict=True)) <= {*cars["length", "weight"].rows()}


def test_a_categorys_card_counts_its_levels(open_page, cars):
    pattern = open_page(cars).ask("cards", items=[30])[0]["pattern"]
    levels = pattern["evidence"]["levels"]
    assert {level["name"]: level["count"] for level in levels} == dict(
        cars["fuel"].value_counts().rows()
    )
    assert [level["name"] for level in levels if level["odd"]] == ["petrl"]
    assert [(fix["value"], fix["suggested"]) for fix in pattern["fixes"]] == [("petrol", True)]


def test_a_pattern_that_has_changed_meanwhile_is_not_ruled_on(open_page, cars):
    page = open_page(cars)
    page.configure(columns={"grip": False})
    with pytest.raises(AssertionError, match="settings changed"):
        page.label(list(range(100, 112)), "outlier", scope="pattern")
    assert page.widget.review.labels.is_empty()


def test_the_map_holds_the_findings_cells_and_the_gaps(open_page, cars):
    page = open_page(cars.with_columns(cars["length"].scatter(range(200, 400), None)))
    cells = page.ask("oddCells")
    mapped = {
        (int(item), name)
        for name, items in zip(
            cells["names"], np.split(cells["items"], cells["starts"][1:-1]), strict=True
        )
        for item in items
    }
    assert mapped == {*page.widget.screening.findings.drop_nulls("column")["row", "column"].rows()}
    (gaps,) = page.ask("gaps", names=["length"])
    assert gaps.tolist() == [0] * 100 + [255] * 100


def test_the_gallery_shows_sorts_and_searches_columns_of_any_type(open_page, plant):
    rows = range(300)
    data = plant.with_columns(
        pl.Series("account", [2**62 + row for row in rows]),
        pl.Series("^on$", [date(2024, 1, 1) + timedelta(row % 9) for row in rows]),
        pl.Series("wait", [timedelta(minutes=row % 7) for row in rows]),
        pl.Series("parts", [[row % 3] for row in rows]),
        pl.Series("price", [Decimal(row % 11) / 4 for row in rows]),
        pl.Series("narrow", [0.1, None, 0.3] * 100, pl.Float32),
        pl.Series("nothing", [None] * 300),
    )
    page = open_page(data, id="day")
    names = [field["name"] for field in page.ask("fields")["columns"]]
    assert {*names} == {*data.columns} - {"day"}
    (line,) = page.ask("rows", items=[3], names=data.columns[4:])
    assert line["values"] == [str(2**62 + 3), "2024-01-04", "0:03:00", "[0]", "0.75", 0.1, None]
    for name in names:
        assert sorted(page.ask("sorted", name=name, descending=True)) == list(rows)
    assert page.ask("sorted", name="flow", descending=True)[0] == 7
    assert page.ask("sorted", name="narrow", descending=False)[-1] % 3 == 1
    assert page.ask("search", text="Day 29").tolist() == [29, *range(290, 300)]
    assert len(page.ask("oddCells")["names"]) == data.width


def test_a_table_of_categories_alone_can_be_reviewed(open_page, cars):
    page = open_page(cars["make", "fuel"])
    overview = page.ask("overview")
    assert (overview["columns"], overview["screened"]) == ([], 2)
    assert page.ask("cards", items=[30, 0])[0]["fixes"][0]["value"] == "petrol"
    assert page.correct([30, 31, 32], "fuel", scope="pattern")["corrected"] == 3
    assert "numbers" in page.ask("comparison")["skipped"][0]
    assert page.configure(methods=["mcd"], flagRule="any", transform="log")["flagged"] == 3
    assert "petrl" in page.widget.review.report_html()


def test_the_cleaned_download_is_the_file_with_only_the_decided_changes(open_page, cars):
    cars.write_csv("cars.csv", separator=";", decimal_comma=True)
    page = open_page("cars.csv")
    page.correct([30], "fuel")
    page.label([7], "outlier")
    file = page.ask("cleaned", how="drop")
    lines = Path("cars.csv").read_text().splitlines()
    lines[31] = lines[31].replace("petrl", "petrol")
    assert file["name"] == "cars-cleaned.csv"
    assert file["bytes"].tobytes().decode().splitlines() == lines[:8] + lines[9:]


def test_a_large_export_goes_to_a_new_file(open_page, plant, monkeypatch):
    page = open_page(plant)
    whole = pl.read_csv(io.BytesIO(page.ask("cleaned", how="drop")["bytes"].tobytes()))
    monkeypatch.setattr(downloads, "LARGEST_DOWNLOAD", 100)
    places = [page.ask("cleaned", how="drop")["savedAt"] for _ in range(2)]
    assert places == ["data-cleaned.csv", "data-cleaned-2.csv"]
    assert pl.read_csv(places[1]).equals(whole)


def test_an_image_set_shows_no_constant_statistic_and_exports_a_folder(open_page):
    rng = np.random.default_rng(0)
    for number in range(30):
        path = Path("photos", ("cat", "dog")[number % 2], f"{number:02}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(60, 200, (24, 24, 3), np.uint8)).save(path)
    page = open_page("photos", ow.explore_images)
    overview, frame = page.ask("overview"), page.widget.screening.dataset.frame
    assert all(frame[column["name"]].n_unique() > 1 for column in overview["columns"])
    assert [repair["name"] for repair in overview["repairs"]] == ["drop", "impute"]
    assert page.ask("cards", items=[0])[0]["fixes"][0]["choices"] == ["cat", "dog"]
    page.correct([0], "class", "dog")
    page.label([1], "outlier")
    saved = Path(page.ask("cleaned", how="drop")["savedAt"])
    assert saved == Path("photos-cleaned")
    assert (len([*saved.glob("cat/*")]), (saved / "dog/00.png").exists()) == (13, True)


def test_a_yolo_set_is_exported_under_its_folders_name(open_page):
    Path("shop/images").mkdir(parents=True)
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 255, (5, 24, 24), "u1")):
        Image.fromarray(pixels).save(f"shop/images/{number}.png")
    Path("shop/labels").mkdir()
    Path("shop/labels/0.txt").write_text("0 0.5 0.5 0.4 0.4\n")
    Path("shop/data.yaml").write_text("train: images\nnames: [hat]\n")
    page = open_page("shop/data.yaml", ow.explore_images)
    assert page.ask("cleaned", how="drop")["savedAt"] == "shop-cleaned"


def test_an_image_set_speaks_of_no_fences_and_no_infinite_variance(open_page):
    images = np.random.default_rng(0).integers(0, 255, (60, 16, 16), np.uint8)
    page = open_page(images, ow.explore_images)
    page.label([1], "outlier")
    comparison = page.ask("comparison")
    said = str([comparison, page.ask("progress"), page.ask("cards", items=[1])])
    assert len(comparison["methods"]) > 1
    assert not [word for word in ("Fences", "inf", "(none)") if word in said]


def test_a_dates_card_shows_where_the_others_lie(open_page, plant):
    offsets = np.random.default_rng(0).integers(0, 99, 299).tolist()
    days = [date(1970, 1, 2), *(date(2024, 1, 1) + timedelta(offset) for offset in offsets)]
    shown = open_page(plant.with_columns(sold=pl.Series(days))).ask("cards", items=[0])[0][
        "evidence"
    ]
    assert (shown["x"]["label"], shown["odd"].tolist()) == ("sold", [86_400_000])
    assert shown["counts"].sum() == 299


def test_a_patterns_line_has_all_the_members_that_its_sentence_counts(open_page, cars):
    page = open_page(cars.with_columns(cars["fuel"].scatter([100, 101], "petrl")))
    entries = [entry for entry in page.ask("findings") if entry["pattern"]]
    members = [sorted([*entry["items"], *entry["others"]]) for entry in entries]
    assert sorted(members) == [[30, 31, 32, 100, 101], list(range(100, 112))]


def test_a_separate_group_can_be_split_off(open_page):
    rng = np.random.default_rng(0)
    truck = np.arange(500) < 40
    sizes = np.where(truck[:, None], [12_000, 9], [1400, 4]) * rng.normal(1, 0.05, (500, 2))
    kinds = pl.Series("axles", np.where(truck, "three", "two"))
    page = open_page(pl.DataFrame(sizes, ["weight", "length"]).with_columns(kinds))
    pattern = page.ask("cards", items=[0])[0]["pattern"]
    assert (pattern["split"], pattern["fixes"]) == ("axles", [])
    assert page.configure(by=["axles"])["flagged"] < 5


def test_a_card_lists_draws_and_corrects_the_cell_that_its_reason_names(open_page):
    """The largest value fits the others in its row, so that it has no share of the oddness."""
    rng = np.random.default_rng(0)
    size = rng.normal(10, 1, (400, 1))
    values = np.hstack([size + rng.normal(0, 0.01, (400, 4)), rng.normal(10, 1, (400, 8))])
    values[7] *= [900] * 4 + [3] * 8
    (card,) = open_page(pl.DataFrame(values)).ask("cards", items=[7])
    first, shown = card["shares"][0], card["evidence"]
    assert card["reason"].startswith(f"{first['column']} is")
    assert card["fixes"][0]["column"] == shown["y"]["label"] == first["column"]
    assert shown["expected"]["y"] == float(first["expected"])


def test_zeros_get_a_short_line_a_column_and_can_be_blanked_however_many(open_page):
    values = np.random.default_rng(0).normal(100, 10, (600, 3))
    values[:10, 0] = values[10:30, 1] = values[200:500, 2] = 0
    page = open_page(pl.DataFrame(values, ["pulse", "sugar", "insulin"]))
    lines = {each["where"]: len(each["items"]) for each in page.ask("findings") if each["pattern"]}
    assert lines == {"in pulse": 10, "in sugar": 20, "in insulin": 300}
    (card,) = page.ask("cards", items=[300])
    assert [fix["column"] for fix in card["pattern"]["fixes"]] == ["insulin"]


def test_a_model_that_comes_back_still_names_its_row(open_page, cars):
    data = cars.with_columns(
        make=pl.lit("Alder"), model=pl.format("type {}", pl.int_range(400) % 280)
    )
    assert open_page(data).ask("cards", items=[7])[0]["name"] == "Alder type 7"


def test_a_draft_follows_its_row_into_other_data_and_another_widget(open_page, cars):
    page = open_page(cars, labels="verdicts.jsonl", reviewer="first")
    for item, draft in [(7, {"note": "scale"}), (8, {"note": "ask"}), (8, None), (9, {"note": ""})]:
        page.ask("keepDraft", layout=0, items=[item], draft=draft)
    page.widget.screening = ow.screen(cars.reverse())
    assert page.ask("drafts") == [{"item": 392, "draft": {"note": "scale"}}]

    def found(data, reviewer):
        drafts = open_page(data, labels="verdicts.jsonl", reviewer=reviewer).ask("drafts")
        return [each["item"] for each in drafts]

    assert found(cars[5:], "first") == [2]
    assert found(cars[8:], "first") == found(cars, "second") == []
    assert not Path("verdicts.jsonl").exists()


def test_a_draft_outlasts_the_page_where_no_cache_can_be_written(open_page, cars, monkeypatch):
    Path("taken").touch()
    monkeypatch.setenv("OUTLIER_WIDGET_CACHE", "taken")
    page = open_page(cars)
    page.ask("keepDraft", layout=0, items=[7], draft={"note": "scale"})
    assert page.ask("drafts") == [{"item": 7, "draft": {"note": "scale"}}]


def test_columns_come_by_their_findings_which_are_counted_once(open_page, cars):
    page = open_page(cars.with_columns(cars["length"].scatter([200, 300], [40, 50])))
    cells, screening = page.ask("oddCells"), page.widget.screening
    found = screening.findings.drop_nulls("column").unique(["row", "column"])
    expected = dict(found["column"].value_counts().rows())
    assert cells["names"][0] == "length"
    assert set(cells["names"][: len(expected)]) == expected.keys() >= {"weight", "fuel", "grip"}
    outside = {each["name"]: each["outliers"] for each in page.ask("overview")["columns"]}
    for name, inside in zip(cells["names"], cells["inside"], strict=True):
        assert inside + outside.get(name, 0) == expected.get(name, 0)


def test_a_card_says_which_members_it_cannot_draw_and_lists_blameless_columns(open_page, cars):
    wider = cars.with_columns(
        pl.when(pl.int_range(400).is_between(100, 111)).then(0).otherwise("weight").alias("weight"),
        length=cars["length"].scatter([100, 101], None),
        grip=np.random.default_rng(1).uniform(20, 30, 400),
        seats=pl.int_range(400) % 3 + 4,
    )
    lone, member = open_page(wider).ask("cards", items=[7, 105])
    assert [share["column"] for share in lone["shares"]][:2] == ["weight", "length"]
    assert len(lone["shares"]) == 4
    shown = member["pattern"]["evidence"]
    assert (len(shown["odd"]["x"]), shown["note"]) == (10, "Not drawn: 2 with no length.")


def test_a_repeated_row_is_shown_beside_its_copy_and_no_cell_is_blamed(open_page, plant):
    data = pl.concat([plant, plant[50].with_columns(day=pl.lit("day 300"))])
    (card,) = open_page(data.select("flow", "heat", "acid", "day")).ask("cards", items=[300])
    assert (card["kind"], card["column"], card["fixes"]) == ("duplicate", None, [])
    shown = card["pattern"]["evidence"]
    assert shown["ids"] == ["Row 50", "Row 300"]
    flow = str(plant[50, "flow"])
    assert shown["lines"][:2] == [["day", "day 50", "day 300"], ["flow", flow, flow]]


def test_the_kernel_says_which_plots_apply(open_page, cars):
    images = np.random.default_rng(0).integers(0, 255, (40, 8, 8), dtype=np.uint8)
    pages = [
        open_page(cars),
        open_page(cars.with_row_index("at"), time="at"),
        open_page(images, ow.explore_images, classes=[0, 1] * 20),
    ]
    assert [page.ask("overview")["plots"] for page in pages] == [
        ["Biplot", "Cells"],
        ["Run chart", "Biplot", "Cells"],
        ["Biplot"],
    ]


def test_the_time_on_offer_takes_a_clock_that_is_written_with_dots(open_page, cars):
    hours = pl.lit(date(2024, 3, 10)).cast(pl.Datetime) + pl.duration(hours=pl.int_range(400))
    data = cars.with_columns(day=hours.dt.strftime("%d/%m/%Y"), hour=hours.dt.strftime("%H.%M.%S"))
    assert open_page(data).ask("overview")["timeCandidate"] == ["day", "hour"]


def test_a_patterns_examples_come_oddest_first(open_page, plant):
    zeros = pl.when(pl.int_range(300) % 25 == 3).then(0).otherwise("heat")
    page = open_page(plant.with_columns(heat=zeros))
    for card in page.ask("cards", items=[3] * 5):
        ranks = page.widget.screening.rank[[each["item"] for each in card["pattern"]["examples"]]]
        assert len(ranks) == 3
        assert ranks.tolist() == sorted(ranks)


def test_a_category_out_of_place_is_counted_among_the_rows_like_it(open_page, plant):
    line = np.resize(["A", "B"], 300)
    heat = plant["heat"].clip(55) + 30 * (line == "B") * (np.arange(300) != 101)
    fuel = np.where((line == "A") | (np.arange(300) == 151), "gas", "oil")
    page = open_page(plant.with_columns(heat=heat, line=line, fuel=fuel))
    (card,) = page.ask("cards", items=[151])
    assert (card["kind"], card["column"]) == ("unexpected category", "fuel")
    assert card["evidence"]["caption"].startswith("fuel where ")
    assert [each["name"] for each in card["evidence"]["levels"]] == ["oil", "gas"]
