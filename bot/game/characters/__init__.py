"""Characters, their sheets and their hit points."""
