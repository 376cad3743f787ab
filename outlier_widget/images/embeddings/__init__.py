"""Vectors that stand for pictures, and their neighbours and clusters."""
