"""From the options to a plan: the one that the folder holds, if it answers them, or else a new one."""

import argparse
import math
import os
import secrets
import shutil
from pathlib import Path
from typing import Any

from scaler import slurm
from scaler.commands import Refusal, hash_of
from scaler.folder import Folder
from scaler.launcher import read_launcher
from scaler.layouts import choose_layouts, find_machine
from scaler.options import KINDS
from scaler.plan import Layout, Plan
from scaler.ready_made import WORKLOADS
from scaler.workload import Probe, check_study, probe, study_words

# These decide what is measured. The others may change from one command to the next.
FIXED = ["workload", "kind", "seconds", "replicates", "rounds", "launcher", "slurm", "partition"]
FIXED += ["ranks", "threads", "nodes", "cores_per_node", "ranks_per_node", "oversubscribe"]
LONGEST_DEFAULT_S, SHORTEST_DEFAULT_S, BASE_POINT_S = 10, 2, 120


def find_drove(name: str) -> str:
    found = shutil.which(name)
    if not found:
        raise Refusal(f"cannot find the program {name}; build it, or give its path with --drove")
    return os.path.abspath(found)


def request_of(options: argparse.Namespace, drove: str) -> dict[str, Any]:
    """Points from before and after a change to the program, the spec or the model must not share a table."""
    request = {f"--{name.replace('_', '-')}": getattr(options, name) for name in FIXED}
    request["the study"] = options.study
    for name in [drove, *options.study[:1]]:
        if Path(name).is_file():
            request[f"the file {name}"] = hash_of(name)
    return request


def choose_replicates(options: argparse.Namespace, found: Probe, layouts: list[Layout], kinds: list[str]) -> int:
    """Rounded up, so that every weak point has a whole number."""
    widest, workload = layouts[-1].workers, found.workload
    if options.replicates or (options.study and not options.seconds):
        wanted = options.replicates or found.replicates
    else:
        default_s = min(max(BASE_POINT_S * layouts[0].workers / widest, SHORTEST_DEFAULT_S), LONGEST_DEFAULT_S)
        wanted = (options.seconds or default_s) * widest / (workload.run_s * workload.configs) if workload.run_s else 1
    step = widest // math.gcd(*(layout.workers for layout in layouts)) if "weak" in kinds else 1
    return step * math.ceil(wanted / step)


def make_plan(options: argparse.Namespace, drove: str, folder: Folder) -> Plan:
    study = options.study or WORKLOADS[options.workload]
    check_study(drove, study)
    machine = find_machine(options, drove)
    layouts, left_out = choose_layouts(options, machine)
    launcher = read_launcher(options.launcher, layouts)
    folder.clear()
    for_length = bool(options.seconds or not (options.study or options.replicates))
    found = probe(drove, study, options.workload, folder, for_length)
    kinds = [options.kind] if options.kind else KINDS
    if found.decides_its_runs and (kinds != ["strong"] or options.seconds or options.replicates):
        raise Refusal(
            "a search or adaptive replicates would do other runs if given more work;"
            " give --kind strong, and neither --seconds nor --replicates"
        )
    plan = Plan(
        request=request_of(options, drove),
        drove=drove,
        drove_hash=hash_of(drove),
        launcher=launcher,
        job_name=f"drove-scaling-{secrets.token_hex(4)}" if options.slurm else None,
        cores_per_node=machine.cores_per_node,
        workload=found.workload,
        kinds=kinds,
        layouts=layouts,
        left_out=left_out,
        replicates=choose_replicates(options, found, layouts, kinds),
        rounds=options.rounds,
    )
    for trial in plan.trials():  # Now, so that no two jobs write one spec.
        study_words(plan.workload, folder, trial.replicates)
    folder.save_plan(plan)
    return plan


def settle_plan(options: argparse.Namespace, folder: Folder) -> Plan:
    """A plan of which nothing was measured is simply replaced, so that a mistake can be put right."""
    drove = find_drove(options.drove)
    folder.claim()
    earlier, request = folder.load_plan(), request_of(options, drove)
    if earlier:
        is_queued = bool(slurm.still_queued(earlier, folder))
        is_begun = is_queued or any(map(folder.is_measured, earlier.trials()))
        changed = [name for name in request if request[name] != earlier.request.get(name)]
        if is_begun and not changed and not options.overwrite:
            return earlier
        if is_queued:
            raise Refusal(f"{folder.path} still has jobs in the queue; to end them: scancel --name={earlier.job_name}")
        if is_begun and not options.overwrite:
            raise Refusal(
                f"{folder.path} holds points from before a change to {' and '.join(changed)};"
                " give another --out, or --overwrite to start afresh"
            )
    return make_plan(options, drove, folder)
