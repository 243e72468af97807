"""Named values with ranges: what a sheet or a table's house rules may hold, and reading them from text."""
