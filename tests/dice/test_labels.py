import pytest

from bot.dice import parse, parse_labelled
from bot.errors import UserError


@pytest.mark.parametrize(
    "label",
    [
        "dragon fire",
        "disarm the trap",
        "khan's axe",
        "K'thar attack",
        "kämpfen",
        "攻击",
        "🔥",
        ":fire:",
        "dfense",
        "rolling stats",
        "attack on goblin 2",
        "2nd attack",
        "vs DC 15",
        "room B2",
        "half-orc intimidation",
        "keep watch",
        "high jump",
        "Lower the gate",
        "advance",
        "Stealth - Mira",
        "attack w/ sword",
        "attack (goblin 2)",
        "attack <@123>",
        "Attack!",
    ],
)
def test_ordinary_words_are_a_label(label):
    assert parse_labelled(f"2d6+3 {label}") == (parse("2d6+3"), label)


@pytest.mark.parametrize(
    ("text", "dice", "label"),
    [
        ("1d20 (Stealth)", "1d20", "Stealth"),
        ("1d20 ! Attack", "1d20", "Attack"),
        ("1d20 !Attack", "1d20", "Attack"),
        ("1d20! Attack", "1d20!", "Attack"),
        ("d20 # for luck", "d20", "for luck"),
        ("d20: stealth", "d20", "stealth"),
        ("1d8+3 slashing + 2d6 sneak", "1d8+3 + 2d6", "slashing, sneak"),
        ("(1d8 slashing + 2d6 sneak)*2", "(1d8 + 2d6)*2", "slashing, sneak"),
        ("d20 dex+3", "d20+3", "dex"),
        ("d20 dex-d4", "d20-d4", "dex"),
        ("d20 stealth plus 5", "d20 + 5", "stealth"),
        ("d20 adv sneak", "d20 adv", "sneak"),
        ("d20 stealth disadv", "d20 disadv", "stealth"),
        ("d20+5, with advantage", "d20+5 advantage", ""),
        ("d20 goblin 2 (adv)", "d20 adv", "goblin 2"),
        ("4d6 stats, drop lowest", "4d6 dl1", "stats"),
        ("d20 [double attack]", "d20 [double attack]", ""),
    ],
)
def test_notation_counts_wherever_it_stands(text, dice, label):
    expression, found = parse_labelled(text)
    assert (expression.text, found) == (dice, label)
    assert expression.root == parse(dice).root


@pytest.mark.parametrize(
    "text",
    [
        "d20 stealth 1d4",
        "d20 and 5",
        "d20 dex 3",
        "d20 goblins 1-3",
        "d20 (Stealth +5)",
        "d20 # attack +5",
        "d20 ! attack with advantage",
        "d20 - dex",
        "d20 dex + prof",
        "d20 \N{HEAVY PLUS SIGN}5",
        "d20 stealth x2",
        "2d6+3 fire * 2",
        "2d6+3 times 2",
        "8d6 half",
        "8d6 half fireball",
        "8d6 fireball, double the damage",
        "d20 no advantage",
        "d20 double advantage",
        "d20 advantge",
        "d20 stealth-adv",
        "d20 take advantage of him",
        "2d6 reroll 1s",
        "3d6 exploding",
        "3d6 fire !",
        "4d6 keep 3",
        "4d6 stats keep two",
        "4d6+1 drop lowest",
        "2к6 плюс 3",
        "2d6fire",
        "2 goblins",
        "two d6",
    ],
)
def test_a_label_never_holds_notation(text):
    with pytest.raises(UserError, match="▸"):
        parse_labelled(text)
