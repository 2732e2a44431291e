"""What the folder holds so far, as text, CSV and plots, and the exit code that sums it up."""

from scaler import slurm, tables
from scaler.commands import counted
from scaler.figures import Point, point_of
from scaler.folder import Folder, load
from scaler.plan import Plan, Trial
from scaler.sameness import Verdict, judge
from scaler.trials import Reading, reading_of

EXIT_DIFFERENT, EXIT_INPUT, EXIT_FAILED, EXIT_PENDING = 1, 2, 3, 75


def title_of(plan: Plan, kind: str) -> str:
    medians = f"medians and ranges of {plan.rounds} rounds" if plan.rounds > 1 else "one round"
    return f"{kind.capitalize()} scaling against {plan.layouts[0].name} (ranks x threads), {medians}"


def why_missing(folder: Folder, trial: Trial, queue: dict[str, str]) -> tuple[str, str]:
    job = slurm.job_of(folder, trial)
    if failure := load(folder.note(trial.name, "failed")):
        return "Failed", failure
    if job in queue:
        return "Pending", f"job {job} is {queue[job]}"
    return ("Failed", slurm.last_words(folder, job)) if job else ("Pending", "not run yet")


def gaps_in(folder: Folder, missing: list[Trial], queue: dict[str, str]) -> dict[tuple[str, str], list[str]]:
    """The names of the trials, by their state and the reason for it."""
    gaps: dict[tuple[str, str], list[str]] = {}
    for trial in missing:
        gaps.setdefault(why_missing(folder, trial, queue), []).append(trial.name)
    return gaps


def remarks(plan: Plan, readings: dict[Trial, Reading], verdict: Verdict) -> list[str]:
    lines = []
    if plan.left_out:
        names = ", ".join(layout.name for layout in plan.left_out)
        lines.append(f"Left out, since there are too few cores: {names}. --oversubscribe runs them.")
    if not_ok := max((reading.not_ok for reading in readings.values()), default=0):
        lines.append(f"Not ok: up to {counted(not_ok, 'run')} in a trial, which are counted as done.")
    if any(reading.work_s < reading.command_s / 2 for reading in readings.values()):
        lines.append("Start-up took longer than the work in some trials, and hides the scaling. Raise --seconds.")
    different = [f"RESULTS DIFFER in {difference}" for difference in verdict.differences]
    return [*lines, *(different or [f"Results: {verdict.account}."])]


def draw_plots(plan: Plan, folder: Folder, points: dict[str, list[Point]]) -> str:
    try:
        from scaler.plots import draw
    except ImportError as error:
        return f"Plots: skipped, since they need matplotlib ({error}). Install it, and run this with --report."
    kinds = [kind for kind in points if any(point.rounds for point in points[kind])]
    for kind in kinds:
        draw(folder.path / f"{kind}.png", title_of(plan, kind), plan.workload.title, points[kind])
    return f"Plots: {' and '.join(f'{kind}.png' for kind in kinds) or 'none yet'}."


def report(plan: Plan, folder: Folder) -> int:
    # The queue is read first, or a job that ended in between would seem to have left nothing.
    queue = slurm.still_queued(plan, folder)
    readings = {trial: reading for trial in plan.trials() if (reading := reading_of(folder, trial))}
    gaps = gaps_in(folder, [trial for trial in plan.trials() if trial not in readings], queue)
    points = {kind: [point_of(plan, kind, layout, readings) for layout in plan.layouts] for kind in plan.kinds}
    verdict = judge(plan, folder, {trial: reading.difference for trial, reading in readings.items()})

    lines = [f"Study: {plan.workload.title}", f"Program: {plan.drove}", ""]
    for kind in plan.kinds:
        lines += [title_of(plan, kind), tables.as_text(points[kind], plan.rounds), ""]
    lines += [f"{state}: {', '.join(names)}: {why}" for (state, why), names in sorted(gaps.items())]
    lines += remarks(plan, readings, verdict)
    print(*lines, sep="\n", flush=True)
    (folder.path / "scaling.txt").write_text("\n".join(lines) + "\n")
    tables.write_points(folder.path / "scaling.csv", [point for kind in plan.kinds for point in points[kind]])
    tables.write_trials(folder.path / "trials.csv", readings)
    print(draw_plots(plan, folder, points), f"The table is also scaling.txt and scaling.csv, in {folder.path}.")

    if gaps:
        print("The same command carries on, and tries again what failed.")
    if verdict.differences:
        return EXIT_DIFFERENT
    return EXIT_FAILED if any(state == "Failed" for state, _ in gaps) else EXIT_PENDING if gaps else 0
