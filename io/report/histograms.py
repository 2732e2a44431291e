"""Drawing one frame of a replay whose agents have neither positions nor edges: a histogram of a field."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from . import chart
from .chart import BLUE, Chart
from .hdf import Floats
from .scenes import class_colours
from .states import Field, States

BINS = 30


def _bin_edges(field: Field, is_integer: bool) -> Floats:
    """Every bin of an integer holds equally many values."""
    low, high = field.limits()
    if is_integer:
        width = math.ceil((high - low + 1) / BINS)
        return low - 0.5 + width * np.arange(math.ceil((high - low + 1) / width) + 1, dtype=np.float64)
    margin = 0 if high > low else max(abs(low), 1) / 2
    return np.linspace(low - margin, high + margin, BINS + 1, dtype=np.float64)


class Histogram:
    """Its bins and its scale are the same in every frame."""

    def __init__(self, states: States, field: Field) -> None:
        self.states, self.field = states, field
        self._is_integer = states.file.is_integer(field.name)
        if len(field.classes):
            self._edges = np.arange(len(field.classes) + 1) - 0.5
            counts = [(field.frames == value).sum(axis=1) for value in field.classes]
            self._counts = np.transpose(counts) * states.agent_step
        else:
            self._edges = _bin_edges(field, self._is_integer)
            counts = [np.histogram(row[np.isfinite(row)], self._edges)[0] for row in field.frames]
            self._counts = np.array(counts) * states.agent_step

    def title(self) -> str:
        return f"Agents by {self.field.name}"

    def is_still(self) -> bool:
        return self.field.is_still()

    def aspect(self) -> float:
        return 0.65

    def prepare(self, figure: Chart) -> None:
        # Agents often start all alike, and that one bar would flatten every later frame.
        tallest, later = self._counts.max(), self._counts[1:].max(initial=0)
        if 0 < 3 * later < tallest:
            figure.notes.append(f"The first tick's tallest bar is cut off, and reaches {tallest:,}")
            tallest = later
        for panel in figure.panels:
            panel.set(xlim=self._edges[[0, -1]], ylim=(0, 1.05 * max(tallest, 1)), autoscale_on=False)
            panel.set_xlabel(self.field.name)
            chart.number_axis(panel.xaxis, self._is_integer, 5)
            chart.number_axis(panel.yaxis, is_integer=True)
            if len(self.field.classes):
                labels = [self.field.show(value) for value in self.field.classes]
                chart.label_ticks(panel, "x", np.arange(len(labels), dtype=np.float64), labels, figure.panel_inches)
        figure.label_y("agents")
        figure.notes += [f"Estimated from one agent in {self.states.agent_step}"] * (self.states.agent_step > 1)

    def draw(self, panel: Axes, at: int, _inches: float) -> list[Artist]:
        panel.set_title(f"tick {self.states.ticks[at]:,.0f}")
        colours = class_colours(self.field) if len(self.field.classes) else BLUE
        widths = np.diff(self._edges)
        return list(panel.bar(self._edges[:-1] + widths / 2, self._counts[at], 0.9 * widths, color=colours))
