import os
import signal
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data sets and expected values."""
    folder = os.environ.get("OUTLIER_WIDGET_DATA")
    if not folder:
        pytest.skip("set OUTLIER_WIDGET_DATA to the reference data folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def scratch_folders(tmp_path, monkeypatch):
    """Keep default verdict files and caches out of the checkout and the home folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OUTLIER_WIDGET_CACHE", str(tmp_path / ".cache"))


@pytest.fixture(autouse=True, scope="session")
def _interruptible():
    """A shell's background job ignores Ctrl+C, and so would the programs that tests stop by it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
