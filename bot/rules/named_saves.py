"""For rulesets whose saves are whatever people name on their sheets."""

import re

from bot.errors import UserError
from bot.rules.matching import entries, keywords
from bot.rules.notation.damage_types import type_named_by
from bot.rules.roller import Roller
from bot.rules.sheets.layout import HP, ON_EVERY_SHEET, Layout, entry
from bot.text import fold, without_save

_VERSUS = re.compile(r"(?i)^(?:saves? |saving throws? )?(?:vs\.?|versus|against) ")


def subject_of(name: str | None) -> str:
    """`Reflex save`, from `reflex`, `reflex save` or `save vs reflex`."""
    bare = without_save(_VERSUS.sub("", name or ""))
    return f"{bare[0].upper()}{bare[1:]} save" if bare else "Save"


def damage_type_of(name: str | None) -> str | None:
    """That of a poison save is poison. `Death/Poison` could be against either, and so has none."""
    return type_named_by(name) if name and len(entries(name)) == 1 else None


def check_name(name: str | None, sheet: Layout, wanted: str) -> None:
    """Refuse hit points and defences, which every sheet has. `Resistance` is still free to name a save."""
    if name and not any(map(str.isalpha, name)) and any(map(str.isdecimal, name)):
        where = "A percentage is a “chance”, in /mixed save" if "%" in name else "Give the number as the target"
        raise UserError(f"“{name}” is a number, and this takes a name. {where}.")
    stat = sheet.known(name) if name else None
    if name and stat and stat in ON_EVERY_SHEET and stat.name in (HP, fold(name)):
        raise UserError(f"“{name}” isn't {wanted}.")


def entry_for(name: str, roller: Roller) -> str:
    """The sheet's entry of that name, or else the only one that lists it, as `Death/Poison` lists poison."""
    if entry(roller.stats, name) or entry(roller.stats, name := _VERSUS.sub("", name)):
        return name
    numbers = [other for other, value in roller.stats.items() if isinstance(value, int) and other != HP]
    wanted = keywords(entries(name))
    listing = [other for other in numbers if wanted and wanted <= keywords(entries(other))]
    if len(listing) == 1:
        return listing[0]
    if len(wanted) > 1 and wanted <= keywords(numbers):
        raise UserError(f"Name one entry or, for each saver's better one, write {' or '.join(entries(name))}.")
    return without_save(name)
