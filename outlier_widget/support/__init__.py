"""Plumbing that knows nothing of outliers: whole files, progress, threads and executors."""
