"""Reads damage, durations and conditions as people type them."""
