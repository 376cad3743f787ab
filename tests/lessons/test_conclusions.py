"""Each lesson opens on its point, and its closing sentences hold wherever the controls are put.

The truth is worked out here, with numpy and scipy, from the values that the lesson draws.
"""

import re
from itertools import product

import numpy as np
import pytest
from scipy import stats as scipy_stats
from scipy.spatial.distance import cdist

import outlier_widget as ow
from outlier_widget import lessons
from outlier_widget.lessons.box_parts import evenly_spaced
from outlier_widget.lessons.samples import take

REAL = ["tables/company-ratios.csv", "mixed/credit_data.parquet"]
CHI2_CUTOFF = scipy_stats.chi2.ppf(0.975, 2)


@pytest.fixture(params=["built-in", "heavy", "mostly zeros", *REAL])
def data(request):
    if request.param in REAL:
        return request.getfixturevalue("reference_data") / request.param
    if request.param == "built-in":
        return None
    rng = np.random.default_rng(0)
    if request.param == "mostly zeros":
        return {name: rng.lognormal(size=900) * (rng.random(900) < 0.3) for name in "abcd"}
    cauchy = (rng.normal(size=(600, 4)) + rng.normal(size=(600, 1))) / rng.normal(size=(600, 1))
    return dict(zip("abcd", cauchy.T, strict=True))


def stops(slider, most=200):
    """Every value that a slider can take, or so many of them from end to end."""
    count = round((slider.max - slider.min) / slider.step)
    steps = np.unique(np.linspace(0, count, min(count + 1, most)).round())
    return [type(slider.value)(slider.min + step * slider.step) for step in steps]


def holds(lesson, claims, every=False):
    """A claim that is made must be true. With `every`, a true one must also be made."""
    made = {words: words in lesson.conclusion for words in claims}
    assert any(made.values()), lesson.conclusion
    for words, true in claims.items():
        assert made[words] == bool(true) or not (every or made[words]), (words, lesson.conclusion)


def share_of_axis(mark, axis, low, high):
    return (high - low) / (mark.scales[axis].max - mark.scales[axis].min)


def jmp_quantile(values, p):
    return np.quantile(values, p, method="weibull")


def box_fences(values):
    q1, q3 = jmp_quantile(values, [0.25, 0.75])
    return q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1)


def count_in(tile):
    return int(tile.split()[0].replace(",", ""))


def test_quantiles(data):
    lesson = lessons.Quantiles(data)
    values, given = lesson._values, lesson._given_points._all
    assert share_of_axis(given, "y", *np.quantile(values, [0.25, 0.75])) > 0.08
    assert share_of_axis(lesson._jmp, "x", lesson._numpy.x[0], lesson._jmp.x[0]) > 0.03
    for p in stops(lesson.cut):
        lesson.cut.value = p
        jmp, numpy = jmp_quantile(values, p), np.quantile(values, p)
        assert list(lesson.numbers.values())[:2] == pytest.approx([jmp, numpy])
        agree, always = np.isclose(jmp, numpy, rtol=1e-12, atol=0), round(p, 2) in (0, 0.5, 1)
        apart = abs(lesson._jmp.x[0] - lesson._numpy.x[0])
        claims = {
            "further out, by up to one": not agree and (jmp > numpy) == (p > 0.5) and apart <= 1,
            "They always do": agree and always,
            "both positions are equal": agree and not always,
        }
        holds(lesson, claims, every=True)
        assert lesson._jmp.scales["y"].min < min(jmp, numpy) <= lesson._jmp.scales["y"].max


def test_box_plot(data):
    lesson = lessons.BoxPlot(data)
    point, view = lesson.point, lesson.point.scales["x"]
    box = lesson._boxes._boxes.x
    assert share_of_axis(point, "x", np.nanmin(box), np.nanmax(box)) > 0.07
    opening = lesson.size.value
    for size in (opening, lesson.size.min, lesson.size.max):
        lesson.size.value, seen = size, set()
        others = evenly_spaced(lesson._others, size - 1)
        for x in view.min + np.linspace(-0.2, 1.2, 43) * (view.max - view.min):
            point.x = [x]
            moved = lesson.numbers["Your point"]
            assert view.min < moved == point.x[0] < view.max
            values, nudged = np.r_[others, moved], np.r_[others, moved + 1e-6 * abs(moved)]
            lower, upper = box_fences(values)
            inside = values[(lower <= values) & (values <= upper)]
            assert lesson.numbers["Upper whisker"] == inside.max()
            assert lesson.numbers["Mean"] == pytest.approx(values.mean())
            outside = not lower <= moved <= upper
            claims = {
                "is outside": outside,
                "the median does not": outside and np.median(nudged) == np.median(values),
                "not flagged": not outside,
                "the whisker ends on it": moved in (inside.min(), inside.max()),
                "pulls Q3 along": moved > others.max() < jmp_quantile(values, 0.75),
            }
            holds(lesson, claims, every=True)
            seen.add(outside)
        assert seen == {True, False} or size != opening


def test_tail_and_q(data):
    lesson = lessons.TailAndQ(data)
    names = lesson.sample.options if data is None else ["Your data"]
    for name, tail, q in product(names, stops(lesson.tail, 9), stops(lesson.q, 9)):
        lesson.sample.value, lesson.tail.value, lesson.q.value = name, tail, q
        values = lesson._samples[name]
        expected = 2 * len(values) * scipy_stats.norm.cdf(scipy_stats.norm.ppf(tail) * (1 + 2 * q))
        flagged = ow.stats.quantile_range(values, round(tail, 2), round(q, 1)).flags.sum()
        assert f"puts {expected:,.1f} of" in lesson.conclusion
        assert f"has {flagged:,}." in lesson.conclusion
        claims = {
            "about the same": abs(flagged - expected) <= 1 + 3 * expected**0.5,
            "is chance": name == "Normal",
            "has more": flagged > expected + 1,
            "has fewer": flagged < expected - 1,
            "false alarm": flagged and name != "Your data",
        }
        holds(lesson, claims)


def test_three_rules(data):
    lesson = lessons.ThreeRules(data)
    says = [lesson.numbers[f"{rule} says"] for rule in ("Z-score", "Modified z", "IQR")]
    assert says == ["passes", "flagged", "flagged"]
    sizes = sorted({*stops(lesson.size, 2), 8, min(12, lesson.size.max)})
    for size, copies, outlier in product(sizes, stops(lesson.copies, 4), stops(lesson.outlier, 9)):
        lesson.size.value, lesson.copies.value, lesson.outlier.value = size, copies, outlier
        others, outlier = lesson._values[:size], lesson.outlier.shown
        values = np.r_[others, [outlier] * copies]
        z = abs(scipy_stats.zscore(values)[-1]) > 3
        far = abs(outlier - others.mean()) > 3 * others.std()
        modified, iqr = (lesson.numbers[f"{r} says"] == "flagged" for r in ("Modified z", "IQR"))
        if mad := scipy_stats.median_abs_deviation(values, scale=0.6745):
            assert modified == (abs(outlier - np.median(values)) > 3.5 * mad)
        claims = {
            "The z-score flags it": z,
            "hides from the z-score": far and not z and values.std() > others.std(),
            "within 3 standard": not far,
            "the Modified z rule": modified and not z,
            "the IQR rule": iqr and not z,
            "no rule flags": not (far or modified or iqr),
            "let it pass as well": far and not (z or modified or iqr),
        }
        holds(lesson, claims, every=True)


def beyond_ellipse(points, fitted):
    precision = np.linalg.inv(np.cov(fitted.T))
    return cdist(points, [fitted.mean(0)], "mahalanobis", VI=precision)[:, 0] ** 2 > CHI2_CUTOFF


def test_masking(data):
    lesson = lessons.Masking(data)
    opening = lesson.size.value
    assert count_in(lesson.numbers["Cluster flagged: classical"]) <= opening / 5
    assert count_in(lesson.numbers["Cluster flagged: robust"]) == opening
    assert "Only the robust ellipse flags the lone point" in lesson.conclusion

    rows, cluster = lesson._rows, lesson.cluster
    for axis in "xy":
        scale, fences = cluster.scales[axis], getattr(lesson._fences, axis)
        assert scale.min < fences.min() < fences.max() < scale.max
    start, centre = np.r_[cluster.x, cluster.y], rows.mean(0)
    moves = [(1, size) for size in stops(lesson.size, 46 if data is None else 12)]
    for way, size in moves + list(product([0, 0.25, 0.45, 9], [2, opening])):
        cluster.x, cluster.y = (centre + way * (start - centre))[:, None]
        lesson.size.value = size
        assert cluster.scales["x"].min < cluster.x[0] < cluster.scales["x"].max
        members = np.c_[lesson._members.x, lesson._members.y]
        table = np.vstack([rows, members, np.r_[lesson.point.x, lesson.point.y]])
        classical, odd = beyond_ellipse(members, table).sum(), beyond_ellipse(members, rows).sum()
        robust = count_in(lesson.numbers["Cluster flagged: robust"])
        lone = beyond_ellipse(table[-1:], table)[0]
        lone_robust = float(lesson.numbers["Lone point: robust"]) ** 2 > CHI2_CUTOFF
        fences = np.transpose([box_fences(column) for column in table.T])
        assert len(members) == size
        assert not size or f"flags {classical} of {size}, and the robust one {robust}." in (
            lesson.conclusion
        )
        if said := re.search(r"jackknife flags (\d+)", lesson.conclusion):
            left_out = range(len(rows), len(rows) + size)
            alone = [beyond_ellipse(table[[i]], np.delete(table, i, axis=0)) for i in left_out]
            assert int(said[1]) == np.sum(alone)
        claims = {
            "no cluster": not size,
            "among the other rows": size and not odd,
            "too small to mask": classical >= odd > 0,
            "is masked": classical == 0 < min(odd, robust),
            "is partly masked": 0 < classical < min(odd, robust),
            "draws in the robust": robust <= classical < odd,
            "Both ellipses": lone and lone_robust,
            "Only the robust": lone_robust and not lone,
            "Neither ellipse": not lone and not lone_robust,
            "ordinary in each": ((fences[0] <= table[-1]) & (table[-1] <= fences[1])).all(),
        }
        holds(lesson, claims, every=True)


def test_projection_pursuit(data):
    lesson = lessons.ProjectionPursuit(data)
    assert "overlaps" in lesson.conclusion
    assert (lesson.numbers["The cluster shows at"], len(lesson._curve.x)) == ("?", 0)
    turn, shown = np.radians(np.arange(181)), {}
    for percent in stops(lesson.contamination):
        lesson.contamination.value = percent
        planted, clean = (np.c_[mark.x, mark.y] for mark in (lesson._planted, lesson._clean))
        along = np.vstack([planted, clean]) @ [np.cos(turn), np.sin(turn)]
        curve = scipy_stats.kurtosis(along, fisher=False) * (1 - 1 / len(along)) ** 2
        members, rest = along[: len(planted)], along[len(planted) :]
        apart = (members.min(0, initial=99) > rest.max(0)) | (
            members.max(0, initial=-99) < rest.min(0)
        )
        for angle in stops(lesson.angle, 19) if percent == 5 else [40]:
            lesson.angle.value = angle
            assert float(lesson.numbers["Kurtosis here"]) == pytest.approx(curve[angle], abs=0.006)
            claims = {
                "overlaps": not apart[angle],
                f"between {curve.min():.2f} and {curve.max():.2f}": not percent,
                "highest kurtosis points at them": apart[curve.argmax()] and curve.max() > 3.5,
                "two humps lower": apart[curve.argmin()] and curve.min() < 2.5,
                "cancel out": abs(curve[40] - 3) <= 0.5 and 10 <= percent <= 30,
                "takes it further": curve.min() < curve[40] < curve.max(),
            }
            holds(lesson, claims)
        shown[percent] = lesson.numbers["The cluster shows at"]
    assert (shown[5], shown[40]) == ("maximum", "minimum")
    assert "neither" in shown.values()


def test_pcout(data):
    lesson = lessons.PCOutSteps(data)
    rows = take(lessons.company_ratios() if data is None else data, None, None).rows
    lesson.step.index = 1
    here, drawn = re.search(r"holds (\d+%) here and (\d+%)", lesson.conclusion).groups()
    assert f"({drawn} of" in lesson._before.chart.x_axis.label
    if (mad := scipy_stats.median_abs_deviation(rows)).all():
        variances = np.linalg.eigvalsh(np.cov((rows / mad).T))
        assert here == f"{variances[-1] / variances.sum():.0%}"
    lesson.step.index = 6
    for cutoff in stops(lesson.cutoff, 6):
        lesson.cutoff.value = cutoff
        counts = dict(list(lesson.numbers.items())[:-2])
        assert counts["PCOut"] == ow.stats.pcout(rows, cutoff=round(cutoff, 2)).flags.sum()
        claims = {f"{name} flags {count:,}": True for name, count in counts.items()}
        fewest = sum(count <= counts["Mahalanobis"] for count in counts.values()) == 1
        holds(lesson, claims | {"flags the fewest": fewest}, every=True)


@pytest.mark.parametrize("name", ["darken", "blur", "blank"])
def test_image_statistics(name):
    lesson = lessons.ImageStatistics()
    lesson.blur.value = 0
    assert lesson.conclusion.startswith("Not flagged")
    for value in stops(slider := getattr(lesson, name), 21):
        slider.value, claims = value, {}
        for metric, others in zip(lesson.numbers, lesson._others.T, strict=False):
            lower, upper = box_fences(np.r_[others, lesson.numbers[metric]])
            if upper > lower:
                claims[f"{metric} is "] = not lower <= lesson.numbers[metric] <= upper
        claims["Not flagged"] = lesson.numbers["Outside"] == "0 of 6"
        holds(lesson, claims, every=True)
    assert lesson.conclusion.startswith("Flagged")


@pytest.mark.parametrize("own", [False, True])
def test_in_time(own):
    hours = np.arange(240)
    cycle = 10 + 50 * (hours % 24 == 6) if own else 15 - 7 * np.cos(2 * np.pi * (hours - 4) / 24)
    load = cycle + np.random.default_rng(0).normal(0, 0.5, 240)
    backwards = {"at": hours[::-1], "load": load[::-1]}
    lesson = lessons.InTime(backwards, time="at") if own else lessons.InTime()
    assert own or "ordinary for its column and wrong for its moment" in lesson.conclusion
    seen = set()
    sweep = [(at, cycle[at] + off) for at in stops(lesson.moment, 12) for off in (0, 6)]
    for at, value in [*product((54, 64), (9.0, 10.0, 22.0, 35.0, 60.0)), *sweep]:
        lesson.moment.value, lesson.point.y = at, [value]
        value = lesson.point.y[0]
        low, high = box_fences(np.where(lesson._steps == at, value, lesson._values))
        assert lesson.point.x[0] == at
        assert float(lesson.numbers["Expected at this moment"]) == pytest.approx(cycle[at], abs=1)
        wrong, inside = abs(value - cycle[at]) > 3, low <= value <= high
        claims = {"wrong for its moment": wrong, "ordinary for its column": inside}
        holds(lesson, claims | {"extreme for its column": not inside}, every=True)
        seen.add(lesson.conclusion)
    assert len(seen) >= 3


def test_in_time_opens_on_its_point_though_the_rows_are_in_no_order(data):
    lesson = lessons.InTime(data)
    assert "ordinary for its column and wrong for its moment" in lesson.conclusion
    assert ("a cycle is added" in lesson.children[0].value) == (data is not None)
    low, high = box_fences(lesson._values)
    assert low < lesson.point.y[0] < high


def test_in_time_follows_one_station_through_its_gaps():
    hours, rng = np.arange(600) // 2, np.random.default_rng(0)
    flow = 10 * np.sin(hours * np.pi / 12) + np.resize([0, 500], 600) + rng.normal(0, 0.3, 600)
    flow[rng.choice(600, 60, replace=False)] = -9999
    table = {
        "at": np.datetime64("2024-05-01T00:00", "ms") + hours.astype("timedelta64[h]"),
        "site": np.resize(["north", "south"], 600),
        "noise": rng.normal(size=600),
        "flow": flow,
    }
    lesson = lessons.InTime(table)
    north = flow[::2]
    assert lesson._values.tolist() == north[north != -9999].tolist()
    assert "north" in lesson.children[0].value
    assert "ordinary for its column and wrong for its moment" in lesson.conclusion
    expected = float(lesson.numbers["Expected at this moment"].replace("−", "-"))
    assert expected == pytest.approx(lesson._values[lesson.moment.value], abs=1)
