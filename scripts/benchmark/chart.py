"""The ratios as an SVG chart: a bar for each group's geometric mean, a dot for each row, a tick for the target."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from benchmark.model import GroupResult
from benchmark.report import times

WIDTH, LEFT, RIGHT, TOP, LINE = 920, 400, 900, 84, 26
INK, FAINT, AHEAD, BEHIND, TARGET = "#1f2328", "#d8dee4", "#8bb8e8", "#eaa79b", "#bc4c00"


def text(x: float, y: float, content: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{INK}" {style}>{escape(content)}</text>'


def vertical(x: float, top: float, bottom: float, colour: str, width: float = 1) -> str:
    return f'<path d="M{x:.1f} {top:.1f}V{bottom:.1f}" stroke="{colour}" stroke-width="{width}"/>'


class Axis:
    """Logarithmic, so that half as fast is as far from 1x as twice as fast."""

    def __init__(self, ratios: Sequence[float]) -> None:
        self.powers = range(math.floor(math.log2(min(1, *ratios))), math.ceil(math.log2(max(2, *ratios))) + 1)

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1)

    def draw(self, bottom: float) -> Iterator[str]:
        for power in self.powers:
            yield vertical(self.x(2**power), TOP - 4, bottom, INK if power == 0 else FAINT)
            yield text(self.x(2**power), TOP - 10, f"{2**power:.2g}x", "middle")


def draw_group(outcome: GroupResult, mean: float, axis: Axis, y: float) -> Iterator[str]:
    left, right = sorted((axis.x(1), axis.x(mean)))
    yield text(16, y + 4, outcome.group.title)
    yield text(LEFT - 14, y + 4, times(mean), "end", 'font-weight="bold"')
    colour = AHEAD if mean >= 1 else BEHIND
    yield f'<rect x="{left:.1f}" y="{y - 8}" width="{right - left:.1f}" height="16" fill="{colour}"/>'
    if outcome.group.target:
        yield vertical(axis.x(outcome.group.target), y - 11, y + 11, TARGET, 2.5)
    for name, ratio in outcome.ratios().items():
        title = f"<title>{escape(name)}: {times(ratio)}</title>"
        yield f'<circle cx="{axis.x(ratio):.1f}" cy="{y}" r="2.6" fill="{INK}" fill-opacity="0.6">{title}</circle>'


def chart(outcomes: Sequence[GroupResult]) -> str:
    measured = [(outcome, mean) for outcome in outcomes if (mean := outcome.mean())]
    ratios = [ratio for outcome, _ in measured for ratio in (*outcome.ratios().values(), outcome.group.target or 1)]
    axis = Axis([1, *ratios])
    height = TOP + LINE * len(measured) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        text(16, 28, "Perigee against the better of Redis and Valkey", style='font-size="17" font-weight="bold"'),
        text(16, 48, "Right of 1x is better. Bar: geometric mean. Dots: single rows. Orange tick: target."),
        *axis.draw(height - 12),
    ]
    for index, (outcome, mean) in enumerate(measured):
        parts += draw_group(outcome, mean, axis, TOP + LINE * (index + 0.5))
    return "\n".join([*parts, "</svg>\n"])
