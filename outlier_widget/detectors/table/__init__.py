"""Detectors for tables. Each module here is found by the catalogue."""
