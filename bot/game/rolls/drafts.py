"""Builds a roll set from a request: who rolls, what for, and how secretly."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.rolls import recall
from bot.game.rolls.request import Request, Slot, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.rolls.rollers import Rollers, carrying_on_the_owners, continued_effect
from bot.game.rolls.validation import validate
from bot.game.roster import names, who, who_text
from bot.game.roster.standing import table_knows
from bot.game.roster.who import Picked
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import TABLE, asker_knows
from bot.options import fields_of
from bot.rules.roll_type import RollType, Save
from bot.rules.sheets.layout import Stats
from bot.store import characters, roll_sets
from bot.store.records import AppliedEffect, Character, Roll, RollSet, Secrecy
from bot.text import listing

_SECRET_FOR_FAILED = "The last save was hidden, so this one is rolled in secret."


class Draft(Struct, frozen=True):
    """A roll set with a place for each roller, and nothing rolled."""

    resolver: Resolver
    names_npcs: bool
    remarks: list[str]


def draft(ctx: TableContext, request: Request, *, for_odds: bool = False) -> Draft:
    ruleset, house = request.ruleset, ctx.table.state.house.get(request.ruleset.name, {})
    options, source = take_source(ctx, request)
    left = _left_to_players(ruleset.roll_types[request.roll_type], options) if request.is_call else []
    options = {name: value for name, value in options.items() if name not in left} if left else options
    build = partial(roll_types, ruleset, request.roll_type, alternatives=request.alternatives, has_source=bool(source))
    kinds = build(options)
    recalled = recall.recall(ctx, ruleset, kinds[0])
    kinds = build(options | recalled.options) if recalled.options else kinds
    if not request.repeat_of:
        validate(kinds)
    picked, rolls = _rolls(ctx, request)
    rollers = Rollers(ctx, ruleset, house)
    for roll in rolls:
        rollers.load(roll, kinds)
        roll.asked_at = roll.order if roll.repeats else 0
    for kind in kinds if request.slots is None else ():
        kind.check_rollers(rollers.roller(roll, table_knows) for roll in rolls)
    if request.slots is None and not for_odds and (settled := _settled(ctx, kinds[0], rollers, rolls)):
        return draft(ctx, replace(request, options=request.options | settled))
    remarks = [recalled.remark, picked.left_out]
    remarks += [f"Each player chooses “{name}”, under Roll with…. On a call you can only bar it." for name in left]
    remarks += [] if request.repeat_of or request.slots else kinds[0].remarks()
    if (request.is_call or (len(rolls) > 1 and not for_odds)) and not request.repeat_of:
        needed = _those_who_need_to(rollers, rolls, kinds[0])
        rolls = _without_the_rest(ctx, rolls, needed, remarks) if len(rolls) > 1 or request.who is None else rolls
    elif not (for_odds or request.repeat_of) and _is_on_their_feet(rollers, rolls[0], kinds[0]):
        undo = "void it" if ctx.is_gm else "ask the GM to void it"
        remarks.append(f"{rolls[0].full_name} isn't at 0, as far as the table knows. If that was a slip, {undo}.")
    carried = _carried_secrecy(ctx, rollers, rolls, kinds[0])
    inherited = policy.stricter(request.inherited, _recalled_secrecy(ctx, request, kinds[0], recalled, rolls))
    inherited = policy.stricter(inherited, carried)
    if for_odds and not policy.hides_nothing(inherited):
        ctx.require_gm("see the odds against a hidden difficulty")
    secrecy = policy.NOTHING_HIDDEN if for_odds else _secrecy(ctx, request, picked, inherited, remarks)
    rolls = _split_into_parts(ctx, rollers, rolls, kinds[0], secrecy, remarks)
    shared = new_set(ctx, request, kinds, options, secrecy, source, rollers)
    roll_set = replace(shared, recalled=recalled.options, who=picked.named, rolls=rolls)
    names_npcs = picked.names_npcs or bool(source and source.is_npc) or any(roll.npc for roll in rolls)
    return Draft(Resolver(ctx, roll_set, rollers, kinds), names_npcs, remarks)


def new_set(
    ctx: TableContext,
    request: Request,
    kinds: Sequence[RollType],
    options: Stats,
    secrecy: Secrecy,
    source: Character | None,
    rollers: Rollers,
) -> RollSet:
    """What a roll set's rolls share."""
    kind, is_call = kinds[0], request.is_call and policy.is_posted(secrecy)
    while roll_sets.is_taken(ctx.db, code := ctx.world.randomness.code()):
        pass
    subject = kind.subject() if len(kinds) == 1 else _either([each.subject() for each in kinds])
    if request.repeat_of:
        subject += f" to end {request.repeat_of}" if isinstance(kind, Save) else f": {request.repeat_of}"
    return RollSet(
        code,
        ctx.table.id,
        request.ruleset.name,
        ctx.user_id or None,
        None if request.repeat_of and request.repeat_of == kind.label() else kind.label() or request.label,
        request.roll_type,
        options,
        secrecy,
        subject,
        ctx.now,
        by_gm=ctx.is_gm,
        is_call=is_call,
        is_save=kind.is_save and kind.harms_roller(),
        is_repeat=request.repeat_of is not None,
        deals_damage=kind.deals_damage,
        damage_tells_margin=kind.damage_tells_margin(),
        circumstances=tuple(kind.circumstances()) if is_call else (),
        topic=kind.topic(),
        alternatives=request.alternatives,
        amended_target=request.amended_target,
        house=ctx.table.state.house.get(request.ruleset.name, {}),
        round_seconds=ctx.round_seconds(),
        source_id=source.id if source else None,
        source_sheet_id=rollers.sheet_id(source.id) if source else 0,
        source_supplied=ctx.invoker.answers.stats.get(source.id, {}) if source else {},
        deadline=ctx.now + request.deadline if request.deadline and is_call and ctx.is_gm else None,
        deadline_seconds=request.deadline,
    )


def take_source(ctx: TableContext, request: Request) -> tuple[Stats, Character | None]:
    """The options without the name of their source, and that character."""
    option = request.ruleset.roll_types[request.roll_type].source_option
    if option in request.options:
        options = dict(request.options)
        name = str(options.pop(option))
        group = names.group_with_member(ctx, names.key_of(ctx, name))  # Its members share one sheet.
        return options, group or names.find(ctx, name, anyones=True)
    if not request.source_id:
        return request.options, None
    # With a target of its own, a save takes nothing from its source.
    source = characters.get(ctx.db, ctx.table, request.source_id, deleted=request.amended_target is not None)
    if not source:
        raise UserError("The source of that save has been deleted. /character restore brings them back.")
    return request.options, source


def roll_for(slot: Slot, party: Sequence[Character] = ()) -> Roll:
    character = slot.pick.character
    return Roll(
        "",
        character.name,
        character.id,
        character.owner_id,
        character.is_npc,
        slot.pick.member,
        in_group=character.count > 1,
        in_party=character in party,
        repeats=slot.repeats,
        supplied=slot.supplied,
        amended_target=slot.amended_target,
    )


def _rolls(ctx: TableContext, request: Request) -> tuple[Picked, list[Roll]]:
    if request.slots is not None:
        picked = Picked([slot.pick for slot in request.slots], request.named)
    elif request.who is None and (request.named or request.is_call):
        picked = who.expand(ctx, request.named or who.THE_PARTY)
    else:
        picked = who.pick(ctx, request.who)
    for pick in picked.picks if picked.named and ctx.writing else ():
        if pick.character.owner_id == ctx.user_id:
            characters.bring(ctx.db, ctx.table.id, pick.character.id)
    party = characters.party(ctx.db, ctx.table.id) if picked.named or request.slots else ()
    rolls = [roll_for(slot, party) for slot in request.slots or map(Slot, picked.picks)]
    return picked, rolls or [Roll("", ctx.invoker.name, owner_id=ctx.user_id)]


def _settled(ctx: TableContext, kind: RollType, rollers: Rollers, rolls: list[Roll]) -> Stats:
    """What the asker chooses, if the ruleset is in doubt. A question shows, so it rests on what is public."""
    if type(kind).doubt is RollType.doubt:
        return {}
    if not (doubt := kind.doubt([rollers.roller(roll, table_knows) for roll in rolls])):
        return {}
    return doubt.answers[ctx.ask("doubt", doubt.question, {label: label for label in doubt.answers})]


def _recalled_secrecy(
    ctx: TableContext, request: Request, kind: RollType, recalled: recall.Recalled, rolls: list[Roll]
) -> Secrecy:
    """A GM who types a hidden target again may not mean to show it, and is asked. An NPC's roll shows none."""
    if request.secrecy or policy.hides_nothing(hidden := recalled.may_give_away) or all(roll.npc for roll in rolls):
        return recalled.secrecy
    usual = policy.as_asked(ctx, request.ruleset, None, is_call=request.is_call)
    if policy.stricter(usual, hidden) is usual:
        return recalled.secrecy
    question = f"The difficulty of {kind.topic()} has been hidden so far ({hidden}). Should players see it now?"
    answer = ctx.ask("show", question, {"no": "Keep it hidden", "yes": "Show it"})
    return recalled.secrecy if answer == "yes" else hidden


def _secrecy(ctx: TableContext, request: Request, picked: Picked, inherited: Secrecy, remarks: list[str]) -> Secrecy:
    asked, is_call = (policy.ALL_HIDDEN, False) if picked.secret else (request.secrecy, request.is_call)
    secrecy = policy.choose(ctx, request.ruleset, asked, inherited, is_call=is_call)
    remarks.append(_SECRET_FOR_FAILED if picked.secret else policy.why_not_as_asked(request.secrecy, secrecy))
    if picked.guessed and policy.is_posted(secrecy):
        who.refuse_unseen(ctx, picked.guessed)
    return secrecy


def _those_who_need_to(rollers: Rollers, rolls: list[Roll], kind: RollType) -> list[Roll]:
    if type(kind).sits_out is RollType.sits_out:
        return rolls
    for roll in rolls:
        roll.is_asked_for_a_reason = not rollers.sits_out(roll, kind)
    return [roll for roll in rolls if roll.is_asked_for_a_reason]


def _is_on_their_feet(rollers: Rollers, roll: Roll, kind: RollType) -> bool:
    """For a save that only the fallen need."""
    return kind.tells_of_effects() and bool(rollers.hit_points(roll, TABLE))


def _without_the_rest(ctx: TableContext, rolls: list[Roll], needed: list[Roll], remarks: list[str]) -> list[Roll]:
    """If that would leave nobody, the GM may know better than the bot, and is asked."""
    if not needed:
        ctx.ask("anyway", "As far as the table knows, none of them needs to roll that.", {"yes": "Call anyway"})
    elif len(needed) < len(rolls):
        out = [roll.full_name for roll in rolls if not roll.is_asked_for_a_reason]
        remarks.append(f"Left out, with no need to roll: {listing(out, most=8)}.")
    return needed or rolls


def _carried_secrecy(ctx: TableContext, rollers: Rollers, rolls: list[Roll], kind: RollType) -> Secrecy:
    """That of the most hidden save that any of the rollers is carrying on from."""
    secrecy = policy.NOTHING_HIDDEN
    for roll in rolls if kind.carries_on else ():
        roller = rollers.roller(roll, lambda applied: asker_knows(ctx, applied.known_to))
        if not roll.repeats and (cause := continued_effect(roll, kind, roller)):
            secrecy = policy.stricter(secrecy, policy.for_continuing(cause, by_gm=ctx.is_gm))
    return secrecy


def _split_into_parts(
    ctx: TableContext, rollers: Rollers, rolls: list[Roll], kind: RollType, secrecy: Secrecy, remarks: list[str]
) -> list[Roll]:
    """Give each roller a roll for each of their parts, and number the rolls."""
    split, refusals, seat = [], [], 0
    for roll in rolls:
        try:
            parts = _parts(ctx, rollers, roll, kind, secrecy, remarks)
        except UserError as refusal:
            refusals.append(refusal)
            continue
        seat += 1
        if len(parts) == len(rolls) == 1:
            roll.part = parts[0]
            return rolls
        numbers = [str(seat), *(f"{seat}.{place}" for place in range(2, len(parts) + 1))]
        split += [replace(roll, number=number, part=part) for number, part in zip(numbers, parts, strict=True)]
        who_text.check_size(len(split))
    if not split:
        raise refusals[0]
    remarks += list(dict.fromkeys(map(str, refusals)))[:3]
    return split


def _parts(
    ctx: TableContext, rollers: Rollers, roll: Roll, kind: RollType, secrecy: Secrecy, remarks: list[str]
) -> list[str]:
    """Nobody is left out, or refused, for a reason that the table doesn't know."""
    if type(kind).parts is RollType.parts:
        return [""]

    def counts(applied: AppliedEffect) -> bool:
        return policy.counts_in(secrecy, roll, applied) and asker_knows(ctx, applied.known_to)

    roller = rollers.roller(roll, carrying_on_the_owners(roll, counts))
    try:
        parts = kind.parts(roller)
    except UserError:
        if not policy.is_posted(secrecy):
            raise
        parts = kind.parts(rollers.roller(roll, policy.table_saw_it_earned))
    remarks += [remark for remark in kind.left_out(roller) if remark not in remarks and len(remarks) < 10]
    return parts


def _either(subjects: list[str]) -> str:
    """`Strength or Dexterity save`."""
    return " or ".join([*(subject.removesuffix(" save") for subject in subjects[:-1]), subjects[-1]])


def _left_to_players(kind: type[RollType], options: Stats) -> list[str]:
    """On a call, a personal switch that is normally unset can only bar: True spends nobody's points."""
    switches = {field.name for field in fields_of(kind) if field.type is bool and field.default is None}
    return [name for name, value in options.items() if value and name in switches and name in kind.personal]
