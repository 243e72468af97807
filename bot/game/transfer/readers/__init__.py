"""A reader for each format of other people's. Each yields labels and values, and knows no ruleset."""
