"""Talks to Discord, which nothing below this package imports."""
