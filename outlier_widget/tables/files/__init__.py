"""Text files, workbooks and Parquet: read, and written back in kind."""
