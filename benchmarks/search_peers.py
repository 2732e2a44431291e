#!/usr/bin/env python3
"""Compares nsga2 with pymoo's NSGA-II, and bayes with Optuna's default sampler, at equal budgets over 20 seeds.

Usage: search_peers.py [--build build] [--peers-only]

The peers are installed in BUILD/search_peers, where their scores are also kept, so that they run only once. Drove's
configs come from BUILD/search_problems, and are scored here by the same code as the peers'. Exits 1 if Drove's
median is the worse on any problem.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

PEERS = ["pymoo==0.6.2", "optuna==5.1.0"]
SEEDS = range(20)
BUDGETS = {"zdt1": 5000, "zdt2": 5000, "zdt3": 5000, "dtlz2": 5000, "branin": 100, "hartmann6": 100}
RANGES = {"branin": [(-5, 10), (0, 15)], "hartmann6": [(0, 1)] * 6}
REFERENCE = 1.1  # on every objective
HARTMANN = [
    (1.0, [10, 3, 17, 3.5, 1.7, 8], [1312, 1696, 5569, 124, 8283, 5886]),
    (1.2, [0.05, 10, 17, 0.1, 8, 14], [2329, 4135, 8307, 3736, 1004, 9991]),
    (3.0, [3, 3.5, 1.7, 10, 17, 8], [2348, 1451, 3522, 2883, 3047, 6650]),
    (3.2, [17, 8, 0.05, 10, 0.1, 14], [4047, 8828, 8732, 5743, 1091, 381]),
]


def regret(name: str, x: list[float]) -> float:
    """The height above the function's minimum."""
    if name == "branin":
        valley = x[1] - 5.1 / (4 * math.pi**2) * x[0] ** 2 + 5 / math.pi * x[0] - 6
        return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * (math.cos(x[0]) + 1)
    return 3.322368011415515 - sum(
        depth * math.exp(-sum(a * (at - p / 1e4) ** 2 for a, at, p in zip(widths, x, centre, strict=True)))
        for depth, widths, centre in HARTMANN
    )


def hypervolume(objectives: Any) -> float:
    import numpy as np
    from pymoo.indicators.hv import HV  # type: ignore[import-not-found]

    return float(HV(ref_point=np.full(objectives.shape[1], REFERENCE))(objectives))


def score_peer(name: str, seed: int) -> float:
    import numpy as np
    import optuna  # type: ignore[import-not-found]
    from pymoo.algorithms.moo.nsga2 import NSGA2  # type: ignore[import-not-found]
    from pymoo.optimize import minimize  # type: ignore[import-not-found]
    from pymoo.problems import get_problem  # type: ignore[import-not-found]

    if name in RANGES:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        if not isinstance(optuna.create_study().sampler, optuna.samplers.TPESampler):
            sys.exit("Optuna's default sampler is no longer TPE")
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        study.optimize(
            lambda trial: regret(name, [trial.suggest_float(f"x{at}", *ends) for at, ends in enumerate(RANGES[name])]),
            n_trials=BUDGETS[name],
        )
        return float(study.best_value)
    # Drove's front is of all that it evaluated, so pymoo's is too, and not only of its last population.
    seen: list[Any] = []
    problem = get_problem(name)
    problem.callback = lambda _, out: seen.append(out["F"].copy())
    minimize(problem, NSGA2(), ("n_eval", BUDGETS[name]), seed=seed, copy_algorithm=False)
    evaluated = np.vstack(seen)
    if len(evaluated) != BUDGETS[name]:
        sys.exit(f"pymoo evaluated {len(evaluated)} configs of {name}")
    return hypervolume(evaluated)


def score_drove(build: Path, name: str) -> list[float]:
    import numpy as np
    from pymoo.problems import get_problem

    command = [str(build / "search_problems"), name, str(BUDGETS[name]), str(len(SEEDS))]
    answers = defaultdict(list)
    for line in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines():
        seed, *values = line.split()
        answers[int(seed)].append([float(value) for value in values])
    if name in RANGES:
        return [regret(name, answers[seed][0]) for seed in SEEDS]
    return [hypervolume(get_problem(name).evaluate(np.array(answers[seed]))) for seed in SEEDS]


def enter(venv: Path) -> None:
    """Carry on in the Python that has the peers."""
    if Path(sys.prefix).resolve() == venv.resolve():
        return
    python = str(venv / "bin/python")
    if not (venv / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", str(venv)], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *PEERS], check=True)
        (venv / "installed").touch()
    os.execve(python, [python, *sys.argv], os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def spread(scores: list[float]) -> str:
    return f"{statistics.median(scores):.4g} ({min(scores):.3g} to {max(scores):.3g})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--peers-only", action="store_true")
    options = parser.parse_args()
    venv, losses = options.build / "search_peers", 0
    enter(venv)
    print("| Problem | Evaluations | Drove | Peer |\n|---|---|---|---|")
    for name, budget in BUDGETS.items():
        kept = venv / f"{name}-{budget}-{len(SEEDS)}.json"
        if not kept.exists():
            kept.write_text(json.dumps([score_peer(name, seed) for seed in SEEDS]))
        if options.peers_only:
            continue
        theirs, ours = json.loads(kept.read_text()), score_drove(options.build, name)
        losses += (statistics.median(ours) - statistics.median(theirs)) * (1 if name in RANGES else -1) > 0
        print(f"| {name} | {budget:,} | {spread(ours)} | {spread(theirs)} |", flush=True)
    return int(losses > 0)


if __name__ == "__main__":
    sys.exit(main())
