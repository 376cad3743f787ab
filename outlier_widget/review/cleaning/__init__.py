"""What acting on the verdicts does to the data."""

from .preview import preview_frame
from .repairs import Repair, expected_values, plan_repair, sound_originals
from .saving import save
from .streamed import repair_throughout

__all__ = [
    "Repair",
    "expected_values",
    "plan_repair",
    "preview_frame",
    "repair_throughout",
    "save",
    "sound_originals",
]
