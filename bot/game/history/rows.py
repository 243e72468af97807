"""Each roll as a row of an export, from views alone: what the reader may not see is null.

The names of the fields are the file format, which docs/files.md describes.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from bot.dice.sources import commitment
from bot.game.secrecy.knowledge import is_known
from bot.game.secrecy.policy import Audience
from bot.game.secrecy.views import RollView, View, Visibility
from bot.rules.check import Throw
from bot.rules.resolution import Result
from bot.store import history, hit_points, roll_sets, tables
from bot.store.database import Db
from bot.store.records import RollSet


class Proof(Struct, frozen=True, gc=False):
    """Where a run of faces came from. See docs/fairness.md."""

    list: str
    start: int
    sides: tuple[int, ...]
    hash: str
    seed: str | None
    count: int
    interaction: str  # Too large a number for some JSON readers.
    index: int


class Dice(Struct, kw_only=True, gc=False):
    """What verification reads."""

    faces: Sequence[int] | None = None
    attack_faces: Sequence[int] | None = None
    damage_faces: Sequence[int] | None = None
    duration_faces: Sequence[int] | None = None
    proofs: list[Proof] = []


FACE_LISTS = ("faces", "attack_faces", "damage_faces", "duration_faces")


class Term(Struct, frozen=True, gc=False):
    name: str
    value: int


class Outcome(Dice, kw_only=True):
    """A roll's result, or one that a ruling replaced."""

    terms: list[Term] | None = None
    total: int | None = None
    target: int | None = None
    outcome: str | None = None
    success: bool | None = None
    damage: int | None = None
    damage_types: dict[str, int] | None = None
    defences: list[str] | None = None
    conditions: tuple[str, ...] | None = None
    chance: float | None = None
    notes: tuple[str, ...] | None = None
    typed: bool | None = None
    ruling: str | None = None


class Row(Outcome):
    id: str
    time: str
    ruleset: str | None
    character: str
    item: str | None
    secrecy: str
    call: bool
    deadline: str | None = None
    save: str | None = None
    against: str | None = None
    caster: str | None = None
    repeat: bool | None = None
    hit_points: int | None = None
    fell: bool | None = None
    ticks: int | None = None  # One total: where a ledger parts them depends on its hidden entries.
    earlier: Sequence[Outcome] = ()


class RowMaker:
    """For one reader at one table."""

    def __init__(self, db: Db, table_id: int, reader: Audience) -> None:
        table = tables.get(db, table_id)
        self._revealed = tables.revealed_seeds(db, table_id)
        every = self._revealed | ({table.seed_number: table.seed} if table else {})
        self._hashes = {number: commitment(seed) for number, seed in every.items()}
        self._casters = _casters(db, table_id)
        self._ticks = _ticks(db, table_id, reader)

    def rows(self, views: Iterable[View]) -> Iterator[Row]:
        return (self._row(seen, roll, roll.result) for seen in views for roll in seen.rolls if roll.result)

    def _row(self, seen: View, roll: RollView, result: Result) -> Row:
        row = Row(
            roll.reference, timestamp(roll.time), seen.ruleset, roll.name, roll.part or None, seen.secrecy, seen.is_call
        )
        self._fill(row, result)
        if seen.deadline:
            row.deadline = timestamp(seen.deadline)
        if roll.earlier:
            row.earlier = [self._fill(Outcome(), each) for each in roll.earlier]
        if roll.visibility < Visibility.OUTCOME:
            return row
        row.save, row.against, row.caster = seen.subject, seen.label, self._casters.get(seen.code)
        row.repeat, row.fell, row.hit_points = seen.is_repeat, roll.fell, roll.hit_points and roll.hit_points[0]
        if damage := roll.own_damage or seen.damage:
            row.damage_faces = self._faces(row, "damage_faces", damage)
        if row.earlier and (first := seen.first_damage or (roll.own_damage and seen.damage)):
            row.earlier[0].damage_faces = self._faces(row.earlier[0], "damage_faces", first)
        if seen.conditions:
            durations = [throw for condition in seen.conditions for throw in condition.duration_dice]
            if result.grade and not result.grade.success and not roll.part and result.ruling != "void":
                own = tuple(condition.name for condition in seen.conditions if not condition.typed)
                row.conditions = (*own, *result.conditions) or None
            row.duration_faces = self._faces(row, "duration_faces", durations)
        if self._ticks and not roll.part and (roll.owner_id or seen.for_gm):  # An NPC's would show its defences.
            ticks = self._ticks.get((seen.code, roll.character_id), ())
            dealt = [amount for cause, amount in ticks if roll.owner_id or cause in (roll.reference, seen.code)]
            row.ticks = sum(dealt) if dealt else None
        return row

    def _fill(self, row: Outcome, result: Result) -> Outcome:
        throws, grade, target = result.throws, result.grade, result.target
        row.total, row.chance, row.ruling = result.total, result.chance, result.ruling
        if grade:
            row.outcome, row.success, row.notes = grade.name, grade.success, result.notes + result.details
            row.faces, row.typed, row.conditions = (), False, result.conditions or None
        if throws:
            row.faces = self._faces(row, "faces", throws) or row.faces
            row.terms = [Term(throw.name or throw.shown, throw.total) for throw in throws]
            row.typed = True in [throw.typed for throw in throws]
        if target:
            row.target = target.total
            row.attack_faces = self._faces(row, "attack_faces", (target,)) if target.faces else None
        if result.taken:
            row.damage = result.damage
            row.damage_types = {part.type: part.amount for part in result.taken if part.type} or None
            row.defences = [*{reason: None for part in result.taken for reason in part.reasons}] or None
        return row

    def _faces(self, row: Dice, name: str, throws: Iterable[Throw]) -> tuple[int, ...] | None:
        """Also adds their proofs to the row."""
        faces: tuple[int, ...] = ()
        for throw in throws:
            if draw := throw.draw:
                hashed, seed = self._hashes[draw.seed_number], self._revealed.get(draw.seed_number)
                proof = Proof(
                    name, len(faces), throw.sides, hashed, seed, draw.count, str(draw.interaction), draw.index
                )
                row.proofs.append(proof)
            faces += throw.faces
        return faces or None


def timestamp(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat()


def _casters(db: Db, table_id: int) -> dict[str, str]:
    """By the code of the call that each player's spell became."""
    spells = (roll_sets.get(db, roll_set_id) for roll_set_id in history.without_rolls(db, table_id))
    return {code: each.spell.caster for each in spells if each and each.spell for code in each.followed.values()}


def _ticks(db: Db, table_id: int, reader: Audience) -> dict[tuple[str, int | None], list[tuple[str, int]]]:
    """The damage each round that the reader knows of, with the roll that began it, by roll set and character."""
    found: dict[tuple[str, int | None], list[tuple[str, int]]] = {}
    for character_id in hit_points.characters_at(db, table_id):
        for entry in (each for own in hit_points.of(db, table_id, character_id).values() for each in own):
            cause, counts = entry.cause, entry.ticks and entry.amount
            if cause and counts and (reader.is_gm or is_known(entry.known_to, reader.user_id)):
                found.setdefault((RollSet.code_in(cause), character_id), []).append((cause, entry.amount))
    return found
