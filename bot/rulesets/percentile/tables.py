"""The percentile rulebook's numbers."""

from bisect import bisect_right

# fmt: off
_BASE_SAVES = (
    3, 3, 3, 3, 3, 5, 9, 11, 15, 17,
    21, 23, 26, 28, 30, 32, 34, 37, 39, 43,
    45, 49, 51, 55, 57, 62, 67, 71, 73, 75,
    80, 85, 90, 95, 100,
)
# fmt: on
HIGHEST_STAT = len(_BASE_SAVES)
AUTOMATIC_FAILURE = 96

# Where each row of the critical table starts. The nth row is critical on 1 to n.
CRITICAL_ROWS = (1, 10, 17, 24, 29, 37, 44, 50, 57, 64, 70, 77, 84, 90, 97, 104, 110, 117, 124, 130)
_GRIEVOUS_STEPS = (10, 29, 50, 70, 90, 110, 130)


def base_save(stat: int) -> int:
    return _BASE_SAVES[stat - 1]


def critical_limit(save: int) -> int:
    return bisect_right(CRITICAL_ROWS, save)


def grievous_limit(save: int) -> int:
    return bisect_right(_GRIEVOUS_STEPS, save)


# Each attack, and what counts as one.
ATTACKS = {
    "acid": "a lot of acid, or a long soak",
    "crushing-blow": "a giant's club, anyone's blow on something fragile, or being hurled at a wall",
    "disintegration": "the spell, or a power like it",
    "fall": "more than 5 ft; −1 for each further full 5 ft, +5 for a soft landing",
    "magical-fire": "fireballs, dragon breath, and heat as fierce as lava",
    "normal-fire": "long enough in a candle, campfire or bonfire",
    "cold": "intense or magical cold; +2 if it comes on gradually",
    "lightning": "the lightning bolt, as a spell or a power",
    "electricity": "lesser shocks, as from eels and traps",
}
LIQUIDS = ("oil", "potion")

# The d20 result needed against each attack, in the order above. None: the attack can't harm it.
ITEM_SAVES: dict[str, tuple[int | None, ...]] = {
    "bone": (11, 16, 19, 6, 9, 3, 2, 8, 2),
    "cloth": (12, None, 19, None, 16, 13, 2, 18, 2),
    "glass": (5, 20, 19, 14, 7, 4, 6, 17, 2),
    "leather": (10, 3, 19, 2, 6, 4, 3, 13, 2),
    "metal": (13, 7, 17, 3, 6, 2, 2, 12, 2),
    "oil": (16, None, 19, None, 19, 17, 5, 19, 16),
    "paper": (16, 7, 19, None, 19, 19, 2, 19, 2),
    "potion": (15, None, 19, None, 17, 4, 13, 18, 15),
    "pottery": (4, 8, 19, 11, 3, 2, 4, 2, 2),
    "rock": (3, 17, 18, 8, 3, 2, 2, 14, 2),
    "rope": (12, 2, 19, None, 10, 6, 2, 12, 2),
    "thick-wood": (8, 10, 19, 2, 7, 5, 2, 9, 2),
    "thin-wood": (9, 13, 19, 2, 11, 9, 2, 10, 2),
}
