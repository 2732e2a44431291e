"""Noticing that a run has changed the model's global state, which the next run must not see."""

from __future__ import annotations

import functools
import io
import operator
import pickle
import sys
import types
from collections.abc import Callable, Mapping
from typing import Any

from .seeds import is_generator

# Comparing more than this after each run costs more than a fresh process does.
MOST_BYTES = 1 << 20
CONSTANTS = (type(None), bool, int, float, complex, str, bytes, range)
CODE = (
    type,
    types.ModuleType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    property,
    staticmethod,
    classmethod,
    functools.cached_property,
    type(functools.cache(len)),
)


def _own_names(namespace: Mapping[str, object]) -> list[str]:
    """Python keeps notes of its own there, such as __warningregistry__."""
    return [name for name in namespace if not (name.startswith("__") and name.endswith("__")) and name != "_abc_impl"]


class _Bytes(io.BytesIO):
    def write(self, more: Any) -> int:
        if self.tell() + memoryview(more).nbytes > MOST_BYTES:
            raise OverflowError
        return super().write(more)


class _Pickler(pickle.Pickler):
    """Code and generators are written as their addresses, and handed to `meet`."""

    meet: Callable[[object], None]

    def reducer_override(self, item: object) -> Any:
        if item is int or not (isinstance(item, CODE) or is_generator(item) or _is_compiled(item)):
            return NotImplemented
        self.meet(item)
        return int, (id(item),)


def _is_compiled(item: object) -> bool:
    """As by Cython, or by Numba, whose pickle holds its source."""
    return type(item).__name__ == "cython_function_or_method" or type(item).__module__.startswith("numba.")


class State:
    """All that can be reached from the model's own modules: variables, classes, default arguments and closures."""

    def __init__(self, find_modules: Callable[[], list[types.ModuleType]]) -> None:
        self.generators: list[Any] = []
        self._find_modules, self._modules, self._module_count = find_modules, find_modules(), len(sys.modules)
        self._names = {module.__name__ for module in self._modules}
        self._seen: dict[int, object] = {}
        self._namespaces: list[tuple[Mapping[str, object], dict[str, object]]] = []
        self._data: list[object] = []
        self._cells: list[types.CellType] = []
        self._caches: list[Any] = []
        self._is_complete = False
        for module in self._modules:
            self._add_namespace(vars(module))
        # Pickling meets functions and classes, which may hold more data.
        count = -1
        while count < len(self._seen):
            count = len(self._seen)
            self._pickled = self._pickle()
        self._is_complete = True

    def _add_namespace(self, namespace: Mapping[str, object]) -> None:
        self._namespaces.append((namespace, dict(namespace)))
        for name in namespace:
            if name in _own_names({name: None}) or isinstance(namespace[name], types.FunctionType):
                self._add(namespace[name])

    def _add(self, item: Any) -> None:
        if self._is_complete or type(item) in CONSTANTS or id(item) in self._seen:
            return
        self._seen[id(item)] = item
        if is_generator(item):
            self.generators.append(item)
        elif isinstance(item, types.BuiltinFunctionType):
            if type(item.__self__) in (list, dict, set):
                self._add(item.__self__)
        elif not isinstance(item, CODE):
            self._data += [] if _is_compiled(item) else [item]
        elif isinstance(item, (staticmethod, classmethod)):
            self._add(item.__func__)
        elif getattr(item, "__module__", None) in self._names and not isinstance(item, types.ModuleType):
            self._add_code(item)

    def _add_code(self, code: Any) -> None:
        self._add_namespace(vars(code))
        if hasattr(code, "cache_info"):
            self._caches.append(code)
        if isinstance(code, types.FunctionType):
            for default in (*(code.__defaults__ or ()), *(code.__kwdefaults__ or {}).values()):
                self._add(default)
            self._cells += code.__closure__ or ()

    def _pickle(self) -> bytes | None:
        """None if it cannot be done, or is too much."""
        if not (self._data or self._cells or self._caches):
            return b""
        out = _Bytes()
        pickler = _Pickler(out, protocol=4)
        pickler.meet = self._add
        try:
            cells = [cell.cell_contents for cell in self._cells]
            pickler.dump((cells, [cache.cache_info().currsize for cache in self._caches], list(self._data)))
        except Exception:  # Each class fails in its own way.
            return None
        return out.getvalue()

    def may_have_changed(self) -> bool:
        for namespace, before in self._namespaces:
            if len(namespace) == len(before) and all(map(operator.is_, namespace.values(), before.values())):
                continue
            names = _own_names(namespace)
            if names != _own_names(before) or any(namespace[name] is not before[name] for name in names):
                return True
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if len(self._find_modules()) != len(self._modules):
                return True
        return self._pickled is None or self._pickle() != self._pickled
