"""Turns a database of format 1 into one of format 2. No other code knows the old format.

Rulesets aren't imported here, so what they had stored is converted as plain data.
"""

from bot.store.upgrade.copying import copy_everything

__all__ = ["copy_everything"]
