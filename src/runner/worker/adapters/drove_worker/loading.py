"""Importing the model as its author would, and telling its own modules from those that are installed."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import ModelError


def _import_file(path: Path) -> ModuleType:
    sys.path.insert(0, str(path.parent))
    root, parts = path.parent, [path.stem]
    if re.search(rb"^\s*from\s+\.", path.read_bytes(), re.MULTILINE):
        root, parts = root.parent, [root.name, *parts]
    while (root / "__init__.py").exists():
        root, parts = root.parent, [root.name, *parts]
    if len(parts) > 1:
        sys.path.insert(0, str(root))
        return importlib.import_module(".".join(parts))
    name = path.stem + "_" * (path.stem in sys.modules)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source: str, name: str) -> tuple[ModuleType, Any]:
    """`source` is the path of a file, or a module's name. The current folder is the spec's."""
    sys.argv[:] = [source]
    sys.path.append(os.getcwd())
    module = _import_file(Path(os.path.abspath(source))) if source.endswith(".py") else importlib.import_module(source)
    if not callable(getattr(module, name, None)):
        own = [key for key, item in vars(module).items() if callable(item) and _module_of(item) == module.__name__]
        raise ModelError(
            f"{os.path.basename(source)} has no function or class {name}; it has {', '.join(own) or 'none'}"
        )
    return module, getattr(module, name)


def _module_of(item: object) -> str:
    return str(getattr(item, "__module__", ""))


def own_modules(module: ModuleType, model: object) -> list[ModuleType]:
    """Those that lie beside the model, or that are in no library folder of this Python's."""
    libraries = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
    homes = {_file_of(module), _file_of(sys.modules.get(_module_of(model)))}
    folders = {os.path.dirname(home) for home in homes if not home.startswith(libraries[1])} - {""}
    found = []
    for name, each in list(sys.modules.items()):
        file = _file_of(each)
        folder = os.path.dirname(file)
        is_installed = file.startswith(libraries) or re.search(r"/(site|dist)-packages/", file)
        is_beside = folder in folders and not folder.endswith("-packages") and folder + os.sep != libraries[0]
        if file.endswith(".py") and name != "__main__" and (each is module or is_beside or not is_installed):
            found.append(each)
    return found


def _file_of(module: object) -> str:
    # Not getattr(), which would make a lazy module load itself.
    namespace = object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}
    return str(namespace.get("__file__") or "")
