"""The six ability scores, which several games and most stat blocks share."""

ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")


def modifier(score: int) -> int:
    return (score - 10) // 2
