"""DataEval's `Outliers` and `compute_stats`, on our own measurements."""
