"""What every ruleset's cog shares: `save`, `call`, `odds`, `sheet`, `rules` and, if it has any, `gear`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from discord import app_commands

from bot.game import suggestions
from bot.game.calls import deadlines, shorthand
from bot.game.characters import sheets
from bot.game.context import TableContext
from bot.game.rolls.request import Request
from bot.game.tables.lookup import tables_run_by
from bot.options import Field, Lookup, Option, fields_of
from bot.rules.roll_type import RollType, Save
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheets.layout import Stats
from bot.ui import flows
from bot.ui.interactions import paging
from bot.ui.interactions.commands import Cog, Command, build, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.shared_options import (
    Deadline,
    Rolled,
    SecrecyOption,
    StatsText,
    Targets,
    Who,
    Whose,
    secrecy_of,
)
from bot.ui.render.message import pages
from bot.ui.render.sheet_cards import gear_pages, section_blocks


def _shared(
    who: Who = None,
    targets: Targets = None,
    secrecy: SecrecyOption = None,
    rolled: Rolled = None,
    deadline: Deadline = None,
    call: Annotated[bool, Option("Ask the players to roll it")] = False,
    remove: Annotated[bool, Option("Take this piece off the sheet")] = False,
) -> None:
    """Declares the options that are the game's business and not a ruleset's."""


WHO, _TARGETS, SECRECY, ROLLED, DEADLINE, CALL, REMOVE = fields_of(_shared)
_LAST = (*Save.__struct_fields__, "on_success")


class RulesetCog(Cog):
    ruleset: ClassVar[Ruleset]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.group = app_commands.Group(name=cls.ruleset.name, description=cls.ruleset.description)

    def slash_commands(self) -> list[Command]:
        save = self.ruleset.roll_types[SAVE]
        call = self._fields(save, replace(_TARGETS, name="who"), SECRECY, DEADLINE)
        odds = [field for field in self._fields(save, WHO) if field.name != "inflicts"]
        made = [
            self.roll_command(SAVE, "Roll a save now"),
            build("call", "Ask for saves, which players roll with one tap", call, partial(self.roll, SAVE, call=True)),
            build("odds", "The exact chances, with nothing rolled", odds, self._odds),
        ]
        if self.ruleset.gear:
            fields = [*self._fields(self.ruleset.gear), REMOVE, *fields_of(self._gear)]
            made.append(build("gear", "Add, change, remove or list gear", fields, self._gear))
        return [*made, *self.own_commands(), *super().slash_commands()]

    def own_commands(self) -> Sequence[Command]:
        return ()

    def roll_command(self, name: str, description: str, *, callable_for: bool = False) -> Command:
        """A command that rolls the ruleset's roll type of that name."""
        fields = self._fields(
            self.ruleset.roll_types[name], WHO, SECRECY, ROLLED, *((CALL, DEADLINE) if callable_for else ())
        )
        return build(name, description, fields, partial(self.roll, name))

    async def roll(
        self,
        roll_type: str,
        ctx: InteractionContext,
        who: str | None = None,
        secrecy: str | None = None,
        rolled: str | None = None,
        deadline: str | None = None,
        call: bool = False,
        **options: Any,
    ) -> None:
        request = Request(
            self.ruleset,
            roll_type,
            self.ruleset.roll_type(roll_type, options).options(),
            who=who,
            secrecy=secrecy_of(secrecy),
            rolled=rolled,
            is_call=call,
            deadline=deadlines.read(deadline) or None,
        )
        await ctx.act(shorthand.start_in_full, request)

    @slash("See or set a character's stats")
    async def sheet(self, ctx: InteractionContext, stats: StatsText = None, who: Whose = None) -> None:
        await flows.sheet(ctx, lambda table: self.ruleset, stats, who)

    @slash("Look up the rules and their tables")
    async def rules(self, ctx: InteractionContext) -> None:
        async def house(each: InteractionContext) -> Stats:
            if each.in_dm and not await self.bot.database.read(partial(tables_run_by, invoker=await each.invoker())):
                return self.ruleset.house.defaults
            return await each.read(TableContext.house, self.ruleset)

        title, reference = self.ruleset.description, self.ruleset.reference
        await paging.show(ctx, house, lambda values: pages(title, section_blocks(reference(values))))

    async def _odds(self, ctx: InteractionContext, who: str | None = None, **options: Any) -> None:
        request = Request(self.ruleset, SAVE, options, who=who)
        await flows.odds(ctx, partial(shorthand.with_alternatives, request=request))

    async def _gear(self, ctx: InteractionContext, who: Whose = None, remove: bool = False, **options: Any) -> None:
        assert self.ruleset.gear is not None
        character = await ctx.write(sheets.set_gear, self.ruleset, who, self.ruleset.gear(**options), remove)
        await paging.show(
            ctx, lambda each: each.read(sheets.show, self.ruleset, character.id), partial(gear_pages, self.ruleset)
        )

    def _fields(self, declaration: type, *shared: Field) -> list[Field]:
        """A ruleset's own options come first, since a phone shows only the first few."""
        own = sorted(
            fields_of(declaration), key=lambda field: issubclass(declaration, RollType) and field.name in _LAST
        )
        return [*map(self._with_lookup, own), *shared]

    def _with_lookup(self, field: Field) -> Field:
        lookups = {
            Lookup.LABELS: suggestions.labels,
            Lookup.TOPICS: suggestions.topics,
            Lookup.SOURCES: suggestions.anyone,
            Lookup.SHEET_ENTRIES: partial(suggestions.sheet_entries, ruleset=self.ruleset),
            Lookup.GEAR: partial(suggestions.gear, ruleset=self.ruleset),
        }
        lookup = field.option.lookup
        if not isinstance(lookup, Lookup):
            return field
        return replace(field, option=replace(field.option, lookup=lookups[lookup]))  # type: ignore[arg-type]
