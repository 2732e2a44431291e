"""Every generator that a model does not seed itself follows from the run's seed."""

from __future__ import annotations

import importlib.abc
import importlib.util
import random
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

LIBRARIES: dict[str, Callable[[Any, int], object]] = {
    "numpy.random": lambda module, seed: module.seed(seed),
    "torch": lambda module, seed: module.manual_seed(seed),
}


def is_generator(item: object) -> bool:
    numpy = sys.modules.get("numpy.random")
    kinds = (numpy.Generator, numpy.RandomState) if numpy else ()
    return type(item) is random.Random or isinstance(item, kinds)


class Seeds(importlib.abc.MetaPathFinder):
    """Create it before the model is imported, which then draws the same numbers in every worker."""

    def __init__(self) -> None:
        self._seed = self._requests = 0
        self._libraries: dict[str, ModuleType] = {}
        self._awaited = set(LIBRARIES) - set(sys.modules)
        for name in set(LIBRARIES) - self._awaited:
            self._adopt(name, sys.modules[name])
        sys.meta_path.insert(0, self)
        start = random.Random.__init__

        def start_seeded(generator: random.Random, x: Any = None) -> None:
            # A worker makes tempfile's generator only once, so it must not take a number from the run that it is in.
            is_ours = x is None and sys._getframe(1).f_globals.get("__name__") != "tempfile"
            start(generator, self._entropy(128) if is_ours else x)

        random.Random.__init__ = start_seeded  # type: ignore[method-assign, assignment]
        random.seed(0)

    def _entropy(self, bits: int) -> int:
        """In place of the system's, for a generator that is made with no seed."""
        self._requests += 1
        return random.Random(self._seed | self._requests << 32).getrandbits(bits)

    def _adopt(self, name: str, module: ModuleType) -> None:
        self._libraries[name] = module
        if name == "numpy.random":
            vars(module.bit_generator)["randbits"] = self._entropy
        LIBRARIES[name](module, self._seed)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """A library may first be imported in the middle of a run, and is seeded then."""
        if name not in self._awaited:
            return None
        self._awaited.remove(name)
        spec = importlib.util.find_spec(name)
        self._awaited.add(name)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                requests = self._requests
                execute(module)
                self._requests = requests
                self._adopt(name, module)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec

    def begin_run(self, seed: int, generators: list[Any]) -> None:
        """`generators` are those that the model made as it was imported."""
        self._seed, self._requests = seed, 0
        random.seed(seed)
        for name, module in self._libraries.items():
            LIBRARIES[name](module, seed)
        for generator in generators:
            if hasattr(generator, "bit_generator"):
                generator.bit_generator.__init__(self._entropy(128))
            else:
                generator.seed(self._entropy(32))
