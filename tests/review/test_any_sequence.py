"""Whatever is done, a verdict is on its own item, stale, or reported as unmatched."""

import re
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import outlier_widget as ow
from outlier_widget.review import VERDICTS

SIZE, IN_PLAY = 24, 5
reviewers = st.sampled_from(["a", "b"])
keys = st.sets(st.integers(0, IN_PLAY - 1), min_size=1, max_size=3)


class Reviewing(RuleBasedStateMachine):
    """Two reviewers with a file each. The model is a list of steps for each of them.

    A step maps each of its rows' keys to the row's flow then, and the verdict.
    """

    @initialize(id=st.sampled_from([None, "key"]))
    def start(self, id):
        self.id, self.folder = id, tempfile.TemporaryDirectory()
        flow = np.random.default_rng(0).normal(50, 2, SIZE).round(2)
        self.data = pl.DataFrame({"key": [f"k{number}" for number in range(SIZE)], "flow": flow})
        self.hidden, self.steps = set(), {"a": [], "b": []}
        self.merged = {"a": [], "b": []}  # the other's steps, as of the last merge
        self.reopen()

    def teardown(self):
        self.folder.cleanup()

    @rule()
    def reopen(self):
        self.shown = self.data.filter(~pl.col("key").is_in(self.hidden))
        screening = ow.screen(self.shown, id=self.id, methods=["quantile_range"])
        self.flows = dict(self.shown.rows())
        self.reviews = {
            name: ow.Review(screening, Path(self.folder.name, name), name) for name in "ab"
        }

    @rule(name=reviewers, numbers=keys, verdict=st.sampled_from(VERDICTS))
    def label(self, name, numbers, verdict):
        if chosen := {f"k{number}" for number in numbers} - self.hidden:
            self.reviews[name].label(self.shown["key"].is_in(chosen).arg_true(), verdict)
            self.steps[name].append({key: (self.flows[key], verdict) for key in chosen})

    @rule(name=reviewers)
    def undo(self, name):
        reported = set(self.shown["key"].gather(self.reviews[name].undo()))
        for step in reversed(self.steps[name]):
            if here := {key for key, (flow, _) in step.items() if self.flows.get(key) == flow}:
                assert reported == here
                for key in here:
                    del step[key]
                return
        assert not reported

    @rule(name=reviewers)
    def merge(self, name):
        other = "b" if name == "a" else "a"
        if self.reviews[other].path.exists():
            self.reviews[name].merge(self.reviews[other].path)
            self.merged[name] = [dict(step) for step in self.steps[other]]

    @rule(seed=st.integers(0, 3))
    def sort(self, seed):
        self.data = self.data.sample(fraction=1, shuffle=True, seed=seed)
        self.reopen()

    @rule(numbers=st.sets(st.integers(0, IN_PLAY - 1), max_size=2))
    def filter(self, numbers):
        self.hidden = {f"k{number}" for number in numbers}
        self.reopen()

    @rule(number=st.integers(0, IN_PLAY - 1))
    def edit(self, number):
        """Editing a row twice puts it back."""
        flow = pl.col("flow")
        self.data = self.data.with_columns(pl.when(key=f"k{number}").then(-flow).otherwise(flow))
        self.reopen()

    @invariant()
    def every_verdict_is_accounted_for(self):
        for name, review in self.reviews.items():
            current, stale, lost = {}, set(), False
            other = "b" if name == "a" else "a"
            for reviewer, steps in ((name, self.steps[name]), (other, self.merged[name])):
                for key, (flow, verdict) in (entry for step in steps for entry in step.items()):
                    if self.flows.get(key) == flow:
                        current[key, reviewer] = verdict
                    elif self.id and key in self.flows:
                        stale.add((key, reviewer))
                    else:
                        lost = True
            assert sorted(self.lines(review.labels)) == sorted(current.items())
            assert {place for place, _ in self.lines(review.stale)} == stale - current.keys()
            assert bool(re.search("not in this data", " ".join(review.notes))) == lost

    def lines(self, frame):
        places = zip(self.shown["key"].gather(frame["row"]), frame["reviewer"], strict=True)
        return list(zip(places, frame["verdict"], strict=True))


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(
    max_examples=15, stateful_step_count=25, derandomize=True, deadline=None, database=None
)
