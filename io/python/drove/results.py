"""A results file as an xarray Dataset."""

import os
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendEntrypoint
from xarray.core import indexing

from .arrays import ConfigArray
from .errors import DroveError
from .layout import CONFIG, Layout, arrange

NEWEST_FORMAT = 2
PENDING, OK, NON_FINITE, NOT_NEEDED = 0, 1, 2, 6
# A smaller dataset is read at once, so that it does not depend on what becomes of its file.
LAZY_BYTES = 256 << 20
HDF5_ATTRIBUTES = {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "coordinates"}


def _attributes(item: Any) -> dict[str, Any]:
    return {name: item.attrs[name] for name in item.attrs if name not in HDF5_ATTRIBUTES}


def _dimensions(dataset: Any) -> tuple[str, ...]:
    scales = [dataset] if dataset.attrs.get("CLASS") == b"DIMENSION_SCALE" else [axis[0] for axis in dataset.dims]
    return tuple(scale.name.rsplit("/", 1)[1] for scale in scales)


def _values(dataset: Any) -> NDArray[Any]:
    """Text is text, whether it is stored as strings, as characters or as the index of a label."""
    if dataset.dtype.kind == "O":
        return np.asarray(dataset.asstr()[()], dtype=object)
    values = np.asarray(dataset[()])
    if "_Encoding" in dataset.attrs:
        return np.char.decode(values.view(f"S{values.shape[-1]}")[..., 0], "utf-8", "replace")
    return values


def _parameter(dataset: Any, rows: NDArray[np.int64]) -> NDArray[Any]:
    values = np.asarray(dataset[()][rows] if dataset.ndim else dataset[()])
    labels = dataset.attrs.get("labels")
    if labels is None:
        return values
    return np.asarray(values.astype(bool) if labels == "false|true" else np.array(labels.split("|"))[values])


def _parameter_names(file: Any) -> list[str]:
    """The summary repeats them."""
    return [
        name for name in file["summary"] if name in file and name not in (CONFIG, "block") and _is_parameter(file[name])
    ]


def _is_parameter(item: Any) -> bool:
    return isinstance(item, h5py.Dataset) and _dimensions(item) in ((), (CONFIG,))


def _layout(file: Any, rows: NDArray[np.int64], ids: NDArray[np.int64]) -> Layout:
    """`ids` are the configs in those rows of a group's datasets."""
    names = _parameter_names(file)
    layout = arrange({name: _parameter(file[name], ids) for name in names if file[name].ndim}, rows, "search" in file)
    layout.coordinates.update({name: _parameter(file[name], ids) for name in names if not file[name].ndim})
    at_points = ids[np.searchsorted(rows, layout.rows)]
    layout.coordinates["config_id"] = (layout.dimensions, at_points)
    if "block" in file:
        block = file["block"][()]
        layout.coordinates["block"] = (layout.dimensions, block[at_points]) if np.ndim(block) else block
    return layout


def _variable(dataset: Any, layout: Layout, has_values: NDArray[np.bool_] | None) -> xarray.Variable:
    dimensions = _dimensions(dataset)
    if dimensions[:1] != (CONFIG,):
        values = _values(dataset)
        return xarray.Variable(dimensions[: values.ndim], values, _attributes(dataset))
    is_masked = dataset.dtype.kind == "f" and dimensions[1:2] == ("replicate",)
    array = ConfigArray(dataset, layout.rows, has_values if is_masked else None)
    return xarray.Variable(layout.dimensions + dimensions[1:], indexing.LazilyIndexedArray(array), _attributes(dataset))


def _read(file: Any, group: Any) -> xarray.Dataset:
    status = file["status"][()]
    ids = (group if CONFIG in group else file)[CONFIG][()]
    rows = np.arange(len(ids))
    if "search" in file:
        rows = rows[~np.isin(status[ids], (PENDING, NOT_NEEDED)).all(axis=1)]
    layout = _layout(file, rows, ids[rows])
    has_values = np.isin(status, (OK, NON_FINITE)) if group.name == "/" else None
    datasets = {
        name: item
        for name, item in group.items()
        if isinstance(item, h5py.Dataset)
        and name != CONFIG
        and not (name in layout.coordinates and _is_parameter(item) and group.name in ("/", "/summary", "/compare"))
        and not item.attrs.get("NAME", b"").startswith(b"This is a netCDF dimension but not")
    }
    variables = {name: _variable(item, layout, has_values) for name, item in datasets.items()}
    by_config = any(_dimensions(item)[:1] == (CONFIG,) for item in datasets.values())
    coordinates = (
        {name: item for name, item in layout.coordinates.items() if name not in variables} if by_config else {}
    )
    for name in {str(name) for variable in variables.values() for name in variable.dims} - {
        CONFIG,
        *variables,
        *coordinates,
    }:
        if name in file and isinstance(file[name], h5py.Dataset):
            coordinates[name] = _values(file[name])
    found = xarray.Dataset(variables, coordinates, {**_attributes(file), **_attributes(group)})
    found = xarray.decode_cf(found, concat_characters=False, decode_times=False, decode_timedelta=False)
    if by_config and len(layout.levels) > 1:
        return found.set_index(config=list(layout.levels))
    return found.set_xindex(layout.levels[0]) if by_config and layout.levels else found


class _Backend(BackendEntrypoint):
    def open_dataset(self, filename_or_obj: Any, *, drop_variables: Any = None, group: str = "/") -> xarray.Dataset:
        path = filename_or_obj
        # With no lock, a job may be writing the file, or may start to.
        file = h5py.File(path, "r", locking=False)
        try:
            if "status" not in file or "drove_format" not in file.attrs:
                raise DroveError(f"{path} is not one of Drove's results files")
            if file.attrs["drove_format"] > NEWEST_FORMAT:
                raise DroveError(f"{path} is from a later release of Drove; upgrade this package")
            if not isinstance(file.get(group), h5py.Group):
                groups = ", ".join(name for name, item in file.items() if isinstance(item, h5py.Group))
                raise DroveError(f"{path} has no group {group!r}; it has {groups}")
            found = _read(file, file[group])
        except BaseException:
            file.close()
            raise
        found.set_close(file.close)
        return found


def open(path: str | os.PathLike[str], group: str | None = None) -> xarray.Dataset:
    """The results in a file, or in a group of it such as "summary", indexed by the parameters that vary.

    If the configs are a full grid, each of those parameters is a dimension. Otherwise they index the dimension config.
    The stats of a run that failed, timed out or is not done are NaN.
    """
    path = Path(path).expanduser()
    path.stat()
    if not h5py.is_hdf5(path):
        raise DroveError(f"{path} is not one of Drove's results files")
    found = xarray.open_dataset(path, engine=_Backend, group=group or "/")
    if found.nbytes < LAZY_BYTES:
        found.load().close()
    return found
