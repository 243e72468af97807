"""Cards for odds and for luck. They draw charts, so they are made off the event loop."""

from fractions import Fraction

import discord

from bot.game.history.exports import File
from bot.game.history.lists import LUCK_WINDOW, Luck
from bot.game.rolls.odds import Report, RollerOdds
from bot.rules.check import FAILURE, SUCCESS, Term, Throw, sum_text
from bot.rules.odds import percent
from bot.text import plural
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import PAGE_SIZE, Card, embed

_DECLINED = "too many dice to count exactly"


def odds_card(report: Report) -> Card:
    what = f"{report.subject} vs {report.label}" if report.label else report.subject
    alone = len(report.savers) == 1
    title = f"Odds: {report.savers[0].name} · {what}" if alone else f"Odds: {what}"
    lines = _in_full(report, report.savers[0]) if alone else _line_each(report)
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


def _in_full(report: Report, saver: RollerOdds) -> list[str]:
    if saver.by_grade is None or saver.success is None:
        return [f"There are {_DECLINED}, and I don't estimate. Try fewer or plainer dice."]
    if name := _no_verdict(saver):
        lines = [f"### {name}"]
    else:
        lines = [f"### {percent(saver.success)} to succeed", escape(_formula(report, saver), 1_500)]
        if saver.ordinary is not None:
            lines.append(f"An ordinary save would give **{percent(saver.ordinary)}**.")
        if not set(saver.by_grade) <= {SUCCESS, FAILURE}:
            lines += ["", *(f"{grade.name}: **{percent(chance)}**" for grade, chance in saver.by_grade.items())]
    if report.has_damage:
        lines += ["", f"Expected damage: {_DECLINED if saver.damage is None else f'**{_tenths(saver.damage)}**'}"]
    return lines


def _formula(report: Report, saver: RollerOdds) -> str:
    terms = [_unrolled(term) for term in saver.modifiers]
    if report.roll_under:
        return f"{report.dice} vs {sum_text(terms) or 0}"
    target = f" vs {sum_text([_unrolled(report.target)])}" if report.target else ""
    return sum_text(terms, report.dice) + target


def _unrolled(term: Term) -> Throw:
    if isinstance(term.amount, int):
        return Throw(term.name, term.amount)
    return Throw(term.name, 0, shown=term.amount.text.replace("-", "−").removeprefix("+"))


def _line_each(report: Report) -> list[str]:
    anyone = _DECLINED if report.any_fails is None else percent(report.any_fails)
    rows = [(saver.name, _figures(saver)) for saver in report.savers]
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
    return lines if any(map(_no_verdict, report.savers)) else [f"### Anyone fails: {anyone}", *lines]


def _no_verdict(saver: RollerOdds) -> str | None:
    return next((grade.name for grade in saver.by_grade or () if grade.success is None), None)


def _figures(saver: RollerOdds) -> str:
    if saver.success is None:
        return _DECLINED
    ordinary = "" if saver.ordinary is None else f" (ordinary save {percent(saver.ordinary)})"
    damage = "" if saver.damage is None else f" · {_tenths(saver.damage)} damage"
    return f"{_no_verdict(saver) or percent(saver.success)}{ordinary}{damage}"


def _tenths(value: Fraction) -> str:
    tenths = int(value * 10 + Fraction(1, 2))
    return f"{tenths // 10}.{tenths % 10}"
