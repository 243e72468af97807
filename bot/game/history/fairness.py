"""A table's seed: its published hash, rotating it, and checking dice against it."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct, field

from bot.dice.sources import commitment, fair_face
from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.history import exports
from bot.game.history import lists as history
from bot.game.notices import SeedStatus
from bot.game.outbox import Replies
from bot.store import tables
from bot.text import plural


class Proof(Struct, frozen=True):
    list: str
    start: int
    sides: tuple[int, ...]
    hash: str
    seed: str | None
    count: int
    interaction: str
    index: int


class _Checkable(Struct, frozen=True):
    """The parts of an exported roll that verification reads."""

    faces: list[int] | None = None
    attack_faces: list[int] | None = None
    damage_faces: list[int] | None = None
    duration_faces: list[int] | None = None
    proofs: list[Proof] = field(default_factory=list)
    earlier: list["_Checkable"] = field(default_factory=list)
    id: str = ""


class Verification(Struct):
    verified: int = 0
    unrevealed: int = 0
    unprovable: int = 0
    wrong: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{plural(self.verified, 'die', 'dice')} verified."]
        if self.wrong:
            ids = ", ".join(list(dict.fromkeys(self.wrong))[:10])
            lines.insert(0, f"Verification failed: {plural(len(self.wrong), 'die', 'dice')} did not match, in {ids}.")
        if self.unrevealed:
            lines.append(f"{self.unrevealed:,} can't be checked until /fairness rotate reveals the seed.")
        if self.unprovable:
            lines.append(f"{self.unprovable:,} came from no seed: typed in, hidden, set by a ruling, or an NPC's d20.")
        return "\n".join(lines)


def status(ctx: TableContext) -> Replies:
    table = ctx.table
    revealed = tables.revealed_seeds(ctx.db, table.id).get(table.seed_number - 1)
    notice = SeedStatus("Verifiable dice", commitment(table.seed), table.draws, revealed)
    return [outbox.Reply(notice)] if ctx.backstage else outbox.announce(ctx, notice)


def rotate(ctx: TableContext) -> Replies:
    ctx.require_gm("rotate the seed")
    if ctx.backstage:
        ctx.public_channel()
    seed = ctx.world.randomness.seed()
    tables.rotate_seed(ctx.db, ctx.table.id, seed)
    return outbox.announce(ctx, SeedStatus("Seed revealed", commitment(seed), 0, ctx.table.seed))


def verify_table(ctx: TableContext, file: bytes | None) -> Verification:
    """Check an export or, without one, all that the asker may see of the table's history."""
    if file is not None:
        return verify_file(file, tables.revealed_seeds(ctx.db, ctx.table.id).values())
    return _verify((msgspec.convert(row, _Checkable) for row in exports.rows(ctx, history.Query())), ())


def verify_file(file: bytes, seeds: Iterable[str] = ()) -> Verification:
    try:
        rolls = msgspec.json.decode(file.removeprefix(b"\xef\xbb\xbf"), type=list[_Checkable])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise UserError(f"That isn't a JSON file from /history export: {error}.") from None
    return _verify(rolls, seeds)


def _verify(rolls: Iterable[_Checkable], seeds: Iterable[str]) -> Verification:
    known = {commitment(seed): seed for seed in seeds}
    tally = Verification()
    for roll in rolls:
        for result in (roll, *roll.earlier):
            lists: dict[str, Any] = {name: getattr(result, name) or [] for name in exports.FACE_LISTS}
            tally.unprovable += max(0, sum(map(len, lists.values())) - sum(len(p.sides) for p in result.proofs))
            for proof in result.proofs:
                _check(proof, proof.seed or known.get(proof.hash), lists.get(proof.list, []), roll.id, tally)
    return tally


def _check(proof: Proof, seed: str | None, faces: list[int], roll_id: str, tally: Verification) -> None:
    if seed is None:
        tally.unrevealed += len(proof.sides)
        return
    sound = commitment(seed) == proof.hash and proof.interaction.isdecimal() and len(proof.interaction) <= 20
    for offset, sides in enumerate(proof.sides):
        claimed = faces[proof.start + offset : proof.start + offset + 1]
        if (
            sound
            and 0 < sides < 2**32
            and claimed == [fair_face(seed, proof.count, int(proof.interaction), proof.index + offset, sides)]
        ):
            tally.verified += 1
        else:
            tally.wrong.append(roll_id[:20])
