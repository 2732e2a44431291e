"""A job that is killed, stopped or let down by its machine loses only what it had not committed."""

import os
import re
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import (
    ENDLESS,
    FULL,
    PATIENCE_S,
    command,
    done_so_far,
    drove,
    each_rank,
    errors,
    execute,
    export,
    files_here,
    preload,
    read,
    run,
    running,
    show,
    size,
    wait_until,
    with_environment,
)

# Runs of about 10 ms, so that several commits happen.
STUDY = (
    f"sir {size(512)} --steps 150 --series-every 50 --vary infection_rate=0.2,0.4 --reps 6 "
    "--no-default-reducers --reduce Infected:max"
)
JOB = f"run {STUDY} --out out.h5 --resume --save-every 0 --threads 1 --backend cpu"
# Config 20 would take hours, and the rest stop at once.
STRAGGLER = f"{ENDLESS} --stop 'Clock >= 0' --vary offset=" + ",".join(
    "-1e12" if at == 20 else str(at) for at in range(40)
)


def check_committed(reference):
    """Whatever is marked done is right. Returns how many runs that is."""
    if not Path("out.h5").exists():
        return 0
    found = read("out.h5")
    done = found["status"] == 1
    for name in ["digest", "seed", "ticks", "Infected:max", "Infected", "Recovered"]:
        np.testing.assert_array_equal(found[name][done], reference[name][done])
    if found["summary/done"]:
        np.testing.assert_array_equal(found["summary/Infected:max:sd"], reference["summary/Infected:max:sd"])
    return done.sum()


def check_resume(ranks=0):
    """Only what is pending is run, and the end is that of an unbroken job."""
    before = read("out.h5") if Path("out.h5").exists() else None
    drove(JOB, ranks)
    drove("diff reference.h5 out.h5")
    if before:
        done = before["status"] == 1
        assert (read("out.h5")["execution/wall_ms"][done] == before["execution/wall_ms"][done]).all()
    assert files_here() == ["out.h5", "reference.h5"]
    Path("out.h5").unlink()


def spoiled(kind, at):
    return with_environment(preload("faulty_writes", FAULT_KIND=kind, FAULT_AT=at), command(JOB))


@pytest.mark.parametrize(("kind", "code", "stride"), [("kill", -signal.SIGKILL, 97), ("full", 1, 101), ("sync", 1, 3)])
def test_any_write_may_be_the_last(kind, code, stride):
    reference = run(STUDY, out="reference.h5")
    committed = set()
    for at in range(1, 10_000, 1 if FULL else stride):
        done = execute(spoiled(kind, at), code=None)
        if done.returncode == 0:
            break
        assert done.returncode == code, done.stderr
        assert len(errors(done)) == (code == 1)
        committed.add(check_committed(reference))
        check_resume()
    assert min(committed) == 0 < max(committed)


def test_data_is_synced_before_it_is_marked_done():
    """A kill leaves the page cache, so only the order of the calls shows what a power cut would leave."""
    told = execute(spoiled("tell", 1)).stdout.split()
    with h5py.File("out.h5") as file:
        marks = [file["summary/done"].id.get_offset(), *(file["status"].id.get_offset() + run for run in range(12))]
    order = "".join("s" if call == "sync" else "m" if int(call) in marks else "w" for call in told)
    creation, commits = order.split("s", 1)
    assert "m" in creation
    # The unsealing of the tables, commits, the last one's ledger, the summary, and the seal.
    assert re.fullmatch(r"w+s(w+sm+s){3,}w+sw+smssws", commits), commits


def test_a_write_that_is_taken_in_part_is_finished():
    run(STUDY, out="reference.h5")
    execute(each_rank(spoiled("short", 1), spoiled("short", 1)))
    drove("diff reference.h5 out.h5")


def test_a_read_that_fails_is_an_error_and_never_zeros():
    reference = run(STUDY, out="reference.h5")
    execute(spoiled("sync", 4), code=1)
    start, kept, failures = Path("out.h5").read_bytes(), check_committed(reference), 0
    for at in range(1, 10_000, 1 if FULL else 7):
        Path("out.h5").write_bytes(start)
        done = execute(spoiled("read", at), code=None)
        if done.returncode == 0:
            break
        assert (done.returncode, errors(done)) == (1, ["drove: error: cannot read out.h5: Input/output error"])
        assert check_committed(reference) >= kept > 0
        failures += 1
    assert failures > 1
    drove("diff reference.h5 out.h5")


def test_a_job_changes_nothing_but_raw_data():
    execute(spoiled("sync", 2), code=1)
    before = np.fromfile("out.h5", np.uint8)
    drove(JOB, ranks=2)
    changed = before != np.fromfile("out.h5", np.uint8)
    assert changed.any()
    with h5py.File("out.h5") as file:
        for dataset in (file[name].id for name in read("out.h5")):
            changed[dataset.get_offset() : dataset.get_offset() + dataset.get_storage_size()] = False
        changed[-8 * (file["status"].size + 4) : -16] = False  # checksums
    assert not changed.any()


@pytest.mark.parametrize(("kind", "at", "kept"), [("full", 1, 0), ("sync", 3, 1)])
def test_a_write_error_on_one_rank_ends_them_all_with_one_message(kind, at, kept):
    reference = run(STUDY, out="reference.h5")
    (message,) = errors(execute(each_rank(command(JOB), spoiled(kind, at)), code=1))
    assert "on rank 1: cannot write out.h5: No space left" in message
    assert kept <= check_committed(reference) < 12
    check_resume()


def test_a_note_from_a_commit_that_was_cut_short_is_dropped():
    study = f"run sir {size(2048)} --steps 50 --out out.h5 --resume"
    drove(f"{study} --timeout 1e-9", code=3)
    with h5py.File("out.h5", "r+") as file:
        file["status"][0, 0] = file["summary/done"][()] = 0
    drove(study)
    assert read("out.h5")["execution/note_count"] == 1
    assert export("out.h5", "notes") == []


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGTERM][: 2 if FULL else 1])
def test_a_signal_while_kernels_are_built_stops_the_job(stop, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path_factory.mktemp("cold")))
    monkeypatch.setenv("DROVE_CACHE_DIR", str(tmp_path_factory.mktemp("cold")))
    with running(f"run {ENDLESS} --backend opencl --out out.h5") as job:
        wait_until(job, Path("out.h5.lock").exists)
        job.send_signal(stop)
        assert "stopped" in job.communicate(timeout=PATIENCE_S)[1]
    assert job.returncode == 75
    assert files_here() in ([], ["out.h5"])


@pytest.mark.parametrize(("ranks", "stop"), [(0, signal.SIGINT), (0, signal.SIGTERM), (2, signal.SIGUSR2)])
def test_a_straggler_holds_nothing_back_and_a_signal_stops_it(ranks, stop):
    with running(f"run {STRAGGLER} --out out.h5 --threads 2 --save-every 0.1 --overwrite", ranks) as job:
        wait_until(job, lambda: done_so_far() == 39)
        assert "another job is writing" in drove(f"run {STRAGGLER} --out out.h5 --resume", code=2).stderr
        assert export("out.h5")[20]["status"] == "pending"
        assert np.isnan(read("out.h5")["Clock:final"][20, 0])
        job.send_signal(stop)
        said = job.communicate(timeout=PATIENCE_S)[1]
    assert job.returncode == 75
    assert "39 of 40 runs saved" in said
    assert "--save-every 0.1 --resume\n" in said
    assert "no summary yet" in drove("export out.h5 --table summary", code=2).stderr
    assert "resuming with 1 to do" in drove(f"run {STRAGGLER} --out out.h5 --resume --timeout 0.01", code=3).stderr
    assert show("out.h5")["job_count"] == 2


def test_resuming_a_finished_file_leaves_it_alone():
    drove(JOB)
    before = Path("out.h5").read_bytes()
    assert "already holds all 12 runs" in drove(JOB, ranks=2).stderr
    assert Path("out.h5").read_bytes() == before


def test_resume_notices_a_changed_input_but_not_how_it_was_saved():
    line = "run game_of_life --input initial=start.txt --steps 1 --out out.h5 --resume"
    for text, code in [("010\n011\n", 0), ("0,1,0\r\n0,1,1\r\n", 0), ("010\n110\n", 2)]:
        Path("start.txt").write_text(text)
        done = drove(line, code=code)
    assert "holds a different study: the input initial differs" in done.stderr


def worker_cpus(pid):
    tasks = [task for task in Path(f"/proc/{pid}/task").iterdir() if (task / "comm").read_text() == "drove-worker\n"]
    return [os.sched_getaffinity(int(task.name)) for task in tasks]


def test_workers_are_pinned_apart():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one CPU")
    for option, are_apart in [("", True), ("--no-pin", False)]:
        with running(
            f"run {ENDLESS} --reps 99999 --timeout 0.01 --threads 2 --save-every 0.2 --out out.h5 {option}"
        ) as job:
            wait_until(job, lambda: done_so_far() > 4)
            first, second = worker_cpus(job.pid)
        assert first.isdisjoint(second) == are_apart
        Path("out.h5").unlink()
