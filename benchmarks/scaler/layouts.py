"""How many nodes and cores there are, and the layouts of ranks and threads to try on them."""

import argparse
import math
import os
import re
from dataclasses import dataclass

from scaler.commands import Refusal, counted, json_of, output_of
from scaler.plan import Layout

DEFAULT_JOB_NODES = 4


@dataclass(frozen=True)
class Machine:
    nodes: int
    cores_per_node: int

    def __str__(self) -> str:
        return f"{counted(self.nodes, 'node')} of {counted(self.cores_per_node, 'core')}"


@dataclass(frozen=True)
class SlurmNode:
    is_in_default_partition: bool
    cpus: int  # which a site may count as cores or as hardware threads
    cores: int


def slurm_nodes(*which: str) -> list[SlurmNode]:
    lines = output_of(["sinfo", "--noheader", "--Node", "--exact", "--format=%P %c %X %Y", *which]).splitlines()
    rows = [line.split() for line in lines]
    return [SlurmNode(name.endswith("*"), int(cpus), int(sockets) * int(cores)) for name, cpus, sockets, cores in rows]


def partition_machine(partition: str | None) -> Machine:
    nodes = slurm_nodes(f"--partition={partition}") if partition else slurm_nodes()
    nodes = [node for node in nodes if partition or node.is_in_default_partition]
    if not nodes:
        raise Refusal(f"Slurm has no nodes in the partition {partition or 'that is the default'}; give a --partition")
    return Machine(len(nodes), min(min(node.cpus, node.cores) for node in nodes))


def allocation_machine() -> Machine:
    """Slurm is asked, since after salloc this process may be on another machine. Its list is like 72(x2),36."""
    cpus = min(int(part) for part in re.findall(r"(?:^|,)(\d+)", os.environ["SLURM_JOB_CPUS_PER_NODE"]))
    nodes = slurm_nodes("--all", f"--nodes={os.environ['SLURM_JOB_NODELIST']}")
    cpus_each = max([1, *(node.cpus // node.cores for node in nodes)])
    return Machine(int(os.environ["SLURM_JOB_NUM_NODES"]), max(cpus // cpus_each, 1))


def find_machine(options: argparse.Namespace, drove: str) -> Machine:
    if options.nodes and options.cores_per_node:
        return Machine(options.nodes, options.cores_per_node)
    if options.slurm:
        found = partition_machine(options.partition or os.environ.get("SBATCH_PARTITION"))
        if not options.ranks:
            found = Machine(min(found.nodes, DEFAULT_JOB_NODES), found.cores_per_node)
    elif "SLURM_JOB_CPUS_PER_NODE" in os.environ:
        found = allocation_machine()
    else:
        found = Machine(1, json_of([drove, "devices", "--json", "--backend", "cpu"])[0]["cores"])
    return Machine(options.nodes or found.nodes, options.cores_per_node or found.cores_per_node)


def doublings(most: int) -> list[int]:
    return sorted({most, *(2**power for power in range(most.bit_length()))})


def default_shapes(machine: Machine) -> set[tuple[int, int]]:
    """All threads, and all ranks. Several nodes go up by whole nodes, or one core would keep the rest waiting."""
    cores = machine.cores_per_node
    if machine.nodes == 1:
        return {shape for workers in doublings(cores) for shape in [(1, workers), (workers, 1)]}
    return {shape for nodes in doublings(machine.nodes) for shape in [(nodes, cores), (nodes * cores, 1)]}


def choose_layouts(options: argparse.Namespace, machine: Machine) -> tuple[list[Layout], list[Layout]]:
    """Those to run, and those that are left out since they do not fit. Ranks fill as few nodes as they can."""
    shapes = {(ranks, threads) for ranks in options.ranks or [1] for threads in options.threads or [1]}
    if not options.ranks and not options.threads:
        shapes = default_shapes(machine)
    chosen: list[Layout] = []
    left_out: list[Layout] = []
    for ranks, threads in sorted(shapes, key=lambda shape: (shape[0] * shape[1], shape[0])):
        room = min(machine.cores_per_node // threads, options.ranks_per_node or ranks)
        layout = Layout(ranks, threads, min(math.ceil(ranks / max(room, 1)), machine.nodes))
        (chosen if layout.ranks_per_node <= room or options.oversubscribe else left_out).append(layout)
    if not chosen:
        raise Refusal(f"no layout fits {machine}; ask for fewer ranks or threads, or give --oversubscribe")
    return chosen, left_out
