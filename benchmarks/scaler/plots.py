"""One figure for a kind of scaling. This is the only part that needs matplotlib."""

import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

from scaler.commands import counted
from scaler.figures import Point


@dataclass(frozen=True)
class Panel:
    title: str
    column: str
    work_column: str | None = None  # the same figure without start-up
    is_share: bool = False


PANELS = [
    Panel("Speed-up", "speedup"),
    Panel("Efficiency", "efficiency", "work_efficiency", is_share=True),
    Panel("Time, s", "command_s", "work_s"),
    Panel("Idle time of the workers", "idle", is_share=True),
    Panel("Commit overhead", "commit_overhead", is_share=True),
    Panel("Write bandwidth in commits, MB/s", "write_mb_s"),
]
MARKERS = "os^Dv<>"


def lines_of(points: list[Point]) -> dict[str, list[Point]]:
    """Points with the same threads make a line of growing ranks, and the rest lines of growing threads."""
    alike = Counter(point.layout.threads for point in points)
    lines = {
        f"ranks of {counted(threads, 'thread')}": [point for point in points if point.layout.threads == threads]
        for threads in sorted(alike)
        if alike[threads] > 1
    }
    for ranks in sorted({point.layout.ranks for point in points if alike[point.layout.threads] == 1}):
        lines[f"threads on {counted(ranks, 'rank')}"] = [point for point in points if point.layout.ranks == ranks]
    return lines


def draw_line(axes: Axes, points: list[Point], panel: Panel, number: int) -> None:
    points = [point for point in points if panel.column in point.figures]
    workers, spreads = [point.layout.workers for point in points], [point.figures[panel.column] for point in points]
    colour = f"C{number}"
    axes.plot(workers, [spread.median for spread in spreads], color=colour, marker=MARKERS[number % len(MARKERS)])
    axes.vlines(workers, [spread.min for spread in spreads], [spread.max for spread in spreads], color=colour)
    if panel.work_column:
        axes.plot(workers, [point.figures[panel.work_column].median for point in points], ":", color=colour)
    for point, spread in zip(points, spreads, strict=True):
        if point.oversubscribed:
            axes.plot(point.layout.workers, spread.median, "kx", markersize=11)


def draw_panel(axes: Axes, points: list[Point], panel: Panel, base_workers: int) -> None:
    workers = sorted({point.layout.workers for point in points})
    for number, line in enumerate(lines_of(points).values()):
        draw_line(axes, line, panel, number)
    ideals = {"speedup": [count / base_workers for count in workers], "efficiency": [1.0] * len(workers)}
    if panel.column in ideals:
        axes.plot(workers, ideals[panel.column], "--", color="0.55", linewidth=1, zorder=1)
    axes.set_xscale("log", base=2)
    axes.set_xticks(workers, [str(count) for count in workers], rotation=90 if len(workers) > 9 else 0)
    axes.xaxis.set_minor_locator(NullLocator())
    # Only against a second axis of ratios is ideal scaling a straight line.
    is_ratio = panel.column == "speedup" or (panel.column == "command_s" and points[0].kind == "strong")
    if is_ratio and workers[-1] > 2 * workers[0]:
        axes.set_yscale("log", base=2)
        axes.yaxis.set_major_locator(LogLocator(base=2))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    else:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    if panel.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title=panel.title, xlabel="workers (ranks times threads)")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def legend_of(points: list[Point]) -> list[Line2D]:
    keys = [
        Line2D([], [], color=f"C{number}", marker=MARKERS[number % len(MARKERS)], label=label)
        for number, label in enumerate(lines_of(points))
    ]
    keys.append(Line2D([], [], color="0.55", linewidth=1, linestyle="--", label="ideal"))
    keys.append(Line2D([], [], color="0.2", linestyle=":", label="without start-up"))
    if any(point.oversubscribed for point in points):
        keys.append(Line2D([], [], color="k", linestyle="", marker="x", markersize=9, label="oversubscribed"))
    return keys


def draw(path: Path, title: str, study: str, points: list[Point]) -> None:
    """The first point is the base, and at least one must be measured."""
    measured = [point for point in points if point.rounds]
    figure = Figure(figsize=(12, 7.5), layout="constrained")
    figure.suptitle(f"{title}\n{textwrap.shorten(study, 130)}", parse_math=False)
    for number, panel in enumerate(PANELS, 1):
        draw_panel(figure.add_subplot(2, 3, number), measured, panel, points[0].layout.workers)
    keys = legend_of(measured)
    legend = figure.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncol=5, frameon=False)
    figure.savefig(path, dpi=110, bbox_inches="tight", bbox_extra_artists=[legend, *figure.texts])
