"""A table's settings and GMs."""

import discord
from msgspec.structs import replace

from bot.game.notices import GmChanged, Invitation, TableSummary
from bot.rules.ruleset import Ruleset
from bot.ui.render.markdown import escape
from bot.ui.render.message import Button, Card, embed, in_rows

_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, embed_links=True, attach_files=True
)
I_AM_THE_GM = Button("I'm the GM", "me", style=discord.ButtonStyle.primary)
MAKE_A_CHARACTER = Button("Make a character", "make", style=discord.ButtonStyle.primary)


def invite_url(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=_PERMISSIONS)


def invite_button(application_id: int) -> Button:
    return Button("Invite me", "", url=invite_url(application_id))


def join_button(table_id: int) -> Button:
    return Button("Join", "join", table_id, style=discord.ButtonStyle.primary)


def ruleset_buttons(table_id: int, names: tuple[str, ...]) -> list[Button]:
    return [Button(name.capitalize(), "ruleset", table_id, name) for name in names]


def mention(gm_id: int, is_role: bool) -> str:
    return f"<@&{gm_id}>" if is_role else f"<@{gm_id}>"


def gm_list(summary: TableSummary) -> str:
    gms = [*(mention(user, False) for user in summary.gm_users), *(mention(role, True) for role in summary.gm_roles)]
    return f"GMs: {', '.join(gms)}" if gms else "No GM yet. Someone with Manage Server can use `/gm add`."


def gm_change_card(change: GmChanged, rulesets: dict[str, Ruleset]) -> Card:
    news = "is now a GM of this table, and sees its hidden rolls" if change.added else "is no longer a GM of this table"
    news = f"is still a GM through {mention(change.kept_role, True)}" if change.kept_role else news
    # A client that hasn't met a user shows a mention of them as a number, unless it is allowed to ping.
    text, pinged = f"{mention(change.gm_id, change.is_role)} {news}.", [] if change.is_role else [change.gm_id]
    text += f" {mention(change.author_id, False)} did that, and could appoint anyone." if change.author_id else ""
    offers = tuple(name for name in change.offers if name in rulesets)
    if not offers:
        return Card(text, mentions=pinged)
    choices = embed("Which game do you play?", "\n".join(escape(rulesets[name].description) for name in offers))
    return Card(text, [choices], in_rows(ruleset_buttons(change.table_id, offers), 3), mentions=pinged)


def invitation_card(invitation: Invitation) -> Card:
    text = "Press **Join**, and give your character's name and stats. After that, a save is one tap."
    made = embed(f"This table plays {invitation.ruleset}", text, footer="The GM asks for a save with /call.")
    return Card(embeds=[made], rows=[[join_button(invitation.table_id)]])


def table_card(title: str, summary: TableSummary, remark: str = "") -> Card:
    lines = [
        f"**{escape(summary.place)}**",
        gm_list(summary),
        f"Ruleset: **{summary.ruleset or 'not chosen'}**",
        f"The default secrecy of saves: **{summary.secrecy}**",
        *(f"{setting}: **{value}**" for setting, value in summary.house_settings.items()),
        f"Players may type in real dice: **{'yes' if summary.typed_dice else 'no'}**",
        f"Only a GM starts saves: **{'yes' if summary.gm_only else 'no'}**",
        f"Home channel: {f'<#{summary.home_id}>' if summary.home_id else 'not set'}",
        f"Hidden results go: {f'to <#{summary.gm_channel_id}>' if summary.gm_channel_id else 'by DM'}",
        escape(remark),
    ]
    # The card is also posted at other tables, so its button has to say whose it is.
    buttons = [] if summary.has_gm else [replace(I_AM_THE_GM, table_id=summary.table_id)]
    return Card(embeds=[embed(title, "\n".join(lines).strip())], rows=[buttons])
