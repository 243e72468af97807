"""Everything that knows Discord: commands, cards, buttons, forms and delivery."""
