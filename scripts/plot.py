"""Draws a few named points as SVG."""
from html import escape
from math import ceil, log10

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 380, 64, 560, 20, 325
X_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def scatter(points: dict[str, tuple[float, float]], x_title: str, y_title: str) -> str:
    """The x axis is logarithmic, and ends at 1."""
    most = ceil(2 * max(y for _, y in points.values()) + 0.2) / 2

    def across(x: float) -> float:
        return RIGHT - (RIGHT - LEFT) * log10(x) / log10(X_TICKS[0])

    def down(y: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * y / most

    def text(x: float, y: float, words: object, anchor: str = "middle", more: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{more}>{escape(str(words))}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for x in X_TICKS:
        parts += [f'<path d="M{across(x):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>', text(across(x), BOTTOM + 18, x)]
    for y in (half / 2 for half in range(int(2 * most) + 1)):
        parts += [f'<path d="M{LEFT} {down(y):.0f}H{RIGHT}" stroke="#ddd"/>', text(LEFT - 8, down(y) + 4, y, "end")]
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 12, x_title))
    parts.append(text(-(TOP + BOTTOM) / 2, 20, y_title, more=' transform="rotate(-90)"'))
    for name, (x, y) in points.items():
        colour, side, anchor = ("#1558b0", -9, "end") if name.startswith("eyot") else ("#666", 9, "start")
        parts.append(f'<circle cx="{across(x):.0f}" cy="{down(y):.0f}" r="5" fill="{colour}"/>')
        parts.append(text(across(x) + side, down(y) - 6, name, anchor, f' fill="{colour}"'))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])
