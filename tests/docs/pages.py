"""The manual's pages, and the examples on them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    """Each block of Python or shell on a page, as (language, code)."""
    return [block for block in FENCED.findall(page.read_text()) if block[0] in ("python", "sh")]


def prose(page):
    return FENCED.sub("", page.read_text())
