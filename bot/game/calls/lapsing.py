"""Saves that a call still waits for when an effect that counts in them is about to end."""

from bot.game.calls import answers, pending
from bot.game.context import TableContext
from bot.game.effects import listing
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.game.roster.standing import changes_saves, known_by
from bot.rules.effects import Effect
from bot.text import listing as in_words

_CHOICES = {"roll": "Roll for them first", "wait": "Go on"}


def offer_to_roll_first(ctx: TableContext, seconds: float, *, ends_encounter: bool = False) -> None:
    """Before that much time passes. The question shows, so it rests only on effects that the table knows of."""
    calls = [each for each in pending.open_calls(ctx) if not each.is_repeat and each.ruleset in ctx.world.rulesets]
    if not calls:
        return
    clock = ctx.table.state.clock

    def lapses(effect: Effect) -> bool:
        runs_out = effect.ends_at is not None and effect.ends_at <= clock + seconds
        return changes_saves(effect) and (runs_out or (ends_encounter and effect.after_encounter == 0))

    names = {roll.bearer: roll.full_name for call in calls for roll in call.rolls if roll.waiting}
    lapsing = [e for e in known_by(listing.at_table(ctx), clock, None) if e.bearer in names and lapses(e.effect)]
    if not lapsing:
        return
    what = in_words([f"{names[each.bearer]}'s {each.effect.name}" for each in lapsing], most=6)
    if ctx.ask("lapsing", f"A call is still waiting, and a later roll would be without {what}.", _CHOICES) == "wait":
        return
    bearers, dice = {each.bearer for each in lapsing}, DiceSource(ctx)
    for call in reversed(calls):
        if rolls := [roll for roll in call.rolls if roll.waiting and roll.bearer in bearers]:
            revision = Revision(ctx, call)
            rolled, refusals = answers.roll_all_waiting(ctx, call, dice, among=rolls)
            if refusals:
                raise refusals[0]
            revision.store(rolled)
