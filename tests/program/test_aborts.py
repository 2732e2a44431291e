"""Kernels that end the whole process: a model's bad index, at which PoCL segfaults, and an abort() such as ROCm's."""

import os
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ENDLESS,
    FULL,
    PATIENCE_S,
    done_so_far,
    drove,
    errors,
    files_here,
    full_only,
    notes,
    preload,
    read,
    run,
    running,
    wait_until,
    wait_until_gone,
)

STRAY = """#define ABOUT "Writes far out of bounds, but only on a device"
#define BOUNDARY TORUS
#define REACH 1
#define GRID_SIZE 8
#define FIELDS FIELD(int, level, "")
#define PARAMS INTEGER(which, 0, 0, 100000, "Which config") INTEGER(every, 5, 1, 100, "One in so many strays")
#define STATS STAT(level, "Level", "Summed")
#include "drove/grid.h"
RULE void initial_cell(const Params *p, Cell *cell, Run *run) { cell->level = draw_bernoulli(run, 0, 0.5); }
RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->level += p->which + NEAR(run, level, 1, 0) % 3;
#ifdef __OPENCL_VERSION__
    if (p->which % p->every == p->every - 1)
        *(volatile __global int *)(ulong)(8 * p->every) = 1;
#endif
}
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums) { sums->level = cell->level; }
"""
SWEEP = "probe --steps 3 --reps 300"
MARKER = Path("out.h5.crashed")
OK, GPU_ERROR = 1, 4
ON_CPU, ON_DEVICE = 1, 2
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def aborting(at):
    return preload("aborting_opencl", ABORT_AT=at)


def job(study, options="--backend opencl"):
    return f"run {study} --out out.h5 --resume {options}"


def crash(line, **how):
    done = drove(line, code=None, **how)
    assert done.returncode not in (0, 1, 2, 3, 75), done.stderr
    assert "--resume finds the runs" in errors(done)[0]
    assert MARKER.exists()
    return done


def blamed_runs(study):
    """Check that all the others have the CPU's results, and that nothing is left beside the file."""
    found, expected = read("out.h5"), run(f"{study} --backend cpu", out="cpu.h5")
    is_blamed = found["status"] == GPU_ERROR
    assert (found["status"][~is_blamed] == OK).all()
    assert (found["seed"] == expected["seed"]).all()
    compared = [name for name in found if "/" not in name and found[name].shape[:2] == is_blamed.shape]
    assert {"digest", "ticks"} < set(compared)
    for name in compared:
        np.testing.assert_array_equal(found[name][~is_blamed], expected[name][~is_blamed], name)
    assert [name for name in files_here() if name.startswith("out.h5")] == ["out.h5"]
    return list(np.flatnonzero(is_blamed))


def stray(configs, every=5):
    Path("stray.c").write_text(STRAY)
    return f"stray.c --steps 4 --vary which=0:{configs - 1}:1 --set every={every}"


def leave_marker():
    """As a job on a full disk would, with nothing in it."""
    drove(job(ENDLESS, "--backend cpu --time-limit 0.01"), code=75)
    MARKER.touch()


def children(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


def is_stepping(process):
    """Whether it has a thread for a device."""
    try:
        return any("drove-device" in comm.read_text() for comm in Path(f"/proc/{process}/task").glob("*/comm"))
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("ranks", [0, pytest.param(2, marks=full_only)])
def test_a_resume_blames_just_the_runs_with_a_bad_index(ranks):
    study = stray(12)
    assert "SIGSEGV while stray ran on " in crash(job(study), ranks=ranks).stderr
    done = drove(job(study), code=3, ranks=ranks)
    assert "the model stray crashed an earlier job, with SIGSEGV on " in done.stderr
    assert blamed_runs(study) == [4, 9]
    assert (read("out.h5")["execution/backend"] == ON_DEVICE).all()
    assert np.isnan(read("out.h5")["Level:final"][4]).all()
    assert "(not a GPU) with signal 11 (Segmentation fault)" in notes()[9]
    if FULL:
        # The marker has gone, and these runs are tried again.
        drove(job(study), code=3, ranks=ranks)
        assert blamed_runs(study) == [4, 9]


@full_only
def test_a_study_in_which_every_other_run_crashes_is_finished_by_the_cores():
    study = stray(2000, every=2)
    crash(job(study))
    assert "16 runs of stray have crashed it" in drove(job(study), code=3).stderr
    blamed = blamed_runs(study)
    assert [run % 2 for run in blamed] == [1] * 16


@full_only
def test_a_search_is_finished_too():
    stray(1)
    Path("search.toml").write_text(
        'model = "stray.c"\nrun = { steps = 4 }\n[search]\nalgorithm = "random"\nmax_evaluations = 24\nbatch_size = 8\n'
        'objective = { column = "Level:final" }\nspace = [{ param = "which", range = { min = 0, max = 1000 } }]\n'
    )
    crash(job("search.toml"))
    drove(job("search.toml"), code=3)
    assert 0 < len(blamed_runs("search.toml")) < 16


def test_a_study_in_which_every_run_aborts_is_finished_by_the_cores():
    line = job(SWEEP, "--backend opencl --pack 2 --concurrent 1")
    assert "SIGABRT while probe ran on " in crash(line, env=aborting(1)).stderr
    assert "16 runs of probe have crashed it" in drove(line, code=3, env=aborting(1)).stderr
    assert len(blamed_runs(SWEEP)) == 16
    assert all("signal 6 (Aborted)" in note for note in notes().values())


def test_two_threads_that_crash_at_once_give_one_error():
    assert len(errors(crash(job(SWEEP), env=aborting(1) | {"ABORT_TWICE": "1"}))) == 1


@pytest.mark.parametrize(("again", "ranks"), [("", 0), pytest.param("--overwrite", 2, marks=full_only)])
def test_an_abort_in_the_trial_run_is_remembered_before_there_is_a_file(again, ranks):
    line = f"run {SWEEP} --out out.h5 --backend opencl {again}"
    crash(line, env=aborting(0), ranks=ranks)
    assert not Path("out.h5").exists()
    done = drove(line, env=aborting(0), ranks=ranks)
    assert "signal 6 (Aborted) before it had passed the trial run" in done.stderr
    assert blamed_runs(SWEEP) == []
    assert (read("out.h5")["execution/backend"] == ON_CPU).all()


def test_ranks_whose_subprocesses_never_crash_give_the_cpus_results():
    crash(job(SWEEP), env=aborting(1))
    assert drove(job(SWEEP), ranks=2).stderr.count("crashed an earlier job") == 1
    assert blamed_runs(SWEEP) == []
    assert (read("out.h5")["execution/backend"] == ON_DEVICE).all()


@full_only
def test_the_cores_finish_once_both_of_two_devices_are_given_up():
    env = aborting(1) | {"PRETEND_GPUS": "01"}
    env["LD_PRELOAD"] += ":" + preload("pretend_gpus")["LD_PRELOAD"]
    line = job(SWEEP, "--backend opencl --pack 2 --concurrent 1")
    crash(line, env=env)
    assert drove(line, code=3, env=env).stderr.count("giving up Pretend GPU") == 2
    assert len(blamed_runs(SWEEP)) == 32


def test_overwriting_with_another_study_removes_the_marker():
    leave_marker()
    done = drove(f"run {ENDLESS} --reps 2 --out out.h5 --overwrite --backend opencl --time-limit 0.01", code=75)
    assert "subprocess" not in done.stderr
    assert not MARKER.exists()


@pytest.mark.parametrize("number", [signal.SIGABRT, pytest.param(signal.SIGKILL, marks=full_only)])
def test_a_signal_from_another_process_leaves_no_marker(number):
    with running(job(ENDLESS)) as process:
        wait_until(process, lambda: is_stepping(process.pid))
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == -number
    assert not MARKER.exists()


@full_only
def test_a_crash_that_a_lane_survives_leaves_no_marker():
    """The device is busy with endless runs all the while."""
    Path("stray.c").write_text(STRAY.replace("#ifdef", "#ifndef").replace("__global int *)(ulong)", "int *)(long)"))
    study = "stray.c --steps 2000000000 --series-every 0 --set every=1 --reps 100000"
    with running(job(study, "--backend both --pack 1 --threads 1 --save-every 0.1")) as process:
        wait_until(process, lambda: Path("out.h5").exists() and done_so_far() > 90000)
        assert is_stepping(process.pid)
    assert "a rule crashed with SIGSEGV" in next(iter(notes().values()))
    assert not MARKER.exists()


@pytest.mark.parametrize(("number", "code"), [(signal.SIGUSR2, 75), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_subprocess_ends_with_its_job_and_no_run_is_blamed(number, code):
    leave_marker()
    with running(job(ENDLESS)) as process:
        wait_until(process, lambda: is_stepping(process.pid) and any(map(is_stepping, children(process))))
        subprocesses = children(process)
        for target in [*subprocesses, process.pid] if code == 75 else [process.pid]:
            os.kill(target, number)
        assert process.wait(PATIENCE_S) == code
    wait_until_gone(subprocesses)
    assert not read("out.h5")["status"].any()
    assert MARKER.exists()


@full_only
def test_the_time_limit_stops_a_job_with_a_subprocess():
    leave_marker()
    assert "in a subprocess" in drove(job(ENDLESS, "--backend opencl --time-limit 0.7"), code=75).stderr
    assert not read("out.h5")["status"].any()


@full_only
def test_a_subprocess_that_hangs_ends_the_job():
    leave_marker()
    env = preload("faulty_opencl", FAULT_STALLS_AT=5, DROVE_DEVICE_TIMEOUT=2)
    assert "has not answered" in errors(drove(job(ENDLESS), code=1, env=env))[0]
