import json

import pytest

from bot.errors import UserError
from bot.game.transfer.reading import read_stats
from tests.transfer.rulesets import D20, read, scores, stats

SCORES = scores(10, 16, 14, 19, 12, 8)
SHORT = {name[:3].lower(): score for name, score in SCORES.items()}


def actor(kind, items=(), **system):
    abilities = {name: {"value": score, "proficient": int(name in ("dex", "int"))} for name, score in SHORT.items()}
    return {"name": "Vex", "type": kind, "system": {"abilities": abilities, **system}, "items": list(items)}


def test_a_foundry_monster():
    traits = {
        "dr": {"value": ["cold", "piercing", "slashing"], "bypasses": ["mgc"], "custom": "Acid"},
        "di": {"value": ["fire"]},
        "ci": {"value": ["poisoned"]},
    }
    reading = read(
        json.dumps(actor("npc", attributes={"hp": {"value": 3, "max": 45}}, details={"cr": 9}, traits=traits))
    )
    wanted = {"proficiency": 4, "proficient": "Dexterity, Intelligence", "hp": 45, "condition immunities": "Poisoned"}
    assert stats(reading) == {"Vex": SCORES | wanted | {"resistant": "cold, acid", "immune": "fire"}}
    assert reading.characters[0].is_monster
    assert "piercing, slashing from" in reading.left_out[0]


@pytest.mark.parametrize("die", [{"hitDice": "d8"}, {"hd": {"denomination": "d8"}}])
def test_a_foundry_character_has_its_hit_points_and_saves_worked_out(die):
    levels = {"type": "HitPoints", "value": {"1": "max", "2": "avg", "3": 3, "4": "avg", "5": 7}}
    rogue = {"type": "class", "system": {"levels": 5, "advancement": [levels], **die}}
    change = {"key": "system.bonuses.abilities.save", "value": "1"}
    ring = {"type": "equipment", "effects": [{"name": "Ward", "transfer": True, "changes": [change]}]}
    vex = actor("character", [rogue, ring], attributes={"hp": {"value": 2, "max": None, "bonuses": {"level": "1"}}})
    vex["system"]["abilities"]["dex"]["bonuses"] = {"save": "+2"}
    reading = read(json.dumps(vex))
    found = stats(reading)["Vex"]
    assert (found["hp"], found["proficiency"], found["Dexterity save"]) == (8 + 5 + 3 + 5 + 7 + 5 * 3, 3, 3 + 3 + 2)
    assert "“Ward” isn't counted" in reading.left_out[0]


@pytest.mark.parametrize(
    ("mods", "rune", "bonus"), [({}, "", 0), ({}, "greaterResilient", 2), ({"Item Bonus": 1}, "resilient", 1)]
)
def test_pathbuilder(mods, rune, bonus):
    build = {
        "name": "Vex",
        "level": 7,
        "abilities": SHORT | {"breakdown": {}},
        "attributes": {"ancestryhp": 8, "classhp": 6, "bonushp": 4, "bonushpPerLevel": 1},
        "proficiencies": {"fortitude": 2, "reflex": 4, "will": 6},
        "mods": dict.fromkeys(("Fortitude", "Reflex", "Will"), mods),
        "armor": [{"res": rune, "worn": True}, {"res": "majorResilient", "worn": False}],
    }
    text = json.dumps({"success": True, "build": build})
    wanted = SCORES | {"Fortitude": 11 + bonus, "Reflex": 14 + bonus, "Will": 14 + bonus, "hp": 75}
    assert stats(read(text)) == {"Vex": wanted}
    for pasted in (text, f"// saved on Monday\n{text}", f"```json\n{text}\n```"):
        assert read_stats(pasted, D20, []).changes == wanted


MONSTER = {
    "name": "Vex",
    "hit_points": 30,
    "hit_points_roll": "4d10+8",
    **{name.lower(): score for name, score in SCORES.items()},
    "proficiencies": [
        {"value": 5, "proficiency": {"index": "saving-throw-dex", "name": "Saving Throw: DEX"}},
        {"value": 7, "proficiency": {"index": "skill-stealth", "name": "Skill: Stealth"}},
    ],
    "damage_resistances": ["cold", "bludgeoning, piercing, and slashing from nonmagical weapons"],
    "damage_immunities": [],
    "condition_immunities": [{"index": "poisoned", "name": "Poisoned"}],
    "challenge_rating": 0.5,
}


@pytest.mark.parametrize("data", [MONSTER, [MONSTER], {"count": 1, "results": [MONSTER]}])
def test_the_srd_api(data):
    reading = read(json.dumps(data))
    defences = {"resistant": "cold", "condition immunities": "Poisoned"}
    assert stats(reading) == {"Vex": SCORES | {"hp": 30, "Dexterity save": 5} | defences}
    assert reading.characters[0].is_monster


def test_a_bad_entry_costs_no_other():
    reading = read(json.dumps([{"name": "Odd", "system": {"abilities": {"str": {"mod": 2}}}}, MONSTER]))
    assert list(stats(reading)) == ["Vex"]
    assert reading.left_out[0].startswith("Entry 1 (Odd): It isn't a Foundry dnd5e actor")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (lambda: '{"name": "Vex", "str": 1', "whole file"),
        (lambda: '[{"name":' + "[" * 9_000, "too deeply"),
        (lambda: "[" + "{}," * 600_000 + "{}]", "too many parts"),
        (lambda: '{"success": false, "build": null}', "Pathbuilder"),
    ],
)
def test_what_cannot_be_read_names_the_cause(text, says):
    with pytest.raises(UserError, match=says):
        read(text())
