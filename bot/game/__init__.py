"""What happens at a table. A function that takes a `TableContext` runs inside a unit of work."""
