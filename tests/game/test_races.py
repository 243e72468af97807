"""simcord runs one action at a time, so simultaneous clicks are tested beneath it."""

import asyncio

from bot.errors import UserError
from bot.game.context import Invoker, enter
from bot.game.rolls import calls, saves
from bot.game.rolls.request import Request
from bot.store import posts
from bot.store.records import Membership


def as_user(game, person, work):
    guild_id = game.guild.id
    visitor = Invoker(person.id, "name", 1, guild_id, "", game.channel.id, memberships={guild_id: Membership()})
    return game.bot.database.write(lambda db: work(enter(db, game.bot.world, visitor, writing=True)))


async def test_simultaneous_clicks_give_each_character_one_save_and_share_their_edits(game):
    players = [game.join(f"player{number}") for number in range(23)]
    for number, player in enumerate(players):
        await player.ok("character create", name=f"Hero {number}")
    await game.gm.ok("codex call", dc=10, secrecy="hidden-dc")
    call, requests = game.card, len(game.env.http_requests)

    async def click(person):
        receipt = await as_user(game, person, lambda session: calls.answer(session, call.id))
        await game.bot.courier.deliver(receipt.challenge_id)

    clicks = [click(person) for person in (game.ann, game.bob, *players) for _ in range(3)]
    outcomes = await asyncio.gather(*clicks, return_exceptions=True)
    edits = [request for request in game.env.http_requests[requests:] if request.method == "PATCH"]
    assert sum(isinstance(outcome, UserError) for outcome in outcomes) == 50
    assert len({row["character"] for row in await game.gm.export()}) == len(await game.gm.export()) == 25
    assert "waiting" not in call
    assert "waiting" not in game.gm.dms[0]
    assert len(edits) <= 7


async def test_edits_that_land_out_of_order_are_put_right(game):
    await game.gm.ok("codex call", dc=10)
    call = game.card
    first = await as_user(game, game.ann, lambda session: calls.answer(session, call.id))
    second = await as_user(game, game.bob, lambda session: calls.answer(session, call.id))
    for receipt in (second, first):  # As if each had answered its click with the card as it then was.
        await game.bot.database.write(lambda db, post=receipt.post: posts.settle(db, post))
    await game.bot.courier.deliver(first.challenge_id)
    assert "waiting" not in call


async def test_the_last_hero_point_is_spent_once(game):
    await game.ann.ok("skill sheet", stats="hero points 1")
    skill = game.bot.world.ruleset("skill")
    request = Request(skill, skill.trials["save"](difficulty=10, hero_point=True))
    tries = [as_user(game, game.ann, lambda session: saves.start(session, request)) for _ in range(5)]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert [isinstance(outcome, UserError) for outcome in outcomes] == [False, True, True, True, True]
    assert len(await game.ann.export()) == 1
