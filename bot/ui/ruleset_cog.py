"""What every ruleset's cog shares: `save`, `call`, `odds`, `sheet`, `rules` and, if it has any, `gear`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from bot.errors import MissingStatsError
from bot.game import suggestions
from bot.game.characters import sheets
from bot.game.context import TableContext, tables_run_by
from bot.game.rolls import odds, saves
from bot.game.rolls.request import Request
from bot.game.roster import picks as roster
from bot.game.secrecy.views import Secrecy
from bot.options import Field, Lookup, Option, fields_of
from bot.rules.roll_type import RollType, Save
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheet import Stats
from bot.ui.interactions import outcomes, paging
from bot.ui.interactions.commands import Cog, Command, build, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import pages
from bot.ui.render.odds_cards import odds_card
from bot.ui.render.sheet_cards import edit_button, gear_pages, section_blocks, sheet_pages
from bot.ui.shared_options import Rolled, SecrecyOption, Who, Whose


def _shared(
    who: Who = None,
    secrecy: SecrecyOption = None,
    rolled: Rolled = None,
    call: Annotated[bool, Option("Ask the players to roll it")] = False,
    remove: Annotated[bool, Option("Take this piece off the sheet")] = False,
) -> None:
    """Declares the options that are the game's business and not a ruleset's."""


WHO, SECRECY, ROLLED, CALL, REMOVE = fields_of(_shared)
_LAST = (*Save.__struct_fields__, "on_success")


class RulesetCog(Cog):
    ruleset: ClassVar[Ruleset]

    async def cog_load(self) -> None:
        self.bot.world.rulesets[self.ruleset.name] = self.ruleset

    def heading(self) -> tuple[str, str]:
        return self.ruleset.name, self.ruleset.description

    def slash_commands(self) -> list[Command]:
        save = self.ruleset.trials[SAVE]
        made = [
            self.trial_command(SAVE, "Roll a save now"),
            build(
                "call",
                "Ask for saves, which players roll with one tap",
                self._fields(save, WHO, SECRECY),
                partial(self.roll, save, call=True),
            ),
            build("odds", "The exact chances, with nothing rolled", self._fields(save, WHO), self._odds),
        ]
        if self.ruleset.gear:
            fields = [*self._fields(self.ruleset.gear), REMOVE, *fields_of(self._gear)]
            made.append(build("gear", "Add, change, remove or list gear", fields, self._gear))
        return [*made, *self.own_commands(), *super().slash_commands()]

    def own_commands(self) -> Sequence[Command]:
        return ()

    def trial_command(self, name: str, description: str, *, callable_for: bool = False) -> Command:
        """A command that rolls the ruleset's trial of that name."""
        trial = self.ruleset.trials[name]
        fields = self._fields(trial, WHO, SECRECY, ROLLED, *([CALL] if callable_for else []))
        return build(name, description, fields, partial(self.roll, trial))

    async def roll(
        self,
        trial: type[RollType],
        ctx: InteractionContext,
        who: str | None = None,
        secrecy: str | None = None,
        rolled: str | None = None,
        call: bool = False,
        **options: Any,
    ) -> None:
        request = Request(self.ruleset, trial(**options), who, Secrecy(secrecy) if secrecy else None, rolled, call)
        await outcomes.start(ctx, lambda ctx: saves.start(ctx, request))

    @slash("See or set a character's stats")
    async def sheet(
        self,
        ctx: InteractionContext,
        stats: Annotated[
            str | None, Option("Entries to set, with commas between", longest=4_000, multiline=True)
        ] = None,
        who: Whose = None,
    ) -> None:
        if stats:
            character = await ctx.write(sheets.set_stats, self.ruleset, who, stats)
        else:
            character = await ctx.read(roster.find, who)
        await show_sheet(ctx, self.ruleset, character.id)

    @slash("Look up the rules and their tables")
    async def rules(self, ctx: InteractionContext) -> None:
        async def house(each: InteractionContext) -> Stats:
            visitor = await each.visitor()
            if each.in_dm and not await self.bot.database.read(partial(tables_run_by, visitor=visitor)):
                return self.ruleset.house.defaults
            return await each.read(TableContext.house, self.ruleset)

        title, reference = self.ruleset.description, self.ruleset.reference
        await paging.show(ctx, house, lambda values: pages(title, section_blocks(reference(values))))

    async def _odds(self, ctx: InteractionContext, who: str | None = None, **options: Any) -> None:
        request = Request(self.ruleset, self.ruleset.trials[SAVE](**options), who)
        try:
            report = await ctx.read_at_length(odds.report, request)
        except MissingStatsError as error:
            return await outcomes.offer_to_fill_in(ctx, error, partial(self._odds, who=who, **options), "Fill in")
        await ctx.reply(await asyncio.to_thread(odds_card, report))

    async def _gear(self, ctx: InteractionContext, who: Whose = None, remove: bool = False, **options: Any) -> None:
        assert self.ruleset.gear is not None
        character = await ctx.write(sheets.set_gear, self.ruleset, who, self.ruleset.gear(**options), remove)
        await paging.show(
            ctx,
            lambda each: each.read(sheets.show, self.ruleset, character.id),
            partial(gear_pages, self.ruleset),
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


async def show_sheet(ctx: InteractionContext, ruleset: Ruleset, character_id: int, *, in_place: bool = False) -> None:
    await paging.show(
        ctx,
        lambda each: each.read(sheets.show, ruleset, character_id),
        partial(sheet_pages, ruleset),
        lambda _: [[edit_button("Edit", ctx.table_id, ruleset, character_id)]],
        in_place=in_place,
    )
