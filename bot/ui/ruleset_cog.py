"""What every ruleset's cog shares: `save`, `call`, `odds`, `sheet`, `rules` and, if it has any, `gear`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from bot.errors import MissingStatsError
from bot.game import odds, roster, saves, sheets, suggestions
from bot.game.request import Request
from bot.game.secrecy import Secrecy
from bot.game.session import Session, tables_run_by
from bot.options import Field, Lookup, Option, fields_of
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheet import Stats
from bot.rules.trial import Save, Trial
from bot.ui import outcomes, paging
from bot.ui.commands import Cog, Command, build, slash
from bot.ui.exchange import Exchange
from bot.ui.message import pages
from bot.ui.odds_cards import odds_card
from bot.ui.shared_options import Rolled, SecrecyOption, Who, Whose
from bot.ui.sheet_cards import edit_button, gear_pages, section_blocks, sheet_pages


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
        trial: type[Trial],
        exchange: Exchange,
        who: str | None = None,
        secrecy: str | None = None,
        rolled: str | None = None,
        call: bool = False,
        **options: Any,
    ) -> None:
        request = Request(self.ruleset, trial(**options), who, Secrecy(secrecy) if secrecy else None, rolled, call)
        await outcomes.start(exchange, lambda session: saves.start(session, request))

    @slash("See or set a character's stats")
    async def sheet(
        self,
        exchange: Exchange,
        stats: Annotated[
            str | None, Option("Entries to set, with commas between", longest=4_000, multiline=True)
        ] = None,
        who: Whose = None,
    ) -> None:
        if stats:
            character = await exchange.write(sheets.set_stats, self.ruleset, who, stats)
        else:
            character = await exchange.read(roster.find, who)
        await show_sheet(exchange, self.ruleset, character.id)

    @slash("Look up the rules and their tables")
    async def rules(self, exchange: Exchange) -> None:
        async def house(each: Exchange) -> Stats:
            visitor = await each.visitor()
            if each.in_dm and not await self.bot.database.read(partial(tables_run_by, visitor=visitor)):
                return self.ruleset.house.defaults
            return await each.read(Session.house, self.ruleset)

        title, reference = self.ruleset.description, self.ruleset.reference
        await paging.show(exchange, house, lambda values: pages(title, section_blocks(reference(values))))

    async def _odds(self, exchange: Exchange, who: str | None = None, **options: Any) -> None:
        request = Request(self.ruleset, self.ruleset.trials[SAVE](**options), who)
        try:
            report = await exchange.read_at_length(odds.report, request)
        except MissingStatsError as error:
            return await outcomes.offer_to_fill_in(exchange, error, partial(self._odds, who=who, **options), "Fill in")
        await exchange.reply(await asyncio.to_thread(odds_card, report))

    async def _gear(self, exchange: Exchange, who: Whose = None, remove: bool = False, **options: Any) -> None:
        assert self.ruleset.gear is not None
        character = await exchange.write(sheets.set_gear, self.ruleset, who, self.ruleset.gear(**options), remove)
        await paging.show(
            exchange,
            lambda each: each.read(sheets.show, self.ruleset, character.id),
            partial(gear_pages, self.ruleset),
        )

    def _fields(self, declaration: type, *shared: Field) -> list[Field]:
        """A ruleset's own options come first, since a phone shows only the first few."""
        own = sorted(fields_of(declaration), key=lambda field: issubclass(declaration, Trial) and field.name in _LAST)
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


async def show_sheet(exchange: Exchange, ruleset: Ruleset, character_id: int, *, in_place: bool = False) -> None:
    await paging.show(
        exchange,
        lambda each: each.read(sheets.show, ruleset, character_id),
        partial(sheet_pages, ruleset),
        lambda _: [[edit_button("Edit", exchange.table_id, ruleset, character_id)]],
        in_place=in_place,
    )
