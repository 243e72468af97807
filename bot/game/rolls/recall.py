"""What a new challenge takes from earlier ones: remembered options, and enough secrecy not to give them away."""

from itertools import islice

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Resolver
from bot.game.secrecy.views import exposure
from bot.rules.effects import standing
from bot.rules.plain import PLAIN
from bot.store import roll_sets as challenges
from bot.store.records import Exposure, Secrecy


def recall(ctx: TableContext, request: Request) -> Request:
    """Fill in what the table remembers about the topic. Players recall only what the channel saw."""
    topic = request.trial.topic()
    if not topic:
        return request
    least = Exposure.NOTHING if ctx.is_gm else Exposure.TARGET
    only = challenges.Filter(least, request.ruleset.name, topic=topic)
    earlier = None
    for candidate in islice(challenges.search(ctx.db, ctx.table.id, only), 50):
        if all(roll.is_void for roll in candidate.rolls):
            continue
        if earlier is None or candidate.by_gm:  # The GM's word outlasts a player's.
            earlier = candidate
        if candidate.by_gm:
            break
    if earlier is None:
        return request
    trial = request.trial.recall(Resolver(ctx, earlier).trial, earlier.amended_target)
    if trial == request.trial or exposure(earlier) is Exposure.TARGET:
        return replace(request, trial=trial)
    # A difficulty that was hidden stays hidden when it is remembered, unless the GM says otherwise.
    return replace(
        request, trial=trial, inherited=Secrecy.HIDDEN_DC if earlier.secrecy is Secrecy.OPEN else earlier.secrecy
    )


def _inherited_secrecy(ctx: TableContext, resolver: Resolver, inherited: Secrecy) -> Secrecy:
    """That of the most hidden save that any of the savers is carrying on from."""
    for roll in resolver.challenge.rolls:
        known = standing(filter(ctx.knows_of, roll.effects))
        cause = known and resolver.trial.continues(resolver.saver(roll, known))
        if cause and cause.hidden and ctx.is_gm:  # Even who rolls would show who is affected.
            return Secrecy.SECRET
        if cause and cause.origin:
            inherited = _most_secret(inherited, Secrecy(cause.origin))
    return inherited


def _most_secret(first: Secrecy, second: Secrecy) -> Secrecy:
    if first is second:
        return first
    if {first, second} == {Secrecy.HIDDEN_DC, Secrecy.PRIVATE}:  # Each shows something that the other hides.
        return Secrecy.BLIND
    return max(first, second, key=list(Secrecy).index)


def choose_secrecy(ctx: TableContext, request: Request, resolver: Resolver) -> Secrecy:
    table, inherited = ctx.table, _inherited_secrecy(ctx, resolver, request.inherited)
    if request.secrecy is Secrecy.SECRET and request.is_call:
        raise UserError("A call asks players in public, so it can't be secret. Use blind, or roll a save.")
    usual = Secrecy.OPEN if request.ruleset is PLAIN else table.state.secrecy
    usual = Secrecy.SECRET if ctx.in_dm and not request.is_call else usual
    secrecy = request.secrecy or usual
    if not (request.secrecy and ctx.is_gm):
        secrecy = _most_secret(secrecy, inherited)
    if secrecy is Secrecy.SECRET and (request.is_call or not ctx.is_gm):
        secrecy = Secrecy.BLIND  # The nearest thing, for a save that its player knows about.
    if request.ruleset.veil and secrecy is not Secrecy.SECRET:
        return Secrecy.DIE_ONLY
    if secrecy is not Secrecy.OPEN and not (table.gm_users or table.gm_roles):
        raise UserError("A hidden save needs a GM to see it, and this table has none. Appoint one with /gm add.")
    return secrecy
