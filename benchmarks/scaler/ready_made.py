"""The studies that --workload names. Within each, every run costs much the same."""

import shlex
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "jobs/examples"
# Slow enough to be alive at the last tick.
EPIDEMIC = "sir --set infection_rate=0.01 --set recovery_rate=0.005"

DEFAULT, WITH_CHECKPOINTS = "automaton", "checkpoints"
WORKLOADS = {
    DEFAULT: shlex.split(f"{EPIDEMIC} --set grid_width=256 --set grid_height=256 --steps 1000"),
    "sequential": [f"{EXAMPLES}/models/sugarscape.c", "--steps", "500"],
    "python": [f"{EXAMPLES}/python/epidemic.py:simulate", *shlex.split("--set size=5000 --steps 150")],
    "mesa": shlex.split("mesa.examples.basic.boltzmann_wealth_model.model:BoltzmannWealth --set n=100 --steps 100"),
    WITH_CHECKPOINTS: shlex.split(
        f"{EPIDEMIC} --set grid_width=1024 --set grid_height=1024 --steps 40000 --series-every 40 --save-every 0.25s"
    ),
}
