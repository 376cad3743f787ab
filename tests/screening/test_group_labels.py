import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outlier_widget as ow


def write(path, lots):
    """Each lot has its own level, so a row judged with another lot is flagged."""
    noise = np.random.default_rng(0).uniform(-1, 1, 300 * len(lots))
    levels = 100.0 * np.arange(len(lots)).repeat(300)
    frame = pl.DataFrame({"lot": np.repeat(lots, 300), "x": levels + noise})
    frame.write_csv(path)
    return frame


@pytest.mark.parametrize(
    "lots",
    [
        ["1.1", "1.10", "1.2"],
        ["1.10", "1.20"],
        ["101", "102", "A7"],
        ["101", "102", "1.5"],
        ["NA", "EU"],
        ["NA", "7", "007"],
    ],
    ids=str,
)
def test_limits_accept_each_lot_of_their_own_file(lots):
    frame = write("all.csv", lots)
    limits = ow.screen("all.csv", by="lot").limits()
    for lot in lots:
        frame.filter(lot=lot).write_csv("part.csv")
        assert limits.apply("part.csv").counts.flagged == 0
        frame.filter(pl.col("lot") != lot).with_columns(lot=pl.lit(lot)).write_csv("wrong.csv")
        assert limits.apply("wrong.csv").rows["flagged"].all()


def test_another_readers_spelling_finds_the_group():
    write("all.csv", ["101", "NA", "A7"]).head(600).write_csv("part.csv")
    limits = ow.screen("all.csv", by="lot").limits()
    assert limits.apply(pd.read_csv("part.csv")).counts.flagged == 0


def test_limits_that_name_a_lot_as_a_float_still_apply(tmp_path):
    write("all.csv", ["101", "A7"])
    ow.screen("all.csv", by="lot").limits().save("limits.json")
    saved = tmp_path / "limits.json"
    content = json.loads(saved.read_text())
    assert content["groups"] == ["101", "A7"]
    saved.write_text(json.dumps(content | {"groups": ["101.0", "A7"]}))
    assert ow.Limits.load(saved).apply("all.csv").counts.flagged == 0


def test_a_label_that_could_be_either_of_two_groups_is_refused():
    write("all.csv", ["1.10", "1.100"])
    with pytest.raises(ow.InputError, match="not fitted on these groups"):
        ow.screen("all.csv", by="lot").limits().apply({"lot": [1.1], "x": [0.0]})
