"""Lasting effects."""
