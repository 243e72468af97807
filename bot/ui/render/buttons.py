"""The buttons under a roll set's card."""

from collections.abc import Sequence

from discord import ButtonStyle

from bot.game.secrecy.views import RollView, View
from bot.rules.ruleset import FollowUp, Ruleset
from bot.ui.render.message import Button, in_rows

_MOST_FOR_A_GM = 5
RULINGS = {
    "inspect": "Inspect",
    "amend": "Amend",
    "void": "Void",
    "restore": "Restore",
    "reveal": "Reveal",
    "reroll": "Reroll",
    "succeed": "Succeed",
    "forfeit": "Forfeit",
    "next-worst": "Next-worst",
}
Rows = list[Sequence[Button]]


def for_the_table(seen: View, ruleset: Ruleset) -> Rows:
    explain = [Button("What is this?", "explain", argument=seen.ruleset or "")] if seen.shows_one_die else []
    if seen.spell:
        return [_for_a_spell(seen)]
    if seen.is_open:
        answers = [_button(seen, "Roll", "roll", ButtonStyle.primary), _button(seen, "Roll with…", "with"), *explain]
        return [answers, [*_closing(seen), _button(seen, "GM tools", "tools")]]
    tools = [_button(seen, "GM tools", "tools")] if seen.is_call else []
    return [[*tools, *(_follow_ups(seen, ruleset, for_failures=False) if ruleset.follow_ups else ()), *explain]]


def for_a_gm(seen: View, ruleset: Ruleset) -> Rows:
    """The few that are most likely to be wanted, and Ruling… for the rest."""
    if seen.spell:
        return [_for_a_spell(seen)]
    rulings = _rulings(seen)
    handy = [
        rulings[action]
        for action in ("reveal", "amend")
        if action in rulings and not seen.is_open and not _is_group(seen)
    ]
    first = [*_next_steps(seen, ruleset), *handy][: _MOST_FOR_A_GM - 1]
    return in_rows([*first, Button("Ruling…", "rulings", seen.table_id, _reference(seen))], 3)


def ruling_menu(seen: View, ruleset: Ruleset) -> Rows:
    left_over = _next_steps(seen, ruleset)[_MOST_FOR_A_GM - 1 :]
    latecomer = [_button(seen, "Manage…", "manage")] if seen.is_call and not (seen.is_open or seen.is_repeat) else []
    back = Button("Back", "back", seen.table_id, _reference(seen))
    return in_rows([*_rulings(seen).values(), *left_over, *latecomer, back], 3)


def _next_steps(seen: View, ruleset: Ruleset) -> list[Button]:
    urgent = []
    if any(roll.uncounted for roll in seen.rolls):
        urgent.append(Button("Reveal and amend", "count", seen.table_id, _reference(seen), ButtonStyle.primary))
    if any(roll.at_zero_unseen and roll.is_npc and not roll.fell for roll in seen.rolls):
        urgent.append(mark_down(seen.table_id))
    if seen.is_open:
        return [*_closing(seen), _button(seen, "Manage…", "manage"), *urgent]
    any_failed = any(roll.result and roll.result.failed for roll in seen.rolls)
    again = []
    if _is_group(seen) and not seen.is_repeat:
        again = [_button(seen, "Again", "again", ButtonStyle.primary)]
        again += [_button(seen, "Again for those who failed", "failed")] if any_failed else []
        again += _follow_ups(seen, ruleset, for_failures=True) if any_failed else []
    return [*urgent, *again, *_follow_ups(seen, ruleset, for_failures=False)]


def mark_down(table_id: int) -> Button:
    return Button("Mark as down", "fell", table_id, style=ButtonStyle.primary)


def applies_to(action: str, seen: View, roll: RollView) -> bool:
    """Whether a ruling is worth offering for a roll."""
    result = roll.result
    is_void = roll.voided_unrolled or bool(result and result.ruling == "void")
    match action:
        case "reroll" | "forfeit" | "next-worst":
            return bool(result and result.throws)
        case "reveal":
            return bool(result and (seen.is_hidden or roll.is_npc))
        case "succeed":
            return bool(result and result.failed)
        case "restore":
            return is_void
        case "void":
            return bool(result or roll.waiting) and not is_void
        case "amend":
            return bool(result or roll.waiting or is_void)
    return True


def _rulings(seen: View) -> dict[str, Button]:
    return {
        action: Button(label, "rule", seen.table_id, f"{action} {_reference(seen)}")
        for action, label in RULINGS.items()
        if any(applies_to(action, seen, roll) for roll in seen.rolls)
    }


def _follow_ups(seen: View, ruleset: Ruleset, *, for_failures: bool) -> list[Button]:
    def buttons(follow_up: FollowUp) -> list[Button]:
        # A player's roll is handed over to the GM, as their calls are.
        resolve = (
            [_button(seen, "Resolve", "resolve", ButtonStyle.primary)] if seen.unprompted and not for_failures else []
        )
        return [*resolve, _button(seen, follow_up.label, "sequel")]

    fitting = (each for each in ruleset.follow_ups if (each.after, each.for_failures) == (seen.roll_type, for_failures))
    return [button for each in fitting for button in buttons(each)]


def _for_a_spell(seen: View) -> list[Button]:
    waiting = [_button(seen, "Resolve", "resolve", ButtonStyle.primary), _button(seen, "Dismiss", "dismiss")]
    return waiting if seen.is_open else []


def _closing(seen: View) -> list[Button]:
    return [_button(seen, "Roll the rest", "rest"), _button(seen, "Close", "close")]


def _is_group(seen: View) -> bool:
    return seen.is_call or len(seen.rolls) > 1


def _reference(seen: View) -> str:
    return seen.rolls[0].reference if len(seen.rolls) == 1 else seen.code


def _button(seen: View, label: str, verb: str, style: ButtonStyle = ButtonStyle.secondary) -> Button:
    return Button(label, verb, seen.table_id, seen.code, style)
