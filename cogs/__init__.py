"""One cog for each ruleset and each shared group of commands. Every module here is loaded."""
