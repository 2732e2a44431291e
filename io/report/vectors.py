"""Vector stats, for a few configs: a reducer along its axis, and the series of all the elements."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm

from . import chart, series, words
from .chart import Chart
from .estimates import drawable, run_values, student_t
from .hdf import Floats, Vector
from .report import Section, Table
from .results import Results
from .series import Line, Lines

MAX_PANELS = 9  # a longer vector is a heat map
MAX_MAP_RUNS, MAX_MAP_TICKS = 50, 300
MAX_TABLE_ROWS, MAX_FACTORS = 100, 6


def _label_axis(panel: Axes, side: str, vector: Vector, inches: float) -> Floats:
    """Returns where each element lies."""
    places = np.arange(len(vector.labels), dtype=np.float64) if vector.values is None else vector.values
    (panel.xaxis if side == "x" else panel.yaxis).set_label_text(vector.axis)
    if vector.values is None:
        chart.label_ticks(panel, side, places, vector.labels, inches)
    return places


def _estimates(results: Results, reducer: str, config: int) -> Floats:
    """The mean and the ends of its interval, by element."""
    if results.has_summary:
        parts = ("mean", "ci95_low", "ci95_high")
        return drawable(np.array([results.file.floats(f"summary/{reducer}:{part}", config) for part in parts]))
    values = np.concatenate([piece[0] for piece in run_values(results, reducer, slice(config, config + 1))])
    count, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
    half = np.array([student_t(n - 1) for n in count.tolist()]) * np.nanstd(values, axis=0, ddof=1) / np.sqrt(count)
    return drawable(np.array([mean, mean - half, mean + half]))


def _keyed(figure: Chart, lines: Lines) -> Chart:
    figure.notes += [lines.note] * bool(lines.note)
    figure.key_title = lines.key_title
    figure.keys = [(chart.swatch(line.colour), line.label) for line in lines.each if line.label]
    return figure


def _profile(results: Results, reducer: str, lines: Lines) -> tuple[Chart, Table]:
    vector = results.vectors[reducer]
    figure = _keyed(Chart(f"profile-{reducer}", f"{reducer} by {vector.axis}"), lines)
    panel, columns = figure.panels[0], [vector.labels]
    places = _label_axis(panel, "x", vector, figure.panel_inches)
    for at, line in enumerate(lines.each):
        mean, low, high = _estimates(results, reducer, line.config)
        if vector.values is None and len(places) <= MAX_PANELS:
            width = 0.8 / len(lines.each)
            shifted = places + (at + 0.5) * width - 0.4
            panel.bar(shifted, mean, 0.9 * width, color=line.colour, alpha=0.75)
            panel.vlines(shifted, low, high, color=chart.INK, linewidth=1.1)
            panel.grid(False, axis="x")
        else:
            panel.plot(places, mean, color=line.colour, linewidth=1.7, marker="o" * (len(places) <= 30), markersize=3)
            panel.fill_between(places, low, high, color=line.colour, alpha=0.22, linewidth=0)
        columns.append([words.estimate(*one) for one in zip(mean.tolist(), low.tolist(), high.tolist(), strict=True)])
    figure.label_y(reducer)
    figure.caption = "The mean of the runs that have a value, with its 95% interval." * (results.replicates > 1)
    headings = [vector.axis, *(f"{lines.key_title}: {line.label}" if line.label else reducer for line in lines.each)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    title = figure.title + f", the first {MAX_TABLE_ROWS}" * (len(rows) > MAX_TABLE_ROWS)
    return figure, Table(title, headings, rows[:MAX_TABLE_ROWS], is_folded=True)


def _mean_series(results: Results, stat: str, line: Line, places: slice) -> tuple[Floats, int]:
    """By tick and element, and how many runs there are. A run that has ended keeps its last value."""
    file, runs = results.file, series.runs_of(results, line.config, MAX_MAP_RUNS)
    ticks = file.floats("tick", places)
    total, count = np.zeros((2, len(ticks), len(results.vectors[stat].labels)))
    for replicate in runs.replicates.tolist():
        rows = file.floats(stat, line.config, replicate, places)
        is_over = ticks > file.whole("ticks", line.config, replicate)
        has_final = f"{stat}:final" in results.vectors
        rows[is_over] = (
            file.floats(f"{stat}:final", line.config, replicate) if has_final else rows[(~is_over).sum() - 1]
        )
        total += np.nan_to_num(drawable(rows))
        count += np.isfinite(drawable(rows))
    return total / count, runs.total


def _maps(results: Results, stat: str, lines: Lines) -> list[Chart]:
    vector, length = results.vectors[stat], results.file.shape("tick")[0]
    places = slice(0, length, math.ceil(length / MAX_MAP_TICKS))
    means, totals = zip(*(_mean_series(results, stat, line, places) for line in lines.each), strict=True)
    if length < 2 or not np.isfinite(means).any():
        return []
    figure = Chart(f"series-{stat}", f"{stat} over time, by {vector.axis}", len(means), share_y=True)
    low, high = np.nanmin(means), np.nanmax(means)
    is_peaked = low >= 0 and high > 20 * np.nanpercentile(means, 90)
    norm = PowerNorm(1 / 3, low, high) if is_peaked else Normalize(low, high)
    figure.notes += ["Colour goes as the cube root"] * bool(is_peaked)
    figure.notes += [f"Panels: {lines.key_title}"] * bool(lines.key_title)
    for panel, line, mean in zip(figure.panels, lines.each, means, strict=True):
        rows = _label_axis(panel, "y", vector, 2.5)
        mesh = panel.pcolormesh(results.file.floats("tick", places), rows, mean.T, norm=norm, shading="nearest")
        mesh.set_rasterized(True)
        panel.set(xlabel="tick", ylabel="", title=words.fitted(line.label, int(figure.panel_inches * 11), 2))
        panel.grid(False)
    figure.label_y(vector.axis)
    figure.colour_bar(mesh, stat + ", the mean of the runs" * (max(totals) > 1))
    figure.notes += [lines.note] * bool(lines.note)
    figure.notes += [f"One sample in {places.step:,} is drawn"] * (places.step > 1)
    figure.note_sample(min(max(totals), MAX_MAP_RUNS), max(totals), "replicates")
    return [figure]


def _over_time(results: Results, stat: str, lines: Lines) -> list[Chart]:
    vector = results.vectors[stat]
    if len(vector.labels) > MAX_PANELS:
        return _maps(results, stat, lines)
    panels = {vector.element(stat, label): f"{vector.axis} {label}" for label in vector.labels}
    return series.over_time(results, {stat: panels}, lines)


def sensitivity(results: Results, reducer: str, index: str) -> Chart:
    """One index along the axis, for the factors where it is largest."""
    vector, names = results.vectors[reducer], results.file.texts("sensitivity/factor")
    values = drawable(results.file.floats(f"sensitivity/{reducer}:{index}"))
    shown = np.argsort(-np.nan_to_num(values).max(axis=1), kind="stable")[:MAX_FACTORS].tolist()
    figure = Chart(f"sensitivity-{reducer}", f"What {reducer} depends on, by {vector.axis}")
    places = _label_axis(figure.panels[0], "x", vector, figure.panel_inches)
    for factor, colour in zip(shown, chart.DISTINCT, strict=False):
        figure.panels[0].plot(places, values[factor], color=colour, marker="o" * (len(places) <= 30), markersize=4)
        figure.keys.append((chart.swatch(colour), names[factor]))
    figure.label_y(index)
    figure.notes += [f"The {len(shown)} of {len(names)} factors that matter most"] * (len(shown) < len(names))
    return figure


def sections(results: Results, names: list[str], lines: Lines) -> list[Section]:
    """One for each axis that these reducers and series lie along."""
    by_axis: dict[str, Section] = {}
    for name in names if lines.each else []:
        axis = results.vectors[name].axis
        section = by_axis.setdefault(axis, Section(f"By {axis}"))
        if ":" in name:
            figure, table = _profile(results, name, lines)
            section.pictures.append(figure)
            section.tables.append(table)
        else:
            section.pictures += _over_time(results, name, lines)
    return list(by_axis.values())
