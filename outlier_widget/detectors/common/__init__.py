"""Detectors for any data set. Each module here is found by the catalogue."""
