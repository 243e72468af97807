"""An example ruleset, which shows that one rules module and one cog are all that it takes."""
