"""Commands, buttons, forms and their answers."""
