"""Stats over time, as a line and a band for each of a few configs."""

import bisect
import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from . import chart, words
from .chart import GREY, MAX_VECTOR_POINTS, Chart
from .estimates import drawable
from .hdf import Floats, Integers, pieces
from .results import COMPLETE, Results

MAX_TICKS = 1500
MAX_RUNS = 200  # of one config
BAND = (5, 95)
STILL = 0.005  # of a figure's height


@dataclass(frozen=True)
class Line:
    config: int
    label: str
    colour: str


@dataclass(frozen=True)
class Lines:
    """The configs that a figure compares, and how they were chosen."""

    each: list[Line]
    key_title: str = ""
    note: str = ""


@dataclass(frozen=True)
class Runs:
    """The first replicates of a config that have a series to show."""

    replicates: Integers
    total: int


def runs_of(results: Results, config: int, most: int = MAX_RUNS) -> Runs:
    chosen, total = np.zeros(0, np.int64), 0
    for piece in pieces(range(results.replicates)):
        found = piece.start + np.flatnonzero(np.isin(results.file.integers("status", config, piece), COMPLETE))
        chosen, total = np.concatenate([chosen, found[: most - len(chosen)]]), total + len(found)
    return Runs(chosen, total)


@dataclass(frozen=True)
class Window:
    """The samples of a series that are drawn."""

    ticks: Floats
    places: slice
    last: int  # the last place, which is drawn even where the steps pass over it

    def read(self, results: Results, stat: str, config: int, replicates: Integers) -> Floats:
        """By run and tick. A run that has ended keeps its last value, or the rest would stand for all."""
        rows = np.empty((len(replicates), len(self.ticks)))
        breaks = np.flatnonzero(np.diff(replicates) != 1) + 1
        for run in np.split(np.arange(len(replicates)), breaks) if len(replicates) else []:
            together = slice(int(replicates[run[0]]), int(replicates[run[-1]]) + 1)
            rows[run, :-1] = results.file.floats(stat, config, together, self.places)
            rows[run, -1] = results.file.floats(stat, config, together, self.last)
        is_over = self.ticks > results.file.take("ticks", replicates, config)[:, None]
        if f"{stat}:final" in results.reducers:
            last_values = results.file.take(f"{stat}:final", replicates, config)
        else:
            last_values = rows[np.arange(len(rows)), np.maximum((~is_over).sum(axis=1) - 1, 0)]
        return drawable(np.where(is_over, last_values[:, None], rows))

    def note(self, figure: Chart) -> None:
        if self.places.step > 1:
            figure.notes.append(f"One sample in {self.places.step:,} is drawn")


def window(results: Results, end: int, covering: bool = False) -> Window:
    """As far as the last sample that is not past a tick, or if `covering`, the first that is not short of it."""
    file, every = results.file, range(results.file.shape("tick")[0])
    last = bisect.bisect_left(every, end + (not covering), key=lambda at: file.whole("tick", at)) - (not covering)
    last = min(max(last, 0), every[-1])
    places = slice(0, last, max(math.ceil(last / MAX_TICKS), 1))
    return Window(np.append(file.floats("tick", places), file.number("tick", last)), places, last)


def percentiles(rows: Floats, shares: tuple[float, ...]) -> Floats:
    """Of the finite values of each column. numpy's own takes the columns one at a time."""
    ordered, last = np.sort(rows, axis=0), np.maximum(np.isfinite(rows).sum(axis=0) - 1, 0)
    places = np.array(shares)[:, None] / 100 * last
    below, above = (np.take_along_axis(ordered, f(places).astype(np.int64), 0) for f in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1), np.float64)


def draw_runs(panel: Axes, ticks: Floats, rows: Floats, colour: str, first_end: float = math.inf) -> bool:
    """Their mean and band. Returns whether the line turns dotted: past the first end, or where some lack a value."""
    going = np.isfinite(rows).sum(axis=0)
    mean = np.nansum(rows, axis=0) / going
    is_all = (going == len(rows)) & (ticks <= first_end)
    marker = "o" if is_all.sum() == 1 else ""
    panel.plot(ticks, np.where(is_all, mean, np.nan), color=colour, linewidth=1.7, marker=marker, markersize=4)
    if len(rows) > 1:
        low, high = percentiles(rows, BAND)
        panel.fill_between(
            ticks, low, high, color=colour, alpha=0.22, linewidth=0, rasterized=len(ticks) > MAX_VECTOR_POINTS
        )
    is_thinned = bool((~is_all & (going > 0)).any())
    if is_thinned:
        near = np.convolve(~is_all, np.ones(3))[1:-1] > 0
        panel.plot(ticks, np.where(near, mean, np.nan), color=colour, linewidth=1.4, linestyle=":")
    return is_thinned


def mark_actions(results: Results, figure: Chart, lines: list[Line], last_tick: float) -> None:
    ids = np.array([line.config for line in lines])
    names = []
    for action in (factor for factor in results.factors if factor.is_action):
        ticks = results.file.take(action.name, ids)
        is_shared = ticks.min() == ticks.max()
        for line, tick in zip(lines[:1] if is_shared else lines, ticks, strict=False):
            if tick <= last_tick:
                for panel in figure.panels:
                    panel.axvline(tick, color=GREY if is_shared else line.colour, lw=0.9, ls="--", zorder=1)
        names += [action.name] * bool(ticks.min() <= last_tick)
    if names:
        figure.notes.append(f"Dashed: {words.listing(names, 3)}")


def _without_tail(results: Results, stats: list[str], runs: dict[int, Runs], whole: Window) -> Window:
    """If all that happens is in the first third of the ticks, the rest would squeeze it out of sight."""
    last_move = -1
    for stat in stats:
        curves = []
        for config, mine in runs.items():
            rows = whole.read(results, stat, config, mine.replicates)
            curves += [np.nanmean(rows, axis=0), *percentiles(rows, BAND)] if len(rows) else []
        reach = STILL * (np.nanmax(curves) - np.nanmin(curves))
        for curve in curves:
            known = curve[np.isfinite(curve)]
            if len(known):
                last_move = int(np.flatnonzero(np.abs(curve - known[-1]) > reach).max(initial=last_move))
    cut = max(round(1.5 * (last_move + 1)), 20)
    return window(results, int(whole.ticks[cut])) if last_move >= 0 and 2 * cut < len(whole.ticks) else whole


def alone(stats: list[str]) -> dict[str, dict[str, str]]:
    return {stat: {stat: ""} for stat in stats}


def over_time(results: Results, stats: dict[str, dict[str, str]], compared: Lines) -> list[Chart]:
    """A figure for each stat, which has a series and a title for each of its panels."""
    runs = {line.config: runs_of(results, line.config) for line in compared.each}
    lines = [line for line in compared.each if runs[line.config].total]
    ends = {line.config: results.file.take("ticks", runs[line.config].replicates, line.config) for line in lines}
    whole = window(results, int(max(ticks.max() for ticks in ends.values()))) if lines and stats else None
    if not whole or len(whole.ticks) < 2:
        return []
    shown = _without_tail(results, [name for panels in stats.values() for name in panels], runs, whole)
    figures = []
    most = max(mine.total for mine in runs.values())
    for stat, panels in stats.items():
        figure = Chart(f"series-{stat}", f"{stat} over time", len(panels), share_y=True)
        is_thinned, means = False, dict.fromkeys(lines, b"")
        for panel, (name, title) in zip(figure.panels, panels.items(), strict=True):
            for line in lines:
                rows = shown.read(results, name, line.config, runs[line.config].replicates)
                is_thinned |= draw_runs(panel, shown.ticks, rows, line.colour, ends[line.config].min())
                means[line] += np.nanmean(rows, axis=0).tobytes()
            chart.number_axis(panel.xaxis, is_integer=True, ticks=6 if len(panels) == 1 else 4)
            panel.set(xlabel="tick", title=title)
            panel.margins(x=0.01)
        figure.notes += [compared.note] * bool(compared.note)
        figure.notes += ["Some lines coincide"] * (len(set(means.values())) < len(lines))
        mark_actions(results, figure, lines, shown.ticks[-1])
        figure.note_sample(min(most, MAX_RUNS), most, "replicates")
        shown.note(figure)
        figure.notes += [f"It then stays level, up to tick {whole.ticks[-1]:,.0f}"] * (shown is not whole)
        figure.key_title = compared.key_title
        figure.keys = [(chart.swatch(line.colour), line.label) for line in lines if line.label]
        about = results.file.attribute(stat, "description").rstrip(".")
        figure.caption = f"{about}." * bool(about)
        figure.notes += ["Band: 90% of the runs, about their mean"] * (most > 1)
        figure.notes += ["Dotted: some have ended, and keep their last value, or have none"] * is_thinned
        figure.label_y(stat)
        figures.append(figure)
    return figures
