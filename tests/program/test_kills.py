"""SIGKILL at seeded moments, while a file is made, filled, enlarged, reopened and merged."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import (
    FULL,
    command,
    drove,
    each_rank,
    errors,
    execute,
    preload,
    read,
    run,
    size,
    spoiled,
    with_environment,
)

STUDY = (
    f"sir {size(512)} --steps 150 --series-every 50 --vary infection_rate=0.2,0.4 "
    "--no-default-reducers --reduce Infected:max"
)
KILLS = int(os.environ.get("DROVE_KILLS", 100 if FULL else 10))


def job(replicates):
    return f"run {STUDY} --reps {replicates} --out out.h5 --resume --save-every 0 --threads 1 --backend cpu"


def check_committed(reference):
    """Returns what is marked done, all of which is right."""
    if not Path("out.h5").exists():
        return set()
    found = read("out.h5")
    done = found["status"] == 1
    for name in ["digest", "seed", "ticks", "Infected:max", "Infected"]:
        np.testing.assert_array_equal(found[name][done], reference[name][:, : done.shape[1]][done])
    assert done.all() or not found["summary/done"]
    return set(zip(*np.nonzero(done), strict=True))


def kill_by_the_clock(line, delay_s):
    """Counted from when it has the lock, since nothing is written before that."""
    with subprocess.Popen(command(line), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not Path("out.h5.lock").exists():
            time.sleep(0.001)
        time.sleep(delay_s)
        process.kill()
    return process.returncode == -signal.SIGKILL


def kill_at_a_write(line, ranks, victim, write):
    words = [command(line)] * ranks
    words[victim] = with_environment(preload("faulty_writes", FAULT_KIND="kill", FAULT_AT=write), words[victim])
    done = execute(each_rank(*words), code=None)
    assert not errors(done)
    return done.returncode != 0


def kill_once(chance, line):
    Path("out.h5.lock").unlink(missing_ok=True)
    Path("out.h5.partial").unlink(missing_ok=True)
    if chance.random() < 0.4:
        return kill_by_the_clock(line, chance.uniform(0, 0.1))
    ranks = chance.randint(1, 3)
    victim = chance.choice([0, ranks - 1])
    return kill_at_a_write(line, ranks, victim, chance.randint(1, 40 if victim else 260))


def test_random_kills_on_changing_ranks_end_as_an_unbroken_job():
    reference = run(f"{STUDY} --reps 6", out="reference.h5")
    chance, moments = random.Random(1), Counter()
    # Where a kill lands depends on the machine's speed, so a small sample may need more to reach every moment.
    while moments.total() < KILLS * (1 if len(moments) == 3 else 10):
        Path("out.h5").unlink(missing_ok=True)
        committed = set()
        for replicates in [3, 6]:
            for _ in range(3):
                if not kill_once(chance, job(replicates)):
                    break
                is_drafting, has_file = Path("out.h5.partial").exists(), Path("out.h5").exists()
                moments["rewriting" if is_drafting and has_file else "running" if has_file else "creating"] += 1
                before, committed = committed, check_committed(reference)
                assert committed >= before
            drove(job(replicates), ranks=chance.randint(0, 3))
            committed = check_committed(reference)
        drove("diff reference.h5 out.h5")
    print(moments)
    assert len(moments) == 3


@pytest.mark.parametrize(("kind", "code"), [("kill", -signal.SIGKILL), ("full", 1)])
def test_any_write_may_be_the_last_while_a_file_grows_and_runs_are_reopened(kind, code):
    reference = run(f"{STUDY} --reps 2", out="reference.h5")
    drove(job(1))
    with h5py.File("out.h5", "r+") as file:
        file["status"][1, 0], file["digest"][1, 0] = 5, 1
    start, shapes = Path("out.h5").read_bytes(), set()
    for at in range(1, 10_000, 1 if FULL else 41):
        Path("out.h5").write_bytes(start)
        if (done := spoiled(job(2), kind, at)).returncode == 0:
            break
        assert (done.returncode, len(errors(done))) == (code, code == 1), done.stderr
        shapes.add(read("out.h5")["status"].shape)
        assert Path("out.h5").read_bytes() == start or (0, 0) in check_committed(reference)
        drove(job(2))
        drove("diff reference.h5 out.h5")
    assert shapes == {(2, 1), (2, 2)}


@pytest.mark.parametrize(("kind", "code"), [("kill", -signal.SIGKILL), ("full", 1)])
def test_a_merge_appears_whole_or_not_at_all(kind, code):
    run(f"{STUDY} --reps 2", out="reference.h5")
    for index in range(2):
        drove(f"run {STUDY} --reps 2 --shard {index}/2 --out s{index}.h5")
    for at in range(1, 10_000, 1 if FULL else 7):
        if (done := spoiled("merge s0.h5 s1.h5 --out out.h5", kind, at)).returncode == 0:
            break
        assert (done.returncode, len(errors(done))) == (code, code == 1), done.stderr
        assert not Path("out.h5").exists()
    assert at > 10
    drove("diff reference.h5 out.h5")
