"""One set of items under one set of settings, with all that has been worked out about them."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Any, ClassVar, Self, TypeVar, cast

from .columns.data import Data
from .settings import Settings
from .stored import Json

Result = TypeVar("Result")
Fitted = TypeVar("Fitted", bound="Rule")


class Rule(ABC):
    """What a fit learns from some items. Limits are rules written down, so it holds no row."""

    #: Its key in a limits file.
    name: ClassVar[str]
    #: Those of `QUICK_SETTINGS` that it depends on. A change of any other keeps its work.
    reads: ClassVar[Collection[str]] = ()
    #: The rules that it consults when it judges, which limits must hold too.
    needs: ClassVar[tuple[type["Rule"], ...]] = ()

    @classmethod
    @abstractmethod
    def fit(cls, analysis: "Analysis") -> Self | None:
        """Learn from `analysis.data.fitted_items`; None if the rule does not apply to them."""

    @abstractmethod
    def to_json(self) -> Json: ...

    @classmethod
    @abstractmethod
    def from_json(cls, content: Json) -> Self: ...


class Analysis:
    """Fits each rule on first use, unless it is among the `frozen` rules of earlier limits."""

    def __init__(
        self, data: Data, settings: Settings, frozen: Mapping[str, Rule] | None = None
    ) -> None:
        self.data, self.settings, self.frozen = data, settings, frozen
        self._kept: dict[Hashable, tuple[Any, Collection[str]]] = {}
        self._kin = _Kin(self)

    def serve(self, user: object) -> None:
        """Keep all work for as long as `user` lives, or a user of an analysis that shares it."""
        self._kin.users.append(None)
        weakref.finalize(user, self._kin.lose_user).atexit = False

    def kept(self, key: Hashable, make: Callable[[], Result], reads: Iterable[str] = ()) -> Result:
        """What `make` gave when `key` was first asked for, until a setting in `reads` changes.

        A fit that has judged its own items, each held out, leaves that here for `judge` to find.
        """
        if key not in self._kept:
            self._kept[key] = make(), frozenset(reads)
        return cast(Result, self._kept[key][0])

    def rule(self, kind: type[Fitted]) -> Fitted | None:
        if self.frozen and kind.name in self.frozen:
            return cast(Fitted, self.frozen[kind.name])
        return self.kept(kind, lambda: kind.fit(self), kind.reads)

    def require(self, kind: type[Fitted]) -> Fitted:
        """A rule that applies to any data."""
        rule = self.rule(kind)
        assert rule is not None
        return rule

    def under(self, settings: Settings) -> "Analysis":
        """The same items under settings that differ only in `QUICK_SETTINGS`."""
        changed = self.settings.differences(settings)
        other = Analysis(self.data, settings, self.frozen)
        other._kin = self._kin
        self._kin.analyses.add(other)
        for key, (result, reads) in list(self._kept.items()):
            if changed.isdisjoint(reads):
                other._kept[key] = result, reads
        return other


class _Kin:
    """Analyses that share work. Findings that word themselves later refer back to their analysis,
    so unless the last user empties these, gigabytes can wait for a rare full garbage collection.
    """

    def __init__(self, first: Analysis) -> None:
        self.analyses = weakref.WeakSet([first])
        self.users: list[None] = []  # a count that any thread may change

    def lose_user(self) -> None:
        self.users.pop()
        if not self.users:
            for analysis in list(self.analyses):
                analysis._kept.clear()
