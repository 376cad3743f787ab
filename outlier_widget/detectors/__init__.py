"""Detectors: a fit gives a rule, and a rule judges data into findings."""
