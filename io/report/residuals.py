"""How far each observation lies from the model, in units of its error where the distance gives one."""

import numpy as np

from . import chart
from .chart import INK, MAX_VECTOR_POINTS, Chart
from .estimates import drawable, sample_of
from .hdf import Floats
from .responses import MAX_POINTS
from .results import Results

LEAST_MEAN = 1e-6  # as in kernels/reduce/distance.h


def of(results: Results, stat: str, data: Floats, model: Floats) -> tuple[Floats, bool]:
    """The data less the model, and whether that has been divided by its standard deviation."""
    distance, file = results.spec.distance(), results.file
    if distance == "normal":
        return (data - model) / file.floats(f"observed/{stat}:sd"), True
    if distance == "log_normal":
        return -np.log(np.maximum(model / data, LEAST_MEAN)) / file.floats(f"observed/{stat}:sd"), True
    if distance in ("poisson", "negative_binomial"):
        mean = np.maximum(model, LEAST_MEAN)
        extra = mean**2 / file.floats(f"observed/{stat}:dispersion") if distance == "negative_binomial" else 0
        return (data - model) / np.sqrt(mean + extra), True
    return data - model, False


def draw(stat: str, ticks: Floats, residuals: Floats, are_scaled: bool) -> list[Chart]:
    known = np.flatnonzero(np.isfinite(drawable(residuals)))
    if len(known) < 2:
        return []
    figure = Chart(f"residuals-{stat}", f"The residuals of {stat}", height=2.2)
    panel, drawn = figure.panels[0], known[sample_of(known, MAX_POINTS)]
    is_dense = len(drawn) > MAX_VECTOR_POINTS
    panel.axhline(0, color=chart.BLUE, linewidth=1.2)
    panel.plot(ticks[drawn], residuals[drawn], "o", color=INK, markersize=2 if is_dense else 4, rasterized=is_dense)
    figure.caption = "A trend, or a long run on one side of 0, is something that the model misses."
    if are_scaled:
        panel.axhspan(-2, 2, color=chart.BLUE, alpha=0.12, linewidth=0)
        outside = int((abs(residuals[known]) > 2).sum())
        figure.notes.append(f"{outside:,} of {len(known):,} lie beyond 2 sd, where about 1 in 20 should")
    figure.note_sample(len(drawn), len(known), "observations")
    chart.number_axis(panel.xaxis, is_integer=True)
    panel.set_xlabel("tick")
    figure.label_y("(data - model) / sd" if are_scaled else "data - model")
    return [figure]
