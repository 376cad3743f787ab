"""A fit that is frozen to judge later batches, and its file."""
