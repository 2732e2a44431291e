"""The command line and clock of the sequential models. docs/internals/peer-comparison.md gives the interface."""

import argparse
import inspect
import math
import statistics
import time

from peers.mesa_models.flocking import Flocking
from peers.mesa_models.predation import Predation
from peers.mesa_models.schelling import Schelling
from peers.mesa_models.sugarscape import Sugarscape

MODELS = {"schelling": Schelling, "predation": Predation, "flocking": Flocking, "sugarscape": Sugarscape}


def parse() -> tuple[str, dict[str, float], int, int]:
    """Gives the model, its parameters, the steps and the runs."""
    parser = argparse.ArgumentParser()
    parser.add_argument("model", choices=MODELS)
    for name in ["steps", "runs"]:
        parser.add_argument(name, type=int)
    parser.add_argument("params", nargs="*", metavar="NAME=VALUE")
    words = parser.parse_args()
    if words.steps < 1 or words.runs < 1:
        parser.error("steps and runs are whole numbers from 1")
    known = inspect.get_annotations(vars(MODELS[words.model])["__init__"])
    del known["seed"], known["return"]
    params = {}
    for word in words.params:
        name, _, value = word.partition("=")
        try:
            params[name] = known[name](value)
        except (KeyError, ValueError):
            parser.error(f"'{word}' does not give a value to one of {', '.join(known)}")
    return words.model, params, words.steps, words.runs


def main() -> None:
    name, params, steps, runs = parse()
    start, finals = time.perf_counter(), []
    for seed in range(runs):
        model = MODELS[name](seed, **params)
        model.measure()  # since Drove always samples tick 0
        for _ in range(steps):
            model.step()
        finals.append(model.measure())
    print(time.perf_counter() - start)
    for stat in finals[0]:
        values = [float(final[stat]) for final in finals]
        print(stat, f"{statistics.fmean(values):.10g}", f"{statistics.stdev(values) if runs > 1 else math.nan:.10g}")


if __name__ == "__main__":
    main()
