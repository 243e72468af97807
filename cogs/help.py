"""/help"""

from bot.game.tables import settings as tables
from bot.ui.client import Client
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import MAKE_A_CHARACTER, InteractionContext
from bot.ui.render.message import Card, embed
from bot.ui.render.table_cards import I_AM_THE_GM

_PLAYERS = """\
### Players
When the GM calls for a save, press **Roll**. If your sheet lacks something, I'll ask for it.
Set up: `/character create name:Mira`
Stats: `/codex sheet stats:CON 14, STR 9`
Save: `/codex save mechanic:Burn dc:14`
Chances: `/codex odds ability:Strength dc:14`
Any dice: `/roll dice:2d6+3 dragon fire`"""

_GMS = """\
### GMs
Someone with Manage Server appoints you with **/gm add**.
Ask the party: `/codex call mechanic:Burn dc:14 damage:8d6`
Monsters: `/npc add name:Goblin count:6`
Their stats: `/codex sheet who:Goblin stats:CON 10`
Their saves: `/codex save mechanic:Burn dc:14 who:Goblin x4`
Unseen: `/codex save mechanic:Poisoned dc:12 who:Mira secrecy:secret`
Hidden results come to your DMs and to `/gm inbox`, and commands work in DMs too. \
Put a mistake right with **/gm ruling**."""

_RULESETS = """\
### Rulesets
Each has **save**, **call**, **odds**, **sheet** and **rules**, just as above. Try one:"""

_SECRECY = """\
### Secrecy
**open**: everyone sees everything
**hidden-dc**: dice and outcome, no target
**private**: only its player and the GM
**blind**: only the GM
**secret**: only the GM knows it happened"""


class Help(Cog):
    @slash("How to use Saving Grace")
    async def help(self, ctx: InteractionContext) -> None:
        rulesets = self.bot.world.rulesets.values()
        examples = "\n".join(f"`/{each.name} save {each.example}`{' (GMs)' if each.veil else ''}" for each in rulesets)
        buttons = []
        if not ctx.in_dm:
            has_gm = (await ctx.read(tables.summary)).has_gm
            buttons = [MAKE_A_CHARACTER] if has_gm else [I_AM_THE_GM, MAKE_A_CHARACTER]
        guide = embed("Saving Grace", "\n".join([_PLAYERS, _GMS, _RULESETS, examples, _SECRECY]))
        await ctx.reply(Card(embeds=[guide], rows=[buttons]))


async def setup(bot: Client) -> None:
    await bot.add_cog(Help(bot))
