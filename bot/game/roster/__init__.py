"""Turning names into characters."""
