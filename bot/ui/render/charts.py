"""Charts that are legible on a phone. Names stay in the embed: Pillow's own font has few characters."""

import io
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from bot.game.rolls.odds import Curve

_WIDTH, _HEIGHT = 800, 480
_LEFT, _TOP, _RIGHT, _BOTTOM = 104, 64, 776, 392
_BACKGROUND, _GRID, _TEXT = "#232428", "#3f4147", "#dbdee1"
_BAR, _MARKED, _LINE = "#6f7cf7", "#f0b232", "#ffffff"
_MOST_LABELS = 11
_MOST_BARS = 20


def odds_chart(curve: Curve) -> bytes:
    marked = curve.targets.index(curve.current) if curve.current in curve.targets else None
    caption = "Chance of success" + (" (dots: an ordinary save)" if curve.ordinary else "")
    ticks = {step / 4: f"{step * 25}%" for step in range(5)}
    return _bars(caption, curve.axis, list(map(str, curve.targets)), curve.chances, ticks, curve.ordinary, marked)


def faces_chart(sides: int, faces: Counter[int]) -> bytes:
    width = -(-sides // _MOST_BARS)
    groups = [range(low, min(low + width, sides + 1)) for low in range(1, sides + 1, width)]
    counts = [sum(faces[face] for face in group) for group in groups]
    expected = [Fraction(faces.total() * len(group), sides) for group in groups]
    step = max(1, -(-max(*counts, int(max(expected)) + 1) // 4))
    ticks = {number / 4: str(number * step) for number in range(5)}
    return _bars(
        "Times rolled (dots: expected)",
        f"Face of the d{sides}" + (f", in groups of {width}" if width > 1 else ""),
        [str(group[-1]) for group in groups],
        [Fraction(count, 4 * step) for count in counts],
        ticks,
        [value / (4 * step) for value in expected],
    )


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(30)


def _bars(
    caption: str,
    axis: str,
    labels: list[str],
    heights: Sequence[Fraction],
    ticks: dict[float, str],
    dots: Sequence[Fraction] | None,
    marked: int | None = None,
) -> bytes:
    image = Image.new("RGB", (_WIDTH, _HEIGHT), _BACKGROUND)
    draw, font = ImageDraw.Draw(image), _font()

    def level(height: Fraction | float) -> float:
        return _BOTTOM - float(height) * (_BOTTOM - _TOP)

    draw.text((_LEFT, 28), caption, _TEXT, font, "lm")
    draw.text(((_LEFT + _RIGHT) / 2, _HEIGHT - 26), axis, _TEXT, font, "mm")
    for height, text in ticks.items():
        draw.line((_LEFT, level(height), _RIGHT, level(height)), _GRID, 2)
        draw.text((_LEFT - 12, level(height)), text, _TEXT, font, "rm")
    slot = (_RIGHT - _LEFT) / len(labels)
    every = -(-len(labels) * max(2, *map(len, labels)) // (2 * _MOST_LABELS))
    for place, (label, share) in enumerate(zip(labels, heights, strict=True)):
        middle, colour = _LEFT + slot * (place + 0.5), _MARKED if place == marked else _BAR
        if share:
            draw.rectangle((middle - slot * 0.4, level(share), middle + slot * 0.4, _BOTTOM), colour)
        if (place - (len(labels) - 1 if marked is None else marked)) % every == 0:
            draw.text((middle, _BOTTOM + 24), label, _MARKED if place == marked else _TEXT, font, "mm")
        if dots:
            draw.circle((middle, level(dots[place])), 7, _LINE, _BACKGROUND, 2)
    picture = io.BytesIO()
    image.save(picture, "PNG", compress_level=1)
    return picture.getvalue()
