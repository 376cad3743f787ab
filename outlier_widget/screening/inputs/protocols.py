"""How a screening takes in a table or an image set, at the fit and in each later batch."""

from pathlib import Path
from typing import Any, ClassVar, Protocol

from ...detectors.columns.data import Data
from ...detectors.settings import Settings
from ...detectors.stored import Json


class Schema(Protocol):
    """What limits must remember of the fitted data in order to read a batch the same way."""

    kind: ClassVar[str]

    @property
    def groups(self) -> tuple[str | None, ...]: ...

    @property
    def subject(self) -> str:
        """What the limits are for, in words."""

    def open(self, data: Any, settings: Settings, **options: Any) -> Any:
        """A batch as an `Input`, or as a `Scan` if it is to be streamed."""

    def read(self, batch: Any, settings: Settings) -> tuple[Data, Settings]:
        """An opened batch's data, and the settings less whatever it can do without."""

    def added_to(self, fences: Json) -> Json:
        """The fences' part of the file, with this schema's."""


class Input(Protocol):
    """A table or an image set, ready to be screened under any settings."""

    @property
    def path(self) -> Path | None: ...

    def data(self, settings: Settings) -> Data: ...

    def schema(self, data: Data, settings: Settings) -> tuple[Schema, Settings]:
        """With the settings that limits keep. Refuses what cannot be frozen."""

    def python_line(self, settings: Settings) -> str: ...


def path_source(path: Path | None, otherwise: str) -> str:
    """A path as Python source, as short as the working folder allows."""
    if path is None:
        return otherwise
    return repr(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
