"""Importing and exporting characters."""
