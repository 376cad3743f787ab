"""Verdicts as tables for other people, and back again."""

from .export import checked_target, write_table
from .frames import agreement_frame, audit_frame, verdict_frame
from .imports import imported_rulings

__all__ = [
    "agreement_frame",
    "audit_frame",
    "checked_target",
    "imported_rulings",
    "verdict_frame",
    "write_table",
]
