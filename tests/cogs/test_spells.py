"""What players cast, and how the GM resolves it."""

import pytest

from tests.harness import running

FIREBALL = {"what": "CON", "target": 14, "damage": "8d6", "against": "Fireball"}


@pytest.fixture
async def game(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.gm.ok("npc add", name="Goblin", count=4, stats="CON 10, hp 20")
    return game


async def test_mira_fireballs_four_goblins(game):
    spell = await game.ann.ok("call", **FIREBALL, who="the goblins", inflicts="Burning, 1d6 fire")
    assert not spell.private
    assert all(part in spell for part in ("Mira casts Fireball", "Constitution DC 14 · 8d6 fire", "the goblins"))
    assert (await game.ann.press(spell, "Resolve")).refused
    assert "waiting for the GM" in await game.gm.ok("pending")
    assert "**Mira** casts · waiting" in await game.bob.ok("history list")

    form, second_form = await game.gm.press(spell, "Resolve"), await game.gm.press(spell, "Resolve")
    game.dice.load(3, 13, 14, 20, *[3] * 8)
    await form.submit(targets=["Goblin (all 4)"])
    rows = await game.gm.export()
    assert [(row["character"], row["damage"]) for row in rows] == [
        ("Goblin 1", 24),
        ("Goblin 2", 24),
        ("Goblin 3", 12),
        ("Goblin 4", 12),
    ]
    assert [game.card.text.count(word) for word in ("💀", "**24** fire", "**12** fire")] == [2, 2, 2]
    assert "Inflicts Burning" in game.card
    assert spell.buttons == []

    assert (await second_form.submit(who="Goblin 3")).refused
    assert len(await game.gm.export()) == 4
    assert "Nothing is waiting" in await game.gm.ok("pending")


async def test_a_caster_sees_the_same_whichever_npcs_exist(tmp_path_factory):
    async def seen_with(npcs):
        async with running(tmp_path_factory.mktemp("game")) as game:
            await game.seat()
            await game.gm.ok("table settings", ruleset="d20")
            for name, count in npcs:
                await game.gm.ok("npc add", name=name, count=count)
            ann, seen = game.ann, []
            for who in ("Goblin", "gob", "Goblin 9", "Goblin x2, failed", "Goblin (NPC)", "-Goblin"):
                seen += [await ann.suggestions("call", "who", who), await ann.do("call", **FIREBALL, who=who)]
            seen.append(await ann.press(seen[-1], "Resolve"))
            await ann.ok("skill sheet", stats="intelligence 1")
            seen += [await ann.ok("skill cast", spell_level=1, who=who) for who in ("Goblin", "Mira")]
            seen.append(await ann.do("codex call", mechanic="Burn", level=1, source="Goblin"))
            seen.append(await ann.do("preset add", name="Boom", **FIREBALL, who="Goblin 1-3"))
            seen += [await ann.do("preset use", name="Boom"), await ann.do("pending")]
            return list(map(repr, seen))

    assert await seen_with([("Goblin", 4)]) == await seen_with([("Ogre", 1)])


async def test_the_card_shows_every_option_and_the_call_keeps_them(game):
    await game.bob.ok("sheet", stats="STR 8, DEX 18")
    options = {"what": "STR or DEX", "target": 14, "damage": "9 cold", "on_success": "negates", "deadline": "2 days"}
    spell = await game.ann.ok("call", **options, bonus="-1")
    assert all(part in spell for part in ("Strength or Dexterity DC 14", "negates", "2 days", "−1"))
    form = await game.gm.press(spell, "Resolve")
    assert "who saves" in await form.submit()
    await (await game.gm.press(spell, "Resolve")).submit(who="Tor", secrecy=["hidden-dc"])
    assert "<t:" in game.card
    game.dice.load(11)
    await game.bob.press(game.card, "Roll")
    row = await game.gm.last_roll()
    assert (row["total"], row["damage"], (await game.bob.last_roll())["target"]) == (11 + 4 - 1, 0, None)


async def test_the_casters_own_sheet_sets_the_dc_as_it_was_when_they_cast(game):
    refusal = await game.ann.refused("codex call", mechanic="Burn", level=3)
    spell = await (await game.ann.press(refusal, "Fill in and roll")).submit(Intelligence="16")
    assert "DC 14" in spell  # 8 + 3 + 3
    await game.ann.ok("codex sheet", stats="INT 20")
    await game.gm.ok("codex sheet", who="Goblin", stats="CON 10")
    assert "DC 14" in await (await game.gm.press(spell, "Resolve")).submit(targets=["Goblin 2"])

    assert (await game.ann.refused("codex call", mechanic="Burn", level=3, source="Tor")).buttons == []
    assert (await game.ann.refused("codex save", level=3, source="Tor")).buttons == []


async def test_a_spell_can_be_dismissed_and_some_tables_take_none(game):
    spell = await game.ann.ok("call", **FIREBALL)
    form = await game.gm.press(spell, "Resolve")
    await game.gm.refused("gm ruling", save=spell.id, action="void")
    assert (await game.bob.press(spell, "Dismiss")).refused
    await game.ann.press(spell, "Dismiss")
    assert "Dismissed" in spell
    assert (await form.submit(targets=["Goblin 1"])).refused

    await game.ann.refused("call", **FIREBALL, secrecy="blind")
    await game.ann.refused("mixed call", need=11)
    await game.gm.ok("table settings", gm_only=True)
    await game.ann.refused("call", **FIREBALL)
    await game.ann.refused("skill cast", spell_level=1, bonus="2")
    assert await game.gm.export() == []


async def test_a_casting_is_handed_over_with_its_difficulty_damage_and_condition(game):
    await game.ann.ok("skill sheet", stats="intelligence 4")
    await game.gm.ok("skill sheet", who="Goblin", stats="dexterity 0")
    game.dice.load(5, 6, 4, 6)  # 15 against 13 is Good, which adds 1.
    options = {"spell": "Fireball", "damage": "2d6", "inflicts": "Singed", "boost": "save"}
    cast = await game.ann.ok("skill cast", spell_level=3, who="the goblins", **options)
    assert "Mira · Casting Fireball vs the goblins" in cast
    await game.restart()
    pending = await game.gm.ok("pending")
    assert "Fireball: waiting for the GM" in pending
    assert (await game.bob.press(cast, "Resolve")).refused
    game.dice.load(6, 7, 7, 7)
    await (await game.gm.press(pending, "Resolve")).submit(targets=["Goblin 1", "Goblin 2"])
    assert [(row["target"], row["damage"]) for row in (await game.gm.export())[1:]] == [(14, 10), (14, 8)]
    assert "**10** fire" in game.card
    assert "Singed" in await game.gm.ok("effect list", who="Goblin 1")
    assert "Nothing is waiting" in await game.gm.ok("pending")
    assert "done already" in await game.gm.press(cast, "Resolve")


async def test_hold_person_gets_the_mind_control_results(game):
    await game.bob.ok("skill sheet", stats="mind 0")

    async def call_for_the_save(**answers):
        cast = await game.gm.ok("skill cast", spell_level=2, spell="Hold Person", bonus="2", rolled="5 5")
        form = await game.gm.press(cast, "Call for the save")
        await form.submit(who="Tor", kind="mind", on_success=["control"], **answers)
        return game.card

    call = await call_for_the_save()
    game.dice.load(6, 6)
    await game.bob.press(call, "Roll")
    assert "a hold becomes a slow" in call
    call = await call_for_the_save(switches=["no_save"])
    if "Roll" in call.buttons:
        await game.bob.press(call, "Roll")
    assert "No save" in call


async def test_a_player_puts_a_visible_effect_on_an_ally_in_public(game):
    await game.ann.refused("effect add", who="Tor", name="Hex", bonus="-2", hidden=True)
    await game.ann.refused("effect add", who="Goblin", name="Hex", bonus="-2")
    assert not (await game.ann.ok("effect add", who="Tor", name="Bless", bonus="1d4")).private
    game.dice.load(10, 3)
    assert "= 13" in await game.bob.ok("save", target=12)


async def test_a_spell_that_allows_no_save_says_so(game):
    assert "Mira casts Wet\nNo save\n" in await game.ann.ok("codex call", mechanic="Wet", who="the goblins")


async def test_a_spell_shows_its_attack_once(game):
    assert (await game.ann.ok("pool call", rating="Reflex", attack="d20+4")).text.count("d20+4") == 1


async def test_a_spells_bare_damage_is_called_that(game):
    assert "Breath save · 10 damage" in await game.ann.ok("call", what="Breath", damage="10")


async def test_a_waiting_spell_takes_its_casters_new_name(game):
    await game.ann.ok("d20 call", kind="DEX", dc=14, against="Fireball")
    await game.ann.ok("character rename", new_name="Myra")
    assert "Myra casts Fireball" in game.card
