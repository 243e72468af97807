"""A table's clock. Nothing else moves it, and effects end exactly when it says."""

from msgspec import Struct
from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import earned as earning
from bot.game.effects.by_hand import EffectView, for_the_gm, for_the_table
from bot.store import effects, tables


class Tick(Struct, frozen=True):
    ended: list[EffectView]
    ended_in_secret: list[EffectView]  # Hidden effects and reminders, for the GM alone.
    channel_id: int | None


def pass_time(ctx: TableContext, seconds: int) -> Tick:
    ctx.require_gm("move the clock")
    return _tick(ctx, seconds, ends_encounter=False)


def end_encounter(ctx: TableContext) -> Tick:
    ctx.require_gm("end an encounter")
    return _tick(ctx, 0, ends_encounter=True)


def _tick(ctx: TableContext, seconds: int, *, ends_encounter: bool) -> Tick:
    db, table, state = ctx.db, ctx.table, ctx.table.state
    running = [each for each in effects.at_table(db, table.id) if earning.in_force(each.effect, state.clock)]
    state.clock += seconds
    if ends_encounter:
        tables.record_encounter_end(db, table)
        state.encounter += 1
        for each in running:
            effect = each.effect
            if effect.after_encounter is not None:
                ends = [at for at in (effect.ends_at, state.clock + effect.after_encounter) if at is not None]
                each.effect = replace(effect, ends_at=min(ends), after_encounter=None)
                effects.update(db, each)
    tables.save(db, table)
    # A reminder stays in the GM's list, marked as due, until it is removed.
    ended = (each for each in running if not earning.in_force(each.effect, state.clock))
    effects.delete(db, (each for each in ended if not each.effect.reminder))

    def over(views: list[EffectView]) -> list[EffectView]:
        return [seen for seen in views if not earning.in_force(seen.effect, state.clock)]

    secret = [seen for seen in over(for_the_gm(ctx, running)) if seen.effect.hidden or seen.effect.reminder]
    return Tick(over(for_the_table(ctx, running)), secret, state.home_id if ctx.in_dm else None)
