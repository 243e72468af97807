"""Draws cards, lists and charts from views."""
