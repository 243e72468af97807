import pytest

from bot.errors import UserError
from bot.game.transfer.reading import read_stats
from tests.transfer.rulesets import CODEX, D20, PERCENTILE, POOL, SKILL, read, scores, stats

WIGHT = scores(18, 12, 21, 7, 10, 9) | {
    "hp": 95,
    "Dexterity save": 4,
    "Constitution save": 8,
    "resistant": "cold, necrotic",
    "immune": "poison",
    "vulnerable": "fire",
    "condition immunities": "Exhaustion, Poisoned",
}
MARKDOWN = """\
___
> ## Bog Wight
> *Medium undead, neutral evil*
> ___
> - **Armor Class** 14 (natural armor)
> - **Hit Points** 95 (10d8 + 50)
> - **Speed** 30 ft., swim 30 ft.
>___
> |STR|DEX|CON|INT|WIS|CHA|
> |:---:|:---:|:---:|:---:|:---:|:---:|
> |18 (+4)|12 (+1)|21 (+5)|7 (−2)|10 (+0)|9 (–1)|
>___
> - **Saving Throws** Dex +4, Con +8
> - **Skills** Stealth +4
> - **Damage Vulnerabilities** fire
> - **Damage Resistances** cold, necrotic; bludgeoning, piercing, and slashing from nonmagical attacks
> - **Damage Immunities** poison
> - **Condition Immunities** exhaustion, poisoned
> - **Senses** darkvision 60 ft., passive Perception 10
> - **Challenge** 5 (1,800 XP)
>
> ***Turn Resistance.*** It shrugs off the first turning, and regains 10 hit points.
> ### Actions
> ***Drown.*** A target makes a DC 15 Strength saving throw, or takes 9 (2d8) cold damage.
"""
PLAIN = """\
Bog Wight
Medium undead, neutral evil
Armor Class 14 (natural armor)
Hit Points 95 (10d8 + 50)
Speed 30 ft.
{}
Saving Throws DEX +4, CON +8
Damage Vulnerabilities Fire
Damage Resistances cold,
necrotic, bludgeoning, piercing, and slashing from
nonmagical attacks
Damage Immunities poison
Condition Immunities exhaustion, poisoned
Challenge 5 (1,800 XP)
"""
REVISED = """\
Bog Wight
Medium Undead, Neutral Evil
AC 14 Initiative +1 (11)
HP 95 (10d8 + 50)
Speed 30 ft.
{}
Vulnerabilities Fire
Resistances Cold, Necrotic
Immunities Poison; Exhaustion, Poisoned
Gear Spear
CR 5 (XP 1,800; PB +3)
Actions
Drown. Strength Saving Throw: DC 15, one creature.
"""
ROWS = [("Str", 18, "+4", "+4"), ("Dex", 12, "+1", "+4"), ("Con", 21, "+5", "+8")]
ROWS += [("Int", 7, "−2", "−2"), ("Wis", 10, "+0", "+0"), ("Cha", 9, "−1", "−1")]


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


FIFTH_EDITION = {
    "markdown": MARKDOWN,
    "labels above": PLAIN.format("STR DEX CON INT WIS CHA\n18 (+4) 12 (+1) 21 (+5) 7 (-2) 10 (+0) 9 (-1)"),
    "tabs": PLAIN.format("STR\tDEX\tCON\tINT\tWIS\tCHA\n18\t12\t21\t7\t10\t9"),
    "a word to a line": PLAIN.format("\n".join(f"{row[0].upper()}\n{row[1]} ({row[2]})" for row in ROWS)),
    "modifiers on their own lines": PLAIN.format("\n".join(f"{row[0]}\n\n{row[1]}\n\n({row[2]})" for row in ROWS)),
    "labels beside": PLAIN.format("Strength: 18, Dexterity: 12, Con 21, Int 7, Wis 10, Cha 9"),
    "revised": REVISED.format("MOD SAVE MOD SAVE\n" + " ".join(" ".join(map(str, row)) for row in ROWS)),
    "revised, tall table": REVISED.format(table(["Ability", "Score", "Mod", "Save"], ROWS)),
    "revised, wide table": REVISED.format(table(["", "", "MOD", "SAVE"] * 3, [sum(ROWS[:3], ()), sum(ROWS[3:], ())])),
    "revised, a row for saves": REVISED.format(
        table(
            ["", *(row[0] for row in ROWS)],
            [[name, *(row[place] for row in ROWS)] for place, name in enumerate(["Score", "Mod", "Save"], 1)],
        )
    ),
}
PATHFINDER = """\
Ash Newt Creature 2
N Small Animal Fire
Perception +7; darkvision
Skills Stealth +8
Str +0, Dex +4, Con +1, Int –4, Wis +1, Cha –1
Items bark shield (Hardness 3, HP 12, BT 6)
AC 18; Fort +5, Ref +11 (+13 vs. traps), Will +3; +1 status to all saves vs. magic
HP 28; Immunities death effects, fire, paralyzed; Weaknesses cold 5, cold iron 3; Resistances poison 2, physical 4 \
(except silver; doubled vs. arrows)
Smoke Cloud (aura) 10 feet. DC 16 Fortitude, or sickened 1.
Speed 25 feet
"""
NEWT = {
    "Fortitude": 5,
    "Reflex": 11,
    "Will": 3,
    "hp": 28,
    "immune": "fire",
    "vulnerable": "cold 5",
    "resistant": "poison 2",
    "condition immunities": "Paralyzed",
}
CRAWLER = {"Death": 12, "Wands": 13, "Paralysis": 14, "Breath": 15, "Spells": 16, "hp": 9}
OLD_SCHOOL = [
    "Pit Crawler: AC 7 [12], HD 2 (9hp), Att 1 × bite (1d6), THAC0 18 [+1], SV D12 W13 P14 B15 S16 (1), ML 8",
    "Pit Crawler\nArmour Class 7 [12]\nHit Dice 2 (9hp)\nSaving Throws D12 W13 P14 B15 S16 (1)\nMorale 8",
    "# Pit Crawler\n**HP** 9, **Morale** 8\n\n" + table("DWPBS", [range(12, 17)]),
]
BLOCKS = [
    *(pytest.param(text, "Bog Wight", WIGHT, id=name) for name, text in FIFTH_EDITION.items()),
    pytest.param(PATHFINDER, "Ash Newt", NEWT, id="pathfinder"),
    *(pytest.param(text, "Pit Crawler", CRAWLER, id="old school") for text in OLD_SCHOOL),
]


@pytest.mark.parametrize(("text", "name", "wanted"), BLOCKS)
def test_a_stat_block_as_a_file(text, name, wanted):
    reading = read(text.replace("\n", "\r\n"))
    assert stats(reading) == {name: wanted}
    assert reading.needs_preview
    assert reading.characters[0].is_monster


@pytest.mark.parametrize("line_break", ["\n", " "])
@pytest.mark.parametrize(("text", "name", "wanted"), BLOCKS)
def test_a_stat_block_pasted_with_or_without_its_line_breaks(text, name, wanted, line_break):
    pasted = read_stats(text.replace("\n", line_break), D20, [])
    assert (pasted.changes, pasted.name, pasted.needs_preview) == (wanted, name, True)


def test_what_is_left_out_comes_with_its_reason():
    said = " ".join(read(MARKDOWN).left_out)
    assert "“bludgeoning, piercing, slashing from nonmagical attacks” counts only sometimes" in said
    assert "no place for Stealth, passive Perception, Armor Class" in said
    said = " ".join(read(PATHFINDER).left_out)
    assert all(words in said for words in ("modifiers and not scores", "cold iron 3", "physical 4 (except"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Bludgeoning, Piercing, and Slashing", "bludgeoning, piercing, slashing"),
        ("fire, nonmagical bludgeoning, piercing and slashing", "fire"),
        ("acid; piercing and slashing (nonmagical)", "acid"),
        ("acid; cold and fire while in darkness", "acid"),
        ("electricity, Charmed, Poisoned", "lightning"),
        ("thunder, piercing from magic weapons, damage from spells", "thunder"),
    ],
)
def test_only_defences_that_always_count_are_kept(text, kept):
    assert read_stats(f"**Damage Immunities** {text}", D20, []).changes["immune"] == kept


def test_many_blocks_in_one_file():
    blocks = ["# Marsh foes", MARKDOWN, PATHFINDER, *OLD_SCHOOL[:1], PLAIN.format("STR 3").replace("Bog", "Fen")]
    found = stats(read("\n\n".join(blocks)))
    assert list(found) == ["Bog Wight", "Ash Newt", "Pit Crawler", "Fen Wight"]
    assert list(found.values())[:3] == [WIGHT, NEWT, CRAWLER]
    assert "one of 4 characters" in read_stats("\n\n".join(blocks), D20, []).left_out[0]


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_front_matter(line_break):
    text = '---\nname: "Ilse Varn"\nclass: monk\nlevel: 5\ncurrent_hp: 3\nmax_hp: 38\ndex: 17\nwis: 15\n---\n'
    text += "# Pack\n- Potion of fire resistance\n## Level 1 Spells\nShe regains hit points at dawn."
    pasted = read_stats(text.replace("\n", line_break), D20, [])
    assert (pasted.name, pasted.changes) == ("Ilse Varn", {"hp": 38, "Dexterity": 17, "Wisdom": 15})


def test_yaml_with_lists():
    text = (
        "name: Imp\nhp: 10\nstats: [6, 17, 13, 11, 12, 14]\nsaves:\n  - dexterity: 5\nimmunities:\n  - fire\n  - acid\n"
    )
    wanted = scores(6, 17, 13, 11, 12, 14) | {"hp": 10, "Dexterity save": 5, "immune": "fire, acid"}
    assert stats(read(text)) == {"Imp": wanted}


def test_a_players_sheet_in_sections():
    text = "# Tor\n## Ability Scores\n- STR: 16\n- CON: 14\n## Combat\nHP: 12/20\nProficiency Bonus: +2\n"
    reading = read(text + "Saving Throws: Strength, Constitution\n")
    wanted = {"Strength": 16, "Constitution": 14, "hp": 20, "proficiency": 2, "proficient": "Strength, Constitution"}
    assert stats(reading) == {"Tor": wanted}
    assert not reading.characters[0].is_monster


def test_a_sheet_takes_only_what_it_knows():
    pasted = read_stats(MARKDOWN, CODEX, [])
    assert "Constitution" not in pasted.changes
    assert "from 1 to 20" in pasted.left_out[0]
    assert read_stats(MARKDOWN, PERCENTILE, []).changes.keys() == {"CON", "hp", "resistant", "immune", "vulnerable"}
    assert read_stats("**Skills** Stealth +6", SKILL, []).changes == {"Stealth": 6}
    assert read_stats("**Iron Will** 3 **grit** 2", POOL, ["Grit"]).changes == {"Iron Will": 3, "Grit": 2}


def test_labels_and_then_their_values():
    assert read_stats("STR DEX CON 8 14 10", CODEX, []).changes == {"Strength": 8, "Dexterity": 14, "Constitution": 10}


@pytest.mark.parametrize(
    ("ruleset", "text", "changes"),
    [
        (D20, "STR 16 (+3), hp none", {"Strength": 16, "hp": None}),
        (D20, "Fort +5; HP 6; Weaknesses cold 5", {"Fortitude": 5, "hp": 6, "vulnerable": "cold 5"}),
        (POOL, "Speed 3, Initiative 2, Grit 4, Strength 1", {"Speed": 3, "Initiative": 2, "Grit": 4, "Strength": 1}),
    ],
)
def test_a_plain_list_needs_no_preview(ruleset, text, changes):
    pasted = read_stats(text, ruleset, [])
    assert (pasted.changes, pasted.needs_preview) == (changes, False)


@pytest.mark.parametrize(
    ("ruleset", "text", "says"),
    [
        (D20, "STR 16, DEX 12, CON 14, INT 10, WIS 9, CHA 8, Pluck 3", "no “Pluck”"),
        (D20, "STR 16 DEX 12 CON 14 INT 10 WIS 9 CHA 88", "from 1 to 30"),
        (D20, "STR 16\nDEX 12\nCON +2\nINT 10\nproficient DEX CON", "the score itself"),
        (D20, "STR 16, luck 15", "no “luck”"),
        (D20, "SRT 16, DEX 12, CON 14, INT 10, WIS 9", "Did you mean Strength"),
        (D20, "STR DEX CON 8 14", "one whole number"),
        (D20, "**A tall stranger** with a hat", "no stats"),
        (POOL, "Reflex-13", "two ways"),
        (POOL, "spells 1 5", "one whole number"),
    ],
)
def test_a_mistake_in_a_plain_list_is_refused(ruleset, text, says):
    with pytest.raises(UserError, match=says):
        read_stats(text, ruleset, [])


def test_one_bad_cell_of_a_table_costs_no_other():
    reading = read(MARKDOWN.replace("18 (+4)", "varies").replace("7 (−2)", ""))
    assert stats(reading)["Bog Wight"] == {k: v for k, v in WIGHT.items() if k not in ("Strength", "Intelligence")}
    assert "not “varies”" in reading.left_out[0]


def test_plain_lists_under_their_names():
    found = stats(read("Mira\nSTR 8\nhp 9\n\nTor\nSTR 16\nhp 20"))
    assert found == {"Mira": {"Strength": 8, "hp": 9}, "Tor": {"Strength": 16, "hp": 20}}


@pytest.mark.parametrize(
    "text",
    [
        "STR\n16\nDEX\n8",
        "STR,16\nDEX,8",
        "STRENGTH\n+3\n16\nDEXTERITY\n-1\n8",
        "STRENGTH +3 16 DEXTERITY -1 8",
        "Mira\nSTR 16\nDEX 8",
        "Hero\tSTR\tDEX Mira\t16\t8",
        "STR 16, DEX 8, AC 15",
    ],
)
def test_other_ways_to_paste_two_scores(text):
    pasted = read_stats(text, D20, [])
    assert (pasted.changes, pasted.needs_preview) == ({"Strength": 16, "Dexterity": 8}, True)


def test_entries_of_ones_own_survive_the_loss_of_line_breaks():
    assert read_stats("Name: Mira Wits: +13 Grit: 8 HP: 20", POOL, []).changes == {"Wits": 13, "Grit": 8, "hp": 20}
