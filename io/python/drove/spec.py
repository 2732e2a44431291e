"""A dict as the text of a spec."""

import inspect
import os
import sys
from collections.abc import Mapping
from typing import Any

import tomli_w

from .errors import DroveError


def _model_name(model: Any) -> str:
    """A worker is another process, which must be able to import the model."""
    module = sys.modules.get(model.__module__)
    file = getattr(module, "__file__", None)
    if not file or not os.path.isfile(file) or getattr(module, model.__qualname__, None) is not model:
        raise DroveError(
            f"put {model.__qualname__} at the top level of a .py file, from which each worker can import it"
        )
    if "site-packages" in file or "dist-packages" in file:
        return f"{model.__module__}:{model.__qualname__}"
    return f"{os.path.relpath(file)}:{model.__qualname__}"


def _plain(value: Any, where: str) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item, f"{where}.{key}".lstrip(".")) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item, where) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if where == "model" and (inspect.isclass(value) or hasattr(value, "__qualname__")):
        return _model_name(value)
    if value is None:
        raise DroveError(f"{where} is None, which a spec cannot say; leave it out")
    # TOML's integers are signed, and a seed may not fit.
    return str(value) if isinstance(value, int) and value >= 2**63 else value


def to_toml(spec: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_plain(spec, ""))
