"""What a screening holds: findings, ranks, patterns and views of its data."""
