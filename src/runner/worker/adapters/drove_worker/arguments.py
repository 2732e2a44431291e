"""A signature as Drove's parameters, and a request as the arguments of a call."""

from __future__ import annotations

import enum
import inspect
import math
import numbers
import re
import typing
from typing import Any

GIVEN_BY_DROVE = ("steps", "config", "replicate")
SEED_NAMES = ("seed", "Seed", "SEED", "random_state", "random_seed", "rng_seed", "rseed")
TYPES = {"float": "real", "int": "int", "bool": "bool", "str": "choice"}


def _plain(default: object) -> object:
    """None if a spec could not say it."""
    if isinstance(default, enum.Enum):
        return default.name
    if isinstance(default, (bool, str)):
        return default
    if isinstance(default, numbers.Integral):
        return int(default) if abs(int(default)) < 2**31 else None
    return float(default) if isinstance(default, numbers.Real) and math.isfinite(default) else None


def _choices(parameter: inspect.Parameter, hint: object) -> dict[str, object]:
    """What each label stands for."""
    kind = type(parameter.default) if isinstance(parameter.default, enum.Enum) else hint
    if isinstance(kind, enum.EnumMeta):
        return dict(kind.__members__)
    values = typing.get_args(hint) if typing.get_origin(hint) is typing.Literal else ()
    return {value: value for value in values} if all(isinstance(value, str) for value in values) else {}


def _type_name(hint: object) -> str | None:
    text = hint.__name__ if isinstance(hint, type) else str(hint)
    return TYPES.get(re.sub(r"^(typing\.)?Optional\[|\]$|\s*\|\s*None$", "", text))


class Arguments:
    def __init__(self, model: Any, supplied: tuple[str, ...] = ()) -> None:
        """`supplied` names the arguments that the caller adds itself."""
        everything = inspect.signature(model).parameters.values()
        self.takes_any = any(each.kind is each.VAR_KEYWORD for each in everything)
        self.named = {
            each.name: each for each in everything if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        }
        try:
            self._hints = typing.get_type_hints(
                inspect.getattr_static(model, "__init__") if isinstance(model, type) else model
            )
        except Exception:  # An annotation may name what only a type checker imports.
            self._hints = {name: each.annotation for name, each in self.named.items()}
        self._given = {name: name for name in GIVEN_BY_DROVE if name in self.named}
        if seeds := [name for name in SEED_NAMES if name in self.named]:
            self._given[seeds[0]] = "seed"
        self._params = [name for name in self.named if name not in self._given and name not in supplied]
        choices = {name: _choices(self.named[name], self._hints.get(name)) for name in self._params}
        self._choices = {name: labels for name, labels in choices.items() if labels}
        self._positional = [each for each in self.named.values() if each.kind is each.POSITIONAL_ONLY]

    def _describe(self, name: str) -> dict[str, object]:
        parameter = self.named[name]
        default, kind = _plain(parameter.default), _type_name(self._hints.get(name))
        facts = {
            "default": default,
            "type": "choice" if name in self._choices else None if kind == "int" and type(default) is float else kind,
            "choices": list(self._choices.get(name, ())) or None,
            "required": parameter.default is parameter.empty,
        }
        return {key: value for key, value in facts.items() if value is not None}

    def describe(self) -> dict[str, Any]:
        """For the greeting."""
        facts: dict[str, object] = {"params": {name: self._describe(name) for name in self._params}}
        if "steps" in self.named and type(self.named["steps"].default) is int:
            facts["steps"] = self.named["steps"].default
        return {**facts, "more_params": self.takes_any, "uses_config": "config" in self._given}

    def call(self, model: Any, request: dict[str, Any]) -> Any:
        values = request["params"]
        for name, key in self._given.items():
            values[name] = request[key]
        for name, labels in self._choices.items():
            if name in values:
                values[name] = labels.get(values[name], values[name])
        if self._positional:
            return model(*[values.pop(each.name, each.default) for each in self._positional], **values)
        return model(**values)
