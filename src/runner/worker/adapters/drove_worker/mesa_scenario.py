"""From Mesa 3.5, a model may take its parameters and its seed in one argument, a Scenario."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from .errors import ModelError


def _scenario_class(model: Any, parameter: inspect.Parameter, base: Any) -> Any:
    """The class that the signature or the constructor names, or else the only one in the model's module."""
    beside = vars(sys.modules[model.__module__])
    own = {name: item for name, item in beside.items() if isinstance(item, type) and issubclass(item, base)}
    own = {name: item for name, item in own.items() if item is not base}
    used = inspect.unwrap(model.__init__).__code__.co_names
    annotated = [own[name] for name in own if name in str(parameter.annotation)]
    found = annotated or [own[name] for name in own if name in used] or list(own.values())
    if len(found) > 1:
        raise ModelError(f"{model.__name__} may take several sorts of Scenario; annotate its argument with one")
    return found[0] if found else None


def scenario_maker(model: Any, parameter: inspect.Parameter | None) -> Any:
    """A function that has the scenario's fields and `seed` as its arguments, or None if the model takes no scenario."""
    base = getattr(sys.modules.get("mesa.experimental.scenarios"), "Scenario", None)
    if parameter is None or base is None:
        return None
    has_default = isinstance(parameter.default, base)
    kind = type(parameter.default) if has_default else _scenario_class(model, parameter, base)
    if kind is None:
        return None
    hints = {
        name: hint
        for each in kind.__mro__[::-1]
        if each is not base
        for name, hint in inspect.get_annotations(each).items()
    }
    defaults = {name: getattr(kind, name, parameter.empty) for name in hints}
    defaults.update(vars(parameter.default) if has_default else {})
    fields = {
        name: value for name, value in defaults.items() if name not in ("rng", "seed") and not name.startswith("_")
    }

    def make(seed: int, **values: Any) -> Any:
        return kind(
            rng=seed, **{**{name: value for name, value in fields.items() if value is not parameter.empty}, **values}
        )

    listed = [
        inspect.Parameter(name, parameter.KEYWORD_ONLY, default=value) for name, value in {"seed": 0, **fields}.items()
    ]
    vars(make)["__signature__"] = inspect.Signature(listed)
    make.__annotations__ = {name: hint for name, hint in hints.items() if name in fields}
    return make
