"""A player's call is a spell: it names no savers, and waits for a GM to choose them."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import drafts, publishing, saves, validation
from bot.game.rolls.publishing import Revision
from bot.game.rolls.request import Request, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.rolls.rollers import Rollers
from bot.game.roster import names, who
from bot.game.secrecy import policy
from bot.rules.check import Term
from bot.rules.notation.damage import damage_text
from bot.rules.notation.durations import Duration
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheets.layout import value_text
from bot.store.records import Named, RollSet, Secrecy, Spell
from bot.text import clip

LONGEST_LABEL = 100


def cast(ctx: TableContext, request: Request) -> Replies:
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
    validation.validate(kinds)
    rollers = Rollers(ctx, ruleset, ctx.table.state.house.get(ruleset.name, {}))
    roll_set = drafts.new_set(ctx, request, kinds, options, policy.NOTHING_HIDDEN, source, rollers)
    with saves.offering_to_fill_in(ctx, roll_set):
        target = Resolver(ctx, roll_set, rollers, kinds).target
    amount = target and (str(target.amount) if isinstance(target.amount, int) else target.amount.text)
    amount = amount if request.amended_target is None else str(request.amended_target)
    to_beat = f"{(target and target.name) or 'difficulty'} {amount}" if amount else None
    spell = Spell(
        (source or caster or ctx.invoker).name,
        request.who,
        to_beat if kinds[0].needs_dice() else "No save",
        damage_text(parts) if (parts := kinds[0].damage_parts()) else None,
        str(options["inflicts"]) if "inflicts" in options else None,
        terms=_terms(ctx, replace(request, options=options), target),
    )
    return publishing.publish(ctx, replace(roll_set, spell=spell), as_reply=True)


def call_for(ctx: TableContext, spell: RollSet, named: tuple[Named, ...], secrecy: Secrecy | None) -> Request:
    """The ordinary call that a spell becomes, once the GM has said who saves."""
    check_unresolved(spell)
    who.refuse_secret(who.expand(ctx, named))
    resolver, target = Resolver(ctx, spell), spell.amended_target
    # The target that the table was shown stands, even if the caster's sheet has changed since.
    has_changed = spell.source_id and resolver.rollers.sheet_id(spell.source_id) != spell.source_sheet_id
    if target is None and has_changed and resolver.target and isinstance(resolver.target.amount, int):
        target = resolver.target.amount
    return Request(
        resolver.ruleset,
        spell.roll_type,
        spell.options,
        named=named,
        secrecy=secrecy,
        is_call=True,
        deadline=spell.deadline_seconds,
        alternatives=spell.alternatives,
        source_id=spell.source_id,
        amended_target=target,
    )


def dismiss(ctx: TableContext, code: str) -> Replies:
    """Call off a player's spell. Its caster may, or a GM."""
    roll_set = publishing.load(ctx, code)
    if roll_set.author_id != ctx.user_id:
        ctx.require_gm("dismiss someone else's spell")
    check_unresolved(roll_set)
    revision = Revision(ctx, roll_set)
    roll_set.spell = roll_set.spell and replace(roll_set.spell, state="dismissed")
    return revision.commit()


def aimed(ctx: TableContext, request: Request) -> Request:
    """On a player's casting, a `who` that isn't one of their characters is their words for its targets."""
    if ctx.is_gm or not request.who or not is_casting(request.ruleset, request.roll_type):
        return request
    try:
        names.find(ctx, request.who)
    except UserError:
        return replace(request, who=None, label=clip(request.who, LONGEST_LABEL))
    return request


def started_by(ctx: TableContext, earlier: RollSet, button: str) -> RollSet | None:
    """What a button has started. Voiding all of that, or closing it unrolled, frees the button."""
    later = publishing.load(ctx, earlier.followed[button]) if button in earlier.followed else None
    stands = later and any(roll.waiting or (roll.result and not roll.is_void) for roll in later.rolls)
    return later if stands else None


def is_unresolved_casting(ctx: TableContext, roll_set: RollSet) -> bool:
    """Whether it is a player's roll that the GM has yet to call for a save against."""
    ruleset = ctx.world.rulesets.get(roll_set.ruleset)
    if not ruleset or roll_set.by_gm or all(roll.is_void for roll in roll_set.rolls):
        return False
    is_resolved = any(started_by(ctx, roll_set, button) for button in roll_set.followed)
    return is_casting(ruleset, roll_set.roll_type) and not is_resolved


def is_casting(ruleset: Ruleset, roll_type: str) -> bool:
    """Whether it is a roll that others then save against."""
    return any(each.after == roll_type and not each.for_failures for each in ruleset.follow_ups)


def check_unresolved(roll_set: RollSet) -> None:
    if not roll_set.spell or roll_set.spell.state != "waiting":
        raise UserError("That spell has been dealt with already.")


def _terms(ctx: TableContext, request: Request, target: Term | None) -> tuple[str, ...]:
    """Every option that a spell's card has no other place for, so that the GM knows what they are resolving."""
    shorthand = request.ruleset.shorthand
    shown = {
        "against",
        "damage",
        "inflicts",
        "bonus",
        "preset",
        *shorthand.options,
        *((shorthand.target, target.name) if target else ()),
    }
    terms = [f"{name.replace('_', ' ')}: {value_text(v)}" for name, v in request.options.items() if name not in shown]
    if request.deadline:
        terms.append(f"deadline: {Duration(request.deadline).text}")
    return tuple(terms)
