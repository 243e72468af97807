"""Tables, their GMs and their settings."""
