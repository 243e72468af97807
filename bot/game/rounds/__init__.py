"""A table's clock, and what happens as it moves."""
