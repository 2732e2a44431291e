"""How a quantity depends on the factors: curves, heat maps, scatter, and the spread of one config's runs."""

import math
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from . import chart, words
from .chart import BLUE, MARKERS, MAX_VECTOR_POINTS, ORANGE, PALE, RED, Chart
from .estimates import Estimates, Survey, run_values, sample_of, scrambled
from .hdf import Floats, Integers
from .results import Factor, Results

MAX_POINTS = 5000
MAX_BARS = 60  # more intervals than this would hide their points
MAX_MARKED = 30
MAX_CELLS = 400  # along a side of a heat map
SHADES = matplotlib.colormaps["viridis"].with_extremes(bad=PALE)


@dataclass(frozen=True)
class Bins:
    of: Integers  # each config's
    centres: Floats
    are_levels: bool  # rather than ranges of them

    def means(self, values: Floats) -> Floats:
        return _means(self.of, len(self.centres), values)


def _means(groups: Integers, count: int, values: Floats) -> Floats:
    known = np.isfinite(values)
    sums = np.bincount(groups[known], values[known], count)
    return np.asarray(sums / np.bincount(groups[known], minlength=count), np.float64)


def binned(factor: Factor, values: Floats, most: int) -> Bins:
    """A bin for each level, or if those are too many, for equal numbers of them."""
    levels, which = np.unique(values, return_inverse=True)
    if len(levels) <= most or factor.labels:
        return Bins(which, levels, True)
    group = np.arange(len(levels)) * most // len(levels)
    return Bins(group[which], _means(group, most, levels), False)


def _trend_bins(found: Survey, factor: Factor) -> Bins:
    return binned(factor, found.values[factor], int(np.clip(math.sqrt(len(found.kept)) / 1.5, 2, 30)))


def influence(found: Survey, is_grid: bool) -> dict[Factor, float]:
    """The share of the variance between configs that each factor accounts for alone, largest first."""
    known = np.isfinite(found.kept.mean)
    if found.is_flat:
        return dict.fromkeys(found.values, 0.0)
    scaled = found.kept.mean / np.abs(found.extremes.mean).max()
    shares = {}
    for factor, values in found.values.items():
        bins = binned(factor, values, MAX_CELLS) if is_grid else _trend_bins(found, factor)
        shares[factor] = float(np.nan_to_num(bins.means(scaled)[bins.of][known].var() / scaled[known].var()))
    return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


def _start(kind: str, found: Survey, title: str, panels: int = 1, share_y: bool = True) -> Chart:
    name = found.quantity.name
    return Chart(f"{kind}-{name}", f"{name} {title}", panels, share_y=share_y, caption=found.quantity.about)


def _names(factors: list[Factor]) -> str:
    return words.listing([factor.name for factor in factors], 3)


def _bars(panel: Axes, x: Floats, part: Estimates, colour: str, alpha: float = 1) -> None:
    has = np.isfinite(part.high - part.low)
    panel.vlines(x[has], part.low[has], part.high[has], color=colour, linewidth=1.1, alpha=alpha)


def _facets(found: Survey, figure: Chart, facet: Factor | None) -> list[Integers]:
    """The places of each panel's configs."""
    if not facet:
        return [np.arange(len(found.kept))]
    levels = np.unique(found.values[facet])
    for panel, level in zip(figure.panels, levels, strict=True):
        panel.set_title(words.fitted(facet.setting(level), int(figure.panel_inches * 11), 2))
    return [np.flatnonzero(found.values[facet] == level) for level in levels]


def level_count(found: Survey, factor: Factor | None) -> int:
    return len(np.unique(found.values[factor])) if factor else 1


def curves(found: Survey, x: Factor, lines: Factor | None = None, facet: Factor | None = None) -> Chart:
    """For configs that these factors tell apart."""
    figure = _start("response", found, f"by {x.name}", level_count(found, facet))
    line_values = found.values[lines] if lines else np.zeros(len(found.kept))
    levels = np.unique(line_values)
    colours = chart.colours_of(lines, len(levels)) if lines else [BLUE]
    for panel, places in zip(figure.panels, _facets(found, figure, facet), strict=True):
        for at, level in enumerate(levels):
            mine = places[line_values[places] == level]
            mine = mine[np.argsort(found.values[x][mine], kind="stable")]
            part, along = found.kept.at(mine), found.values[x][mine]
            if x.labels:
                along = along + 0.5 * (at - (len(levels) - 1) / 2) / len(levels)
            # A point between two gaps has no line to show it.
            is_marked = len(mine) <= MAX_MARKED or bool(x.labels)
            known = np.pad(np.isfinite(part.mean), 1)
            marked = None if is_marked else np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:]).tolist()
            line = "" if x.labels else "-"
            panel.plot(along, part.mean, color=colours[at], marker=MARKERS[at], ms=4, ls=line, markevery=marked)
            if is_marked:
                _bars(panel, along, part, colours[at])
            if not x.labels:
                panel.fill_between(along, part.low, part.high, color=colours[at], alpha=0.2, linewidth=0)
        chart.factor_axis(panel, "x", x, found.values[x], figure.panel_inches)
    if lines:
        figure.key_title = lines.title
        figure.keys = [(chart.swatch(colours[at], MARKERS[at]), lines.show(level)) for at, level in enumerate(levels)]
    for panel in figure.panels:
        drawn = [np.asarray(line.get_ydata()).tobytes() for line in panel.lines if np.isfinite(line.get_ydata()).any()]
        if len(set(drawn)) < len(drawn):
            figure.notes = ["Some lines coincide"]
    figure.label_y(found.quantity.name)
    return figure


def _norm(found: Survey, values: Floats) -> Normalize:
    is_log = found.quantity.is_distance and chart.spans_decades(values)
    return (LogNorm if is_log else Normalize)(np.nanmin(values), np.nanmax(values))


def heat_map(found: Survey, x: Factor, y: Factor, facet: Factor | None = None) -> Chart:
    figure = _start("heat-map", found, f"by {x.name} and {y.name}", level_count(found, facet))
    most = MAX_CELLS if found.is_whole else 80
    across, up = binned(x, found.values[x], most), binned(y, found.values[y], most)
    shape = (len(up.centres), len(across.centres))
    cells = up.of * shape[1] + across.of
    grids = [
        _means(cells[places], shape[0] * shape[1], found.kept.mean[places]).reshape(shape)
        for places in _facets(found, figure, facet)
    ]
    norm = _norm(found, np.array(grids))
    for panel, grid in zip(figure.panels, grids, strict=True):
        image = panel.imshow(grid, SHADES, norm, origin="lower", aspect="auto", interpolation="nearest")
        panel.grid(False)
        for side, factor, bins, inches in (("x", x, across, figure.panel_inches * 0.85), ("y", y, up, 2.2)):
            _cell_ticks(panel, side, factor, bins.centres, inches)
        panel.set_xlabel(words.fitted(x.title, int(figure.panel_inches * 11), 2))
        _write_cells(panel, grid, norm, figure.panel_inches)
    figure.label_y(y.title)
    figure.colour_bar(image, found.quantity.name)
    figure.caption = figure.caption.replace(", with its 95% interval", "")
    if others := [factor for factor in found.values if factor not in (x, y, facet)]:
        figure.notes.append(f"Averaged over {_names(others)}")
    if not (across.are_levels and up.are_levels):
        figure.notes.append("Neighbouring levels share a cell")
    if np.isnan(grids).any():
        figure.notes.append("Grey cells have no value")
    figure.note_sample(len(found.kept), found.known)
    return figure


def _cell_ticks(panel: Axes, side: str, factor: Factor, centres: Floats, inches: float) -> None:
    """Each level has a cell of one size. Many evenly spaced ones are marked at round numbers."""
    places, gaps = np.arange(len(centres), dtype=np.float64), np.diff(centres)
    marked = centres
    if len(centres) > 20 and not factor.labels and gaps.max() < 2 * gaps.min():
        rounded = MaxNLocator(6, steps=[1, 2, 5, 10], integer=factor.is_integer).tick_values(centres[0], centres[-1])
        marked = np.array([value for value in rounded if centres[0] <= value <= centres[-1]])
    labels = (
        [factor.show(value) for value in marked] if factor.labels else chart.PlainNumbers().format_ticks(list(marked))
    )
    chart.label_ticks(panel, side, np.interp(marked, centres, places), labels, inches)


def _write_cells(panel: Axes, grid: Floats, norm: Normalize, inches: float) -> None:
    if max(grid.shape) > 8:
        return
    texts = {place: words.number(value, 3) for place, value in np.ndenumerate(grid) if np.isfinite(value)}
    if (max(map(len, texts.values()), default=0) + 1) * grid.shape[1] <= inches * 11:
        for (row, column), text in texts.items():
            colour = "black" if norm(grid[row, column]) > 0.55 else "white"
            panel.text(column, row, text, ha="center", va="center", size=8, color=colour)


def spread_out(factor: Factor, values: Floats, ids: Integers) -> Floats:
    """Points of one label would hide each other."""
    shifts = scrambled(scrambled(ids) + sum(factor.name.encode())) / 2.0**63
    return values + 0.2 * shifts if factor.labels else values


def dot_size(count: int) -> float:
    return float(np.clip(60 / math.sqrt(max(count, 1)), 1.3, 5))


def _drawn(found: Survey) -> Integers:
    known = np.flatnonzero(np.isfinite(found.kept.mean))
    return known[sample_of(found.kept.ids[known], MAX_POINTS)]


def scatter(found: Survey, factors: list[Factor], best: dict[Factor, float] | None = None) -> Chart:
    """Against each factor in turn, while the others vary too. A search gives its best config in place of a trend."""
    figure = _start("scatter", found, f"by {_names(factors) if len(factors) < 3 else 'each factor'}", len(factors))
    drawn = _drawn(found)
    part = found.kept.at(drawn)
    has_trend = best is None and len(part) >= 30
    for panel, factor in zip(figure.panels, factors, strict=True):
        along = spread_out(factor, found.values[factor][drawn], part.ids)
        is_dense = len(part) > MAX_VECTOR_POINTS
        size, alpha = dot_size(len(part)), 0.45 if is_dense else 0.8
        panel.plot(along, part.mean, "o", color=BLUE, ms=size, mew=0, alpha=alpha, rasterized=is_dense)
        if len(part) <= MAX_BARS:
            _bars(panel, along, part, BLUE, 0.6)
        if has_trend:
            bins = _trend_bins(found, factor)
            panel.plot(bins.centres, bins.means(found.kept.mean), "D" if factor.labels else "-", color=ORANGE, lw=2)
        if best:
            panel.axvline(best[factor], color=RED, linewidth=1.2, linestyle="--")
        chart.factor_axis(panel, "x", factor, found.values[factor], figure.panel_inches)
    if (best or found.quantity.is_distance) and chart.spans_decades(part.mean):
        chart.make_log(figure.panels[0], "y", part.mean)
    if has_trend or best:
        other = (chart.swatch(RED, line="--"), "the best") if best else (chart.swatch(ORANGE), "local mean")
        figure.keys = [(chart.swatch(BLUE, "o", ""), "a config"), other]
    if len(part) > MAX_BARS:
        figure.caption = figure.caption.replace(", with its 95% interval", "")
    if len(factors) < len(found.values):
        figure.notes.append(f"The {len(factors)} of {len(found.values)} factors that matter most")
    figure.note_sample(len(part), found.known)
    figure.label_y(found.quantity.name)
    return figure


def plane(found: Survey, x: Factor, y: Factor, best: dict[Factor, float] | None = None) -> Chart:
    """Points that would mostly lie on each other become a heat map."""
    if 2 * level_count(found, x) * level_count(found, y) <= found.known and not best:
        return heat_map(found, x, y)
    figure = _start("plane", found, f"over {x.name} and {y.name}")
    panel, drawn = figure.panels[0], _drawn(found)
    part = found.kept.at(drawn)
    dots = panel.scatter(
        spread_out(x, found.values[x][drawn], part.ids),
        spread_out(y, found.values[y][drawn], part.ids),
        s=(1.8 * dot_size(len(part))) ** 2,
        c=part.mean,
        cmap=SHADES,
        norm=_norm(found, part.mean),
        linewidths=0,
        rasterized=len(part) > MAX_VECTOR_POINTS,
    )
    if best:
        (star,) = panel.plot(best[x], best[y], "*", color=RED, markersize=14, markeredgecolor="white")
        figure.keys = [(star, "the best")]
    chart.factor_axis(panel, "x", x, found.values[x], 3.8)
    chart.factor_axis(panel, "y", y, found.values[y], 3)
    figure.colour_bar(dots, found.quantity.name)
    figure.caption = "A point for each config."
    if others := [factor for factor in found.values if factor not in (x, y)]:
        figure.notes.append(f"The points also differ in {_names(others)}")
    figure.note_sample(len(part), found.known)
    return figure


def main_effects(found: Survey, factors: list[Factor]) -> Chart:
    figure = _start("effects", found, "by each factor", len(factors))
    for panel, factor in zip(figure.panels, factors, strict=True):
        bins = binned(factor, found.values[factor], 100)
        low, high = np.full(len(bins.centres), np.nan), np.full(len(bins.centres), np.nan)
        np.fmin.at(low, bins.of, found.kept.mean)
        np.fmax.at(high, bins.of, found.kept.mean)
        if factor.labels or len(low) <= 6:
            panel.vlines(bins.centres, low, high, color=BLUE, alpha=0.2, linewidth=10)
        else:
            panel.fill_between(bins.centres, low, high, color=BLUE, alpha=0.2, linewidth=0)
        style = "o" if factor.labels else "o-" if len(low) <= MAX_MARKED else "-"
        panel.plot(bins.centres, bins.means(found.kept.mean), style, color=BLUE, markersize=4)
        chart.factor_axis(panel, "x", factor, found.values[factor], figure.panel_inches)
    figure.keys = [(chart.swatch(BLUE), "mean over the other factors"), (chart.patch(BLUE, 0.2), "range over them")]
    figure.caption = ""
    if len(factors) < len(found.values):
        figure.notes.append(f"The {len(factors)} of {len(found.values)} factors that matter most")
    figure.note_sample(len(found.kept), found.known)
    figure.label_y(found.quantity.name)
    return figure


def one_at_a_time(found: Survey, factors: list[Factor]) -> Chart:
    """Each factor's own configs, where all the others stand as in the first, which is the base point."""
    figure = _start("response", found, "with one factor moved at a time", len(factors))
    is_moved = {factor: values != values[0] for factor, values in found.values.items()}
    moves = np.sum(list(is_moved.values()), axis=0)
    for panel, factor in zip(figure.panels, factors, strict=True):
        mine = np.flatnonzero(moves == is_moved[factor])
        mine = mine[np.argsort(found.values[factor][mine], kind="stable")]
        part, along = found.kept.at(mine), found.values[factor][mine]
        panel.plot(along, part.mean, "o" if factor.labels else "o-", color=BLUE, markersize=4)
        _bars(panel, along, part, BLUE)
        chart.factor_axis(panel, "x", factor, found.values[factor], figure.panel_inches)
    figure.label_y(found.quantity.name)
    return figure


def comparison(found: Survey) -> Chart:
    """A row for each of a few configs."""
    name, part = found.quantity.name, found.kept
    factors = list(found.values)[:3]
    height = 0.8 + len(part) * (0.12 + 0.14 * max(len(factors), 1))
    figure = Chart(f"configs-{name}", f"{name} by config", height=max(height, 2), caption=found.quantity.about)
    panel, rows = figure.panels[0], np.arange(len(part))
    panel.plot(part.mean, rows, "o", color=BLUE, markersize=5)
    panel.hlines(rows, part.low, part.high, color=BLUE)
    labels = ["\n".join(words.fitted(f.setting(found.values[f][row]), 32) for f in factors) for row in rows]
    if len(set(labels)) < len(labels) or len(factors) < len(found.values):
        labels = [f"config {config}: {label}".strip(": ") for config, label in zip(part.ids, labels, strict=True)]
    panel.set_yticks(rows, labels, size=8)
    panel.set_ylim(len(part) - 0.5, -0.5)
    panel.set_xlabel(words.fitted(name, 30, 2))
    chart.number_axis(panel.xaxis, ticks=4)
    return figure


def histogram(results: Results, reducer: str, config: int) -> Chart | None:
    """Of all the runs of a config, if they differ."""
    rows = slice(config, config + 1)
    low, high, runs, are_whole = math.inf, -math.inf, 0, True
    for values in run_values(results, reducer, rows):
        known = values[np.isfinite(values)]
        low, high, runs = known.min(initial=low), known.max(initial=high), runs + len(known)
        are_whole = are_whole and bool((known == np.round(known)).all())
    if not high - low > 1e-12 * abs(high):
        return None
    bins = int(np.clip(2 * runs ** (1 / 3), 5, 60))
    edges: Floats = np.linspace(low, high, bins + 1)
    if are_whole and max(-low, high) < 1e15:
        width = math.ceil((high - low + 1) / bins)
        edges = np.arange(low - 0.5, high + width, width, dtype=np.float64)
    counts = np.zeros(len(edges) - 1)
    for values in run_values(results, reducer, rows):
        counts += np.histogram(values[np.isfinite(values)], edges)[0]
    figure = Chart(f"spread-{reducer}", f"{reducer} over {words.count(runs, 'ok run')}", height=2.6)
    panel = figure.panels[0]
    panel.bar(edges[:-1], counts, np.diff(edges), align="edge", color=BLUE, edgecolor="white", linewidth=0.5)
    panel.set_xlabel(words.fitted(reducer, 50, 2))
    chart.number_axis(panel.xaxis, are_whole, 5)
    chart.number_axis(panel.yaxis, is_integer=True)
    figure.label_y("runs")
    return figure
