"""HTML in which plain strings are always escaped, so that users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

LONG_TABLE = 40  # lines; a longer table scrolls


class Html(str):
    """Text that is markup already."""


def tag(name: str, *children: str | None, **attributes: str) -> Html:
    """An element. Write `class_` for class; children that are None are left out."""
    opening = "".join(f' {key.rstrip("_")}="{escape(text)}"' for key, text in attributes.items())
    inside = (
        child if isinstance(child, Html) else escape(child)
        for child in children
        if child is not None
    )
    return Html(f"<{name}{opening}>{''.join(inside)}</{name}>")


def table(
    headings: Sequence[str], lines: Iterable[Sequence[str | None]], numbers: Sequence[int] = ()
) -> Html:
    """`numbers` are the columns to align right."""

    def row(kind: str, cells: Sequence[str | None]) -> Html:
        looks = ({"class_": "number"} if at in numbers else {} for at in range(len(cells)))
        return tag(
            "tr", *(tag(kind, cell, **look) for cell, look in zip(cells, looks, strict=True))
        )

    rows = [row("td", line) for line in lines]
    whole = tag("table", tag("thead", row("th", headings)), tag("tbody", *rows))
    return tag(
        "div", whole, class_="sheet long" if len(rows) > LONG_TABLE else "sheet", tabindex="0"
    )


def section(title: str, *children: str | None, count: int = 0) -> Html:
    heading = tag("h2", title, tag("small", f" {count:,}") if count else None)
    return tag("section", heading, *children)


_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta name="generator" content="outlier-widget"><link rel="icon" href="data:,">'
)


def asset(name: str) -> Html:
    return Html(files("outlier_widget").joinpath(name).read_text(encoding="utf-8"))


def document(title: str, styles: Sequence[Html], *body: Html) -> str:
    head = tag("head", _HEAD, tag("title", title), tag("style", *styles))
    return f"<!doctype html>\n{tag('html', head, tag('body', *body), lang='en')}\n"
