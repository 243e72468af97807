"""A table's seed: its published hash, rotating it, and checking dice against it."""

import struct
from collections.abc import Iterable, Sequence
from functools import partial
from hashlib import sha256
from itertools import count
from operator import eq

import msgspec
from msgspec import Struct, field

from bot.dice.sources import commitment, fair_face
from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.history import aside, exports, lists
from bot.game.history.rows import FACE_LISTS, Dice, Proof, Row
from bot.game.notices import SeedStatus
from bot.game.outbox import Replies
from bot.store import tables
from bot.store.database import Db
from bot.text import plural

LARGEST_FILE_IN_A_THREAD = 100_000
_MOST_SIDES = 2**32
_NEVER_REDRAWN = 2**64 - _MOST_SIDES
_BLOCK = sha256().block_size
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))
_FIRST_8_BYTES = struct.Struct(">Q24x")


class _FileRow(Dice):
    id: str = ""
    earlier: Sequence[Dice] = ()


class Verification(Struct):
    verified: int = 0
    unrevealed: int = 0
    unprovable: int = 0
    wrong: int = 0
    wrong_in: list[str] = field(default_factory=list)  # The ids of the first few rolls.

    def __str__(self) -> str:
        lines = [f"{plural(self.verified, 'die', 'dice')} verified."]
        if self.wrong:
            ids = ", ".join(self.wrong_in)
            lines.insert(0, f"Verification failed: {plural(self.wrong, 'die', 'dice')} did not match, in {ids}.")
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
    if file is None:
        return aside.read_table(
            ctx.db, ctx.table.id, partial(_verify_history, search=lists.search_for(ctx, lists.Query()))
        )
    work = partial(verify_file, file, list(tables.revealed_seeds(ctx.db, ctx.table.id).values()))
    return work() if len(file) <= LARGEST_FILE_IN_A_THREAD else aside.run(work)


def verify_file(file: bytes, seeds: Iterable[str] = ()) -> Verification:
    if file.startswith(b"PK"):
        raise UserError("That is a zip file. Unzip it, and check the JSON file inside.")
    try:
        rolls = msgspec.json.decode(file.removeprefix(b"\xef\xbb\xbf"), type=list[_FileRow])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise UserError(f"That isn't a JSON file from /history export: {error}.") from None
    return _verify(rolls, seeds)


def _verify_history(db: Db, search: lists.Search) -> Verification:
    return _verify(exports.rows(db, search), ())


def _verify(rolls: Iterable[Row | _FileRow], seeds: Iterable[str]) -> Verification:
    known = {commitment(seed): seed for seed in seeds}
    tally = Verification()
    for roll in rolls:
        wrong_before = tally.wrong
        for dice in (roll, *roll.earlier):
            _check(dice, known, tally)
        if tally.wrong > wrong_before and len(tally.wrong_in) < 10 and roll.id[:20] not in tally.wrong_in:
            tally.wrong_in.append(roll.id[:20])
    return tally


def _check(dice: Dice, known: dict[str, str], tally: Verification) -> None:
    faces = {name: getattr(dice, name) or () for name in FACE_LISTS}
    tally.unprovable += max(0, sum(map(len, faces.values())) - sum([len(proof.sides) for proof in dice.proofs]))
    for proof in dice.proofs:
        seed = proof.seed or known.get(proof.hash)
        if seed is None:
            tally.unrevealed += len(proof.sides)
            continue
        claimed = faces.get(proof.list, ())[proof.start : proof.start + len(proof.sides)]
        right = sum(map(eq, claimed, _faces(proof, seed, len(claimed)))) if claimed and _is_sound(proof, seed) else 0
        tally.verified += right
        tally.wrong += len(proof.sides) - right


def _is_sound(proof: Proof, seed: str) -> bool:
    is_id = proof.interaction.isdecimal() and len(proof.interaction) <= 20
    fits = proof.start >= 0 and min(proof.sides) > 0 and max(proof.sides) < _MOST_SIDES
    return is_id and fits and max(abs(proof.count), abs(proof.index)) < 2**63 and commitment(seed) == proof.hash


def _faces(proof: Proof, seed: str, how_many: int) -> list[int]:
    """What `fair_face` gives for each die of a run.

    It spells out HMAC, by RFC 2104, so as to hash only once what the dice share. That is three times as fast.
    """
    interaction, key, digests = int(proof.interaction), seed.encode(), []
    key = (key if len(key) <= _BLOCK else sha256(key).digest()).ljust(_BLOCK, b"\0")
    new_inner = sha256(key.translate(_INNER_PAD) + f"{proof.count}:{interaction}:".encode()).copy
    new_outer = sha256(key.translate(_OUTER_PAD)).copy
    for index in range(proof.index, proof.index + how_many):
        inner, outer = new_inner(), new_outer()
        inner.update(b"%d:0" % index)
        outer.update(inner.digest())
        digests.append(outer.digest())
    numbers = _FIRST_8_BYTES.iter_unpack(b"".join(digests))
    return [
        number % sides + 1 if number < _NEVER_REDRAWN else fair_face(seed, proof.count, interaction, index, sides)
        for (number,), sides, index in zip(numbers, proof.sides, count(proof.index))
    ]
