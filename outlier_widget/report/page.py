"""Puts the report's page together."""

import base64
import json
from datetime import UTC, datetime

from ..review import Review
from ..views.common import Payload
from ..views.wire import encode
from . import listings, sections
from .captions import Captions
from .markup import Html, asset, document, section, tag
from .privacy import choose_cast
from .replies import embedded_replies


def report_html(review: Review) -> str:
    screening, cast = review.screening, choose_cast(review)
    captions = Captions(screening, cast)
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
        *listings.findings(review, captions),
        views,
        *listings.verdict_tables(review, cast, captions),
        sections.comparison(review),
        tag(
            "div",
            sections.settings(screening),
            sections.contents(screening, cast),
            id="contents",
        ),
    )
    data = _json(embedded_replies(review, cast, captions))
    return document(
        title,
        [asset("widget/static/widget.css"), asset("report/page.css")],
        main,
        tag("script", data, type="application/json", id="data"),
        tag("script", asset("widget/static/report.js")),
    )


def _json(replies: Payload) -> Html:
    """With no "<" left in it, nothing in the data can end the script element."""
    payload, buffers = encode(replies)
    packed = {"payload": payload, "buffers": [base64.b64encode(one).decode() for one in buffers]}
    return Html(json.dumps(packed, separators=(",", ":")).replace("<", "\\u003c"))
