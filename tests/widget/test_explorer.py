import gc
import json
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outlier_widget as ow


@pytest.mark.parametrize(
    "rows",
    [[40, 7, 7], {7, 40}, np.array([7, 40]), pl.Series([40, 7]), np.isin(range(300), [7, 40])],
)
def test_selection_takes_positions_or_a_mask(page, rows):
    page.widget.selection = rows
    assert page.widget.selection == [7, 40]
    assert page.ask("selection").tolist() == [7, 40]
    assert page.notices == [{"notice": "selection"}]


@pytest.mark.parametrize("rows", [[300], [-1], ["day 7"], [1.5]])
def test_a_bad_selection_is_refused_and_changes_nothing(page, rows):
    page.widget.selection = [3]
    with pytest.raises(ow.InputError):
        page.widget.selection = rows
    assert page.widget.selection == page.ask("selection").tolist() == [3]


def test_a_brush_reaches_observers_and_other_pages(page):
    seen = []
    page.widget.observe(lambda change: seen.append(change.new), "selection")
    page.ask("select", items=[1, 5], layout=0)
    assert seen == [[1, 5]]
    assert page.notices == [{"notice": "selection", "from": "page:0"}]


def test_selected_rows_come_back_as_the_users_kind_of_frame(open_page, plant):
    frame = pd.DataFrame(plant.to_dict(as_series=False)).set_index("day")
    widget = open_page(frame).widget
    widget.selection = [7, 40]
    pd.testing.assert_frame_equal(widget.selected(), frame.iloc[[7, 40]])


def test_a_finished_screening_is_used_as_it_is(open_page, plant):
    screening = ow.screen(plant)
    assert open_page(screening).widget.screening is screening
    assert open_page(screening, methods=["mcd"]).widget.screening.settings.methods == ("mcd",)


def test_setting_the_screening_keeps_verdicts_and_selection(page):
    widget = page.widget
    page.label([7], "outlier")
    widget.selection = [40]
    widget.screening = widget.review.rescan()
    assert {"notice": "screening"} in page.notices
    assert page.ask("overview")["rescanned"] == "Screened with 1 row left out of the fits."
    assert (widget.review.confirmed, widget.selection) == ([7], [40])


def test_a_verdict_meant_for_other_data_is_refused(page, plant):
    page.widget.selection = [7]
    page.widget.screening = ow.screen(plant.reverse(), id="day")
    assert page.widget.selection == []
    with pytest.raises(AssertionError, match="data changed"):
        page.label([7], "outlier")
    assert page.widget.review.labels.is_empty()


def test_states_go_as_changes_only_to_a_page_that_is_up_to_date(page):
    first = page.label([7], "outlier")
    second = page.label([40], "normal", since=first["version"])
    assert (second["since"], second["items"].tolist()) == (first["version"], [40])
    behind = page.ask("review", since=first["version"], ahead=5)
    assert (behind["since"], behind["items"].tolist()) == (None, [7, 40])
    undone = page.ask("undo", since=behind["version"], ahead=5)
    assert (undone["touched"], undone["states"].tolist()) == ({"item": 40, "alone": True}, [0])


def test_any_failure_is_answered_in_words(page, monkeypatch):
    assert page.error("columns", names=["day"]) == "Column 'day' is not screened."
    for failure, words in [
        (MemoryError("no room"), "no room"),
        (KeyboardInterrupt(), "interrupted"),
    ]:

        def fail(*_, failure=failure):
            raise failure

        monkeypatch.setattr(type(page.widget.screening), "python_line", fail)
        assert words in page.error("pythonLine")
    assert page.label([7], "outlier")["outliers"] == 1


def test_the_saved_state_holds_no_data(open_page):
    widget = open_page(np.random.default_rng(0).normal(size=(20_000, 3))).widget
    widget.selection = range(20_000)
    code = ("_esm", "_bundle", "_css")
    state = {key: value for key, value in widget.get_state().items() if key not in code}
    assert len(json.dumps(state)) < 1000


def test_a_dropped_widget_is_freed(plant):
    widget = ow.explore(plant)
    screening = weakref.ref(widget.screening)
    del widget
    gc.collect()
    assert screening() is None


def test_a_closed_widget_still_gives_its_results(page):
    page.label([7], "outlier")
    page.widget.close()
    page.widget.close()
    assert page.notices[-1] == {"notice": "closed"}
    assert page.widget.review.cleaned().height == 299


def test_the_static_summary_lists_the_oddest_and_keeps_text_as_text(open_page, plant):
    page = open_page(plant.rename({"flow": "<b>flow</b>"}), id="day")
    page.label([7], "outlier")
    bundle, _ = page.widget._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert "300 rows" in bundle["text/plain"]
    assert "day 7: <b>flow</b> is 900" in bundle["text/plain"]
    assert "&lt;b&gt;flow&lt;/b&gt; is 900" in bundle["text/html"]
    assert "true outlier" in bundle["text/html"]
