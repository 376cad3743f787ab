"""A small table, and ways to save and change it."""

import numpy as np
import polars as pl

from outlier_widget.dataset import NewCells

HEADER = "site,flow,count"
ROWS = ["a,1234.5,12", "b,-2.25,1500", "c,0.125,7"]
CLEAN = pl.DataFrame({"site": list("abc"), "flow": [1234.5, -2.25, 0.125], "count": [12, 1500, 7]})


def saved(tmp_path, text, encoding="utf-8", name="table.csv"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return path


def lines(*parts):
    return "\n".join(parts) + "\n"


def change(**columns):
    return {
        name: NewCells(np.array([row]), pl.Series([new])) for name, (row, new) in columns.items()
    }


def without(table, *rows):
    return ~np.isin(np.arange(len(table)), rows)
