"""Whether someone's effects say that they are dead."""

from bot.game.context import TableContext
from bot.game.roster.standing import standing
from bot.game.secrecy.knowledge import KnownTo, reader_knows
from bot.rules.effects import Effect
from bot.store.records import AppliedEffect


def is_dead(ctx: TableContext, present: list[AppliedEffect], reader: KnownTo) -> bool:
    """For one bearer's effects, as far as the table, or one player, or a GM knows."""
    return are_fatal(ctx, [each.effect for each in known(ctx, present, reader)])


def are_fatal(ctx: TableContext, effects: list[Effect]) -> bool:
    return any(each.is_dead(effects) for each in ctx.world.rulesets.values() if each.is_dead)


def known(ctx: TableContext, present: list[AppliedEffect], reader: KnownTo) -> list[AppliedEffect]:
    return standing(present, ctx.table.state.clock, lambda each: reader_knows(reader, each.known_to))
