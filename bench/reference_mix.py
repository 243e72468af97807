"""The usual build's commands for the mix. It takes our commands' names, and rolls a d20 for every ruleset."""

import d20
import discord
from discord import app_commands

RULESETS = ("codex", "d20", "percentile", "skill", "mixed", "pool")
TARGET, PARTY, GOBLINS = 14, 5, 6


async def roll_for(interaction: discord.Interaction, name: str, damage: int) -> str:
    """Look up a sheet and its effects, roll, and store the roll. Gives its line on the card."""
    db, who = interaction.client.db, (interaction.guild_id, interaction.user.id)
    sheets = await db.execute_fetchall("SELECT modifier FROM sheets WHERE guild = ? AND user = ?", who)
    effects = await db.execute_fetchall("SELECT bonus FROM effects WHERE guild = ? AND user = ?", who)
    result = d20.roll("+".join(["1d20", *(str(term) for (term,) in (*sheets, *effects))]))
    await db.execute("INSERT INTO rolls VALUES (?, ?, ?, ?, ?)", (*who, name, result.total, TARGET))
    saved = result.total >= TARGET
    return f"{name}: {'Success' if saved else 'Failure'}, {result} vs {TARGET}, {damage // 2 if saved else damage}"


def card(lines: list[str]) -> discord.Embed:
    return discord.Embed(title="Save", description="\n".join(lines))


class Call(discord.ui.View):
    def __init__(self, damage: int) -> None:
        super().__init__(timeout=None)
        self.damage, self.lines = damage, []

    @discord.ui.button(label="Roll")
    async def roll(self, interaction: discord.Interaction, _: discord.ui.Button):
        self.lines.append(await roll_for(interaction, interaction.user.name, self.damage))
        await interaction.client.db.commit()
        if len(self.lines) == PARTY:
            self.stop()
        await interaction.response.edit_message(embed=card(self.lines), view=None if self.is_finished() else self)


async def save(interaction: discord.Interaction, damage: str, who: str = ""):
    dealt = d20.roll(damage).total
    names = [f"Goblin {number + 1}" for number in range(GOBLINS)] if who == "Goblin" else [who or interaction.user.name]
    lines = [await roll_for(interaction, name, dealt) for name in names]
    await interaction.client.db.commit()
    if interaction.command.parent.name == "mixed":
        await interaction.response.send_message(f"{who} saved")
        await interaction.user.send(embed=card(lines))
    else:
        await interaction.response.send_message(embed=card(lines))


async def call(interaction: discord.Interaction, damage: str):
    await interaction.response.send_message(embed=card(["Waiting"]), view=Call(d20.roll(damage).total))


async def add(interaction: discord.Interaction, bonus: str):
    db = interaction.client.db
    await db.execute("INSERT INTO effects VALUES (?, ?, ?)", (interaction.guild_id, interaction.user.id, bonus))
    await db.commit()
    await interaction.response.send_message(bonus)


def install(tree: app_commands.CommandTree) -> None:
    for name, callbacks in ({"effect": [add]} | dict.fromkeys(RULESETS, (save, call))).items():
        group = tree.get_command(name) or app_commands.Group(name=name, description=name)
        tree.add_command(group, override=True)
        for callback in callbacks:
            command = app_commands.Command(name=callback.__name__, description=name, callback=callback)
            group.add_command(command, override=True)
