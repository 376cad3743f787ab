import csv
import io
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.tables.files.writing import table_bytes

FORMULAS = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1", " =1"]
OTHER_TEXT = ["{=1+1}", "https://example.org", "<r><t>x</t></r>", "007", "-5", "a;=1", "Köln"]


def test_the_audit_has_each_flagged_or_reviewed_item(plant, open_review):
    review = open_review(plant, id="day")
    review.label(3, "outlier", "measurement", "spike")
    review.label(20, "normal")
    audit = review.audit()
    assert set(audit["row"]) == {20, *review.screening.rows.filter("flagged")["row"]}
    assert audit["rank"].is_sorted()
    line = audit.row(by_predicate=pl.col("id") == "day 3", named=True)
    assert "flow" in line["reason"]
    assert (line["cause"], line["note"], line["reviewer"]) == ("measurement", "spike", "first")
    assert set(audit["status"]) == {"current", "unreviewed"}
    assert pl.read_parquet(review.export("audit.parquet")).equals(audit)
    assert pl.read_excel(review.export("audit.xlsx"))["id"].equals(audit["id"])


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_an_empty_audit_is_written(plant, open_review, kind):
    review = open_review(plant[20:], methods=["quantile_range"])
    assert review.audit().is_empty()
    assert review.export(f"audit.{kind}").stat().st_size > 0


def test_text_stays_text_in_excel():
    texts = FORMULAS + OTHER_TEXT
    content = table_bytes(pl.DataFrame({"=2+2": texts}), "xlsx")
    cells = openpyxl.load_workbook(io.BytesIO(content)).active["A"]
    assert [cell.value for cell in cells] == ["=2+2", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_text_stays_text_in_csv():
    content = table_bytes(pl.DataFrame({"=2+2": FORMULAS + OTHER_TEXT, "x": -1.5}), "csv")
    texts, numbers = zip(*csv.reader(io.StringIO(content.decode("utf-8-sig"))), strict=True)
    assert texts == (*("'" + text for text in ["=2+2", *FORMULAS]), *OTHER_TEXT)
    assert set(numbers[1:]) == {"-1.5"}


def test_nothing_overwrites_the_input_or_any_verdicts(plant, open_review):
    plant.write_csv("plant.csv")
    Path("link.csv").hardlink_to("plant.csv")
    open_review(plant, "theirs.csv").label(1, "normal")
    review = open_review("plant.csv", "unwritten.csv")
    before = {path: path.read_bytes() for path in Path.cwd().glob("*.csv")}
    for name in ["plant.csv", "./link.csv", "theirs.csv", "unwritten.csv"]:
        for write in (review.export, review.report):
            with pytest.raises(ow.InputError, match="would overwrite"):
                write(name)
    assert {path: path.read_bytes() for path in Path.cwd().glob("*.csv")} == before


@pytest.mark.parametrize(("name", "message"), [("a.txt", r"\.xlsx"), ("no/a.csv", "Cannot write")])
def test_a_bad_target_is_a_clear_error(plant, open_review, name, message):
    with pytest.raises(ow.InputError, match=message):
        open_review(plant).export(name)
    assert list(Path.cwd().iterdir()) == []


@pytest.mark.parametrize(
    "source",
    [
        lambda: "parts",
        lambda: ["parts/a.parquet", "parts/b.parquet"],
        lambda: ow.read_table("parts/a.parquet"),
        lambda: pl.read_parquet("parts/a.parquet").to_pandas(),
    ],
)
def test_an_export_never_replaces_data_however_it_was_read(plant, open_review, source):
    Path("parts").mkdir()
    plant[:40].write_parquet("parts/a.parquet")
    plant[40:].write_parquet("parts/b.parquet")
    with pytest.raises(ow.InputError, match=r"would overwrite|part of the input"):
        open_review(source()).export("parts/a.parquet")
    assert pl.read_parquet("parts").equals(plant)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.html"])
def test_only_our_own_output_is_replaced(plant, open_review, name):
    review = open_review(plant)
    write = review.report if name == "a.html" else review.export
    before = write(name).read_bytes()
    review.label(3, "outlier")
    assert write(name).read_bytes() != before
    theirs = {"a.xlsx": plant.write_excel, "a.parquet": plant.write_parquet}
    theirs.get(name, plant.write_csv)(name)
    with pytest.raises(ow.InputError, match="did not make"):
        write(name)
