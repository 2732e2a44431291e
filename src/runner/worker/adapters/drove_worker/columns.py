"""What a function returns, as named columns and single values."""

from __future__ import annotations

import dataclasses
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import ModelError

TIME_NAMES = ("tick", "step", "time", "t", "day")
UNNAMED = "value"
ADVICE = 'return a dict such as {"Cases": cases, "Peak": peak}, or a DataFrame'
_PLAIN = {float, int, list, bool}


def to_json(value: Any) -> object:
    """For a value that json cannot write. One that is no number becomes text, which Drove does not take for a stat."""
    if hasattr(value, "tolist"):
        plain = value.tolist()
        return float(plain) if type(plain) is type(value) else plain
    if hasattr(value, "__array__"):
        return value.__array__().tolist()
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    if type(value).__name__ == "NAType":
        return None
    return list(value) if type(value).__name__ in ("range", "deque") else f"a {type(value).__name__}"


def _as_mapping(result: Any) -> Any:
    if hasattr(result, "_asdict"):
        return result._asdict()
    if dataclasses.is_dataclass(result):
        return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    return result


def _times_of(series: Any) -> list[float] | None:
    """The index of a pandas Series, if that is numbers that do not just count its rows."""
    index = getattr(series, "index", None)
    if getattr(getattr(index, "dtype", None), "kind", "") not in ("i", "u", "f"):
        return None
    times: list[float] = series.index.tolist()
    return times if series.index.name is not None or times != list(range(len(times))) else None


def _with_index(columns: dict[str, Any], time: str | None) -> dict[str, Any]:
    """An index is the time, unless a column is."""
    lists = [name for name, values in columns.items() if hasattr(values, "__len__") and name != "T"]
    if any(name == time or name.lower() in TIME_NAMES for name in lists):
        return columns
    indexed = {name: times for name, values in columns.items() if (times := _times_of(values))}
    if not indexed:
        return columns
    first, times = next(iter(indexed.items()))
    for name, other in indexed.items():
        if other != times:
            raise ModelError(f"{first} and {name} have different indexes; return them in one DataFrame")
    return {time or next(name for name in TIME_NAMES[2:] if name not in columns): times, **columns}


def _of_rows(rows: list[Any]) -> dict[str, Any]:
    rows = [_as_mapping(row) for row in rows]
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        return {UNNAMED: rows}
    return {name: [row.get(name) for row in rows] for name in {name: None for row in rows for name in row}}


def _named(result: Any) -> Mapping[Any, Any]:
    if hasattr(result, "to_dataframe"):
        result = result.to_dataframe()
    result = _as_mapping(result)
    if isinstance(result, Mapping):
        return result
    names = getattr(result, "columns", None)
    names = getattr(getattr(result, "dtype", None), "names", None) if names is None else list(names)
    if names is not None:
        if len(set(names)) < len(names):
            raise ModelError("two columns of the result have the same name")
        return {name: result[name] for name in names}
    if hasattr(result, "to_dict") and hasattr(result, "name"):
        is_named = all(isinstance(label, str) for label in result.index)
        return dict(result.to_dict()) if is_named else {UNNAMED if result.name is None else result.name: result}
    if isinstance(result, numbers.Number) or getattr(result, "ndim", 2) < 2:
        return {UNNAMED: result}
    if isinstance(result, Iterable) and not isinstance(result, (tuple, str, set)) and not hasattr(result, "ndim"):
        return _of_rows(list(result))
    raise ModelError(f"the function returned {'None' if result is None else 'a ' + type(result).__name__}; {ADVICE}")


def columns_of(result: Any, time: str | None) -> dict[str, Any]:
    """`time` is the spec's name for the time column."""
    if type(result) is dict and _PLAIN.issuperset(map(type, result.values())):
        return result
    named = {str(name): "a dict" if isinstance(values, Mapping) else values for name, values in _named(result).items()}
    return _with_index(named, time)
