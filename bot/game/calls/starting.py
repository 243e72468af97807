"""Where every command that rolls or calls comes in. A player's call becomes a spell for the GM to resolve."""

import re

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.calls import managing
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.request import Request, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.rolls.rollers import Rollers
from bot.game.roster import names
from bot.game.secrecy import policy
from bot.rules.notation.damage import damage_text
from bot.rules.ruleset import SAVE
from bot.store.records import Spell

MAX_ALTERNATIVES = 6
_EITHER = re.compile(r",? or |/|, ?", re.IGNORECASE)


def start(ctx: TableContext, request: Request) -> Replies:
    if request.is_call and not ctx.is_gm and request.roll_type == SAVE:
        return _cast(ctx, request)
    return managing.save_or_answer(ctx, request)


def alternatives_in(text: str) -> list[str]:
    """The pieces of `STR or DEX`. Without an `or`, the text is one name, whatever else it holds."""
    pieces = (
        list(dict.fromkeys(filter(None, map(str.strip, _EITHER.split(text))))) if " or " in text.lower() else [text]
    )
    if len(pieces) > MAX_ALTERNATIVES:
        raise UserError(f"That is too many to choose from: the limit is {MAX_ALTERNATIVES}.")
    return pieces


def with_alternatives(request: Request) -> Request:
    """Lets a ruleset's own option hold `STR or DEX` too, where the whole of that isn't a name that it knows."""
    shorthand = request.ruleset.shorthand
    for option, value in request.options.items():
        if isinstance(value, str) and " or " in value.lower() and shorthand.kinds and option in shorthand.options:
            rest = {name: each for name, each in request.options.items() if name != option}
            return replace(
                request, options=rest, alternatives=tuple({option: piece} for piece in alternatives_in(value))
            )
    return request


def _cast(ctx: TableContext, request: Request) -> Replies:
    """The targets stay the player's own words, so that nothing tells them which NPCs exist."""
    ruleset = request.ruleset
    if ruleset.hidden_die or ctx.table.state.gm_only or not ctx.table.has_any_gm:
        ctx.require_gm("call for saves here")
    if request.secrecy and not policy.hides_nothing(request.secrecy):
        raise UserError("What you cast is public, and the GM chooses the secrecy of the saves. Leave out “secrecy”.")
    caster = names.active(ctx)
    options, source = drafts.take_source(ctx, request)
    if source and source.owner_id != ctx.user_id:
        raise UserError(f"{source.name} belongs to someone else. Leave out “source”, to use your own sheet.")
    if not source and roll_types(ruleset, SAVE, options, request.alternatives, has_source=False)[0].wants_source():
        source = names.find(ctx, None)
    kinds = roll_types(ruleset, SAVE, options, request.alternatives, has_source=bool(source))
    drafts.validate(kinds)
    rollers = Rollers(ctx, ruleset, ctx.table.state.house.get(ruleset.name, {}))
    roll_set = drafts.new_set(ctx, request, kinds, options, policy.NOTHING_HIDDEN, source, rollers)
    with saves.offering_to_fill_in(ctx, roll_set):
        target = Resolver(ctx, roll_set, rollers, kinds).target
    amount = target and (str(target.amount) if isinstance(target.amount, int) else target.amount.text)
    spell = Spell(
        (source or caster or ctx.invoker).name,
        request.who,
        f"{target.name or 'difficulty'} {amount}" if target else None,
        damage_text(parts) if (parts := kinds[0].damage_parts()) else None,
        str(options["inflicts"]) if "inflicts" in options else None,
    )
    return publishing.publish(ctx, replace(roll_set, spell=spell), as_reply=True)
