"""Numbers, dates and durations as people write them, and back again."""
