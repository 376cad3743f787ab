import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.views.rules import describe, threshold_from

IQR = {"kind": "quantile_range", "tail": 0.25, "k": 1.5}


@pytest.mark.parametrize(
    "threshold",
    [
        ow.QuantileRangeThreshold(0.2, 2),
        ow.RobustFitThreshold("cauchy", 5),
        ow.ZScoreThreshold(2),
        ow.ModifiedZScoreThreshold(4),
        ow.IQRThreshold(3),
        ow.ConstantThreshold(None, 8),
    ],
    ids=repr,
)
def test_a_threshold_survives_the_controls(threshold):
    assert threshold_from(describe(threshold)) == threshold


def test_an_asymmetric_threshold_gets_no_slider():
    assert describe(ow.ZScoreThreshold(3, upper_multiplier=None))["k"] is None


def test_a_slider_changes_the_screening_but_not_the_fit(page, plant):
    before, after = page.ask("overview"), page.configure(rule=IQR)
    expected = ow.screen(plant, threshold=ow.QuantileRangeThreshold(0.25, 1.5))
    assert page.widget.screening.cells.equals(expected.cells)
    assert after["flaggedItems"].tolist() == expected.order[: expected.counts.flagged].tolist()
    assert (after["version"], after["fit"]) == (before["version"] + 1, before["fit"])


def test_a_bad_setting_is_explained_and_changes_nothing(page):
    screening = page.widget.screening
    assert "tail" in page.error("configure", changes={"rule": IQR | {"tail": 0.7}})
    off = dict.fromkeys(["flow", "heat", "acid"], False)
    assert "At least one column" in page.error("configure", changes={"columns": off})
    assert page.widget.screening is screening


def test_the_python_line_reproduces_every_control(page, plant):
    limits = {"kind": "constant", "lower": None, "upper": 63}
    page.label([7], "outlier")
    page.configure(ownRules={"heat": limits}, columns={"acid": False})
    page.configure(rule=IQR, methods=["quantile_range", "mcd"], flagRule="any", transform="sqrt")
    page.configure(rescan=True)
    again = eval(page.ask("pythonLine"), {"ow": ow, "data": plant})
    assert again.screening.rows.equals(page.widget.screening.rows)
    assert again.screening.columns.filter(column="heat")["upper"].item() == 63
    assert again.screening.names == ("flow", "heat")


def test_unticking_the_deciding_method_returns_to_the_default_rule(page):
    page.configure(flagRule="mcd")
    assert page.configure(methods=["quantile_range"])["flagRule"] == "default"


def test_a_code_can_be_overruled_in_one_column_and_restored(open_page, plant):
    coded = pl.when(pl.int_range(300) % 10 == 0).then(-9999).otherwise
    page = open_page(plant.with_columns(flow=coded("flow"), heat=coded("heat")))
    code = {"column": "flow", "value": -9999}

    def applied(overview):
        return {code["column"]: code["applied"] for code in overview["codes"]}

    overruled = page.configure(codes=[code | {"applied": False}])
    assert applied(overruled) == {"flow": False, "heat": True}
    assert applied(page.configure(codes=[code | {"applied": True}])) == {"flow": True, "heat": True}


def test_any_column_without_another_job_can_be_switched_on(open_page, plant):
    page = open_page(
        plant.with_columns(lot=np.arange(300) % 3), id="day", by="lot", columns=["flow"]
    )
    usable = [column["name"] for column in page.ask("switches") if column["usable"]]
    assert usable == ["flow", "heat", "acid"]
    assert len(page.configure(columns={"acid": True})["columns"]) == 2


def test_frozen_limits_cannot_be_configured(open_page, plant):
    page = open_page(ow.screen(plant).limits().apply(plant.head(50)))
    assert page.ask("overview")["frozen"]
    assert page.ask("cards", items=[7])[0]["shares"][0]["column"] == "flow"
    assert len(page.ask("biplot", withoutFlagged=False)["x"]["values"]) == 50


def test_unticking_the_fences_stops_them_flagging_and_any_next_choice_works(open_page, plant):
    page = open_page(plant)
    before = page.widget.screening
    overview = page.configure(methods=[])
    assert (overview["rule"], page.widget.screening.cells.height) == (None, 0)
    assert not overview["methods"][0]["chosen"]
    for choice in overview["flagRules"]:
        if choice["name"] in ("default", "any", "all", "quantile_range", "pcout"):
            page.configure(methods=[], flagRule="default")
            assert page.configure(flagRule=choice["name"])["flagRule"] == choice["name"]
    page.configure(methods=["quantile_range"], flagRule="default")
    assert page.ask("pythonLine") == before.python_line()


def test_groups_can_be_chosen_and_given_up(open_page, plant):
    page = open_page(plant.with_columns(lot=pl.format("lot {}", pl.int_range(300) % 3)), by="lot")
    assert page.configure(by=[])["groups"] == 1
    assert page.ask("groupings") == ["lot"]
    assert page.configure(by=["lot"])["groups"] == 3


@pytest.mark.parametrize("images", [False, True])
def test_whatever_a_frozen_screening_offers_is_answered(open_page, plant, images):
    data = np.random.default_rng(0).integers(0, 255, (40, 16, 16), np.uint8) if images else plant
    fitted = ow.screen_images(data) if images else ow.screen(data)
    page = open_page(fitted.limits().apply(data))
    overview = page.ask("overview")
    assert overview["frozen"]
    assert (overview["switchable"], overview["transforms"], page.ask("groupings")) == (
        False,
        [],
        [],
    )
    page.label([7], "outlier")
    for kind in ("findings", "fields", "oddCells", "progress", "pythonLine"):
        page.ask(kind)
    for repair in overview["repairs"]:
        page.ask("preview", how=repair["name"])
        page.ask("cleaned", how=repair["name"])
    for axis in overview["axes"]:
        page.ask("axis", name=axis["name"])
    page.ask("biplot", withoutFlagged=True)
    page.ask("export", format="html")


def test_a_refit_that_cannot_be_made_says_why(open_page, plant):
    page = open_page(plant, threshold=ow.ConstantThreshold(0, 1))
    assert "there are 0" in page.error("biplot", withoutFlagged=True)


def test_undoing_a_rescan_keeps_the_rows_that_the_user_left_out(open_page, plant):
    page = open_page(plant, exclude=[3, 4])
    assert not page.ask("overview")["canUndoRescan"]
    page.label([7], "outlier")
    assert page.configure(rescan=True)["canUndoRescan"]
    assert not page.configure(rescan=False)["canUndoRescan"]
    assert list(page.widget.screening.settings.exclude) == [3, 4]


@pytest.mark.parametrize("by", [None, "lot"])
def test_a_slider_moved_to_and_fro_flags_what_a_fresh_screening_does(open_page, by):
    rng = np.random.default_rng(0)
    data = pl.DataFrame(rng.standard_t(3, (3000, 3))).with_columns(lot=pl.int_range(3000) % 3 > 0)
    data[[5, 6], "column_1"] = [np.inf, np.nan]
    page = open_page(data, by=by)
    for tail, q in [(0.1, 1), (0.1, 2), (0.1, 6), (0.2, 1.5), (0.1, 0.5), (0.05, 1), (0.1, 1)]:
        page.configure(rule={"kind": "quantile_range", "tail": tail, "k": q})
        fresh = ow.screen(data, by=by, threshold=ow.QuantileRangeThreshold(tail, q))
        assert page.widget.screening.findings.equals(fresh.findings)
