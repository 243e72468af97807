"""Saving Grace: a Discord bot that resolves tabletop saving throws."""
