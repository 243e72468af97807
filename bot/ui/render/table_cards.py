"""A table's settings and GMs."""

from bot.game.tables.settings import Summary
from bot.ui.render.markdown import escape
from bot.ui.render.message import Button, Card, embed

I_AM_THE_GM = Button("I'm the GM", "me")


def mention(gm_id: int, is_role: bool) -> str:
    return f"<@&{gm_id}>" if is_role else f"<@{gm_id}>"


def gm_list(summary: Summary) -> str:
    gms = [*(mention(user, False) for user in summary.gm_users), *(mention(role, True) for role in summary.gm_roles)]
    return f"GMs: {', '.join(gms)}" if gms else "No GM yet. Someone with Manage Server can use `/gm add`."


def table_card(title: str, summary: Summary) -> Card:
    state = summary.state
    lines = [
        f"**{escape(summary.place)}**",
        gm_list(summary),
        f"The default secrecy: **{state.secrecy.value}**",
        *(f"{setting}: **{value}**" for setting, value in summary.house_settings.items()),
        f"Players may type in real dice: **{'yes' if state.typed_dice else 'no'}**",
        f"Only a GM starts saves: **{'yes' if state.gm_only else 'no'}**",
        f"Home channel: {f'<#{state.home_id}>' if state.home_id else 'not set'}",
    ]
    return Card(embeds=[embed(title, "\n".join(lines))], rows=[[] if summary.has_gm else [I_AM_THE_GM]])
