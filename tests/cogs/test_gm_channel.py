import discord
import pytest
from simcord.backend.models import Overwrite

SEES, BLIND = discord.PermissionOverwrite(view_channel=True), discord.PermissionOverwrite(view_channel=False)
VIEW = discord.Permissions(view_channel=True)
ROLE, MEMBER = 0, 1


def private_channel(game, *viewers, name="backstage"):
    overwrites = {game.guild.default_role: BLIND, game.bot.user: SEES} | dict.fromkeys(viewers, SEES)
    return game.guild.create_text_channel(name, overwrites=overwrites)


@pytest.fixture
async def stage(game):
    """A table with a GM by name and a co-GM by role, who share a channel."""
    game.gms, game.players = game.guild.create_role("GMs"), game.guild.create_role("Players")
    game.env.backend.add_member_role(game.guild.id, game.ann.id, game.players.id)
    game.co, game.third = game.join("co", roles=[game.gms]), game.join("third")
    await game.gm.ok("gm add", role=game.gms)
    await game.gm.ok("gm add", user=game.third)
    await game.co.ok("gm list")
    game.backstage = private_channel(game, game.gm.member, game.third.member, game.gms)
    await game.env.settle()
    await game.gm.ok("table settings", gm_channel=game.backstage)
    return game


def shown(game):
    return [(seen.text, seen.buttons) for seen in game.public(game.backstage)]


async def test_only_a_gm_can_set_it_and_only_to_a_private_channel(game):
    backstage, shared = private_channel(game, game.gm.member), private_channel(game, game.gm.member, game.ann.member)
    mute = {game.guild.default_role: BLIND, game.gm.member: SEES}
    unseen = game.guild.create_text_channel("unseen", overwrites=mute)
    mute[game.bot.user] = discord.PermissionOverwrite(view_channel=True, send_messages=False)
    muted = game.guild.create_text_channel("muted", overwrites=mute)
    await game.env.settle()
    await game.admin.refused("table settings", gm_channel=backstage)
    for channel in (game.channel, shared, unseen, muted, game.guild.create_category("Hidden")):
        await game.gm.refused("table settings", gm_channel=channel)
    await game.gm.refused("table settings", gm_channel=backstage, home=backstage)
    assert "Administrators can read any channel" in await game.gm.ok("table settings", gm_channel=backstage)
    await game.admin.refused("table settings", home=backstage)
    await game.admin.refused("table settings", gm_dms=True)
    await game.gm.refused("table create", where=backstage)

    await game.gm.ok("table settings", gm_dms=True)
    await game.ann.ok("codex save", dc=10, secrecy="blind", against="Gas")
    assert ("Gas" in game.gm.dms[-1], game.public(backstage)) == (True, [])


async def test_hidden_results_go_there_in_place_of_dms_and_co_gms_can_rule_on_them(stage):
    dms = len(stage.gm.dms), len(stage.co.dms)
    stage.dice.load(9)
    await stage.ann.ok("codex save", dc=10, secrecy="blind", against="Gas")
    (card,) = stage.public(stage.backstage)
    assert all(part in card for part in ("Gas", "Failure", "DC 10"))
    await (await stage.co.rule(card, "Amend")).submit(target="9")
    assert "Success" in card
    await stage.gm.ok("codex call", dc=13, secrecy="hidden-dc")
    await stage.bob.press(stage.card, "Roll")
    assert "DC 13" in stage.public(stage.backstage)[-1]
    assert (len(stage.gm.dms), len(stage.co.dms)) == dms


async def test_commands_typed_there_behave_as_from_dms(stage):
    before = len(stage.public())
    assert "secret" in await stage.co.ok("codex save", who="Mira", dc=10, where=stage.backstage)
    assert "secret" in await stage.co.ok("roll", dice="d20", where=stage.backstage)
    assert (len(stage.public()), len(stage.public(stage.backstage))) == (before, 2)
    await stage.co.ok("codex call", dc=10, where=stage.backstage)
    assert "Roll" in stage.card.buttons
    await stage.co.ok("effect add", who="Mira", name="Bless", bonus="1", where=stage.backstage)
    assert "Bless" in stage.public()[-1]
    await stage.co.ok("table rules", ruleset="mixed", values="chart sealed", where=stage.backstage)
    assert "sealed" in stage.public()[-1]
    assert len(stage.public(stage.backstage)) == 2


async def test_it_belongs_to_its_table_wherever_it_lies(game):
    second, keeper = game.guild.create_text_channel("thursday"), game.join("keeper")
    backstage = private_channel(game, keeper.member)
    await game.admin.ok("table create", where=second)
    await game.admin.ok("gm add", user=keeper, where=second)
    await keeper.ok("table settings", gm_channel=backstage, where=second)
    await keeper.ok("codex save", dc=10, where=backstage)
    assert (len(await keeper.export(where=second)), await game.gm.export()) == (1, [])
    await game.admin.refused("table settings", home=backstage)


def allow(game, target, kind):
    game.env.backend.set_overwrite(game.backstage.id, Overwrite(target.id, kind, VIEW.value, 0))


OPENINGS = {
    "a role's overwrite": lambda game: allow(game, game.players, ROLE),
    "a member's overwrite": lambda game: allow(game, game.ann, MEMBER),
    "everyone is allowed": lambda game: allow(game, game.guild.default_role, ROLE),
    "everyone is no longer denied": lambda game: game.env.backend.delete_overwrite(game.backstage.id, game.guild.id),
    "a GM is removed": lambda game: game.gm.ok("gm remove", user=game.third),
    "a GM role is removed": lambda game: game.gm.ok("gm remove", role=game.gms),
}


@pytest.mark.parametrize("opening", OPENINGS)
async def test_once_a_player_can_view_it_it_gets_nothing_more_and_nothing_is_lost(stage, opening):
    stage.dice.load(9)
    await stage.ann.ok("codex save", dc=10, secrecy="blind", against="Gas")
    await stage.gm.ok("codex call", dc=11, secrecy="blind", against="Rockfall")
    call = stage.card
    await stage.ann.press(call, "Roll")
    save, before = stage.public(stage.backstage)[0], shown(stage)
    if pending := OPENINGS[opening](stage):
        await pending
    await stage.env.settle()

    await stage.bob.ok("codex save", dc=12, secrecy="blind", against="Darts")
    await stage.bob.press(call, "Roll")
    await (await stage.gm.rule(save, "Amend")).submit(target="9")
    await stage.gm.ok("codex save", who="Tor", dc=13, against="Curse", where=stage.backstage)
    await stage.gm.ok("effect add", who="Tor", name="Rot", ongoing="1", hidden=True, where=stage.backstage)
    for command in ("time round", "gm inbox", "effect list", "table settings", "fairness status"):
        assert (await stage.gm.ok(command, where=stage.backstage)).private
    await stage.restart()
    await stage.gm.ok("gm ruling", save=save.id, action="reroll", where=stage.backstage)

    assert shown(stage) == before
    dms = stage.gm.dms
    assert any("not to the GMs' channel" in dm and "can view it" in dm for dm in dms)
    for parts in (("Darts", "DC 12"), ("Rockfall", "Mira", "Tor"), ("Gas", "DC 9"), ("Curse", "DC 13")):
        assert any(all(part in dm for part in parts) and "waiting" not in dm for dm in dms), parts
    lost_post = {"a GM is removed": stage.third, "a GM role is removed": stage.co}.get(opening)
    assert [any("Darts" in dm for dm in each.dms) for each in (stage.third, stage.co)] == [
        each is not lost_post for each in (stage.third, stage.co)
    ]
    for button in save.buttons:
        assert (await (lost_post or stage.ann).press(save, button)).refused


async def test_it_is_used_again_once_it_is_private_and_a_deleted_one_loses_nothing(stage):
    allow(stage, stage.ann, MEMBER)
    await stage.ann.ok("codex save", dc=10, secrecy="blind", against="Gas")
    stage.env.backend.delete_overwrite(stage.backstage.id, stage.ann.id)
    await stage.ann.ok("codex save", dc=10, secrecy="blind", against="Darts")
    assert ["Darts" in text for text, _ in shown(stage)] == [True]
    stage.env.backend.delete_channel(stage.backstage.id)
    await stage.ann.ok("codex save", dc=10, secrecy="blind", against="Pit")
    assert "Pit" in stage.co.dms[-1]
