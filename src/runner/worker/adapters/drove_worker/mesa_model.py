"""A run of a Mesa 3 model. Its stats are what its own DataCollector collects, when the model itself has it collect."""

from __future__ import annotations

import gc
import importlib
import inspect
import operator
import sys
from typing import Any

from .arguments import Arguments
from .errors import ModelError
from .mesa_scenario import scenario_maker

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# Objects that may be made between two of Python's collections of garbage. Its default makes Mesa spend long on them.
YOUNG_OBJECTS = 50_000


def is_mesa_model(model: object) -> bool:
    mesa = sys.modules.get("mesa")
    return mesa is not None and isinstance(model, type) and issubclass(model, mesa.Model)


def _collector_of(model: Any) -> Any:
    kind = sys.modules["mesa"].DataCollector
    for item in (getattr(model, "datacollector", None), *vars(model).values()):
        if isinstance(item, kind) and item.model_reporters:
            return item
    raise ModelError(f"{type(model).__name__} has no DataCollector with model_reporters, which are its stats")


def _must_stop(stop: dict[str, Any] | None, tick: int, collected: dict[str, list[Any]]) -> bool:
    if not stop or tick < stop["from"] or (tick - stop["from"]) % stop["every"] or stop["stat"] not in collected:
        return False
    value = collected[stop["stat"]][-1]
    return value is not None and value == value and bool(COMPARISONS[stop["comparison"]](value, stop["value"]))


class MesaModel:
    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._make_scenario = scenario_maker(kind, inspect.signature(kind).parameters.get("scenario"))
        self._scenario = Arguments(self._make_scenario) if self._make_scenario else None
        self._arguments = Arguments(kind, supplied=("rng", "simulator") + ("scenario",) * bool(self._scenario))
        gc.set_threshold(YOUNG_OBJECTS)

    def describe(self) -> dict[str, object]:
        facts = self._arguments.describe()
        if self._scenario:
            facts["params"] = {**self._scenario.describe()["params"], **facts["params"]}
        return facts

    def _start(self, request: dict[str, Any]) -> tuple[Any, Any]:
        """Returns the model, and what makes one step of it."""
        named = self._arguments.named
        if self._scenario:
            given = request["params"]
            fields = {name: value for name, value in given.items() if name in self._scenario.named}
            request["params"] = {name: value for name, value in given.items() if name in named or name not in fields}
            request["params"]["scenario"] = self._scenario.call(self._make_scenario, {**request, "params": fields})
        elif "rng" in named and "seed" not in named:
            request["params"]["rng"] = request["seed"]
        if "simulator" not in named:
            model = self._arguments.call(self._kind, request)
            return model, model.step
        devs = importlib.import_module("mesa.experimental.devs")
        has_events_only = "DEVSimulator" in str(named["simulator"].annotation)
        simulator = request["params"]["simulator"] = devs.DEVSimulator() if has_events_only else devs.ABMSimulator()
        model = self._arguments.call(self._kind, request)
        if simulator.model is None:
            simulator.setup(model)
        return model, lambda: simulator.run_for(1)

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        # Mesa's table of ids keeps every model alive. And its sets hold agents weakly, so when garbage is collected
        # can change a result, and must not depend on earlier runs.
        ids = getattr(sys.modules["mesa"].Agent, "_ids", {})
        for earlier in [model for model in ids if isinstance(model, self._kind)]:
            del ids[earlier]
        earlier = None
        gc.collect()
        # Mesa's caches keep old cells alive too. Frozen, they do not make each collection longer than the last, and
        # the second one here leaves the collector's counts as if they had never been.
        gc.freeze()
        gc.collect()
        model, step = self._start(request)
        collector = _collector_of(model)
        collected = collector.model_vars
        first = next(iter(collected.values()))
        last_tick = 0 if request.get("trial") else request["steps"]
        rows: dict[int, int] = {}  # by tick, the last that was collected in it
        tick = count = steps = 0
        while True:
            if len(first) > count:
                # As in batch_run, a model that first collects in its first step has that as its tick 0.
                tick = 0 if steps == 1 and not rows else tick
                count = len(first)
                if tick <= last_tick:
                    rows[tick] = count - 1
                if _must_stop(request.get("stop"), tick, collected):
                    break
            if not model.running or (tick >= last_tick and steps + count > 0):
                break
            step()
            tick, steps = tick + 1, steps + 1
        if not rows:
            collector.collect(model)
            rows[min(tick, last_tick)] = len(first) - 1
        columns = {str(name): [values[row] for row in rows.values()] for name, values in collected.items()}
        return {**columns, "tick": list(rows)}
