"""The chart of docs/benchmarks.md."""

import math

LEFT, RIGHT, TOP, ROW = 190, 640, 44, 26


def ratio_chart(ratios):
    """Bars from 1 × on a logarithmic axis, for a list of (name, ratio)."""
    doublings = max(1, math.ceil(math.log2(max(ratio for _, ratio in ratios))))
    bottom = TOP + ROW * len(ratios)

    def x(ratio):
        return LEFT + (RIGHT - LEFT) * math.log2(max(ratio, 1)) / doublings

    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-weight="600">How many times faster vnet is than the fastest peer</text>',
    ]
    for tick in (2**i for i in range(doublings + 1)):
        parts.append(f'<path d="M{x(tick):.0f} {TOP}V{bottom}" stroke="#dde2e8"/>')
        parts.append(f'<text x="{x(tick):.0f}" y="{bottom + 16}" text-anchor="middle" fill="#5b6675">{tick} ×</text>')
    for i, (name, ratio) in enumerate(ratios):
        y = TOP + ROW * i
        parts.append(f'<text x="{LEFT - 8}" y="{y + 17}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="{LEFT}" y="{y + 4}" width="{x(ratio) - LEFT:.0f}" height="18" fill="#2f6fd6"/>')
        parts.append(f'<text x="{x(ratio) + 6:.0f}" y="{y + 17}">{ratio:.1f} ×</text>')
    size = f'viewBox="0 0 {RIGHT + 60} {bottom + 28}" width="{RIGHT + 60}"'
    font = 'font-family="system-ui, sans-serif" font-size="13" fill="#1b2430"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n' + "\n".join(parts) + "\n</svg>\n"
