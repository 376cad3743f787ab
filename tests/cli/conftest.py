import numpy as np
import polars as pl
import pytest


@pytest.fixture(autouse=True)
def plant(scratch_folders):
    values = np.random.default_rng(0).uniform(40, 60, (200, 3)).round(2)
    values[17, 1] = 400
    frame = pl.DataFrame(values, ["flow", "heat", "load"]).with_columns(
        day=pl.Series([f"{row:03}" for row in range(200)]), line=pl.Series(["A", "B"] * 100)
    )
    frame.write_csv("plant.csv")
    return frame
