"""Dice notation: reading it, rolling it, and counting its results."""

from bot.dice.bonus import Bonus, parse_bonus
from bot.dice.expression import Expression
from bot.dice.labels import parse_labelled
from bot.dice.notation import check_lasting, parse
from bot.dice.rolling import Die, Rolled, roll, roll_extreme
from bot.dice.tokens import MAX_LENGTH

__all__ = [
    "MAX_LENGTH",
    "Bonus",
    "Die",
    "Expression",
    "Rolled",
    "check_lasting",
    "parse",
    "parse_bonus",
    "parse_labelled",
    "roll",
    "roll_extreme",
]
