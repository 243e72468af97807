"""Showing what was hidden."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.effects import changes, healing
from bot.game.notices import Text
from bot.game.outbox import Replies
from bot.game.rolls.aftermath import Aftermath
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision, charge_for_cards
from bot.game.rolls.resolver import Resolver
from bot.game.roster import who
from bot.game.roster.ledger import Ledger
from bot.game.rulings.rulings import conclude, select
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import made_known
from bot.store import characters, effects
from bot.store import outbox as stored
from bot.store.records import EVERYONE, Destination, Kind
from bot.text import listing


def reveal(ctx: TableContext, reference: str, user_id: int | None, whose: str | None = None) -> Replies:
    """Show rolls in full, with their effects and their damage, to one player or to the table."""
    roll_set, rolls = select(ctx, reference, "reveal a roll")
    if whose:
        named = {pick.bearer for pick in who.pick(ctx, whose, fallen=True).picks}
        if not (rolls := [roll for roll in rolls if roll.bearer in named]):
            raise UserError("Nobody in “who” has a roll in that save.")
    later = " Rolls that are still to come stay hidden until you reveal them." * any(roll.waiting for roll in rolls)
    rolls = [roll for roll in rolls if roll.result]
    if not rolls:
        raise UserError("Nothing has been rolled there yet.")
    if not user_id:
        rolls = [roll for roll in rolls if policy.visibility(roll_set, roll, policy.CHANNEL) < policy.Visibility.ALL]
        if not rolls:
            raise UserError("The table has seen all of that already.")
    revision, aftermath = Revision(ctx, roll_set), Aftermath(ctx, roll_set)
    for roll in rolls:
        # An NPC's earlier name may be a secret that its present one is there to keep.
        if roll.npc and not policy.is_posted(roll_set.secrecy) and not roll.known_to:
            npc = characters.get(ctx.db, ctx.table, roll.character_id or 0, deleted=True)
            roll.name = npc.name if npc else roll.name
        roll.known_to = made_known(roll.known_to, user_id or EVERYONE)
        aftermath.reveal(roll, user_id or EVERYONE)
    replies = revision.commit()
    if user_id:  # A new message, since an edit to an earlier one would alert nobody.
        destination = Destination(Kind.PLAYER, user_id)
        charge_for_cards(ctx, roll_set, {*stored.cards_of(ctx.db, roll_set.id), destination})
        stored.forget_card(ctx.db, roll_set.id, destination)
        outbox.owe(ctx, destination, roll_set_id=roll_set.id)
        return outbox.with_remark(replies, f"It is now in their /history list, and I am sending it by DM.{later}")
    if revision.table_card:
        whose = listing(list(dict.fromkeys(roll.full_name for roll in rolls)), most=6)
        revision.notify_table(Text(f"The GM has revealed the roll for {whose}."))
    else:
        outbox.owe(ctx, outbox.channel(ctx.public_channel()), roll_set_id=roll_set.id)
    return outbox.with_remark(replies, f"Shown to the table.{later}")


def reveal_and_amend(ctx: TableContext, reference: str) -> Replies:
    """Count the hidden effects that would have changed an outcome, which means making them known."""
    roll_set, rolls = select(ctx, reference, "reveal an effect")
    rolls = [roll for roll in rolls if roll.hidden_outcome]
    if not rolls:
        raise UserError("No hidden effect is left that would change that outcome.")
    revision, resolver, dice = Revision(ctx, roll_set), Resolver(ctx, roll_set), DiceSource(ctx)
    for roll in rolls:
        assert roll.hidden_outcome is not None
        to, ids = policy.who_must_know(roll_set, roll), {each.id for each in roll.hidden_outcome.effects}
        present = effects.on_character(ctx.db, ctx.table.id, roll.character_id or 0)
        changes.make_known(ctx, (each for each in present if each.id in ids), to)
        if character := characters.get(ctx.db, ctx.table, roll.character_id or 0):
            healing.reveal(ledger := Ledger(ctx, character), roll.hidden_outcome.effects, to)
            if not roll.hidden_outcome.effects and resolver.kind.tells_of_effects():
                healing.reveal_recovery(ledger, roll.member, to)
                roll.is_needless = True
            healing.follow_ledger(ctx, ledger, roll.member, resolver.aftermath.effects_on(roll))
        roll.effects = tuple(
            replace(e, known_to=made_known(e.known_to, to)) if e.id in ids else e for e in roll.effects
        )
        resolver.replay(roll, dice, "amend", keep=roll.hidden_outcome.result.throws)
    return conclude(resolver, revision, rolls)
