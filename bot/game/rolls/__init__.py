"""Making and resolving roll sets."""
