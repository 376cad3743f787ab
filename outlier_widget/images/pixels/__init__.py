"""Pictures as arrays, and what is measured on their pixels."""
