"""Drawing one frame of a replay: cells, agents over cells, or a network."""

from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, Colormap, LinearSegmentedColormap, ListedColormap, Normalize, PowerNorm

from . import chart
from .chart import BLUE, DISTINCT, GREY, ORANGE, RED, Chart
from .estimates import sample_of
from .hdf import Floats
from .states import MAX_EDGES, Field, States

HEADING = "heading (degrees)"
# Most cells of an automaton are in state 0, so that is pale.
CELL_COLOURS = ("#eef0f3", RED, BLUE, *(colour for colour in DISTINCT if colour not in (RED, BLUE)))
MEMBER_COLOURS = CELL_COLOURS[2:0:-1] + DISTINCT[2:5] + (DISTINCT[1], *DISTINCT[6:])
COMPASS = LinearSegmentedColormap.from_list("compass", [BLUE, "#000000", RED, ORANGE, "#56b4e9", BLUE])
UNDERLAY = ListedColormap(matplotlib.colormaps["Greys"](np.linspace(0, 0.33, 64)))


def class_colours(field: Field) -> list[str]:
    palette = CELL_COLOURS if field.frames.ndim == 3 else MEMBER_COLOURS
    is_small = 0 <= field.classes[0] <= field.classes[-1] < len(palette)
    return [palette[int(value) if is_small else at] for at, value in enumerate(field.classes)]


def shading(field: Field) -> tuple[Colormap, Normalize]:
    if len(field.classes):
        edges = np.append(field.classes - 0.5, field.classes[-1] + 0.5)
        return ListedColormap(class_colours(field)), BoundaryNorm(edges, len(field.classes))
    if field.name == HEADING:
        return COMPASS, Normalize(-180, 180)
    low, high = field.limits()
    return matplotlib.colormaps["viridis"], Normalize(low, high if high > low else low + max(abs(low), 1))


@dataclass
class Scene:
    """Coloured by `field`. Members have `places`, by x or y, frame and member; and may stand on an `underlay`."""

    states: States
    field: Field
    places: Floats | None = None
    underlay: Field | None = None

    def __post_init__(self) -> None:
        self._shading = shading(self.field)
        self._underlay_limits = self.underlay.limits() if self.underlay else (0, 0)

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, right, top and bottom."""
        if self.places is None or self.states.cells:
            return 0, self.states.width, 0, self.states.height
        known = self.places[:, np.isfinite(self.places).all(axis=0)]
        if not known.size:
            return 0, 1, 0, 1
        low, high = known.min(axis=1), known.max(axis=1)
        margin = 0.02 * (high - low).max() or 0.5
        return low[0] - margin, high[0] + margin, low[1] - margin, high[1] + margin

    def aspect(self) -> float:
        left, right, top, bottom = self.bounds()
        return (bottom - top) / (right - left)

    def prepare(self, figure: Chart) -> None:
        left, right, top, bottom = self.bounds()
        for panel in figure.panels:
            panel.set(xlim=(left, right), ylim=(bottom, top), autoscale_on=False)
            panel.set_aspect("equal" if 0.1 <= self.aspect() <= 10 else "auto")
            panel.grid(False)
            panel.spines[:].set_visible(not self.states.is_network)
            if self.states.is_network:
                panel.set(xticks=[], yticks=[])
            else:
                panel.set_xlabel("x")
                chart.number_axis(panel.xaxis, bool(self.states.cells), 4)
                chart.number_axis(panel.yaxis, bool(self.states.cells), 4)
        figure.label_y("" if self.states.is_network else "y")
        if len(self.field.classes):
            figure.key_title = self.field.name
            colours = zip(class_colours(self.field), self.field.classes, strict=True)
            figure.keys = [(chart.patch(colour), self.field.show(value)) for colour, value in colours]
        elif self.field.name:
            figure.colour_bar(ScalarMappable(self._shading[1], self._shading[0]), self.field.name)
        figure.notes += self._notes()

    def _notes(self) -> list[str]:
        states, notes = self.states, []
        if self.underlay:
            notes.append(f"Grey: {self.underlay.name}")
        if states.cell_step > 1 and (self.places is None or self.underlay):
            notes.append(f"One cell in {states.cell_step} each way is drawn")
        if states.is_network and len(states.nodes) < states.agents:
            notes.append(f"The {len(states.nodes):,} of {states.agents:,} nodes nearest to node 0")
        if states.is_network and states.edges(0).shape[1] > MAX_EDGES:
            notes.append(f"A sample of {MAX_EDGES:,} edges")
        if self.places is not None and not states.is_network and states.agent_step > 1:
            notes.append(f"One agent in {states.agent_step} is drawn")
        return notes

    def _cells(self, panel: Axes, cells: Floats, colours: Colormap, norm: Normalize) -> Artist:
        rows, columns = (self.states.cell_step * length for length in cells.shape)
        extent = (0, columns, rows, 0)
        return panel.imshow(cells, colours, norm, aspect=panel.get_aspect(), interpolation="nearest", extent=extent)

    def draw(self, panel: Axes, at: int, inches: float) -> list[Artist]:
        panel.set_title(f"tick {self.states.ticks[at]:,.0f}")
        values = self.field.frames[at]
        if self.places is None:
            return [self._cells(panel, values, *self._shading)]
        drawn: list[Artist] = []
        places = self.places[:, at]
        if self.underlay:
            drawn.append(self._cells(panel, self.underlay.frames[at], UNDERLAY, PowerNorm(0.5, *self._underlay_limits)))
        if self.states.is_network:
            edges = self.states.edges(at)
            ends = places.T[edges[:, sample_of(np.arange(edges.shape[1]), MAX_EDGES)].T]
            alpha = float(np.clip(20 / np.sqrt(len(ends) + 1), 0.15, 0.7))
            lines = LineCollection(list(ends), colors=GREY, linewidths=0.5, alpha=alpha, zorder=1, rasterized=True)
            drawn.append(panel.add_collection(lines, autolim=False))
        size = float(np.clip((24 * inches) ** 2 / max(len(values), 1), 2, 50))
        colours, norm = self._shading
        dots = panel.scatter(places[0], places[1], s=size, c=values, cmap=colours, norm=norm, linewidths=0)
        dots.set(rasterized=True, zorder=2)
        return [*drawn, dots]
