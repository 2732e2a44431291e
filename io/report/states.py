"""The fields of a replay file, thinned to what a figure can show."""

import math
from dataclasses import dataclass

import numpy as np

from . import network, words
from .estimates import drawable
from .hdf import PIECE, File, Floats, Integers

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


class States:
    def __init__(self, file: File) -> None:
        self.file = file
        self.total_frames = file.shape("tick")[0] if len(file.shape("tick")) == 1 else 0
        if not self.total_frames:
            raise file.damaged("it has no ticks")
        axes = ("tick", "x", "y", "agent") if file.has("y") and len(file.shape("y")) == 1 else ("tick", "agent")
        paths = [name for name in file.datasets("/") if name not in axes or len(file.shape(name)) > 1]
        paths += [f"layers/{name}" for name in file.datasets("layers") if name not in ("tick", "x", "y")]
        shapes = {path: file.shape(path) for path in paths if file.shape(path)[:1] == (self.total_frames,)}
        self.stats, self.members, self.cells = ([p for p in shapes if len(shapes[p]) == n] for n in (1, 2, 3))
        self.is_network = file.has("edges")
        self.height, self.width = shapes[self.cells[0]][1:] if self.cells else (0, 0)
        self.agents = shapes[self.members[0]][1] if self.members else 0

        most = int(np.clip(CELLS_READ // max(self.width * self.height, self.agents, 1), 4, MAX_FRAMES))
        every = max(math.ceil((self.total_frames - 1) / most), 1)
        self.frames = [*range(0, self.total_frames - 1, every), self.total_frames - 1]
        self.ticks = file.take("tick", np.array(self.frames))
        self.cell_step = max(math.ceil(max(self.width, self.height) / MAX_SIDE), 1)
        self.agent_step = max(math.ceil(self.agents / MAX_AGENTS), 1)
        self.nodes = np.zeros(0, np.int64)
        if self.is_network:
            self.nodes = network.neighbourhood(self._edges(self.frames[0]), self.agents, MAX_NODES)

    def _edges(self, frame: int) -> Integers:
        """They are in order of their nodes, so the first of very many are those near node 0."""
        return np.array([self.file.integers(f"edges/{end}", frame, slice(0, 4 * PIECE)) for end in ("from", "to")])

    def edges(self, at: int) -> Integers:
        """Between the nodes that are drawn, in one of the frames that are."""
        return network.among(self._edges(self.frames[at]), self.nodes)

    def _members(self, path: str, frame: int, as_drawn: bool) -> Floats:
        if self.is_network and as_drawn:
            return self.file.take(path, self.nodes, frame)
        places = slice(None, None, self.agent_step)
        values = self.file.floats(path, frame, places)
        if "id" in self.members:
            values[self.file.integers("id", frame, places) < 0] = np.nan
        return values

    def field(self, path: str, as_drawn: bool = True) -> Field:
        """The nodes of a network that are drawn are no fair sample of it, so its totals use others."""
        if path in self.cells:
            thinned = slice(None, None, self.cell_step)
            frames = np.array([drawable(self.file.floats(path, frame, thinned, thinned)) for frame in self.frames])
        else:
            frames = np.array([drawable(self._members(path, frame, as_drawn)) for frame in self.frames])
        classes = np.zeros(0)
        for frame in frames if self.file.is_integer(path) else []:
            classes = np.union1d(classes, frame[np.isfinite(frame)])
            if len(classes) > MAX_CLASSES:
                classes = np.zeros(0)
                break
        about, labels = (self.file.attribute(path, name) for name in ("description", "labels"))
        return Field(path.removeprefix("layers/"), about, frames, classes, tuple(labels.split("|")) if labels else ())
