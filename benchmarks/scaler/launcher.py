"""The words that start a layout's ranks."""

import os
import shlex
from pathlib import Path

from scaler.commands import Refusal
from scaler.plan import Layout, Plan


def is_template(launcher: list[str]) -> bool:
    return any("{ranks}" in word for word in launcher)


def read_launcher(text: str, layouts: list[Layout]) -> list[str]:
    words = split_words("--launcher", text)
    if words == ["none"]:
        if any(layout.ranks > 1 for layout in layouts):
            raise Refusal("--launcher none cannot start several ranks; give --ranks 1 and a list of --threads")
        return []
    if not words or not (is_template(words) or Path(words[0]).name.startswith(("mpirun", "srun"))):
        raise Refusal("--launcher must begin with mpirun or srun, or be none, or be a command with {ranks} in it")
    return words


def split_words(option: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise Refusal(f"{option}: {error}") from error


def slurm_shape(plan: Plan, layout: Layout) -> list[str]:
    """For both sbatch and srun. With one thread a core, Slurm's CPUs are Drove's cores."""
    cpus = max(min(layout.threads, plan.cores_per_node // layout.ranks_per_node), 1)
    return [
        f"--nodes={layout.nodes}",
        f"--ntasks={layout.ranks}",
        f"--ntasks-per-node={layout.ranks_per_node}",
        f"--cpus-per-task={cpus}",
        "--threads-per-core=1",
        *(["--overcommit"] if layout.ranks_per_node > plan.cores_per_node else []),
    ]


def mpirun_options(layout: Layout, further: list[str]) -> list[str]:
    """An allocation's slots need not match its cores, so they are ignored. Open MPI refuses an option twice."""
    given = {word.lstrip("-").partition("=")[0] for word in further}
    return [
        *(["--allow-run-as-root"] if os.geteuid() == 0 and "allow-run-as-root" not in given else []),
        *([] if "map-by" in given else ["--map-by", f"ppr:{layout.ranks_per_node}:node:OVERSUBSCRIBE"]),
        *([] if "bind-to" in given else ["--bind-to", "none"]),
        *["-np", str(layout.ranks)],
    ]


def launch_words(plan: Plan, layout: Layout) -> list[str]:
    """Ranks are left unbound, as in jobs/slurm: Drove shares out a node's cores, and pins its own workers."""
    words = plan.launcher
    if not words or is_template(words):
        for name in ["ranks", "threads", "nodes", "ranks_per_node"]:
            words = [word.replace(f"{{{name}}}", str(getattr(layout, name))) for word in words]
        return words
    program, *further = words
    if Path(program).name.startswith("srun"):
        return [program, "--mpi=pmix", "--cpu-bind=none", "--wait=60", *slurm_shape(plan, layout), *further]
    return [program, *mpirun_options(layout, further), *further]
