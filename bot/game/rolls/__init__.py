"""Saves, calls, rulings, presets and odds."""
