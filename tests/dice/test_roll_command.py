"""Dice as people type them, through /roll."""


async def test_what_is_meant_as_notation_counts(game):
    for typed, faces, total, label in [
        ("1d8+3 slashing + 2d6 sneak", (5, 2, 4), 14, "slashing, sneak"),
        ("d20 dex+3", (9,), 12, "dex"),
        ("1d20 ＋5", (9,), 14, "Roll"),  # noqa: RUF001
        ("d20+5 with advantage", (3, 9), 14, "Roll"),
        ("d20 stealth disadv", (3, 9), 3, "stealth"),
        ("4d6 drop lowest", (1, 2, 3, 4), 9, "Roll"),
        ("1d20 plus 5", (9,), 14, "Roll"),
        ("1d20 minus 1d4 bane", (9, 2), 7, "bane"),
        ("1d20 ! Attack", (20,), 20, "Attack"),
        ("２ｄ６＋３", (1, 2), 6, "Roll"),  # noqa: RUF001
        ("2 к6", (1, 2), 3, "Roll"),
        ("2 д6", (1, 2), 3, "Roll"),
        ("3W6", (1, 2, 3), 6, "Roll"),
        ("1d20 (Stealth)", (9,), 9, "Stealth"),
        ("1d4-6", (1,), -5, "Roll"),
    ]:
        game.dice.load(*faces)
        card = await game.ann.ok("roll", dice=typed)
        row = await game.ann.last_roll()
        assert (row["faces"], row["total"]) == (list(faces), total), typed
        assert card.text.splitlines()[0].endswith(label), typed


async def test_other_spellings_get_their_own_hint(game):
    for typed, hint in {
        "4d6 ie": "3d6!",
        "4d6 t4": "successes aren't counted",
        "6d6>4": "successes aren't counted",
        "6 4d6": "repeat a roll",
        "2d20L1": "2d20kl1",
        "8d6 half": "(2d6+3)",
        "d20 dex 3": "d20+5",
        "stealth": "Put the dice first",
    }.items():
        assert hint in await game.ann.refused("roll", dice=typed), typed


async def test_a_bonus_in_percent_and_advantage_where_there_is_none(game):
    await game.gm.ok("percentile save", chance=60, bonus="-10%")
    assert (await game.gm.last_roll())["target"] == 50
    saves = {"percentile": "chance", "skill": "difficulty", "codex": "dc", "mixed": "need", "pool": "difficulty"}
    for ruleset, target in saves.items():
        for command in ("save", "call", "odds"):
            assert "no advantage" in await game.gm.refused(f"{ruleset} {command}", bonus="1d4 adv", **{target: 10})
        await game.gm.refused(f"{ruleset} save", inflicts="Cursed, dis", **{target: 10})
    await game.ann.refused("pool gear", name="Charm", bonus="adv")
