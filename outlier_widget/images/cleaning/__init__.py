"""A set without its confirmed outliers, in memory or in a new folder."""
