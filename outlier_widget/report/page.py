"""Puts the report's page together."""

import base64
import json
from datetime import UTC, datetime
from importlib.resources import files

from ..review import Review
from ..views.common import Payload
from ..views.wire import encode
from . import sections
from .markup import Html, section, tag
from .paths import PathRemover
from .privacy import choose_cast
from .replies import embedded_replies

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="icon" href="data:,">'
)


def report_html(review: Review) -> str:
    screening, cast = review.screening, choose_cast(review)
    without_paths = PathRemover(screening, cast.named)
    path = screening.dataset.path
    title = f"Outliers in {path.name}" if path and path.name else "Outlier report"
    reviewers = ", ".join(review.labels["reviewer"].unique().sort())
    byline = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    views = section(
        "Explore",
        tag(
            "p",
            f"The plots show {sections.named_count(screening, cast)} and an anonymous "
            f"sample of {len(cast.sample):,} others. ",
            tag("a", "What this file holds", href="#contents"),
        ),
        tag("div", tag("noscript", "The linked views need JavaScript."), id="views"),
    )
    main = tag(
        "main",
        tag("h1", title),
        tag("p", byline, f" · Reviewed by {reviewers}" if reviewers else None),
        sections.counts(review),
        views,
        *sections.verdict_tables(review, cast, without_paths),
        sections.comparison(review),
        tag(
            "div",
            sections.settings(screening, without_paths),
            sections.contents(screening, cast),
            id="contents",
        ),
    )
    styles = _asset("widget/static/widget.css"), _asset("report/page.css")
    page = tag(
        "html",
        tag("head", _HEAD, tag("title", title), tag("style", *styles)),
        tag(
            "body",
            main,
            tag(
                "script",
                _json(without_paths(embedded_replies(review, cast))),
                type="application/json",
                id="data",
            ),
            tag("script", _asset("widget/static/report.js")),
        ),
        lang="en",
    )
    return f"<!doctype html>\n{page}\n"


def _asset(name: str) -> Html:
    return Html(files("outlier_widget").joinpath(name).read_text(encoding="utf-8"))


def _json(replies: Payload) -> Html:
    """With no "<" left in it, nothing in the data can end the script element."""
    payload, buffers = encode(replies)
    packed = {"payload": payload, "buffers": [base64.b64encode(one).decode() for one in buffers]}
    return Html(json.dumps(packed, separators=(",", ":")).replace("<", "\\u003c"))
