"""Pattern Space Exploration: which patterns were found, how fast, and which settings give them."""

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from . import chart, words
from .chart import BLUE, Chart
from .estimates import drawable
from .hdf import Floats
from .report import Section
from .responses import SHADES
from .results import Factor, Results
from .scenes import shading
from .states import MAX_CLASSES, Field

MAX_MAPS = 4
MAX_POINTS = 2000


def _map(results: Results, figure: Chart, cells: Floats, norm: Normalize, factor: Factor | None = None) -> None:
    """`cells` is by x and then y, as the file has it."""
    file, panel, extent = results.file, figure.panels[0], []
    for side, axis in (("x", panel.xaxis), ("y", panel.yaxis)):
        low, high = np.nan_to_num(
            drawable(np.array([file.number(f"search/{side}_low", 0), file.number(f"search/{side}_high", -1)]))
        )
        extent += [low, high] if low < high else [low - max(abs(low), 1) / 2, low + max(abs(low), 1) / 2]
        axis.set_label_text(words.fitted(file.text(f"search/{side}_column"), 30, 2))
    bounds = (extent[0], extent[1], extent[2], extent[3])
    image = panel.imshow(cells.T, SHADES, norm, aspect="auto", interpolation="nearest", origin="lower", extent=bounds)
    panel.grid(False)
    figure.notes += ["No config landed in the grey cells"] * bool(np.isnan(cells).any())
    levels = np.unique(cells[np.isfinite(cells)])
    if factor and factor.labels and len(levels) <= MAX_CLASSES:
        colours, classes = shading(Field(factor.name, "", levels, levels))
        image.set(cmap=colours.with_extremes(bad=chart.PALE), norm=classes)
        figure.keys = [(chart.patch(colours(classes(level))), factor.show(level)) for level in levels]
    else:
        figure.colour_bar(image, factor.title if factor else "configs", factor.is_integer if factor else True)


def _growth(results: Results, told: int) -> Chart:
    figure = Chart("search-progress", "Patterns found as the search went on")
    ids = np.unique(np.linspace(0, told - 1, MAX_POINTS).astype(np.int64))
    panel = figure.panels[0]
    panel.plot(ids + 1, results.file.take("search/cells_filled", ids), color=BLUE)
    panel.set_ylim(bottom=0)
    panel.set_xlabel("evaluations")
    chart.number_axis(panel.xaxis, is_integer=True, ticks=5)
    chart.number_axis(panel.yaxis, is_integer=True)
    figure.label_y("cells filled")
    figure.caption = "While this still rises, a larger budget is likely to find more."
    return figure


def section(results: Results, told: int) -> Section:
    file = results.file
    hits, occupants = file.floats("search/hits"), file.integers("search/occupant")
    is_filled = (hits > 0) & (occupants >= 0)
    axes = f"{file.text('search/x_column')} and {file.text('search/y_column')}"
    found = Section("Patterns", [f"Configs landed in {is_filled.sum():,} of the {hits.size:,} cells of {axes}."])
    if not is_filled.any():
        return found
    figure = Chart("archive", "The patterns found", caption="How many configs gave each pattern.")
    _map(results, figure, np.where(is_filled, hits, np.nan), LogNorm(1, max(hits.max(), 2)))
    found.pictures += [figure, _growth(results, told)]
    for factor in results.factors_named("search/factor")[:MAX_MAPS]:
        cells = np.full(hits.shape, np.nan)
        cells[is_filled] = values = drawable(file.take(factor.name, occupants[is_filled]))
        if values.min() < values.max():
            figure = Chart(f"archive-{factor.name}", f"The {factor.name} behind each pattern")
            is_log = values.min() > 0 and (factor.is_log or chart.spans_decades(values))
            figure.caption = "Of the first config that landed in the cell."
            _map(results, figure, cells, LogNorm() if is_log else Normalize(), factor)
            found.pictures.append(figure)
    found.remarks.append("'drove export --table archive' gives a config for each pattern.")
    return found
