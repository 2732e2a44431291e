"""Mesa's models, imported as they are, give what they give under Mesa."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ROOT, drove, execute, full_only, read, run

# To try another version of Mesa, name a Python that has it.
PYTHON = os.environ.get("DROVE_MESA_PYTHON", sys.executable)


@pytest.fixture(autouse=True)
def _with_mesa(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python") * (sys.executable == PYTHON))
    monkeypatch.setenv("PATH", str(Path(PYTHON).parent), prepend=":")


def under_mesa(name, arguments, seed, steps):
    """Mesa 3.5 renamed the seed, and moved some models' arguments into a scenario."""
    script = f"""
import inspect, json, random, sys
from mesa.examples import {name} as kind
random.seed({seed})
takes, beside = inspect.signature(kind).parameters, vars(sys.modules[kind.__module__])
if "scenario" in takes:
    scenario = next(each for each in beside["Scenario"].__subclasses__() if each.__module__ == kind.__module__)
    model = kind(scenario=scenario(rng={seed}, **{arguments}))
else:
    model = kind(**{arguments}, **{{"seed" if "seed" in takes else "rng": {seed}}})
while model.running and model.steps < {steps}:
    model.step()
print(json.dumps(model.datacollector.model_vars, default=float))
"""
    return json.loads(execute([PYTHON, "-B", "-c", script]).stdout)


def test_the_example_gives_mesas_own_series():
    results = run(ROOT / "jobs/examples/mesa/wealth.toml")
    expected = under_mesa("BoltzmannWealth", {"n": 50}, results["seed"][1, 3], 100)
    assert results["Gini"][1, 3].tolist() == expected["Gini"]
    assert results["width"] == 10


@full_only
@pytest.mark.parametrize(
    ("name", "stat", "rows"),
    [
        ("Schelling", "happy", None),
        ("VirusOnNetwork", "Infected", 11),
        ("EpsteinCivilViolence", "active", 11),
        ("PdGrid", "Cooperating_Agents", 11),
        ("SugarscapeG1mt", "#Traders", 10),
    ],
)
def test_mesas_other_examples_do_too(name, stat, rows):
    drove(f"run mesa.examples:{name} --steps 10 --reps 2 --out out.h5", code=None)
    results = read("out.h5")
    expected = under_mesa(name, {}, results["seed"][0, 1], 10)[stat]
    assert len(expected) == (rows or len(expected))
    assert results[stat][0, 1, : len(expected)].tolist() == expected


@full_only
def test_a_model_that_needs_a_simulator_is_given_one():
    results = run("mesa.examples:WolfSheep --steps 40 --reps 2 --set initial_wolves=1 --set grass_regrowth_time=5")
    assert results["Sheep"][0, :, 0].tolist() == [100, 100]
    assert (np.diff(results["Grass"][0]) > 0).any(), "grass grows back only by the simulator's events"


COUNTER = """
import mesa

class Counter(mesa.Model):
    def __init__(self, collects="always", limit=99):
        super().__init__()
        self.collects, self.limit, self.count = collects, limit, 0
        self.datacollector = mesa.DataCollector({"count": "count", "limit": "limit", "luck": lambda m: m.rng.random()})
        self.collect("always", "third")

    def collect(self, *when):
        if self.collects in when:
            self.datacollector.collect(self)

    def step(self):
        assert self.count < 8, "the stop condition must end the run"
        self.collect("before")
        self.count += 1
        self.collect("always", "after", "third" * (self.count % 3 == 0))
        self.running = self.count < self.limit
"""


def test_ticks_follow_the_models_own_collection_and_its_generators_are_seeded():
    Path("model.py").write_text(COUNTER)
    ways = "--vary collects=always,before,after,third,never,always --vary limit=9,9,9,9,9,2 --zip"
    results = run(f"model.py:Counter {ways} --steps 3 --reps 2")
    n = np.nan
    expected = [[0, 1, 2, 3], [0, 1, 2, 3], [1, 2, 3, 4], [0, n, n, 3], [n, n, n, 3], [0, 1, 2, n]]
    np.testing.assert_array_equal(results["count"][:, 0], expected)
    assert results["limit_out:final"][:, 0].tolist() == [9, 9, 9, 9, 9, 2]
    luck = results["luck"][:, :, 0]
    assert luck[0, 0] == luck[1, 0] != luck[0, 1]
    assert run("model.py:Counter --steps 1000 --stop 'count >= 5' --stats-every 2")["ticks"].tolist() == [[6]]


def test_what_earlier_runs_leak_is_not_searched_for_garbage_again():
    Path("leaky.py").write_text("""
import gc, sys, mesa
class Leaky(mesa.Model):
    def __init__(self, seed=None):
        tracked = len(gc.get_objects())
        super().__init__(seed=seed)
        sys.leaked = [getattr(sys, "leaked", None), [[] for _ in range(5000)]]
        self.datacollector = mesa.DataCollector({"Tracked": lambda model: tracked})
        self.datacollector.collect(self)
""")
    assert run("leaky.py:Leaky --steps 0 --reps 4 --threads 1")["Tracked:final"].max() < 5000
