"""Saves for fifth edition, Pathfinder 2e and old-school games."""
