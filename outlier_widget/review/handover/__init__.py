"""Verdicts as tables for other people, and back again."""
