import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget import lessons
from outlier_widget.lessons.exercises import EXERCISES

ONE_COLUMN = [lessons.Quantiles, lessons.BoxPlot, lessons.TailAndQ, lessons.ThreeRules]
MANY_COLUMNS = [lessons.Masking, lessons.ProjectionPursuit, lessons.PCOutSteps]


def own_table(rows=60):
    table = np.random.default_rng(0).lognormal(size=(rows, 3))
    table[0, 0] = np.nan
    return pl.DataFrame(table, ["<b>a</b>", "b", "c"]).with_columns(label=pl.lit("text"))


def sweep(lesson):
    """Move every control to both of its ends, and return the numbers seen on the way."""
    seen = [lesson.numbers]
    for control in vars(lesson).copy().values():
        ends = [control.max, control.min] if hasattr(control, "readout_format") else []
        for value in getattr(control, "options", ends):
            control.value = value
            seen.append(lesson.numbers)
    return seen


@pytest.mark.parametrize("kind", ONE_COLUMN + MANY_COLUMNS)
def test_a_lesson_takes_a_teachers_table(kind):
    lesson = kind(own_table())
    heading = lesson.children[0].value
    assert "missing value are left out (1)" in heading
    assert "<b>a" not in heading
    numbers = [value for tiles in sweep(lesson) for value in tiles.values()]
    assert all(np.isfinite(v) if not isinstance(v, str) else "nan" not in v for v in numbers)


@pytest.mark.parametrize(
    "values", [[0] * 40 + [1, 2, 900], range(1, 21), np.arange(20) ** 2 * 1e-15], ids=str
)
@pytest.mark.parametrize("kind", ONE_COLUMN)
def test_awkward_columns_give_numbers(kind, values):
    assert all(value == value for tiles in sweep(kind(values)) for value in tiles.values())


@pytest.mark.parametrize("data", [[5.5] * 30, ["a", "b"] * 15, [1.5]], ids=["same", "text", "one"])
@pytest.mark.parametrize("kind", ONE_COLUMN + MANY_COLUMNS)
def test_unusable_data_is_refused_in_words(kind, data):
    with pytest.raises(ow.InputError, match="This lesson needs"):
        kind(data)


def test_collinear_columns_are_refused():
    values = np.random.default_rng(0).normal(size=30)
    with pytest.raises(ow.InputError, match="one straight line"):
        lessons.Masking({"a": values, "b": 2 * values})


def test_a_long_table_is_sampled_and_says_so():
    assert "random 2,000 of 4,999" in lessons.BoxPlot(own_table(5000)).children[0].value


def test_the_comparison_uses_the_engines_flags():
    lesson, ratios = lessons.PCOutSteps(), lessons.company_ratios().to_numpy()
    lesson.step.index = 6
    flags = [m(ratios).flags for m in (ow.stats.mahalanobis, ow.stats.kurtosis, ow.stats.pcout)]
    expected = [*np.sum(flags, axis=1), np.any(flags, axis=0).sum(), np.all(flags, axis=0).sum()]
    assert list(lesson.numbers.values()) == expected


def test_the_image_lesson_takes_a_folder(tmp_path):
    rng = np.random.default_rng(0)
    for index in range(12):
        pixels = rng.integers(20, 220 + index, (40, 50), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{index}.png")
        if index == 2:
            with pytest.raises(ow.InputError, match="at least 8 readable images"):
                lessons.ImageStatistics(tmp_path)
    lesson = lessons.ImageStatistics(tmp_path)
    lesson.blank.value = 1
    assert lesson.numbers["zeros"] == 1


ANSWERS = {
    "jmp quantile": (30, 19),
    "numpy quantile": (19, 30),
    "fence": (25, 21),
    "whisker": (21, 25),
    "false alarms": (70, 35),
    "z ceiling": (11, 10),
    "odd pair": (2, 1),
    "which extreme": (" Minimum", "maximum"),
    "logs": (ow.stats.pcout(np.log(lessons.company_ratios().to_numpy())).flags.sum(), 184),
    "blur": ("sharpness", "entropy"),
}


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_tells_right_from_wrong(name):
    right, wrong = ANSWERS[name]
    verdicts = [lessons.check(name, answer).correct for answer in (right, wrong, [1], ...)]
    assert verdicts == [True, False, False, None]


@pytest.mark.parametrize("seed", range(5))
def test_the_game_can_be_won_from_the_queue(seed, tmp_path):
    game = lessons.LabellingGame(seed)
    length, width, height, weight, price = game.data.drop("parcel").to_numpy().T
    ratios = np.array([length * width * height / 5000 / weight, (3 + 2 * weight) / price])
    wrong = np.flatnonzero((np.abs(np.log(ratios)) > 0.3).any(axis=0))
    flagged = np.flatnonzero(game.explorer.screening.flagged)
    assert set(wrong) < set(flagged)

    game.explorer.review.label(flagged, "outlier")
    assert game.score().points == 80 - 5 * (len(flagged) - 8)
    game.explorer.review.label(np.setdiff1d(flagged, wrong), "normal")
    game.finish.click()
    assert game.numbers["Score"] == "80 of 80"
    game.close()
    assert not list(tmp_path.rglob("*.jsonl"))
