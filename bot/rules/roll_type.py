"""A roll type is one kind of roll: its options, and the rules that turn them into a check."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Annotated, ClassVar, Generic, Literal, Self, TypeVar

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from bot.dice import MAX_LENGTH, parse_bonus
from bot.errors import MissingOptionError, NoCharacterError, UserError
from bot.options import Lookup, Option
from bot.rules.check import IMMUNE, Check, Grade, Term
from bot.rules.damage import Share
from bot.rules.effects import Effect
from bot.rules.matching import Tags, keywords, names_of
from bot.rules.notation.damage import DamagePart, parse_damage
from bot.rules.notation.damage_types import PHYSICAL, covers, type_named_by
from bot.rules.notation.inflicts import Inflicts, parse_inflicts
from bot.rules.roller import Roller
from bot.rules.setup import NOTHING_FOLLOWS, Consequences, Setup, Verdict
from bot.rules.sheets.layout import Stats
from bot.text import fold, listing

TARGET_BOUNDS = (-999, 9_999)
Bonus = Annotated[str | None, Option("A number or dice to add: -2, 1d4", longest=MAX_LENGTH)]
Against = Annotated[str | None, Option("What is resisted: Hold Person", lookup=Lookup.LABELS)]
Damage = Annotated[str | None, Option("Dice and a type: 8d6 fire", longest=MAX_LENGTH)]
Condition = Annotated[str | None, Option("On a failure: Poisoned, 1d4 rounds, -2, save ends", longest=200)]
ON_SUCCESS = Option("What a success does to the damage")
DAMAGE_ON_SUCCESS = "damage on success"
"""The house value that `SimpleSave` falls back on."""
_NO_ADVANTAGE = "This ruleset has no advantage or disadvantage."


class RollType(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Annotated fields become the command's options. Subclasses write `subject` and `prepare`."""

    bonus: Bonus = None

    personal: ClassVar[tuple[str, ...]] = ()  # Options that each player may set for themselves in a call.
    not_repeated: ClassVar[tuple[str, ...]] = ()  # Options that a save to end a condition does without.
    turning_advice: ClassVar[str] = ""  # For a GM who turns on one of a topic's switches in a later roll.
    source_option: ClassVar[str | None] = None  # The option that names a character whose sheet `target` needs.
    kinds: ClassVar[tuple[str, ...]] = ()  # Kinds of save whose names are also words in labels.
    is_save: ClassVar[bool] = True
    has_advantage: ClassVar[bool] = False  # Whether a bonus may hold adv or dis.
    carries_on: ClassVar[bool] = False  # From one of the ruleset's effects, which `continues` gives.
    deals_damage: ClassVar[bool] = False  # Its damage is dealt by the roller, and not taken.

    def validate(self) -> None:
        """Refuse options that contradict each other or can't apply."""

    def remarks(self) -> list[str]:
        """Sentences for whoever asked, about options that are allowed but make no difference here."""
        return []

    def circumstances(self) -> list[str]:
        """What a call tells its savers before they roll, besides its target, bonus, damage and conditions."""
        return []

    def doubt(self, rollers: Sequence[Roller]) -> "Doubt | None":
        """What to ask before these roll, if an option that was left out, or is ambiguous, would change a result."""
        return None

    def family(self) -> str:
        """Where one roll type serves several sets of rules, which of them. Alternatives must agree on it."""
        return ""

    def check_rollers(self, rollers: Iterable[Roller]) -> None:
        """Refuse options that mean nothing to any of those who are to roll."""

    def subject(self) -> str:
        """What the card calls this roll: `Reflex save`."""
        raise NotImplementedError

    def prepare(self, roller: Roller) -> Setup:
        """The check and the sheet's modifiers. `assemble` adds effects and bonuses."""
        raise NotImplementedError

    def target(self, source: Roller | None) -> Term | None:
        """The number or dice that everyone rolls against."""
        return None

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        return NOTHING_FOLLOWS

    def when_immune(self, roller: Roller) -> Consequences:
        """What follows in place of `conclude`, for a roller who needs no save."""
        return NOTHING_FOLLOWS

    def label(self) -> str | None:
        """What is resisted."""
        return None

    def danger(self) -> str | None:
        """The label or, with none, a name that effects can match and that no card shows."""
        return self.label()

    def needs_dice(self) -> bool:
        """False if nobody rolls, whoever they are."""
        return True

    def wants_source(self) -> bool:
        """Whether the target needs a character's sheet that the options don't name."""
        return False

    def sits_out(self, roller: Roller, hit_points: Callable[[], int | None]) -> bool:
        """Whether a call to several passes this one over. It is given only what the table knows."""
        return False

    def comes_too_late(self, roller: Roller) -> bool:
        """Whether the roll counts for nothing, even if it is made."""
        return False

    def parts(self, roller: Roller) -> list[str]:
        """The things that each roll separately for this roller, such as the items they carry."""
        return [""]

    def left_out(self, roller: Roller) -> list[str]:
        """Sentences about what `parts` passed over, for whoever asked."""
        return []

    # Damage and conditions.

    def damage_text(self) -> str | None:
        return None

    def usual_damage_type(self) -> str | None:
        """The type of damage that is given without one."""
        label = self.label()
        return type_named_by(label) if label else None

    def earlier_damage_types(self) -> list[str]:
        """Types that it doesn't deal, though an effect against them counts in it."""
        return []

    def damage_parts(self) -> tuple[DamagePart, ...]:
        if not (text := self.damage_text()):
            return ()
        usual = self.usual_damage_type() or ""
        return tuple(part if part.type else replace(part, type=usual) for part in parse_damage(text))

    def options_for_damage(self, damage: str) -> Stats:
        """What changes when a ruling gives this damage in place of its own."""
        return {"damage": damage}

    def harms_roller(self) -> bool:
        """Whether the roller's defences and hit points meet the damage."""
        return not self.deals_damage

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        """How much of the damage this grade lets through."""
        return Fraction(not grade.success)

    def full_share(self, grade: Grade, check: Check, roller: Roller) -> Share:
        """The grade's share with and without evasion, which helps only where a success reduces the damage."""
        usual = self.share(grade, roller)
        if not any(effect.defence for effect in roller.effects):
            return Share(usual)
        least = self.share(check.lowest_success, roller)
        if not least or (usual if grade.success else least) >= 1:
            return Share(usual)
        return Share(usual, Fraction(0) if grade.success else usual / 2)

    def damage_tells_margin(self) -> bool:
        """Whether the damage dealt, beside the damage rolled, gives the margin exactly."""
        return False

    def conditions(self) -> tuple[Inflicts, ...]:
        """What lands on those who don't succeed."""
        return ()

    def condition_names(self) -> list[str]:
        return [name for each in self.conditions() for name in each.names]

    def inflicted(self) -> Inflicts | None:
        """The condition that was typed, which the card spells out."""
        return None

    # Effects.

    def keywords(self) -> Iterable[str | None]:
        """Words besides the label and the types of damage that an effect's `against` can match."""
        return ()

    def scopes(self) -> Iterable[str | None]:
        """The marks that the ruleset's own effects look for."""
        return ()

    def tags(self) -> Tags:
        parts, conditions = self.damage_parts(), self.conditions()
        own, scopes = keywords([self.subject(), *self.keywords()]), frozenset(filter(None, self.scopes()))
        types = [self.usual_damage_type(), *self.earlier_damage_types(), *(part.type for part in parts)]
        words = own | self._type_words(types)
        inflicted = tuple(self.condition_names())
        names = keywords(name for each in inflicted for name in names_of(each))
        each_round = [part.type for each in conditions if each.ongoing for part in parse_damage(each.ongoing)]
        riders = names | self._type_words(each_round)
        other_kinds = keywords(self.kinds) - own
        return Tags(
            words | riders,
            self.danger() or "",
            scopes,
            self.is_save,
            other_kinds,
            riders - words,
            inflicted,
            tuple(part.type for part in parts),
        )

    def _type_words(self, types: Sequence[str | None]) -> frozenset[str]:
        if self.deals_damage:  # A ward against fire is no help in casting it.
            return frozenset()
        return keywords([*types, *(PHYSICAL for each in types if each and covers(PHYSICAL, each))])

    def tags_for(self, roller: Roller) -> Tags:
        """With any further name that the roll has on this roller's sheet."""
        return self.tags()

    def tells_of_effects(self) -> bool:
        """Whether its notes would give away the effects that it counted, as a running tally does."""
        return False

    def state_called(self, condition: str, roller: Roller) -> Effect | None:
        """The ruleset's own effect that lands in place of a bare condition of this name. The card has its note."""
        return None

    def meanings_of(self, target: int) -> dict[str, int]:
        """If an amended target could mean more than one thing, each of them by its label."""
        return {}

    def continues(self, roller: Roller) -> Effect | None:
        """The effect that this roll carries on from. The roll is as secret as the save that earned it."""
        return None

    # What a table remembers between rolls.

    def turned(self, effect: Effect) -> tuple[Effect, ...] | None:
        """What an effect becomes when this roll's topic takes a turn, or None if that doesn't change it."""
        return None

    def topic(self) -> str | None:
        """A name under which the table remembers this roll, for `recall`."""
        return None

    def recall(self, earlier: "Memory[Self] | None", by_gm: bool) -> Stats:
        """The options that follow from the last roll on the same topic."""
        return {}

    # Helpers for subclasses.

    def options(self) -> Stats:
        """Those that were given, as they are stored."""
        options: Stats = to_builtins(self)
        return options

    def uses_sheet(self, roller: Roller) -> bool:
        """False for someone with no character, whose `bonus` then stands in for the sheet."""
        if roller.character_id is None and not any(extra.terms() for extra in roller.bonuses):
            raise NoCharacterError(
                f"{self.subject()}: that needs a sheet, and you have no active character here. "
                "Make one, name one in “who”, or give your whole modifier as “bonus”. A GM asks others with /call."
            )
        return roller.character_id is not None

    def given(self, *names: str) -> list[str]:
        return [name for name in names if (value := getattr(self, name)) is not None and value is not False]

    def at_most_one(self, *names: str) -> None:
        if len(given := self.given(*names)) > 1:
            raise UserError(f"Give {quoted(given, 'or')}, not {'both' if len(given) == 2 else 'all'}.")

    def exactly_one(self, *names: str) -> None:
        if len(self.given(*names)) != 1:
            self.at_most_one(*names)
            raise MissingOptionError(f"This needs {quoted(names, 'or')}. Add it and try again.", names)

    def refuse(self, *names: str, because: str) -> None:
        if given := self.given(*names):
            raise UserError(f"Leave out {quoted(given)}: {because}.")


class Doubt(Struct, frozen=True):
    question: str
    answers: dict[str, Stats]  # Each button's label, and the options that it gives.


R = TypeVar("R")


class Memory(Struct, Generic[R], frozen=True):
    """The last roll on a topic."""

    roll_type: R
    amended_target: int | None
    by_gm: bool


class Save(RollType, frozen=True, kw_only=True):
    """What every ruleset's save has in common."""

    against: Against = None
    damage: Damage = None
    inflicts: Condition = None
    preset: str | None = None  # The name of the GM's preset that it came from.
    came_with: str | None = None  # For a repeat: the first save's types of damage, with commas between.

    def label(self) -> str | None:
        return self.against

    def danger(self) -> str | None:
        return self.against or self.preset

    def earlier_damage_types(self) -> list[str]:
        return self.came_with.split(",") if self.came_with else []

    def damage_text(self) -> str | None:
        return self.damage

    def inflicted(self) -> Inflicts | None:
        return parse_inflicts(self.inflicts) if self.inflicts and not self.inflicts_nothing() else None

    def inflicts_nothing(self) -> bool:
        """`inflicts:none` drops the condition that a preset or the ruleset would give."""
        return fold(self.inflicts or "") in ("none", "nothing")

    def conditions(self) -> tuple[Inflicts, ...]:
        return (inflicted,) if (inflicted := self.inflicted()) else ()


class SimpleSave(Save, frozen=True, kw_only=True):
    """A save that either halves or negates."""

    on_success: Annotated[Literal["half", "negates"] | None, ON_SUCCESS] = None

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        if not grade.success:
            return Fraction(1)
        halves = (self.on_success or roller.house.get(DAMAGE_ON_SUCCESS, "half")) == "half"
        return Fraction(halves, 2)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        halved = verdict.grade.success and self.on_success == "half" and not self.damage
        return Consequences(("Half effect.",), headline="half effect") if halved else NOTHING_FOLLOWS


def check_bonus(bonus: str | None, has_advantage: bool, *, lasting: bool = False) -> None:
    """Refuse a bonus that can't be read, or that asks for advantage where there is none."""
    if bonus and fold(bonus).endswith("cover"):
        raise UserError("Give the number that the cover adds, such as 2, or name it in brackets: 2[half cover].")
    if bonus and parse_bonus(bonus, lasting=lasting).changes_the_die and not has_advantage:
        raise UserError(f"{_NO_ADVANTAGE} Give a number or dice as the bonus.")


def assemble(roll_type: RollType, roller: Roller, target: Term | None, amended: int | None = None) -> Setup:
    """A roller's whole roll: the ruleset's part, as any ruling amended it, and then effects and bonuses."""
    setup = roll_type.prepare(roller)
    setup = setup if setup.target else replace(setup, target=target)
    if amended is not None:
        setup = setup.aimed_at(amended)
    if not (roller.bonuses or (roller.effects and any(each.bonus or each.immune for each in roller.effects))):
        return setup
    tags = roll_type.tags_for(roller)
    effects, extras = roller.effects_on(tags), roller.extras(tags)
    if roll_type.has_advantage:
        read = [parse_bonus(extra.bonus) for extra in extras]
        better, worse = any(each.advantage for each in read), any(each.disadvantage for each in read)
        setup = replace(setup, check=replace(setup.check, advantage=better - worse, cancelled=better and worse))
    else:
        lost = (extra.name for extra in extras if parse_bonus(extra.bonus).changes_the_die)
        setup = replace(setup, details=tuple(f"{name}: {_NO_ADVANTAGE}" for name in lost))
        extras = [extra for extra in extras if extra.terms()]
    for effect in effects:
        if effect.key in roller.unseen_keys and effect.bonus and setup.target and isinstance(setup.target.amount, int):
            name = f"{setup.target.amount} with {effect.name}:"
            setup = replace(setup, target=Term(name, setup.target.amount - int(effect.bonus)))
    return replace(
        setup,
        modifiers=(*setup.modifiers, *(term for extra in extras for term in extra.terms())),
        automatic=IMMUNE if any(effect.immune for effect in effects) else setup.automatic,
        extras=(*setup.extras, *(extra.name for extra in extras)),
    )


def quoted(names: Iterable[str], conjunction: str = "and") -> str:
    """Options' names, as an error or a remark lists them."""
    return listing([f"“{name}”" for name in names], conjunction)
