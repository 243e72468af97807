"""Making, resolving and overruling roll sets."""
