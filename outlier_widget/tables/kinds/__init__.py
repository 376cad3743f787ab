"""Columns that are no plain measurements: ids, categories, angles and codes for missing."""
