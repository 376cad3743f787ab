"""Measures whole sets, in batches and through the cache."""
