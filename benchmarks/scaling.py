#!/usr/bin/env python3
"""Strong and weak scaling over ranks and threads, here or as Slurm jobs, with a check that the results are the same."""

import argparse
import signal
import sys
from datetime import timedelta

from scaler import slurm
from scaler.commands import Failure, Refusal, counted
from scaler.folder import Folder
from scaler.options import parse
from scaler.plan import Plan, Trial
from scaler.planning import settle_plan
from scaler.report import EXIT_FAILED, EXIT_INPUT, EXIT_PENDING, report
from scaler.trials import run_trial


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def say_opening(plan: Plan, due: list[Trial]) -> None:
    if not due:
        say("Every trial was measured earlier; --overwrite measures again.")
        return
    runs, expected_s = plan.replicates * plan.workload.configs, plan.expected_s(due)
    say(f"Layouts, as ranks x threads: {', '.join(layout.name for layout in plan.layouts)}.")
    size = f"{counted(plan.replicates, 'replicate')}, {counted(runs, 'run')}"
    say(f"The largest point has {size} and {runs * plan.workload.run_bytes / 1e6:,.1f} MB of results.")
    length = f", which would take {timedelta(seconds=round(expected_s))} with ideal scaling" if expected_s else ""
    say(f"To do: {len(due)} of {counted(len(plan.trials()), 'trial')}{length}.")


def run_here(plan: Plan, folder: Folder, due: list[Trial]) -> None:
    for number, trial in enumerate(due, 1):
        say(f"[{number}/{len(due)}] {trial.name}: {run_trial(plan, folder, trial)}")


def run_as_jobs(plan: Plan, folder: Folder, options: argparse.Namespace) -> None:
    for line in slurm.submit(plan, folder, options):
        say(line)
    say(f"The jobs go on if you log out. To end them: scancel --name={plan.job_name}")
    for left in [] if options.no_wait else slurm.wait(plan):
        say(f"{counted(left, 'job')} left")


def saved_plan(folder: Folder) -> Plan:
    if plan := folder.load_plan():
        return plan
    raise Refusal(f"{folder.path} holds no scaling benchmark")


def run_job(folder: Folder, names: list[str]) -> int:
    """Slurm may start a job twice."""
    plan = saved_plan(folder)
    trials = [trial for trial in plan.trials() if trial.name in names and not folder.is_measured(trial)]
    run_here(plan, folder, trials)
    return 0 if all(map(folder.is_measured, trials)) else EXIT_FAILED


def run(options: argparse.Namespace) -> int:
    folder = Folder(options.out.resolve())
    if options.trial:
        return run_job(folder, options.trial)
    plan = saved_plan(folder) if options.report else settle_plan(options, folder)
    if not options.report:
        due = [trial for trial in plan.trials() if not folder.is_measured(trial)]
        say_opening(plan, due)
        if due and plan.job_name:
            run_as_jobs(plan, folder, options)
        else:
            run_here(plan, folder, due)
    code = report(plan, folder)
    if code == 0 and not options.keep and not options.report:
        folder.drop_results()
    return code


def main() -> int:
    options = parse(__doc__)
    for stop in [signal.SIGTERM, signal.SIGHUP]:
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        return run(options)
    except (Refusal, Failure, OSError) as error:
        say(f"scaling.py: error: {error}")
        return EXIT_INPUT if isinstance(error, Refusal) else EXIT_FAILED
    except KeyboardInterrupt:
        say("Stopped. What was measured is saved, and the same command carries on.")
        return EXIT_PENDING


if __name__ == "__main__":
    sys.exit(main())
