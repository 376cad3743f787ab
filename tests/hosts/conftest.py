import numpy as np
import polars as pl
import pytest

from tests.browser.harness import chromium, new_page
from tests.hosts.main_job import TABLE


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = new_page(browser)
    yield page
    page.context.close()


@pytest.fixture(autouse=True)
def table(tmp_path):
    values = np.random.default_rng(0).uniform(40, 60, (300, 4))
    values[17, 1], values[90, 2] = 900, 300
    days = pl.Series([f"D{row}" for row in range(300)])
    pl.DataFrame(values).with_columns(day=days).write_csv(tmp_path / TABLE)
