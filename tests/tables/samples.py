"""A small table, and ways to save it."""

import polars as pl

HEADER = "site,flow,count"
ROWS = ["a,1234.5,12", "b,-2.25,1500", "c,0.125,7"]
CLEAN = pl.DataFrame({"site": list("abc"), "flow": [1234.5, -2.25, 0.125], "count": [12, 1500, 7]})


def saved(tmp_path, text, encoding="utf-8", name="table.csv"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return path


def lines(*parts):
    return "\n".join(parts) + "\n"
