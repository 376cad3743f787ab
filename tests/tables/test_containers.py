"""Parquet, Arrow and packed files."""

import gzip

import pytest
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import read_table
from tests.tables.samples import CLEAN


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", b"PAR1 cut short"),
        ("a.xlsx", b"PK\x03\x04 cut short"),
        ("a.csv.gz", b"not gzip"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9),
    ],
    ids=range(4),
)
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)


def test_other_containers(tmp_path):
    (tmp_path / "parts").mkdir()
    CLEAN[:1].write_parquet(tmp_path / "parts" / "0.parquet")
    CLEAN[1:].write_parquet(tmp_path / "parts" / "1.parquet")
    CLEAN.write_parquet(tmp_path / "run[1].parquet")
    CLEAN.write_ipc(tmp_path / "a.feather")
    CLEAN.write_csv(tmp_path / "text.xls", separator="\t")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.write_csv().encode()))
    for name in ("parts", "run[1].parquet", "a.feather", "text.xls", "a.csv.gz"):
        assert_frame_equal(read_table(tmp_path / name), CLEAN)
    with pytest.raises(InputError, match=r"no file absent\.csv"):
        read_table("absent.csv")


def test_a_partitioned_folder_keeps_its_key_and_skips_hidden_files(tmp_path):
    for site in "abc":
        (tmp_path / "parts" / f"site={site}").mkdir(parents=True)
        CLEAN.filter(site=site).drop("site").write_parquet(f"parts/site={site}/0.parquet")
    (tmp_path / "parts" / "._0.parquet").write_text("left by macOS")
    assert_frame_equal(read_table("parts"), CLEAN, check_column_order=False)
