"""The six ability scores, which several games and most stat blocks share."""

ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")


def modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency_bonus(level: int) -> int:
    """Fifth edition's, for a level or a challenge rating of 1 or more."""
    return (level + 7) // 4
