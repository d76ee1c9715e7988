"""Cost against time as a small SVG, with one panel for each graph."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

Series = Mapping[str, Sequence[tuple[float, float]]]
"""The `(seconds, cost)` of each method's runs."""

COLUMNS, WIDTH, HEIGHT, LEGEND = 4, 220, 180, 50
LEFT, RIGHT, TOP, BOTTOM = 48, 204, 28, 148
"""The plotting area within a panel."""
STYLES = [("#0072b2", "M0-4A4 4 0 110 4A4 4 0 110-4"), ("#d55e00", "M-4-4H4V4H-4Z"), ("#009e73", "M0-5L5 4H-5Z")]
"""A colour and a marker for each method."""
LEAST_POWER = -2
"""The cost axis is logarithmic in percent above ten to this power, and linear below."""


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def marker(x: float, y: float, style: tuple[str, str]) -> str:
    return f'<path transform="translate({x:.0f} {y:.0f})" fill="{style[0]}" d="{style[1]}"/>'


def level(percent: float) -> float:
    """0 for no excess, 1 for the least power of ten, and one more for each further power."""
    units = percent / 10.0**LEAST_POWER
    return units if units < 1 else 1 + math.log10(units)


def panel(name: str, series: Series) -> Iterator[str]:
    times, costs = zip(*(point for points in series.values() for point in points), strict=True)
    first = math.floor(math.log10(min(times)))
    last = max(first + 1, math.ceil(math.log10(max(times))))

    def excess(cost: float) -> float:
        return level(100 * (cost - min(costs)) / (min(costs) or 1))

    levels = max(2, math.ceil(excess(max(costs))))

    def x(power: float) -> float:
        return LEFT + (RIGHT - LEFT) * (power - first) / (last - first)

    def y(height: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * height / levels

    yield f'<g font-weight="bold">{text((LEFT + RIGHT) / 2, TOP - 12, name)}</g>'
    for height in range(levels + 1):
        yield f'<path stroke="#ddd" d="M{LEFT} {y(height):.0f}H{RIGHT}"/>'
        yield text(LEFT - 7, y(height) + 4, f"{10.0 ** (LEAST_POWER + height - 1):g}%" if height else "best", "end")
    for power in range(first, last + 1):
        yield f'<path stroke="#ddd" d="M{x(power):.0f} {TOP}V{BOTTOM}"/>'
        yield text(x(power), BOTTOM + 17, f"{10.0**power:g}")
    for points, style in zip(series.values(), STYLES, strict=True):
        places = [(x(math.log10(seconds)), y(excess(cost))) for seconds, cost in sorted(points)]
        line = " ".join(f"{a:.0f},{b:.0f}" for a, b in places)
        yield f'<polyline fill="none" stroke="{style[0]}" points="{line}"/>'
        yield from (marker(*place, style) for place in places)


def cost_against_time(panels: Mapping[str, Series]) -> str:
    width, height = COLUMNS * WIDTH, LEGEND + HEIGHT * math.ceil(len(panels) / COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
        'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(LEFT, 18, "Cost above the best of all runs, against seconds. Lower and further left is better.", "start"),
    ]
    for i, (method, style) in enumerate(zip(next(iter(panels.values())), STYLES, strict=True)):
        parts += [marker(LEFT + i * WIDTH + 4, 34, style), text(LEFT + i * WIDTH + 14, 38, method, "start")]
    for i, (name, series) in enumerate(panels.items()):
        row, column = divmod(i, COLUMNS)
        parts += [f'<g transform="translate({column * WIDTH} {LEGEND + row * HEIGHT})">', *panel(name, series), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
