import pytest

from bot.ui.render.markdown import size


@pytest.fixture
async def game(game):
    await game.gm.ok("npc add", name="Goblin", count=6)
    for who in ("Mira", "Tor", "Goblin"):
        await game.gm.ok("skill sheet", who=who, stats="dexterity 2, mind 1, hero points 1")
    return game


async def test_a_dragon_breathes_for_three_rounds_on_one_typed_command(game):
    players = [game.ann, game.bob, game.join("cy"), game.join("di")]
    for player, name in zip(players[2:], ("Cy", "Di"), strict=True):
        await player.ok("character create", name=name)
        await player.ok("skill sheet", stats="dexterity 2")
    game.dice.load(*[1, 1] * 6, 5, 5)
    copy = await game.gm.ok("skill call", kind="movement", difficulty=12, damage="2d6", who="party, Goblin")
    for round_number, damage in enumerate((10, 3, 12)):
        call = game.card
        assert sorted(call.stored.ping_user_ids) == sorted(player.id for player in players)
        assert "6 failed · 4 waiting" in call
        for player in players:
            game.dice.load(5, 5)
            await player.press(call, "Roll")
        assert "4 saved · 6 failed" in call
        assert call.text.count(f"**{damage}** damage") == 6
        assert call.text.count(f"**{damage * 8 // 10}** damage") == 4
        assert call.buttons == ["GM tools"]
        assert game.public()[-1].stored is call.stored
        if round_number < 2:
            game.dice.load(*[1, 1] * 6, *[(1, 2), (6, 6)][round_number])
            copy = await game.gm.press(copy, "Again")
    assert len(await game.ann.export()) == 30
    assert game.gm.dms == []


async def test_a_call_outlives_a_restart_and_its_token(game):
    await game.gm.ok("skill call", kind="movement", difficulty=12)
    call = game.card
    await game.ann.press(call, "Roll")
    await game.env.advance_time(20 * 60)
    await game.restart()
    await game.bob.press(call, "Roll")
    assert "waiting" not in call
    assert (await game.ann.press(call, "GM tools")).refused
    assert "Again" in (await game.gm.press(call, "GM tools")).buttons


async def test_each_character_rolls_once_and_others_get_an_explanation(game):
    await game.gm.ok("skill call", difficulty=12, who="Mira, Tor")
    call = game.card
    await game.ann.press(call, "Roll")
    assert "already rolled" in await game.ann.press(call, "Roll")
    assert (await game.admin.press(call, "Roll")).buttons == ["Make a character"]
    await game.admin.ok("character create", name="Zed")
    assert "None of your characters" in await game.admin.press(call, "Roll")
    for label in ("Roll the rest", "Close"):
        assert (await game.bob.press(call, label)).refused
    assert len(await game.gm.export()) == 1


async def test_roll_with_takes_what_is_a_players_own(game):
    await game.gm.ok("table settings", typed_dice=True)
    await game.gm.ok("skill call", kind="movement", difficulty=12, damage="20")
    form = await game.ann.press(game.card, "Roll with…")
    await form.submit(bonus="1", cover="50%", switches=["prepared", "hero_point"], real_dice="1 2 3")
    row = await game.ann.last_roll()
    assert (row["total"], row["typed"]) == (1 + 2 + 2 + 5 + 3 + 1, True)
    assert "hero points **0**" in await game.ann.ok("skill sheet")


async def test_a_call_can_bar_hero_points_and_never_spends_them_unasked(game):
    await game.gm.ok("skill call", difficulty=12, hero_point=False)
    assert list((await game.ann.press(game.card, "Roll with…")).inputs) == [
        "bonus",
        "cover",
        "prepared",
        "edge",
        "response_spell",
    ]
    await game.gm.ok("skill call", difficulty=12, hero_point=True)
    await game.ann.press(game.card, "Roll")
    assert "hero points **1**" in await game.ann.ok("skill sheet")


async def test_a_player_whose_sheet_lacks_a_stat_fills_it_in_and_rolls(game):
    await game.gm.ok("codex call", mechanic="Burn", dc=12)
    call = game.card
    refusal = await game.ann.press(call, "Roll")
    await (await game.ann.press(refusal, "Fill in and roll")).submit(Constitution="18")
    assert "Constitution 4" in call
    assert "Tor's sheet has no Constitution" in await game.gm.press(call, "Roll the rest")


async def test_a_blind_call_never_tells_a_player_what_it_needs(game):
    assert "no Constitution" in await game.gm.refused("codex call", mechanic="Burn", dc=12, secrecy="blind")
    await game.gm.ok("skill call", kind="mind", difficulty=12, secrecy="blind")
    call = game.card
    await game.ann.ok("skill sheet", stats="mind: none")
    assert not (await game.ann.press(call, "Roll")).refused
    assert not (await (await game.bob.press(call, "Roll with…")).submit(cover="50")).refused
    assert [[term["name"] for term in row["terms"]][1:] for row in await game.gm.export()] == [
        ["mind", "mind control"]
    ] * 2


async def test_close_and_again_for_those_who_failed(game):
    game.dice.load(1, 1, 8, 8)
    copy = await game.gm.ok("skill call", difficulty=12, who="party, Goblin x2")
    call = game.card
    game.dice.load(1, 1)
    await game.ann.press(call, "Roll")
    await game.gm.press(copy, "Close")
    assert "didn't roll" in call
    await game.gm.press(copy, "Again for those who failed")
    assert [name in game.card for name in ("Mira", "Tor", "Goblin 1", "Goblin 2")] == [True, False, True, False]


async def test_after_a_hidden_call_nothing_public_singles_out_those_who_failed(game):
    await game.gm.ok("skill call", difficulty=12, secrecy="blind")
    game.dice.load(1, 1, 8, 8)
    await game.gm.press(game.card, "Roll the rest")
    (copy,) = game.gm.dms
    public, seen = len(game.public()), await game.ann.export()
    assert "Mira" in await game.gm.press(copy, "Again for those who failed")
    assert (len(game.public()), await game.ann.export()) == (public, seen)


async def test_a_private_call_shows_each_player_only_their_own(game):
    await game.gm.ok("skill call", difficulty=12, secrecy="private")
    call = game.card
    game.dice.load(8, 8, 1, 1)
    assert "Very Good" in await game.ann.press(call, "Roll")
    own = await game.bob.press(call, "Roll")
    assert own.private
    assert "Failure" in own
    assert "Very Good" not in own
    assert "2 rolled" in call


async def test_a_deleted_message_or_a_missing_permission_loses_no_result(game):
    first = await game.gm.ok("skill call", difficulty=12)
    copy = await game.gm.press(first, "GM tools")
    await game.ann.press(first, "Roll")
    await game.admin.member.delete(first.handle)
    await game.gm.press(copy, "Roll the rest")
    assert game.card.id == first.id
    assert "waiting" not in game.card

    copy = await game.gm.press(await game.gm.ok("skill call", difficulty=12), "GM tools")
    game.env.inject_error("*", f"/channels/{game.channel.id}/messages*", status=403, code=50013, times=None)
    await game.gm.press(copy, "Roll the rest")
    assert "permissions" in game.gm.followups[0]
    assert len(await game.gm.export()) == 4


@pytest.mark.parametrize("secrecy", ["open", "blind"])
async def test_25_characters_and_100_npcs_with_the_worst_names_fit(game, secrecy):
    for number in range(25):
        await game.gm.ok("character create", name="*" * 47 + f"🔥{number}", owner=game.join(f"player{number}"))
    await game.gm.ok("npc add", name="_" * 50, count=100)
    options = {"dc": 11, "damage": "500d100", "bonus": "20d20", "against": "*" * 100, "secrecy": secrecy}
    copy = await game.gm.ok("codex call", who=f"party, {'_' * 50}", **options)
    call = game.card
    await game.gm.press(copy, "Roll the rest")
    await game.gm.ok("gm ruling", save=call.id, action="reroll")
    for seen in (call, copy):
        assert size(seen.text) <= 6000
        assert sum(line[0] in "✅❌🔒" for line in seen.text.splitlines() if line) == 127
    await game.gm.ok("history list")
    await game.gm.ok("gm ruling", save=call.id, action="inspect")
    await game.gm.ok("codex odds", who=f"party, {'_' * 50}", dc=11)
    await game.gm.ok("codex save", who="*" * 47 + "🔥0", **options)


async def test_a_group_saves_at_once_with_a_die_each_and_damage_rolled_once(game):
    game.dice.load(1, 1, 5, 5, 8, 8, 6, 6, 4, 6)
    reply = await game.gm.ok("skill save", kind="movement", difficulty=12, damage="2d6", who="Goblin x3, Goblin 6")
    assert [(row["character"], row["damage"]) for row in await game.gm.export()] == [
        ("Goblin 1", 10),
        ("Goblin 2", 8),
        ("Goblin 3", 4),
        ("Goblin 6", 6),
    ]
    assert reply.private
    assert "dexterity 2" in reply
    assert "3 saved · 1 failed" in game.card
    assert not any(hidden in game.card for hidden in ("dexterity", "Difficulty", "chance"))
    assert [(row["total"], row["target"]) for row in await game.ann.export()] == [(None, None)] * 4
    await game.gm.refused("skill save", difficulty=12, who="Goblin x7")


async def test_effects_follow_each_monsters_own_outcome(game):
    await game.gm.ok("percentile save", chance=60, against="Sleep", who="Goblin x2", rolled="9 50")
    await game.gm.ok("percentile save", chance=60, against="Sleep", who="Goblin x2", rolled="50 50")
    assert [row["target"] for row in await game.gm.export()] == [60, 60, 70, 60]
    assert "Goblin" not in await game.ann.ok("effect list")


async def test_players_are_offered_no_npc_and_may_take_its_name(game):
    for command, option in [
        ("skill save", "who"),
        ("skill odds", "who"),
        ("history list", "who"),
        ("npc remove", "name"),
    ]:
        assert await game.ann.suggestions(command, option, "gob") == []
    for command in ("skill sheet", "history list", "effect list"):
        assert (await game.ann.refused(command, who="Goblin")).text == (
            await game.ann.refused(command, who="Hoblin")
        ).text.replace("hoblin", "goblin")
    await game.ann.refused("npc list")
    await game.ann.ok("character create", name="Goblin")
    assert "(NPC)" in await game.gm.refused("skill save", difficulty=9, who="Goblin")
    assert "Goblin 2" in await game.gm.ok("skill save", difficulty=9, who="Goblin (NPC) x2")
    await game.gm.ok("npc remove", name="Goblin")
    assert "None yet" in await game.gm.ok("npc list")


async def test_presets(game):
    await game.gm.ok("skill call", kind="movement", difficulty=17, against="Rockfall")
    await game.gm.ok("preset add", name="Trap")
    mine = await game.ann.ok("skill save", kind="mind", difficulty=9)
    await game.ann.ok("preset add", name="Nerve", save=mine.id)
    assert await game.ann.suggestions("preset use", "name") == ["Nerve"]
    assert await game.bob.suggestions("preset use", "name") == []
    await game.ann.refused("preset use", name="Trap")
    await game.bob.refused("preset add", name="Stolen", save=mine.id)
    assert "vs 9" in await game.ann.ok("preset use", name="nerve")
    await game.gm.ok("gm add", user=game.admin)
    assert (await game.admin.ok("preset use", name="Trap", who="Tor")).private
    assert all(part in game.card for part in ("Rockfall", "Difficulty 17", "Tor", "1 waiting"))
    await game.gm.ok("preset remove", name="Trap")
    assert "None yet" in await game.gm.ok("preset list")


async def test_resizing_an_npc_keeps_the_first_ones_effects(game):
    await game.gm.ok("npc add", name="Orc")
    await game.gm.ok("effect add", who="Orc", name="Curse", bonus="-4")
    await game.gm.ok("npc add", name="Orc", count=2)
    await game.gm.ok("codex save", who="Orc", dc=10, rolled="10 10")
    assert [row["total"] for row in await game.gm.export()] == [6, 10]


async def test_a_preset_made_in_dms_works_in_the_server(game):
    await game.gm.dm("codex save", who="Mira · Test Server", dc=10)
    await game.gm.dm("preset add", name="Trap")
    assert "Mira" in await game.gm.ok("preset use", name="Trap")


async def test_filling_in_rolls_once_and_for_the_character_that_lacked_the_stat(game):
    refusal = await game.ann.refused("codex save", ability="WIS", dc=10)
    form, second_form = [await game.ann.press(refusal, "Fill in and roll") for _ in range(2)]
    await game.ann.ok("character create", name="Zed")
    await form.submit(Wisdom="16")
    assert (await second_form.submit(Wisdom="8")).refused
    assert (await game.ann.press(refusal, "Fill in and roll")).refused
    assert [row["character"] for row in await game.gm.export()] == ["Mira"]


async def test_the_edge_of_an_area_is_each_players_own_choice(game):
    call = await game.gm.ok("skill call", kind="movement", difficulty=12)
    game.dice.load(8, 8, 1, 1)
    await (await game.ann.press(call, "Roll with…")).submit(switches=["edge"])
    await game.bob.press(call, "Roll")
    assert [row["outcome"] for row in await game.gm.export()] == ["Escaped", "Failure"]


async def test_an_open_round_leaves_one_card_and_no_private_twin(game):
    before = len(game.messages())
    call = await game.gm.ok("skill call", difficulty=12)
    await game.ann.press(call, "Roll")
    await (await game.bob.press(call, "Roll with…")).submit(bonus="1")
    assert ([seen.stored for seen in game.messages()[before:]], game.gm.dms) == ([call.stored], [])
    assert "waiting" not in call


async def test_a_save_that_is_secret_by_default_is_not_offered_as_an_answer(game):
    await game.gm.ok("pool call", difficulty=20)
    assert "Does this answer" not in await game.gm.dm("pool save", difficulty=30, who="Tor")


@pytest.mark.parametrize(("answer", "rolls"), [("Answer the call", 1), ("Separate save", 2)])
async def test_a_player_who_types_the_save_that_a_call_waits_for_is_asked_whether_it_is_the_answer(game, answer, rolls):
    await game.ann.ok("d20 sheet", stats="DEX 10, hp 30")
    await game.gm.ok("d20 call", kind="DEX", dc=30, damage="10", who="Mira")
    call = game.card
    await game.ann.press(await game.ann.ok("d20 save", kind="dexterity", dc=30, damage="10"), answer)
    if "Roll" in call.buttons:
        await game.ann.press(call, "Roll")
    assert len(await game.gm.export()) == rolls
    assert f"{30 - 10 * rolls}/30" in await game.ann.ok("hp list")


@pytest.mark.parametrize("call", [{"kind": "CON"}, {"kind": "DEX", "secrecy": "blind"}, {"kind": "DEX", "who": "Tor"}])
async def test_a_player_is_not_asked_about_a_call_for_another_save_a_blind_one_or_someone_elses(game, call):
    await game.ann.ok("d20 sheet", stats="DEX 10, CON 10")
    await game.gm.ok("d20 call", **{"dc": 10, "who": "Mira"} | call)
    assert "unprompted" in await game.ann.ok("d20 save", kind="DEX", dc=10)


@pytest.mark.parametrize(
    ("secrecy", "answer", "total"), [("open", "The same one", 11), ("open", "Add it too", 13), ("hidden-dc", None, 13)]
)
async def test_a_typed_answer_with_the_calls_own_bonus_is_asked_whether_it_is_another(game, secrecy, answer, total):
    await game.ann.ok("d20 sheet", stats="DEX 10")
    await game.gm.ok("d20 call", kind="DEX", dc=15, bonus="2", who="Mira", secrecy=secrecy)
    game.dice.load(9)
    asked = await game.ann.press(await game.ann.ok("d20 save", kind="DEX", bonus="+2"), "Answer the call")
    if answer:
        await game.ann.press(asked, answer)
    assert (await game.gm.last_roll())["total"] == total


async def test_faces_that_answer_a_call_go_in_the_order_of_who(game):
    await game.gm.ok("d20 call", dc=15)
    await game.gm.press(await game.gm.ok("d20 save", dc=15, who="Tor, Mira", rolled="20 1"), "Answer the call")
    assert {row["character"]: row["total"] for row in await game.gm.export()} == {"Tor": 20, "Mira": 1}


async def test_the_question_names_the_options_that_an_answer_to_the_call_would_not_use(game):
    await game.bob.ok("d20 sheet", stats="CON 10")
    await game.gm.ok("d20 call", kind="CON", dc=15, who="Tor", against="Fumes")
    asked = await game.gm.ok("d20 save", kind="CON", who="Tor", against="poison", inflicts="Poisoned", bonus="1")
    assert "Your “against” and “inflicts” would not be used" in asked
    assert "unprompted" in await game.bob.ok("d20 save", kind="CON", dc=9, against="Cold")
