"""Dice notation: reading it, rolling it, and counting its results."""

from bot.dice.expression import Expression
from bot.dice.notation import MAX_LENGTH, parse, parse_bonus, parse_labelled
from bot.dice.rolling import Die, Rolled, roll, roll_extreme

__all__ = [
    "MAX_LENGTH",
    "Die",
    "Expression",
    "Rolled",
    "parse",
    "parse_bonus",
    "parse_labelled",
    "roll",
    "roll_extreme",
]
