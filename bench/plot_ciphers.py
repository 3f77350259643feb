#!/usr/bin/env python3
"""Plot each block cipher's speed against the size of a message. Needs matplotlib.

Without a SWEEP file it measures this machine. To measure on one machine and plot on another:

    sable bench --sweep > sweep.jsonl
    bench/plot_ciphers.py sweep.jsonl -o ciphers.svg
"""

import argparse
import json
import math
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

ROOT = Path(__file__).resolve().parent.parent
COLUMN_COUNT = 4
BACKENDS = {
    "cpu": ("CPU", "#444444"),
    "cuda": ("CUDA", "#0072b2"),
    "opencl": ("OpenCL", "#d55e00"),
}
SIZE_TICKS = {1 << 10: "1 KiB", 1 << 16: "64 KiB", 1 << 22: "4 MiB", 1 << 28: "256 MiB"}


@dataclass(frozen=True)
class Series:
    backend: str
    model: str
    on_device: bool

    def label(self) -> str:
        if self.backend == "cpu":
            return f"OpenSSL on one core (IDEA: Sable): {self.model}"
        what = "kernel alone" if self.on_device else "with copies"
        return f"{BACKENDS[self.backend][0]}, {what}: {self.model}"


Panel = dict[Series, dict[int, float]]


def read_sweep(text: str) -> dict[str, Panel]:
    """The speeds by panel, series and size."""
    panels: dict[str, Panel] = defaultdict(lambda: defaultdict(dict))
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("sable: "):
            continue
        try:
            point = json.loads(line)
            backend = point["device_name"].partition(":")[0]
            series = Series(backend, point["device"], point["memory"] == "device")
            title = point["cipher"] + (", decrypting" if point["direction"] == "decrypt" else "")
            panels[title][series][point["size"]] = point["value"]
            checked = point["checked"]
        except (ValueError, KeyError, TypeError):
            sys.exit(f"line {number} is not from `sable bench --sweep`")
        if not checked:
            sys.exit(f"line {number} is the speed of a wrong result")
    if not panels:
        sys.exit("the sweep is empty")
    return panels


def draw_panel(axes: Axes, title: str, panel: Panel) -> dict[str, Line2D]:
    lines = {}
    for series, speeds in panel.items():
        sizes = sorted(speeds)
        (lines[series.label()],) = axes.plot(
            sizes,
            [speeds[size] for size in sizes],
            color=BACKENDS[series.backend][1],
            linestyle="-" if series.on_device or series.backend == "cpu" else "--",
            marker=".",
        )
    axes.set(title=title, xscale="log", yscale="log")
    axes.set_xticks(list(SIZE_TICKS), list(SIZE_TICKS.values()))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    return lines


def draw(panels: dict[str, Panel]) -> Figure:
    row_count = math.ceil(len(panels) / COLUMN_COUNT)
    figure = Figure(figsize=(13, 2.7 * row_count + 1.2), layout="constrained")
    grid = figure.subplots(row_count, COLUMN_COUNT, sharex=True, sharey=True, squeeze=False)
    lines: dict[str, Line2D] = {}
    for axes, (title, panel) in zip(grid.flat, panels.items(), strict=False):
        lines |= draw_panel(axes, title, panel)
    figure.supxlabel("size of a message")
    figure.supylabel("GB/s, one call and its wait")
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=2, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sweep", nargs="?", type=Path, metavar="SWEEP")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .svg, .png or .pdf")
    parser.add_argument("--sable", type=Path, default=ROOT / "build/bin/sable", help="the command")
    parser.add_argument("--device", default="auto", help="as for sable bench")
    arguments = parser.parse_args()
    command = [arguments.sable, "bench", "--sweep", "--device", arguments.device]
    try:
        if arguments.sweep:
            text = arguments.sweep.read_text(encoding="utf-8-sig")
        else:
            text = subprocess.check_output(command, text=True)
        draw(read_sweep(text)).savefig(arguments.output)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
