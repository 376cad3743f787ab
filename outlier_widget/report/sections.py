"""The written parts of the report, which need no script."""

import numpy as np

from ..detectors.common.methods import QUICK_ROWS
from ..review import Review
from ..screening import FENCES, Screening
from ..tables.names import counted
from ..views import methods
from ..views.common import label_of
from ..views.rules import fences_of
from .markup import Html, section, table, tag
from .privacy import BLENDED, SMALL_GROUP, Cast
from .replies import MOST_EXPLAINED, MOST_THUMBNAILS

QUICK_METHODS = ("mahalanobis", "pcout")


def counts(review: Review) -> Html:
    found, done = review.screening.counts, review.progress()
    figures = [
        (found.total, f"{review.screening.dataset.noun}s screened", ""),
        (found.flagged, f"flagged, {found.strong:,} strong", "flagged"),
        (done.decided, f"of {counted(done.decisions, 'decision')} made", ""),
        (done.outliers, "ruled true outlier", "outlier"),
        *([(done.corrected, "corrected", "corrected")] if done.corrected else []),
        (done.normal, "ruled false alarm", "normal"),
        *(
            (count, words, "unsure")
            for words, count in {
                "unsure": done.unsure,
                "disputed": done.disputed,
                "stale": done.stale,
            }.items()
            if count
        ),
    ]
    tiles = (tag("li", tag("b", f"{n:,}", class_=look), words) for n, words, look in figures)
    return tag("ul", *tiles, class_="figures")


def _methods_that_ran(screening: Screening) -> list[str]:
    has_fences = bool(fences_of(screening))
    return [name for name in screening.method_flags if name != FENCES or has_fences]


def comparison(review: Review) -> Html:
    screening = review.screening
    may_add = bool(screening.switchable and screening.names) and not screening.sampling
    added = QUICK_METHODS if may_add and set(screening.settings.named_methods) <= {FENCES} else ()
    compared = screening.compare([*_methods_that_ran(screening), *added], quick=True)
    shown, done = methods.comparison(compared), review.progress()
    lines = []
    for at, method in enumerate(shown["methods"]):
        right, ruled = done.precision_of(compared.flags[method["name"]])
        precision = f"{right:,} of {ruled:,} ({right / ruled:.0%})" if ruled else "–"
        shared = ["–" if to == at else f"{n:,}" for to, n in enumerate(shown["overlaps"][at])]
        lines.append([method["label"], f"{method['count']:,}", precision, *shared])
    headings = ["Method", "Flags", "Confirmed, of those ruled"]
    if len(lines) == 1:
        return section("Method comparison", table(headings, [lines[0][:3]], [1, 2]))
    headings += [f"Also {method['label']}" for method in shown["methods"]]
    extra = " and ".join(label_of(name) for name in added if name in compared.flags)
    sampled = f", fitted to a sample of {QUICK_ROWS:,}" if screening.size > QUICK_ROWS else ""
    beyond = np.count_nonzero(screening.flagged & ~np.any(list(compared.flags.values()), axis=0))
    variance = [[name, *map(_number, rest)] for name, *rest in shown["variance"]["lines"]]
    return section(
        "Method comparison",
        tag(
            "p",
            f"{shown['union']:,} are flagged by any method, {shown['intersection']:,} by all. ",
            f"Other checks flag {beyond:,} more, which are under Findings. " if beyond else None,
            f"{extra} ran for this comparison only{sampled}. " if extra else None,
            " ".join(shown["skipped"]),
        ),
        table(headings, lines, range(1, len(headings))),
        tag("p", "What remains without each method's flags:"),
        table(shown["variance"]["columns"], variance, range(1, len(variance[0]))),
    )


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def settings(screening: Screening) -> Html:
    chosen, rule = screening.settings, fences_of(screening).get(None)
    codes = screening.sentinels.filter("applied")["value"].unique().sort()
    given = [text for text in chosen.arguments() if not text.startswith(("exclude=", "accepted="))]
    frozen = screening.frozen
    facts = {
        "Screened": f"{len(screening.screened):,} {screening.dataset.column_noun}s",
        "Judged by": "Limits frozen from earlier data" if frozen else None,
        "Fences": rule and repr(rule),
        "Methods": ", ".join(map(label_of, _methods_that_ran(screening))),
        "Treated as missing": ", ".join(f"{code:.12g}" for code in codes),
        "Left out of the fits": chosen.exclude and f"{len(chosen.exclude):,} rows",
        "Options": ", ".join(given) or "All defaults",
        "Seed": str(chosen.seed),
        "Sampling": screening.sampling,
        "Notes": " ".join(screening.method_notes),
    }
    shown = {name: text for name, text in facts.items() if text}
    pairs = (part for name, text in shown.items() for part in (tag("dt", name), tag("dd", text)))
    return section("Settings", tag("dl", *pairs))


def named_count(screening: Screening, cast: Cast) -> str:
    return counted(len(cast.named), f"flagged or reviewed {screening.dataset.noun}")


def contents(screening: Screening, cast: Cast) -> Html:
    named, sampled = len(cast.named), len(cast.sample)
    of_named = [", each with its id, screened values, reason, verdicts and corrections."]
    of_sample = [
        f", as points in the plots. Each value is blended from {BLENDED} or more that lie near "
        "it, and they have no id, row number or picture."
    ]
    if screening.times is not None:
        of_named.append("Their times are exact.")
        of_sample.append("Their times are blurred.")
    if screening.groups.named:
        of_named.append("Their groups are named.")
        of_sample.append("They keep their group.")
    if screening.pictures is not None:
        which = "Each has" if named <= MOST_THUMBNAILS else f"The oddest {MOST_THUMBNAILS:,} have"
        of_named.append(f"{which} a reduced picture.")
    if named > MOST_EXPLAINED:
        of_named.append(f"The oddest {MOST_EXPLAINED} are explained in detail.")
    if cast.unlisted:
        of_named.append(f"Another {cast.unlisted:,} did not fit; see the audit table.")
    share = "all" if sampled == cast.others else f"{sampled:,} of"
    facts = {
        named_count(screening, cast): " ".join(of_named),
        f"An anonymous sample, {share} the other {cast.others:,}": " ".join(of_sample),
        "Summaries": ": each screened column's name, its box plot of those blended values, and "
        "its fences, rounded; and how often a flagged category and the expected one occur. "
        f"A group with under {SMALL_GROUP} other {screening.dataset.noun}s "
        "has no points, box or fences.",
        "Left out": ": other columns, EXIF data, and where the pictures lie on the reviewer's "
        "machine. Ids and notes are as they were written.",
    }
    points = (tag("li", tag("b", lead), rest) for lead, rest in facts.items())
    return section("What this file holds", tag("ul", *points))
