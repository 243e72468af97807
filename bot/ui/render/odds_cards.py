"""Cards for odds and for luck. They draw charts, so they are made off the event loop."""

from fractions import Fraction

import discord

from bot.game.files import File
from bot.game.history.lists import LUCK_WINDOW, Luck
from bot.game.rolls.odds import Report, RollerOdds
from bot.rules.check import FAILURE, SUCCESS, Term, Throw, sum_text
from bot.rules.odds import percent
from bot.text import listing, plural, versus
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import PAGE_SIZE, Card, embed

_DECLINED = "too many dice to count exactly"


def odds_card(report: Report) -> Card:
    what = versus(report.subject, report.label)
    alone = len(report.rollers) == 1
    title = f"Odds: {report.rollers[0].name} · {what}" if alone else f"Odds: {what}"
    lines = _in_full(report, report.rollers[0]) if alone else _line_each(report)
    made = embed(title, "\n".join(lines), footer="Exact odds. Nothing was rolled.")
    if not report.curve:
        return Card(embeds=[made])
    from bot.ui.render.charts import odds_chart  # Pillow takes memory that most runs never need.

    return _with_chart(made, odds_chart(report.curve))


def luck_card(title: str, luck: Luck) -> Card:
    if not luck.faces:
        return Card(embeds=[embed(title, "There are no rolls by the bot to judge yet.")])
    lines = []
    if luck.saves:
        lines.append(f"### {plural(luck.successes, 'success', 'successes')}, {luck.expected:.1f} expected")
        lines.append(f"Out of {plural(luck.saves, 'save')}.")
    for sides, faces in list(luck.faces.items())[:6]:
        mean = sum(face * count for face, count in faces.items()) / faces.total()
        lines.append(f"d{sides}: {plural(faces.total(), 'throw')}, averaging {mean:.1f} against {(sides + 1) / 2:g}")
    footer = f"Up to the latest {LUCK_WINDOW:,} rolls that you can see, as first rolled, without typed dice."
    from bot.ui.render.charts import faces_chart

    return _with_chart(embed(title, "\n".join(lines), footer=footer), faces_chart(*next(iter(luck.faces.items()))))


def _with_chart(made: discord.Embed, picture: bytes) -> Card:
    return Card(embeds=[made.set_image(url="attachment://chart.png")], files=[File("chart.png", picture)])


def _in_full(report: Report, roller: RollerOdds) -> list[str]:
    if roller.by_grade is None or roller.success is None:
        return [f"There are {_DECLINED}, and I don't estimate. Try fewer or plainer dice."]
    if name := _no_verdict(roller):
        lines = [f"### {name}"]
    else:
        lines = [f"### {percent(roller.success)} to succeed", escape(_formula(report, roller), 1_500)]
        if roller.ordinary is not None:
            lines.append(f"An ordinary save would give **{percent(roller.ordinary)}**.")
        if not set(roller.by_grade) <= {SUCCESS, FAILURE}:
            lines += ["", *(f"{grade.name}: **{percent(chance)}**" for grade, chance in roller.by_grade.items())]
    if report.damage_types:
        types = escape(listing([name for name in report.damage_types if name]), 200)
        expected = _DECLINED if roller.damage is None else f"**{_tenths(roller.damage)}** {types}".strip()
        lines += ["", f"Expected damage: {expected}"]
    return lines


def _formula(report: Report, roller: RollerOdds) -> str:
    terms = [_unrolled(term) for term in roller.modifiers]
    if report.roll_under:
        return f"{report.dice} vs {sum_text(terms) or 0}"
    target = f" vs {sum_text([_unrolled(roller.target)])}" if roller.target else ""
    advantage = {1: " with advantage", -1: " with disadvantage"}.get(roller.advantage, "")
    return sum_text(terms, report.dice + advantage) + target


def _unrolled(term: Term) -> Throw:
    if isinstance(term.amount, int):
        return Throw(term.name, term.amount)
    return Throw(term.name, 0, shown=term.amount.text.replace("-", "−").removeprefix("+"))


def _line_each(report: Report) -> list[str]:
    anyone = _DECLINED if report.any_fails is None else percent(report.any_fails)
    rows = [(roller.name, _figures(roller)) for roller in report.rollers]
    lines = [f"**{escape(name, 110)}** {figures}" for name, figures in rows]
    if sum(map(size, lines)) + len(lines) > PAGE_SIZE:  # Those with the same odds then share a line.
        names: dict[str, list[str]] = {}
        for name, figures in rows:
            names.setdefault(figures, []).append(name)
        room = PAGE_SIZE // len(names)
        lines = [
            escape(f"{figures}: {plural(len(group), 'saver')}, {', '.join(group)}", min(room - 1, 300))
            for figures, group in names.items()
        ]
    return lines if any(map(_no_verdict, report.rollers)) else [f"### Anyone fails: {anyone}", "Each succeeds:", *lines]


def _no_verdict(roller: RollerOdds) -> str | None:
    return next((grade.name for grade in roller.by_grade or () if grade.success is None), None)


def _figures(roller: RollerOdds) -> str:
    if roller.success is None:
        return _DECLINED
    ordinary = "" if roller.ordinary is None else f" (ordinary save {percent(roller.ordinary)})"
    damage = "" if roller.damage is None else f" · {_tenths(roller.damage)} damage"
    return f"{_no_verdict(roller) or percent(roller.success)}{ordinary}{damage}"


def _tenths(value: Fraction) -> str:
    tenths = int(value * 10 + Fraction(1, 2))
    return f"{tenths // 10}.{tenths % 10}"
