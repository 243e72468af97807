"""The rulesets themselves. Only their cogs import them."""
