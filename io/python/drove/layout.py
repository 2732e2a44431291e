"""Which dimensions stand for a file's configs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

CONFIG = "config"


@dataclass(frozen=True)
class Layout:
    dimensions: tuple[str, ...]
    rows: NDArray[np.int64]  # for each point along those, its row in the file
    coordinates: dict[str, Any]  # as xarray takes them
    levels: tuple[str, ...]  # the coordinates that together index the dimension config


def _as_grid(varied: dict[str, NDArray[Any]], rows: NDArray[np.int64]) -> Layout | None:
    """None unless the configs are every combination of the values, each once."""
    axes = {name: np.unique(values, return_inverse=True) for name, values in varied.items()}
    shape = tuple(len(levels) for levels, _ in axes.values())
    if math.prod(shape) != len(rows):
        return None
    grid = np.full(shape, -1, dtype=np.int64)
    grid[tuple(positions for _, positions in axes.values())] = rows
    return (
        Layout(tuple(axes), grid, {name: levels for name, (levels, _) in axes.items()}, ()) if grid.min() >= 0 else None
    )


def arrange(parameters: dict[str, NDArray[Any]], rows: NDArray[np.int64], is_search: bool) -> Layout:
    """`parameters` has a value for each of `rows`. A search keeps the order of its course."""
    varied = {name: values for name, values in parameters.items() if (values != values[:1]).any()} or parameters
    fixed = {name: values[0] for name, values in parameters.items() if name not in varied}
    # The factor that changes slowest comes first, as it does in the spec.
    changes = {name: int((values[1:] != values[:-1]).sum()) for name, values in varied.items()}
    grid = (
        _as_grid({name: varied[name] for name in sorted(varied, key=changes.__getitem__)}, rows)
        if varied and len(rows) and not is_search
        else None
    )
    if grid:
        return Layout(grid.dimensions, grid.rows, {**grid.coordinates, **fixed}, ())
    coordinates = {name: (CONFIG, values) for name, values in varied.items()}
    return Layout((CONFIG,), rows, {**coordinates, **fixed}, tuple(varied))
