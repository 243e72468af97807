"""simcord runs one action at a time, so what crosses in flight is tested beneath it."""

import asyncio
from functools import partial

from bot.errors import UserError
from bot.game import dispatch
from bot.game.calls import answers
from bot.game.context import Invoker
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.tables.lookup import enter
from bot.store.records import Membership


def as_user(game, person, work, *args, pressed=None):
    guild_id = game.guild.id
    invoker = Invoker(
        person.id, "name", 1, guild_id, "", game.channel.id, memberships={guild_id: Membership()}, message_id=pressed
    )
    return game.bot.database.write(lambda db: work(enter(db, game.bot.world, invoker, writing=True), *args))


async def test_edits_that_land_out_of_order_are_put_right(game):
    await game.gm.ok("codex call", dc=10)
    call = game.card
    (first,) = await as_user(game, game.ann, answers.answer, call.id, pressed=call.stored.id)
    (second,) = await as_user(game, game.bob, answers.answer, call.id, pressed=call.stored.id)
    for reply in (second, first):  # As if each had answered its press with the card as it then was.
        await game.bot.database.write(partial(dispatch.note_shown, owed=reply.owed, message_id=call.stored.id))
    assert "Roll" in call.buttons
    await game.bot.sender.resume()
    await game.bot.sender.wait_for([game.channel.id], 10)
    assert "Roll" not in call.buttons


async def test_the_last_hero_point_is_spent_once(game):
    await game.ann.ok("skill sheet", stats="hero points 1")
    request = Request(game.bot.world.ruleset("skill"), "save", {"difficulty": 10, "hero_point": True})
    tries = [as_user(game, game.ann, saves.start, request) for _ in range(5)]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert [isinstance(outcome, UserError) for outcome in outcomes] == [False, True, True, True, True]
    assert len(await game.ann.export()) == 1
