"""Each page's examples run in order, as a reader would paste them, beside the files they name."""

import importlib.util
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

import outlier_widget as ow
from tests.browser.harness import free_port
from tests.docs.pages import PAGES, ROOT, examples, name_of
from tests.docs.sample_files import write_all

PROGRAM = [sys.executable, "-m", "outlier_widget.cli"]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_all(folder)
    return folder


def run_command(words):
    """Our own commands run. Those that install, test or time are only checked to exist."""
    match words:
        case ["outlier-widget", "open", *options]:
            command = [*PROGRAM, "open", *options, "--no-browser", "--port", str(free_port())]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                served = any("http://127.0.0.1" in line for line in process.stdout)
                process.send_signal(signal.SIGINT)
            assert served, words
        case ["outlier-widget", *options]:
            done = subprocess.run([*PROGRAM, *options], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        case ["make", target, *_]:
            assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE)
        case ["python", "-m", module, *_]:
            assert importlib.util.find_spec(module), module
        case ["jupyter", "lab", notebook]:
            assert (ROOT / notebook).exists()
        case ["pip", "install", _] | []:
            pass
        case _:
            pytest.fail(f"No way to check {words}.")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name_of)
def test_the_examples_run(page, samples, tmp_path):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    names = {"ow": ow}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), names)
        else:
            for line in code.splitlines():
                run_command(shlex.split(line, comments=True))
