"""Drawing one frame of a replay: cells, agents over cells, or a network."""

from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import BoundaryNorm, Colormap, LinearSegmentedColormap, ListedColormap, Normalize, PowerNorm

from . import chart, hexagons
from .chart import BLUE, DISTINCT, GREY, ORANGE, RED, Chart
from .estimates import sample_of
from .hdf import Floats
from .states import MAX_EDGES, MAX_NODES, Field, States

HEADING = "heading (degrees)"
MAX_HEXAGONS = 6400  # more are too small to tell from bricks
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
        self._is_hexagonal = self.states.space == "hexagons"
        self._row_height = hexagons.ROW_HEIGHT if self._is_hexagonal else 1

    def title(self) -> str:
        drawn = "Cells" if self.places is None else "Nodes" if self.states.is_network else "Agents"
        return f"{drawn} by {self.field.name}".removesuffix(" by ")

    def is_still(self) -> bool:
        return self.places is None and self.field.is_still()

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, right, top and bottom."""
        if sides := self.states.sides:
            return hexagons.bounds(*sides[:2]) if self._is_hexagonal else (0, sides[0], 0, sides[1])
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
        return self._row_height * (bottom - top) / (right - left)

    def prepare(self, figure: Chart) -> None:
        left, right, top, bottom = self.bounds()
        is_diagram = self.states.is_diagram
        has_cells = bool(self.states.cells) or self.states.space in ("cells", "hexagons")
        for panel in figure.panels:
            panel.set(xlim=(left, right), ylim=(bottom, top), autoscale_on=False)
            panel.set_aspect(self._row_height if 0.1 <= self.aspect() <= 10 else "auto")
            panel.grid(False)
            panel.spines[:].set_visible(not is_diagram)
            if is_diagram:
                panel.set(xticks=[], yticks=[])
            else:
                panel.set_xlabel("x")
                chart.number_axis(panel.xaxis, has_cells, 4)
                chart.number_axis(panel.yaxis, has_cells, 4)
        figure.label_y("" if is_diagram else "y")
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
        if states.depth:
            notes.append(f"The slice at z = {states.depth // 2}")
        if self.places is None:
            return notes
        if states.space == "volume":
            notes.append("A projection along z")
        if states.is_diagram and states.agents > MAX_NODES:
            notes.append(f"The {MAX_NODES:,} of {states.agents:,} nodes nearest to node 0")
        if states.is_network and any(states.edges(at).shape[1] > MAX_EDGES for at in (0, -1)):
            notes.append(f"A sample of {MAX_EDGES:,} edges")
        if not states.is_diagram and states.agent_step > 1:
            notes.append(f"One agent in {states.agent_step} is drawn")
        return notes

    def _cells(self, panel: Axes, cells: Floats, colours: Colormap, norm: Normalize) -> Artist:
        rows, columns = (self.states.cell_step * length for length in cells.shape)
        extent = (0, float(columns), rows, 0)
        if self._is_hexagonal and self.states.cell_step == 1:
            if cells.size <= MAX_HEXAGONS:
                outlines = list(hexagons.outlines(columns, rows))
                tiles = PolyCollection(outlines, array=cells.ravel(), cmap=colours, norm=norm, edgecolors="face")
                tiles.set(linewidth=0.3, rasterized=True, zorder=0)
                return panel.add_collection(tiles, autolim=False)
            cells, extent = hexagons.as_bricks(cells), (0, columns + 0.5, rows, 0)
        return panel.imshow(cells, colours, norm, aspect=panel.get_aspect(), interpolation="nearest", extent=extent)

    def _dot_area(self, inches: float) -> float:
        """In square points. Among cells, a dot is no wider than its cell."""
        area = (24 * inches) ** 2 / self.field.frames.shape[1]
        if self.states.space in ("cells", "hexagons") and self.states.agent_step == 1:
            area = min(2.5 * area, (54 * inches / max(self.states.sides)) ** 2)
        return float(np.clip(area, 2, 50))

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
        colours, norm = self._shading
        dots = panel.scatter(
            places[0], places[1], s=self._dot_area(inches), c=values, cmap=colours, norm=norm, linewidths=0
        )
        dots.set(rasterized=True, zorder=2)
        return [*drawn, dots]
