#!/usr/bin/env python3
"""Draw docs/speed.svg from the table under "Speed" in README.md. Rows with no peer stay out."""

import argparse
import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6}
RATES = {"a second", "GB/s"}

# Each has a contrast of 4 or more on white and on near-black, so the page may be either.
GREY, BLUE = "#757575", "#1f7ad1"
WIDTH, TOP, ROW_HEIGHT, BAR_LEFT, BAR_WIDTH, BAR_HEIGHT = 820, 36, 44, 320, 400, 13


@dataclass(frozen=True)
class Row:
    workload: str
    peer: str
    speedup: float


def time_of(figure: str) -> float:
    """The time for one unit of the work."""
    number, _, unit = figure.partition(" ")
    value = float(number.replace(",", ""))
    return 1 / value if unit in RATES else value * SECONDS[unit]


def read_rows(readme: str) -> list[Row]:
    section = readme.partition("\n## Speed\n")[2].partition("\n## ")[0]
    rows = []
    for line in re.findall(r"^\|(.*)\|$", section, re.MULTILINE)[2:]:
        try:
            workload, ours, baseline = (cell.strip() for cell in line.split("|"))
            if baseline:
                peer, theirs = baseline.split(": ")
                rows.append(Row(workload, peer, time_of(theirs) / time_of(ours)))
        except (KeyError, ValueError):
            sys.exit(f"this row is not like `| work | 2.5 ms | Peer: 7 ms |`: {line}")
    if not rows:
        sys.exit("README.md has no table of figures under `## Speed`")
    return rows


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(y: int, width: float, style: str) -> str:
    return f'<rect x="{BAR_LEFT}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}"{style}/>'


def draw(rows: list[Row]) -> str:
    height = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif"'
        f' font-size="14" fill="{GREY}">',
        text(BAR_LEFT, 18, "Time for the same work; shorter is better", ' font-weight="bold"'),
    ]
    for index, row in enumerate(rows):
        y = TOP + ROW_HEIGHT * index
        ours, theirs = BAR_WIDTH / max(row.speedup, 1), BAR_WIDTH * min(row.speedup, 1)
        ratio = f"{row.speedup:.{1 if row.speedup < 10 else 0}f}"
        blue = f' fill="{BLUE}"'
        parts += [
            text(BAR_LEFT - 12, y + 19, row.workload, ' text-anchor="end"'),
            bar(y, ours, blue),
            text(BAR_LEFT + ours + 6, y + 11, f"Sable, {ratio} times as fast", blue),
            bar(y + BAR_HEIGHT + 3, theirs, ' fill-opacity="0.6"'),
            text(BAR_LEFT + theirs + 6, y + BAR_HEIGHT + 14, row.peer),
        ]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/speed.svg")
    output = parser.parse_args().output
    output.write_text(draw(read_rows((ROOT / "README.md").read_text("utf-8"))), "utf-8")


if __name__ == "__main__":
    main()
