"""What acting on the verdicts does to the data."""

from .preview import preview_frame
from .repairs import COPY, Repair, expected_values, plan_repair
from .saving import save
from .streamed import repair_throughout

__all__ = [
    "COPY",
    "Repair",
    "expected_values",
    "plan_repair",
    "preview_frame",
    "repair_throughout",
    "save",
]
