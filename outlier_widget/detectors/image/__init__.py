"""Detectors for image sets. Each module here is found by the catalogue."""
