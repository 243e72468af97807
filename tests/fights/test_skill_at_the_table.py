"""The skill ruleset beside presets, calls, effects and odds."""

import pytest

from tests.fights.steps import roll


async def mages(game):
    await game.gm.ok("table settings", ruleset="skill")
    await game.ann.ok("sheet", stats="intelligence 2, elemental 4, dexterity 1, swim 2, hero points 1")
    await game.bob.ok("sheet", stats="dexterity 1")


async def test_a_casters_own_wards_and_odds_are_not_about_their_spell(game):
    await mages(game)
    await game.ann.ok("effect add", name="Fireproof", immune=True, against="fire")
    await game.ann.ok("effect add", name="Ward", bonus="5", against="fire")
    game.dice.load(4, 4)
    await game.ann.ok("skill cast", spell_level=3, school="elemental", spell="Fireball", damage="20")
    assert (await game.ann.last_roll())["total"] == 4 + 4 + 2 + 4
    await game.ann.ok("preset add", name="Fireball")
    assert "damage" not in await game.ann.ok("odds", what="Fireball")
    assert "the orcs" in await game.ann.ok("call", what="Fireball", who="the orcs")
    assert "Resolve" in game.card.buttons


async def test_a_gm_hears_of_a_slip_before_the_players_are_called(game):
    await mages(game)
    assert "movement" in await game.gm.refused("call", what="movment", target=12)
    assert "/skill horror" in await game.gm.refused("call", what="horror", target=12)
    await game.gm.ok("skill call", kind="movement", school="elementl", difficulty=12)
    assert "Did you mean elemental?" in game.gm.followups[0]
    await game.gm.ok("save", what="swim", target=9, who="party", rolled="4 4 4 4", secrecy="secret")
    assert [each["total"] for each in (await game.gm.export())[-2:]] == [10, 8]


async def test_a_hero_point_is_kept_when_the_leap_escapes(game):
    await mages(game)
    options = {"kind": "movement", "edge": True, "hero_point": True, "difficulty": 12, "who": "Mira"}
    assert "Escaped" in await game.gm.ok("skill save", rolled="8 8", **options)
    assert "hero points **1**" in await game.ann.ok("sheet")


async def test_odds_do_not_tell_a_player_a_scenes_hidden_difficulty(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=17, who="Mira", secrecy="hidden-dc", rolled="8 8")
    await game.ann.ok("skill horror", scene="Pit")
    await game.ann.ok("preset add", name="Pit")
    assert "17" not in await game.ann.refused("odds", what="Pit")


async def test_a_player_sees_and_can_undo_what_the_gm_set_for_everyone(game):
    await game.ann.ok("skill sheet", stats="dexterity 0, unarmoured")
    options = {"kind": "movement", "difficulty": 30, "damage": "10 fire", "who": "Mira"}
    await game.gm.ok("skill call", cover=50, response_spell=True, **options)
    form = await game.ann.press(game.card, "Roll with…")
    assert form.inputs["cover"]["value"] == "50"
    game.dice.load(4, 4)
    await form.submit(switches=[])
    result = await game.ann.last_roll()
    assert (result["total"], result["damage"]) == (4 + 4 + 5 // 2, 10 * 2)


async def test_a_scene_that_a_player_was_shown_in_private_keeps_the_gms_difficulty(game):
    await game.bob.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, who="Tor", secrecy="private", rolled="5 5")
    game.dice.load(4, 4)
    await game.bob.ok("skill horror", scene="Crypt", difficulty=3)
    result = await game.bob.last_roll()
    assert (result["total"], result["target"], result["secrecy"]) == (4 + 4 - 3, 14, "private")
    assert "Give a “difficulty”" in await game.ann.refused("skill horror", scene="Crypt")


async def test_an_items_save_is_not_the_last_for_those_who_failed(fight):
    await fight.bob.ok("skill sheet", stats="mind 2")
    await roll(fight, who="Tor", what="DEX", target=15)
    await fight.gm.ok("skill save", who="Tor", item="Scroll", difficulty=10, rolled="8 8")
    assert (await roll(fight, who="failed", what="CON", target=15))["character"] == "Tor"


async def test_a_players_kept_casting_goes_by_its_presets_name(fight):
    await fight.ann.ok("skill sheet", stats="intelligence 9")
    await fight.ann.ok("skill cast", spell_level=1, damage="20")
    await fight.ann.ok("preset add", name="Fireball")
    card = await fight.ann.ok("preset use", name="Fireball")
    assert all(part in card for part in ("Casting Fireball", "fire damage"))


async def test_a_school_that_is_cut_short_or_a_list_is_refused(game):
    await mages(game)
    options = {"kind": "movement", "difficulty": 12, "who": "party"}
    assert "Did you mean elemental?" in await game.gm.refused("skill save", school="elem", **options)
    assert "one school" in await game.gm.refused("skill save", school="elemental or electromagnetic", **options)


@pytest.mark.parametrize("kind", ["perception", "mind + willpower"])
async def test_cover_is_no_help_to_the_mind_or_senses_under_another_name(game, kind):
    await game.ann.ok("skill sheet", stats="mind 2, perception 1, willpower 3")
    assert "where you stand" in await game.ann.refused("skill save", kind=kind, difficulty=12, cover=50)


async def test_a_gm_hears_that_a_scenes_difficulty_has_changed_for_everyone(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Lich", difficulty=12, who="Mira", rolled="8 8")
    await game.gm.ok("skill horror", scene="Lich", difficulty=19, who="Mira", rolled="8 8")
    assert "was 12" in game.gm.followups[0]


async def test_a_horror_saves_amended_bonus_never_reaches_its_recovery(game):
    await game.bob.ok("skill sheet", stats="mind 0")
    horror = await game.gm.ok("skill horror", scene="Pit", difficulty=15, who="Tor", rolled="6 6")
    await game.gm.ok("time round")
    game.dice.load(8, 8)
    await game.bob.press(game.card, "Roll")
    total = (await game.gm.last_roll())["total"]
    await game.gm.ok("gm ruling", save=horror.id, action="amend", bonus="10")
    assert (await game.gm.last_roll())["total"] == total == 8 + 8 - 2


async def test_a_revived_npc_is_free_of_its_horror(game):
    await mages(game)
    await game.gm.ok("npc add", name="Orc", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, threatening=True, who="Orc", rolled="6 6")
    await game.gm.ok("npc down", who="Orc")
    await game.gm.ok("npc revive", who="Orc")
    assert "Orc" not in await game.gm.ok("effect list")


async def test_a_waiting_call_shows_what_the_gm_has_set(game):
    await mages(game)
    await game.gm.ok("skill call", kind="movement", difficulty=13, cover=50, school="elemental", edge=True)
    assert "School: elemental · Cover 50% · At the edge" in game.card


async def test_a_card_says_when_a_milder_reaction_ends_a_stun(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Mummy", difficulty=14, threatening=True, who="Mira", rolled="5 5")
    await game.gm.ok("skill horror", scene="Mummy", who="Mira", rolled="8 8")
    assert "takes the place of Stunned" in game.card


async def test_a_gm_who_makes_a_known_scene_threatening_hears_how_to_turn_earlier_reactions(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Altar", difficulty=12, who="Mira", rolled="5 5")
    await game.gm.ok("skill horror", scene="Altar", threatening=True, who="Mira", rolled="5 5")
    assert "escalate" in game.gm.followups[0]


async def test_a_gm_hears_that_a_scene_is_threatening_from_a_secret_save(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=30, threatening=True, who="Mira", secrecy="secret")
    await game.gm.ok("skill horror", scene="Pit", difficulty=29, who="Mira")
    assert "still “threatening”" in game.gm.followups[0]


@pytest.mark.parametrize("secrecy", ["hidden-dc", "private", "blind", "secret"])
@pytest.mark.parametrize(("answer", "is_shown"), [("Keep it hidden", False), ("Show it", True)])
async def test_a_hidden_difficulty_that_is_typed_again_is_shown_only_if_the_gm_says_so(game, secrecy, answer, is_shown):
    for player in (game.ann, game.bob):
        await player.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, who="Mira", secrecy=secrecy, rolled="3 3")
    asked = await game.gm.ok("skill horror", scene="Crypt", difficulty=14, who="Tor", rolled="3 3")
    await game.gm.press(asked, answer)
    assert any("vs 14" in each for each in game.public()) == is_shown


async def test_recovering_from_one_shock_says_that_another_goes_on(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    for scene in ("Wight", "Mummy"):
        await game.gm.ok("skill horror", scene=scene, difficulty=14, threatening=True, who="Mira", rolled="5 5")
    card = await game.gm.ok("skill fear", action="recover", who="Mira", rolled="7 7")
    assert "No longer stunned by Wight.\nStill stunned by Mummy." in card


async def test_a_scene_cannot_turn_threatening_while_a_call_for_it_stays_calm(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.bob.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", call=True)
    assert "escalate" in await game.gm.refused("skill horror", scene="Pit", threatening=True, who="Tor")


async def test_escalate_finds_the_scene_that_a_later_save_made_threatening(game):
    for player in (game.ann, game.bob):
        await player.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 5")
    await game.gm.ok("skill horror", scene="Pit", threatening=True, who="Tor", rolled="8 8")
    await game.gm.ok("skill fear", action="escalate")
    assert "Aversion" in await game.gm.ok("effect list")
