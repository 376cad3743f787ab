"""Tables too large for memory, judged a batch at a time."""
