"""A fit, frozen to judge later batches."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ...detectors.analysis import Analysis, Rule
from ...detectors.catalogue import rule_kinds, rules_to_freeze
from ...detectors.common.fences import Fences
from ...detectors.settings import Settings
from ...detectors.stored import Json
from ...errors import InputError
from ...support.files import PathLike
from ...support.progress import working
from ...tables.names import listed
from ...tables.scan import Scan
from ..inputs.protocols import Input, Schema, path_source
from ..inputs.table_input import TableSchema
from ..results.merging import PatternName
from ..results.result import Screening
from ..streams.sample import sample_rows
from ..streams.streaming import BatchJudge, StreamedScreening
from ..streams.times import followed_by
from . import file as limits_file

SAVED_SETTINGS = ("id", "by", "time", "image", "methods", "flag_rule")


@dataclass(frozen=True, eq=False, repr=False)
class Limits:
    """Judges each new item by the old fit, whatever else is in its batch."""

    schema: Schema
    settings: Settings
    rules: Mapping[str, Rule]
    accepted: frozenset[PatternName] = frozenset()

    @property
    def kind(self) -> str:
        """ "table" or "images"."""
        return self.schema.kind

    @working("Screening")
    def apply(self, data: Any, **options: Any) -> Screening:
        """Screen new data by the old fit. Takes whatever `screen` or `screen_images` does.

        `options` say how to read it: `executor`, and for images such as `boxes` and `extractor`.
        """
        batch = self.schema.open(data, self.settings, **options)
        origin = Frozen(self, batch)
        if isinstance(batch, Scan):
            judge = self.batch_judge(self.settings, origin)
            timed = followed_by(self.rules, batch, judge.schema, self.settings)
            return StreamedScreening(
                batch, judge, sample_rows(batch, 0), options.get("executor"), timed
            )
        read, settings = self.schema.read(batch, self.settings)
        return Screening(Analysis(read, settings, self.rules), origin, self.accepted)

    def batch_judge(self, settings: Settings, origin: Any) -> BatchJudge:
        assert isinstance(self.schema, TableSchema)
        return BatchJudge(self.schema, settings, self.rules, self.accepted, origin)

    def save(self, path: PathLike) -> None:
        """Write readable JSON. It replaces an earlier limits file, but no other kind."""
        fit = {name: rule.to_json() for name, rule in self.rules.items()}
        content = {
            "for": self.kind,
            "settings": {name: getattr(self.settings, name) for name in SAVED_SETTINGS},
            # The fences lead the file, since they are the part that people edit.
            **self.schema.added_to(fit.pop(Fences.name)),
            "accepted": sorted(self.accepted),
            "fit": fit,
        }
        limits_file.write(Path(path).expanduser(), content)

    @staticmethod
    def load(path: PathLike) -> "Limits":
        """Read saved limits, of a table or of images."""
        path = Path(path).expanduser()
        try:
            return _from_json(limits_file.read(path), path)
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise limits_file.damaged(path) from error

    def __repr__(self) -> str:
        groups = f" in {len(self.schema.groups):,} groups" if self.settings.by is not None else ""
        return f"Limits for {self.schema.subject}{groups}"


def _from_json(content: Json, path: Path) -> Limits:
    kinds = rule_kinds(content["for"])
    if unknown := sorted(content["fit"].keys() - kinds.keys()):
        raise InputError(
            f"{path} needs detectors that this release lacks: {listed(unknown)}. "
            "Upgrade outlier_widget."
        )
    stored = {Fences.name: content, **content["fit"]}
    rules = {name: kinds[name].from_json(part) for name, part in stored.items()}
    schema: Schema
    if content["for"] == TableSchema.kind:
        schema = TableSchema.from_json(content, rules)
    else:
        from ..inputs.image_input import ImageSchema  # a table should not wait for Pillow

        schema = ImageSchema.from_json(content)
    accepted = frozenset((kind, key) for kind, key in content["accepted"])
    return Limits(schema, Settings(**content["settings"]), rules, accepted)


@dataclass(frozen=True)
class Fitted:
    """The origin of a screening that was fitted to its own data."""

    input: Input
    frozen = False

    def rescreen(self, settings: Settings) -> Screening:
        return Screening(Analysis(self.input.data(settings), settings), self)

    def freeze(self, analysis: Analysis, accepted: Collection[PatternName]) -> Limits:
        schema, settings = self.input.schema(analysis.data, analysis.settings)
        rules = rules_to_freeze(analysis.under(analysis.settings.changed(methods=settings.methods)))
        return Limits(schema, settings, rules, frozenset(accepted))

    def python_line(self, settings: Settings) -> str:
        return self.input.python_line(settings)


@dataclass(frozen=True)
class Frozen:
    """The origin of a batch that limits judged."""

    limits: Limits
    batch: Input | Scan
    frozen = True

    def rescreen(self, settings: Settings) -> NoReturn:
        raise InputError(
            "This batch is judged by frozen limits, which cannot be changed. "
            "Screen or explore the data itself to fit new ones."
        )

    def freeze(self, analysis: Analysis, accepted: Collection[PatternName]) -> Limits:
        return self.limits

    def python_line(self, settings: Settings) -> str:
        return f"ow.explore(limits.apply({path_source(self.batch.path, 'data')}))"
