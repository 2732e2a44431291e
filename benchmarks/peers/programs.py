"""The peers that take a workload as arguments and time themselves.

docs/internals/peer-comparison.md gives their interface.
"""

import functools
import math
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from peers.cases import OTHER_STATISTICS, STATISTICS, Workload
from peers.contender import Contender, Failed, Missing, Reading, execute

HERE = Path(__file__).resolve().parent
OLDEST_MESA = (3, 3)


class Program(Contender):
    sequential_models: tuple[str, ...] = ()  # which are a program of their own, `sequential_words`

    def __init__(self, words: Sequence[str | Path], env: dict[str, str] | None = None) -> None:
        self.words, self.env = words, env
        self.sequential_words: Sequence[str | Path] = ()

    def takes(self, work: Workload) -> bool:
        return work.model in self.sequential_models if work.is_sequential else not work.is_batch

    def run_sequential(self, work: Workload, runs: int, limit_s: float | None) -> Reading:
        settings = [f"{name}={value}" for name, value in work.settings.items()]
        text = execute(
            [*self.sequential_words, work.model, str(work.steps), str(runs), *settings], limit_s, self.env
        ).text
        try:
            first_line, *lines = text.splitlines()
            seconds = float(first_line)
            stats = {name: (float(mean), float(sd)) for name, mean, sd in map(str.split, lines)}
            others = {name: stats[name] for name in OTHER_STATISTICS.get(work.model, [])}
            return Reading(work.updates * runs / seconds, stats[STATISTICS[work.model]][0], seconds, others=others)
        except (KeyError, ValueError, ZeroDivisionError):
            raise Failed(f"it printed {text[:60]!r}, and not a time and its stats") from None

    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        if work.is_sequential:
            return self.run_sequential(work, runs, limit_s)
        numbers = [work.size, work.steps, runs, *([work.world_side] if work.world_side else [])]
        options = [*work.params, *([("initial", work.initial)] if work.initial else [])]
        words = [*self.words, work.model, *map(str, numbers), *(f"{name}={value}" for name, value in options)]
        output = execute(words, limit_s, self.env)
        first_line, _, rest = output.text.partition("\n")
        try:
            rate, statistic, *busy_s = map(float, first_line.split())
            series = [float(word) for word in rest.split()] if work.initial else []
            if not 0 < rate < math.inf:
                raise ValueError
        except ValueError:
            raise Failed(f"it printed {first_line[:60]!r}, and not a rate and a statistic") from None
        return Reading(rate, statistic, busy_s[0] if busy_s else output.seconds, series)


class Outside(Program):
    """Any program with the interface of the plain C baseline, at default parameters."""

    check_share = 0.5

    def __init__(self, program: str, name: str) -> None:
        super().__init__([program])
        self.name, self.version = name, program

    def takes(self, work: Workload) -> bool:
        return super().takes(work) and not (work.params or work.initial)


class PlainC(Program):
    name = "c"
    is_essential = True
    sequential_models = ("schelling", "predation", "flocking", "queue")
    steady_models = ("game_of_life",)

    def __init__(self, folder: Path) -> None:
        compiler = shlex.split(os.environ.get("CC") or "cc")
        if not shutil.which(compiler[0]):
            raise Missing(f"there is no compiler '{compiler[0]}': apt install gcc, or set CC")
        super().__init__([folder / "plain_c"])
        self.sequential_words = [folder / "plain_c_sequential"]
        for sources, (program,) in [("plain_c", self.words), ("plain_c/sequential", self.sequential_words)]:
            execute([*compiler, "-O2", *sorted((HERE / sources).glob("*.c")), "-lm", "-o", program])
        self.version = f"{execute([*compiler, '--version']).text.splitlines()[0]}, -O2"


def python_env() -> dict[str, str]:
    path = os.pathsep.join(filter(None, [str(HERE.parent), os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@functools.cache
def versions_of(python: str, package: str, module: str, advice: str) -> tuple[str, str]:
    """Of the package and of Python, once a module that needs the package has been imported."""
    code = f"import {module}, {package}, platform; print({package}.__version__, platform.python_version())"
    try:
        ours, pythons = execute([python, "-B", "-c", code], env=python_env()).text.split()[-2:]
    except Failed as error:
        raise Missing(f"{error}. {advice}") from None
    return ours, pythons


class NumPy(Program):
    name = "numpy"
    steady_models = ("game_of_life",)
    check_share = 0.1

    def __init__(self, python: str) -> None:
        advice = "Use apt install python3-numpy, or give --python one that has NumPy"
        self.version = "NumPy {}, Python {}".format(*versions_of(python, "numpy", "peers.rules", advice))
        super().__init__([python, "-B", "-m", "peers.numpy_models"], python_env())


class Mesa(Program):
    name = "mesa"
    module = "peers.mesa_models"
    steady_models = ("game_of_life",)
    sequential_models = ("schelling", "predation", "flocking")
    quadratic_models = ("boids", "flocking")
    check_share = 0.025

    def __init__(self, python: str) -> None:
        advice = "Use python3 -m venv build/mesa && build/mesa/bin/pip install mesa networkx, or give --python"
        version, pythons = versions_of(python, "mesa", "peers.mesa_models.library", advice)
        if tuple(map(int, version.split(".")[:2])) < OLDEST_MESA:
            raise Missing(f"Mesa {version} is older than {OLDEST_MESA[0]}.{OLDEST_MESA[1]}. {advice}")
        self.version = f"Mesa {version}, Python {pythons}"
        super().__init__([python, "-B", "-m", self.module], python_env())
        self.sequential_words = [python, "-B", "-m", "peers.mesa_models.sequential"]


class BatchRun(Mesa):
    name = "batch_run"
    module = "peers.mesa_models.batch"
    check_share = 1

    def takes(self, work: Workload) -> bool:
        return work.is_batch and work.model == "sir"
