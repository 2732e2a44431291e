"""A dataset that is read only when it is used, with its configs laid out along their own dimensions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing


class ConfigArray(BackendArray):
    """`rows` stands in for the dataset's first axis. Where `has_values` is false for a run, it reads as NaN."""

    def __init__(self, dataset: Any, rows: NDArray[np.int64], has_values: NDArray[np.bool_] | None) -> None:
        self._dataset, self._rows, self._has_values = dataset, rows, has_values
        self.shape, self.dtype = rows.shape + dataset.shape[1:], dataset.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        rows, rest = np.asarray(self._rows[key[: self._rows.ndim]]), key[self._rows.ndim :]
        wanted = np.unique(rows)
        values = np.empty((len(wanted), *np.broadcast_to(0, self._dataset.shape[1:])[rest].shape), self.dtype)
        # HDF5 reads a slice far faster than a list of rows.
        for at in np.split(np.arange(len(wanted)), np.flatnonzero(np.diff(wanted) > 1) + 1) if values.size else ():
            values[at[0] : at[-1] + 1] = self._dataset[(slice(wanted[at[0]], wanted[at[-1]] + 1), *rest)]
        if self._has_values is not None:
            values[~self._has_values[wanted][:, rest[0]]] = np.nan
        return np.asarray(values[np.searchsorted(wanted, rows)])
