"""Verdicts as tables for other people, and back again."""

from .export import checked_target, write_table
from .frames import agreement_frame, audit_frame, for_a_file, verdict_frame, verdict_records
from .imports import imported_rulings
from .notes import unused_verdicts

__all__ = [
    "agreement_frame",
    "audit_frame",
    "checked_target",
    "for_a_file",
    "imported_rulings",
    "unused_verdicts",
    "verdict_frame",
    "verdict_records",
    "write_table",
]
