"""Dice that belong to no save: durations, healing and damage each round. They have no proofs."""

import math

from bot.dice import Expression, roll
from bot.game.context import TableContext
from bot.rules.check import Purpose, Term, Throw
from bot.rules.notation.durations import Duration
from bot.rules.resolution import as_throw


def throw(ctx: TableContext, dice: Expression, name: str = "", *, hidden: bool = False) -> Throw:
    ctx.budget.spend(dice=dice.cost)
    randomness = ctx.world.randomness
    rolled = roll(dice, randomness.secret_face if hidden else randomness.unproven_face)
    if isinstance(dice.root, int):  # A bare number has no working to show.
        rolled.shown = ""
    return as_throw(Term(name, dice), Purpose.DAMAGE, rolled)


def seconds_of(ctx: TableContext, duration: Duration, *, hidden: bool = False) -> tuple[int, str]:
    """How long it comes to, and the working if it held dice."""
    throws = [throw(ctx, dice, hidden=hidden) for dice in duration.dice]
    working = f"{duration.text}: rolled {', '.join(each.shown for each in throws)}" if throws else ""
    return duration.seconds(ctx.round_seconds(), [math.floor(each.exact) for each in throws]), working
