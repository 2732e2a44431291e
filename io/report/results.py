"""A results file: its factors, reducers and series, and which of its runs are done."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import words
from .errors import BadInput
from .hdf import File, Integers, pieces
from .spec import Spec

STATUSES = ("pending", "ok", "non_finite", "failed", "gpu_error", "timed_out", "not_needed")
PENDING, OK, NON_FINITE, NOT_NEEDED = 0, 1, 2, 6
COMPLETE = (OK, NON_FINITE)  # runs that went on to their end, so that each finite value counts
NOT_OK = range(NON_FINITE, NOT_NEEDED)
SHARD_LAPS, SHARD_GRAIN = 8, "execution/shard_grain"


@dataclass(frozen=True)
class Factor:
    """A parameter, an action's tick, a value that an action sets, or an input's file."""

    name: str
    about: str = ""
    labels: tuple[str, ...] = ()
    is_integer: bool = False
    is_log: bool = False

    @property
    def is_action(self) -> bool:
        return self.name.startswith("action.") and not self.about.startswith("The value that the action gives")

    @property
    def title(self) -> str:
        return f"{self.name} (tick)" if self.is_action else self.name

    def show(self, value: float, digits: int = 5) -> str:
        if 0 <= value < len(self.labels):
            return self.labels[int(value)]
        return words.number(value, 16 if self.is_integer else digits)

    def setting(self, value: float) -> str:
        return f"{self.name} = {self.show(value)}"


class Results:
    def __init__(self, file: File) -> None:
        self.file = file
        if file.attribute("/", "drove_format") not in ("1", "2"):
            raise BadInput(f"{file.path} has format {file.attribute('/', 'drove_format')}; this Drove reads up to 2")
        shape = file.shape("status")
        if len(shape) != 2 or 0 in shape:
            raise file.damaged("its status is not a table of runs")
        self.configs, self.replicates = shape
        self.model = file.attribute("/", "model")
        self.spec = Spec(file.text("provenance/spec"))
        self.shard, self.shards = file.whole("execution/shard_index"), file.whole("execution/shard_count")
        if not 0 <= self.shard < self.shards:
            raise file.damaged(f"it claims to be shard {self.shard} of {self.shards}")
        # This comes before any other read, as a running job may set it at any time.
        self.has_summary = file.whole("summary/done") == 1

        shapes = {name: file.shape(name) for name in file.datasets("/")}
        # The reducers and series have each element of these in its place.
        self.vectors = {name: vector for name in shapes if (vector := file.vector(name))}
        axes = {vector.axis for vector in self.vectors.values()}
        shapes = {
            element: shapes[name][: -1 if name in self.vectors else None]
            for name in shapes
            for element in self.elements(name)
            if name not in axes
        }
        self.reducers = [name for name in shapes if shapes[name] == shape and not file.is_integer(name)]
        ticks = shapes.get("tick", (0,))
        self.series = [name for name in shapes if shapes[name] == (*shape, *ticks)]
        featured = file.attribute("summary", "featured")
        places = {name: f"|{featured}|".find(f"|{name}|") for name in [*self.reducers, *self.vectors]}
        self.featured = sorted((name for name in places if places[name] >= 0), key=places.__getitem__)

        logarithmic = self.spec.logarithmic()
        self.parameters = [
            Factor(
                name,
                file.attribute(name, "description"),
                tuple(labels.split("|")) if (labels := file.attribute(name, "labels")) else (),
                file.is_integer(name),
                name in logarithmic,
            )
            for name in file.datasets("summary")
            if name in shapes and name not in ("config", "block", "done")
        ]
        self.is_search = file.has("search/algorithm")
        self.factors = [one for one in self.parameters if file.shape(one.name) and not self.spec.implies(one.name)]

    def elements(self, name: str) -> list[str]:
        """The name itself, unless it is a vector's."""
        vector = self.vectors.get(name)
        return [vector.element(name, label) for label in vector.labels] if vector else [name]

    def is_scalar(self, name: str) -> bool:
        """Whether it is neither a vector nor an element of one."""
        return name not in self.vectors and self.file.locate(name)[1] is None

    def spelled(self, name: str) -> str:
        """With an element's label in place of its index."""
        whole, element = self.file.locate(name if ":" in name or self.series else f"{name}:final")
        if element is None:
            return name
        return self.elements(whole)[element].removesuffix("" if ":" in name else ":final")

    def own_runs(self) -> list[range]:
        """The run ids that this file is to hold, as src/plan/shard.c deals them."""
        runs = self.configs * self.replicates
        if self.shards == 1:
            return [range(runs)]
        grain = max(self.file.whole(SHARD_GRAIN), 1) if self.file.has(SHARD_GRAIN) else 1
        each, own = runs // grain // self.shards, []
        for lap in range(SHARD_LAPS):
            before, after = each * lap // SHARD_LAPS * grain, each * (lap + 1) // SHARD_LAPS * grain
            first = self.shards * before + self.shard * (after - before)
            own.append(range(first, first + after - before))
        last = (self.shards * each + self.shard) * grain
        return [part for part in [*own, range(last, min(last + grain, runs))] if part]

    @cached_property
    def own_configs(self) -> list[range]:
        """Those with a run of this file's, in order."""
        spans: list[range] = []
        for runs in self.own_runs():
            first = max(runs.start // self.replicates, spans[-1].stop if spans else 0)
            if span := range(first, (runs.stop - 1) // self.replicates + 1):
                spans.append(span)
        return spans

    @cached_property
    def statuses(self) -> Integers:
        """How many of its own runs have each."""
        counts = np.zeros(len(STATUSES), np.int64)
        for span in self.own_configs:
            for rows in pieces(span, self.replicates):
                for replicates in pieces(range(self.replicates)):
                    found = self.file.integers("status", rows, replicates).ravel()
                    if not 0 <= found.min() <= found.max() < len(STATUSES):
                        raise self.file.damaged("a run has a status that Drove does not know")
                    counts += np.bincount(found, minlength=len(STATUSES))
        counts[PENDING] = sum(map(len, self.own_runs())) - counts[OK:].sum()
        return counts

    def blocks(self) -> list[range]:
        """The configs of each block."""
        later = np.arange(1, len(self.spec.designs()))
        before = np.zeros(len(later), np.int64)
        for rows in pieces(range(self.configs)) if len(later) else []:
            before += np.searchsorted(self.file.integers("block", rows), later)
        starts = before.tolist()
        return [range(start, stop) for start, stop in zip([0, *starts], [*starts, self.configs], strict=True)]

    def describe(self, config: int, factors: list[Factor], most: int = 6) -> str:
        settings = [factor.setting(self.file.number(factor.name, config)) for factor in factors[:most]]
        return ", ".join(settings + ["…"] * (len(factors) > most))

    def factors_named(self, path: str) -> list[Factor]:
        """Those that a dataset lists, in its order. One with a single level is a constant of the file."""
        known = {factor.name: factor for factor in self.factors}
        return [known[name] for name in self.file.texts(path) if name in known]

    def stat_of(self, reducer: str) -> str:
        return reducer.rpartition(":")[0]

    def stats(self) -> list[str]:
        return list(dict.fromkeys([*self.series, *filter(None, map(self.stat_of, self.reducers))]))
