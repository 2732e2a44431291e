"""Typed reading of an HDF5 file. No other module sees h5py, which has no types."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import h5py  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

from .errors import BadInput

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

PIECE = 1 << 19  # the most cells in one read
GROUPS = {"", "summary", "execution", "provenance", "sensitivity", "search", "observed", "adaptive", "snapshots"}
GROUPS |= {"compare"}
GROUPS |= {"layers", "edges", "world"}  # of a replay


def pieces(whole: range, per_row: int = 1) -> Iterator[slice]:
    """So many rows at a time that their cells fit one read, or else one."""
    size = max(PIECE // per_row, 1)
    for start in range(whole.start, whole.stop, size):
        yield slice(start, min(start + size, whole.stop))


def _stored(path: str) -> str:
    """A slash that follows no group is part of a name, and results files have a bar for it."""
    group, slash, name = path.partition("/")
    return group + slash + name.replace("/", "|") if group in GROUPS else path.replace("/", "|")


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.split(b"\0")[0].decode(errors="replace")
    return str(value)


@dataclass(frozen=True)
class Vector:
    """The last axis of a vector stat's datasets."""

    axis: str
    labels: list[str]
    values: Floats | None  # if the labels are numbers

    @staticmethod
    def element(path: str, label: str) -> str:
        stat, colon, rest = path.partition(":")
        return f"{stat}[{label}]{colon}{rest}"

    def find(self, text: str) -> int | None:
        """By its label, or else by its index if no label is a number."""
        if text in self.labels:
            return self.labels.index(text)
        has_numbers = any(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", label) for label in self.labels)
        return int(text) if text.isdecimal() and not has_numbers and int(text) < len(self.labels) else None


class File:
    """A dataset is opened anew for each read. HDF5 would otherwise serve a running job's rows from a stale buffer.

    A path such as Infected[65+]:max stands for one element of a vector, as if that were a dataset."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._vectors: dict[str, Vector] = {}
        try:
            if os.path.exists(path) and not os.path.isfile(path):
                raise BadInput(f"{path} is not a results file: it is not a regular file")
            with open(path, "rb"):
                pass
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from error
        if not h5py.is_hdf5(path):
            raise BadInput(f"{path} is not a results file: it is not in HDF5's format")
        with self._reading("its index"):
            self._file = h5py.File(path, "r")

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def damaged(self, how: str) -> BadInput:
        return BadInput(f"{self.path} is damaged: {how}")

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyError, ValueError, TypeError, IndexError, RuntimeError, AttributeError) as error:
            raise self.damaged(f"cannot read {what}: {error}") from error

    def vector(self, path: str) -> Vector | None:
        axis = self.attribute(path, "vector_axis") if self._is_stored(path) else ""
        if axis and axis not in self._vectors:
            with self._reading(axis):
                stored = self._file[axis][()]
                values = None if stored.dtype.kind == "O" else stored.astype(np.float64)
                labels = [_as_text(label) for label in stored.tolist()]
                labels = labels if values is None else [label.removesuffix(".0") for label in labels]
            self._vectors[axis] = Vector(axis, labels, values)
        return self._vectors.get(axis)

    def _is_stored(self, path: str) -> bool:
        with self._reading(path):
            return _stored(path) in self._file

    def locate(self, path: str) -> tuple[str, int | None]:
        """The dataset that a path leads to, and the element if it names one."""
        parts = re.fullmatch(r"([^[:]*)\[([^:]*)\](:.*)?", path)
        whole = parts[1] + (parts[3] or "") if parts and not self._is_stored(path) else ""
        vector = self.vector(whole) if whole else None
        element = vector.find(parts[2]) if parts and vector else None
        return path if element is None else whole, element

    def _dataset(self, path: str) -> Any:
        return self._file[_stored(self.locate(path)[0])]

    def _read(self, path: str, index: tuple[int | slice, ...]) -> Any:
        whole, element = self.locate(path)
        dataset = self._file[_stored(whole)]
        return dataset[index] if element is None else dataset[(*index, ..., element)]

    def has(self, path: str) -> bool:
        return self._is_stored(self.locate(path)[0])

    def datasets(self, group: str) -> list[str]:
        """The names in a group, in the order of their making where the file keeps that."""
        if not self.has(group):
            return []
        with self._reading(group):
            # h5py finds the root's order only by way of its group's own properties.
            found: list[bytes] = []
            handle = self._file[group].id
            is_ordered = handle.get_create_plist().get_link_creation_order()
            handle.links.iterate(found.append, idx_type=h5py.h5.INDEX_CRT_ORDER if is_ordered else h5py.h5.INDEX_NAME)
            names = [_as_text(name) for name in found if isinstance(self._file[group].get(name), h5py.Dataset)]
            return [name.replace("|", "/") for name in names]

    def shape(self, path: str) -> tuple[int, ...]:
        with self._reading(path):
            return tuple(map(int, self._dataset(path).shape))[: None if self.locate(path)[1] is None else -1]

    def is_integer(self, path: str) -> bool:
        with self._reading(path):
            return self._dataset(path).dtype.kind in "iu"

    def attribute(self, path: str, name: str) -> str:
        """Empty if there is none."""
        with self._reading(f"{name} of {path}"):
            return _as_text(self._dataset(path).attrs.get(name, ""))

    def attribute_numbers(self, path: str, name: str) -> list[float]:
        """Empty if there is none."""
        with self._reading(f"{name} of {path}"):
            return [float(value) for value in np.atleast_1d(self._dataset(path).attrs.get(name, []))]

    def floats(self, path: str, *index: int | slice) -> Floats:
        with self._reading(path):
            return np.asarray(self._read(path, index), dtype=np.float64)

    def integers(self, path: str, *index: int | slice) -> Integers:
        with self._reading(path):
            return np.asarray(self._read(path, index), dtype=np.int64)

    def number(self, path: str, *index: int) -> float:
        with self._reading(path):
            return float(self._read(path, index))

    def whole(self, path: str, *index: int) -> int:
        with self._reading(path):
            return int(self._read(path, index))

    def take(self, path: str, places: Integers, *row: int) -> Floats:
        """Cells along the last axis, in any order."""
        values = np.empty(len(places))
        if len(places) and not 0 <= places.min() <= places.max() < self.shape(path)[-1]:
            raise self.damaged(f"it refers to a row that {path} does not have")
        piece_of = places // PIECE
        for piece in np.unique(piece_of):
            chosen = piece_of == piece
            wanted = places[chosen]
            first = int(wanted.min())
            values[chosen] = self.floats(path, *row, slice(first, int(wanted.max()) + 1))[wanted - first]
        return values

    def text(self, path: str, *index: int) -> str:
        """A string, or a row of characters."""
        with self._reading(path):
            value = self._read(path, index)
            return _as_text(value.tobytes() if isinstance(value, np.ndarray) else value)

    def texts(self, path: str) -> list[str]:
        return [self.text(path, row) for row in range(self.shape(path)[0])]
