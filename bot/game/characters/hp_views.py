"""Hit points as each reader knows them."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.notices import HpView
from bot.game.roster import who
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import is_dead
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import GMS_ONLY
from bot.rules.damage import Taken
from bot.store import characters
from bot.store.records import Character
from bot.text import listing as in_words

MOST_LISTED = 5_000


def listed(ctx: TableContext, whose: str | None) -> list[HpView]:
    """The party; for a GM, the NPCs too."""
    if whose:
        picks = who.pick(ctx, whose, anyones=True, fallen=True).picks
    else:
        npcs = characters.npcs_of(ctx.db, ctx.table) if ctx.is_gm else []
        picks = [pick for each in (*characters.party(ctx.db, ctx.table.id), *npcs) for pick in who.members(each)]
    if len(picks) > MOST_LISTED:
        raise UserError(f"That is past the limit of {MOST_LISTED:,} in a list. Name some in “who”.")
    ledgers = Ledgers(ctx)
    views = [view(ledgers[pick.character], pick, ctx.user_id, as_gm=ctx.is_gm) for pick in picks]
    present, reader = EffectsByBearer(ctx), GMS_ONLY if ctx.is_gm else (ctx.user_id,)
    return [
        replace(each, dead=is_dead(ctx, present[pick.bearer], reader))
        for pick, each in zip(picks, views, strict=True)
        if each.maximum or each.down
    ]


def view(ledger: Ledger, pick: Pick, user_id: int | None, *, as_gm: bool, taken: tuple[Taken, ...] = ()) -> HpView:
    """As a GM knows it, or a player or, with no user, the table."""
    down, totals = ledger.is_down(pick.member), ledger.totals(pick.member)
    if totals is None or (pick.character.is_npc and not as_gm):
        return HpView(pick.name, down=down, taken=taken)
    return HpView(
        pick.name, totals.true if as_gm else ledger.known_total(pick.member, user_id), totals.maximum, down, taken
    )


def wounds_of(ctx: TableContext, npc: Character) -> str:
    """A warning for a GM who adds an NPC again, and may take it for a fresh one."""
    ledger = Ledger(ctx, npc)
    views = [view(ledger, pick, None, as_gm=True) for pick in who.members(npc)]
    hurt = [each.bearer for each in views if each.down or each.left != each.maximum]
    return f"Still wounded or down from before: {in_words(hurt, most=6)}. /npc revive heals them." if hurt else ""


def unknown_to_its_player(ctx: TableContext, character: Character) -> str:
    """A warning for a GM who hands a character over."""
    totals = Ledger(ctx, character).totals(1) if ctx.is_gm else None
    if not totals or totals.owner == totals.true:
        return ""
    return f"They know of {totals.owner} hit points, and it has {totals.true}. To show them, use /hp set."
