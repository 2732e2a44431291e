"""The fields of a replay file, thinned to what a figure can show."""

import math
from dataclasses import dataclass

import numpy as np

from . import network, words
from .estimates import drawable, scrambled
from .hdf import PIECE, File, Floats, Integers, pieces

MAX_FRAMES = 60
MAX_SIDE = 512
MAX_AGENTS, MAX_NODES, MAX_EDGES = 10_000, 600, 5000
MAX_CLASSES = 8
CELLS_READ = 1 << 30  # of one field, since all of a frame is unpacked even for a few of its cells


@dataclass(frozen=True)
class Field:
    name: str
    about: str
    frames: Floats  # by frame and then cell or agent; NaN where there is nobody
    classes: Floats  # its values, if they are a few whole numbers
    labels: tuple[str, ...] = ()

    def show(self, value: float) -> str:
        return self.labels[int(value)] if 0 <= value < len(self.labels) else words.number(value, 10)

    def limits(self) -> tuple[float, float]:
        known = self.frames[np.isfinite(self.frames)]
        return (float(known.min()), float(known.max())) if len(known) else (0, 0)

    def varies(self) -> bool:
        low, high = self.limits()
        return low < high

    def is_still(self) -> bool:
        return all(np.array_equal(frame, self.frames[0], equal_nan=True) for frame in self.frames)


def name_of(path: str) -> str:
    return path.removeprefix("layers/").removeprefix("world/")


def padded(rows: list[Floats]) -> Floats:
    """Rows of any lengths, with NaN after their ends."""
    table = np.full((len(rows), max(1, *map(len, rows))), np.nan)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


class States:
    """The living agents come first on a frame's agent axis, so an agent's place there changes as others die."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.total_frames = file.shape("tick")[0] if len(file.shape("tick")) == 1 else 0
        if not self.total_frames:
            raise file.damaged("it has no ticks")
        axes = ("tick", "x", "y", "z", "agent") if file.has("y") and len(file.shape("y")) == 1 else ("tick", "agent")
        paths = [name for name in file.datasets("/") if name not in axes or len(file.shape(name)) > 1]
        paths += [f"layers/{name}" for name in file.datasets("layers") if name not in ("tick", "x", "y")]
        paths += [f"world/{name}" for name in file.datasets("world") if name != "tick"]
        shapes = {path: file.shape(path) for path in paths if file.shape(path)[:1] == (self.total_frames,)}
        self.stats, self.members = ([path for path in shapes if len(shapes[path]) == axes] for axes in (1, 2))
        self.cells = [path for path in shapes if len(shapes[path]) in (3, 4)]
        self.depth = shapes[self.cells[0]][1] if self.cells and len(shapes[self.cells[0]]) == 4 else 0
        self.is_network = file.has("edges")
        self.height, self.width = shapes[self.cells[0]][-2:] if self.cells else (0, 0)
        self.agents = shapes[self.members[0]][1] if self.members else 0
        # Only a replay of a sequential model, or of agents in a box, has these.
        self.space, self.sides = file.attribute("/", "space"), file.attribute_numbers("/", "sides")
        self.has_positions = {"x", "y"} <= set(self.members)
        self.is_diagram = self.is_network and not self.sides

        most = int(np.clip(CELLS_READ // max(self.count_cells(), self.agents, 1), 4, MAX_FRAMES))
        every = max(math.ceil((self.total_frames - 1) / most), 1)
        self.frames = [*range(0, self.total_frames - 1, every), self.total_frames - 1]
        self.ticks = file.take("tick", np.array(self.frames))
        self.cell_step = max(math.ceil(max(self.width, self.height) / MAX_SIDE), 1)
        self.agent_step = max(math.ceil(self.agents / MAX_AGENTS), 1)
        # By frame: how many agents there are, the places of a fair sample of them, and those of the ones drawn.
        self.populations = [self._population(frame) for frame in self.frames]
        self.sample = [self._sample(at) for at in range(len(self.frames))]
        self.drawn = self._nodes() if self.is_diagram else self.sample

    def count_cells(self) -> int:
        return self.width * self.height * max(self.depth, 1)

    def _cells(self, path: str, frame: int, as_drawn: bool) -> Floats:
        """Of a grid in three dimensions, the middle slice is drawn. Its totals use rows from all through it."""
        thinned = slice(None, None, self.cell_step)
        if not self.depth:
            return self.file.floats(path, frame, thinned, thinned)
        if as_drawn:
            return self.file.floats(path, frame, self.depth // 2, thinned, thinned)
        thinned = slice(None, None, math.ceil(max(self.width, self.height, self.depth) / MAX_SIDE ** (2 / 3) - 1e-9))
        cells = self.file.floats(path, frame, thinned, thinned, thinned)
        return cells.reshape(-1, cells.shape[-1])

    def _population(self, frame: int) -> int:
        if "id" not in self.members:
            return self.agents
        return sum(int((self.file.integers("id", frame, piece) >= 0).sum()) for piece in pieces(range(self.agents)))

    def _sample(self, at: int) -> Integers:
        """An agent that is in it stays in it. Ids are scrambled, since models often deal out groups by id."""
        if "id" not in self.members or self.agent_step == 1:
            return np.arange(0, self.populations[at], self.agent_step)
        found = [np.zeros(0, np.int64)]
        for piece in pieces(range(self.populations[at])):
            ids = self.file.integers("id", self.frames[at], piece)
            found.append(piece.start + np.flatnonzero(scrambled(ids) % self.agent_step == 0))
        return np.concatenate(found)

    def _nodes(self) -> list[Integers]:
        """A node is drawn for as long as it lives, and its neighbours take the room that the dead leave."""
        if "id" not in self.members:
            first = network.neighbourhood(self._edges(0), self.agents, MAX_NODES, np.zeros(0, np.int64))
            return [first] * len(self.frames)
        drawn, followed = [], np.zeros(0, np.int64)
        for at, population in enumerate(self.populations):
            ids = self.file.integers("id", self.frames[at], slice(0, population))
            kept = np.flatnonzero(np.isin(ids, followed))
            drawn.append(network.neighbourhood(self._edges(at), population, MAX_NODES, kept))
            followed = ids[drawn[-1]]
        return drawn

    def _edges(self, at: int) -> Integers:
        """Of very many, the first. Those are the oldest, or else those near node 0."""
        first = slice(0, 4 * PIECE)
        ends = np.array([self.file.integers(f"edges/{end}", self.frames[at], first) for end in ("from", "to")])
        return ends[:, ends[0] >= 0]

    def edges(self, at: int) -> Integers:
        """Between the nodes that are drawn, in one of the frames that are."""
        return network.among(self._edges(at), self.drawn[at])

    def count_edges(self, at: int) -> int:
        rows = pieces(range(self.file.shape("edges/from")[1]))
        return sum(int((self.file.integers("edges/from", self.frames[at], piece) >= 0).sum()) for piece in rows)

    def ids(self, at: int) -> Integers:
        """Of the agents that are drawn."""
        if "id" not in self.members:
            return self.drawn[at]
        return self.file.take("id", self.drawn[at], self.frames[at]).astype(np.int64)

    def field(self, path: str, as_drawn: bool = True) -> Field:
        """The nodes of a network that are drawn are no fair sample of it, so its totals use others."""
        if path in self.cells:
            frames = np.array([drawable(self._cells(path, frame, as_drawn)) for frame in self.frames])
        else:
            places = zip(self.drawn if as_drawn else self.sample, self.frames, strict=True)
            frames = padded([drawable(self.file.take(path, chosen, frame)) for chosen, frame in places])
        classes = np.zeros(0)
        for frame in frames if self.file.is_integer(path) else []:
            classes = np.union1d(classes, frame[np.isfinite(frame)])
            if len(classes) > MAX_CLASSES:
                classes = np.zeros(0)
                break
        about, labels = (self.file.attribute(path, name) for name in ("description", "labels"))
        return Field(name_of(path), about, frames, classes, tuple(labels.split("|")) if labels else ())
