"""Runs the speed benchmarks beside whichever peers are installed, and prints a Markdown table."""

import argparse
import compileall
import importlib
import os
import re
from pathlib import Path

import outlier_widget

from .harness import RELEASED, PeerMissing, measure


def areas():
    """The modules that define `cases`."""
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [file.stem for file in files if re.search(r"^def cases\(", file.read_text(), re.M)]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("area", nargs="*", help=f"any of {', '.join(areas())}; default: all")
    parser.add_argument("-k", default="", help="only the work that matches this pattern")
    arguments = parser.parse_args()
    # As pip does for the peers. Without this, PYTHONDONTWRITEBYTECODE has each start compile ours.
    for folder in filter(None, [*outlier_widget.__path__, os.environ.get(RELEASED)]):
        compileall.compile_dir(folder, quiet=1)
    absent = set()
    print("| work | ours | against | theirs | theirs ÷ ours | target |\n" + "|---" * 6 + "|")
    for area in arguments.area or areas():
        for case in importlib.import_module(f"benchmarks.{area}").cases():
            if not re.search(arguments.k, case.work):
                continue
            try:
                ours, theirs = measure(case)
            except PeerMissing as missing:
                absent.add(str(missing))
                continue
            ratio = theirs / ours
            verdict = f"{case.target:.3g}" + ("" if ratio >= case.target else ", **missed**")
            cells = [case.work, f"{ours:.3g} s", case.peer_name, f"{theirs:.3g} s", f"{ratio:.3g}"]
            print(f"| {' | '.join(cells)} | {verdict} |", flush=True)
    print("\nAbsent peers: " + ("; ".join(sorted(absent)) or "none"))


if __name__ == "__main__":
    main()
