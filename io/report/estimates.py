"""A number for each config, with its interval, from a file of any size."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from . import words
from .hdf import Floats, Integers, pieces
from .results import COMPLETE, NOT_NEEDED, NOT_OK, PENDING, Factor, Results

MAX_CONFIGS = 1 << 17  # that are held at once
LARGEST = 1e300  # beyond which an axis cannot be scaled


def drawable(values: Floats) -> Floats:
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def scrambled(ids: Integers) -> Integers:
    """A fixed order of ids that no design lines up with. The first n of it are a fair sample."""
    bits = ids.astype(np.uint64) + np.uint64(1)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        bits = bits * np.uint64(multiplier)
        bits ^= bits >> np.uint64(31)
    return bits.view(np.int64)


def sample_of(ids: Integers, most: int) -> Integers:
    """The places of at most so many of the ids, in order."""
    if len(ids) <= most:
        return np.arange(len(ids))
    return np.sort(np.argpartition(scrambled(ids), most)[:most])


@cache
def student_t(degrees: int) -> float:
    """The 97.5th percentile."""
    if degrees < 1:
        return math.nan
    if degrees > 200:
        z = 1.959963984540054
        terms = ((z**2 + 1) / 4, (5 * z**4 + 16 * z**2 + 3) / 96, (3 * z**6 + 19 * z**4 + 17 * z**2 - 15) / 384)
        return z * (1 + (terms[0] + (terms[1] + terms[2] / degrees) / degrees) / degrees)
    # With t = sqrt(degrees) tan(angle), the density of the angle is a power of its cosine.
    angles = np.linspace(0, math.pi / 2, 1 << 15)
    density = np.cos(angles) ** (degrees - 1)
    area = np.cumsum(density) - (density + density[0]) / 2
    return math.sqrt(degrees) * math.tan(np.interp(0.95 * area[-1], area, angles))


@dataclass(frozen=True)
class Estimates:
    """Of some configs. NaN stands where there is no mean, or no interval."""

    ids: Integers
    mean: Floats
    low: Floats
    high: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def at(self, places: Integers) -> "Estimates":
        return Estimates(self.ids[places], self.mean[places], self.low[places], self.high[places])

    def known(self) -> "Estimates":
        return self.at(np.flatnonzero(np.isfinite(self.mean)))

    def joined(self, more: "Estimates") -> "Estimates":
        pairs = ((self.mean, more.mean), (self.low, more.low), (self.high, more.high))
        return Estimates(np.concatenate([self.ids, more.ids]), *map(np.concatenate, pairs))

    def show(self, place: int) -> str:
        return words.estimate(self.mean[place], self.low[place], self.high[place])


def bare(ids: Integers, values: Floats) -> Estimates:
    nothing = np.full(len(ids), np.nan)
    return Estimates(ids, drawable(values), nothing, nothing)


@dataclass(frozen=True)
class Quantity:
    """Something that each config has, and how to read it for one piece of them."""

    name: str
    read: Callable[[slice], Estimates]
    about: str = ""

    @property
    def is_distance(self) -> bool:
        """From observed data. Its least values are the ones that matter."""
        return self.name == "distance"


def run_values(results: Results, reducer: str, rows: slice) -> Iterator[Floats]:
    """By config and replicate, a piece at a time, with NaN for all but the finite values of complete runs."""
    for replicates in pieces(range(results.replicates)):
        is_complete = np.isin(results.file.integers("status", rows, replicates), COMPLETE)
        values = drawable(results.file.floats(reducer, rows, replicates))
        values[~is_complete] = np.nan
        yield values


def _from_runs(results: Results, reducer: str, rows: slice) -> Estimates:
    ids = np.arange(rows.start, rows.stop)
    count, mean, squares = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids))
    for values in run_values(results, reducer, rows):
        # Measured from one of themselves, equal values give exactly that value.
        origin = np.nan_to_num(np.fmax.reduce(values, axis=1))
        more = np.isfinite(values).sum(axis=1)
        centre = origin + np.nansum(values - origin[:, None], axis=1) / np.maximum(more, 1)
        weight = more / np.maximum(count + more, 1)
        squares += np.nansum((values - centre[:, None]) ** 2, axis=1) + (centre - mean) * weight * count * (
            centre - mean
        )
        mean += (centre - mean) * weight
        count += more
    counts, which = np.unique(count, return_inverse=True)
    half = np.array([student_t(int(n) - 1) for n in counts])[which] * np.sqrt(squares / (count - 1) / count)
    mean[count == 0] = np.nan
    return Estimates(ids, mean, drawable(mean - half), drawable(mean + half))


def _from_summary(results: Results, reducer: str, rows: slice) -> Estimates:
    parts = (results.file.floats(f"summary/{reducer}:{part}", rows) for part in ("mean", "ci95_low", "ci95_high"))
    return Estimates(np.arange(rows.start, rows.stop), *map(drawable, parts))


def of_reducer(results: Results, reducer: str) -> Quantity:
    read = _from_summary if results.has_summary else _from_runs
    about = "The mean of each config's runs that have a value, with its 95% interval."
    return Quantity(
        reducer, partial(read, results, reducer), about if results.replicates > 1 else "One run per config."
    )


def _count_runs(results: Results, rows: slice) -> tuple[Floats, Floats]:
    """Those that were made, and those of them that are not ok."""
    made, bad = np.zeros(rows.stop - rows.start), np.zeros(rows.stop - rows.start)
    for replicates in pieces(range(results.replicates)):
        status = results.file.integers("status", rows, replicates)
        made += ((status != PENDING) & (status != NOT_NEEDED)).sum(axis=1)
        bad += ((status >= NOT_OK.start) & (status < NOT_OK.stop)).sum(axis=1)
    return np.where(made > 0, made, np.nan), bad


def share_not_ok(results: Results) -> Quantity:
    def read(rows: slice) -> Estimates:
        made, bad = _count_runs(results, rows)
        return bare(np.arange(rows.start, rows.stop), 100 * bad / made)

    return Quantity("% of runs not ok", read, "Of each config's finished runs.")


def replicates_used(results: Results) -> Quantity:
    def read(rows: slice) -> Estimates:
        return bare(np.arange(rows.start, rows.stop), _count_runs(results, rows)[0])

    return Quantity(
        "Replicates run", read, "A config stops once its interval is narrow enough, or its replicates run out."
    )


@dataclass(frozen=True)
class Survey:
    """A quantity over some configs: all of them if they are few enough, or else a sample of those with a value."""

    quantity: Quantity
    kept: Estimates
    values: dict[Factor, Floats]  # of the kept configs, for each factor that differs among them
    extremes: Estimates  # the lowest and the highest of all; empty if none has a value
    known: int  # configs with a value
    is_whole: bool

    @property
    def is_flat(self) -> bool:
        return not self.known or bool(self.extremes.mean[0] == self.extremes.mean[1])


def survey(results: Results, spans: list[range], quantity: Quantity) -> Survey:
    is_whole = sum(map(len, spans)) <= MAX_CONFIGS
    if not is_whole:
        spans = [range(max(a.start, b.start), min(a.stop, b.stop)) for a in spans for b in results.own_configs]
    kept = extremes = bare(np.zeros(0, np.int64), np.zeros(0))
    known = 0
    for rows in (rows for span in spans for rows in pieces(span, results.replicates)):
        piece = quantity.read(rows)
        found = piece.known()
        known += len(found)
        kept = kept.joined(piece if is_whole else found)
        kept = kept.at(sample_of(kept.ids, MAX_CONFIGS))
        if len(found):
            extremes = extremes.joined(found)
            extremes = extremes.at(np.array([extremes.mean.argmin(), extremes.mean.argmax()]))
    values = {factor: results.file.take(factor.name, kept.ids) for factor in results.factors}
    varied = {factor: found for factor, found in values.items() if len(found) and found.min() < found.max()}
    return Survey(quantity, kept, varied, extremes, known, is_whole)
