"""A large new sweep starts its runs before its rows are filled with NaN, and no reader can tell."""

import json
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FULL, command, drove, errors, execute, files_here, preload, read, running, spoiled, wait_until

# 19 MB of series. A run's hashes are never 0, and do not depend on its cost.
STUDY = "chain_load --steps 9999 --reps 120 --backend cpu"
QUICK = f"run {STUDY} --set cost_us=0 --out out.h5"
SLOW = f"run {STUDY} --set cost_us=50 --threads 1 --save-every 0 --out out.h5"


@pytest.fixture
def reference():
    """A file that grows is filled before its runs."""
    drove(f"run {STUDY} --set cost_us=0 --out reference.h5".replace("--reps 120", "--reps 1"))
    drove(f"run {STUDY} --set cost_us=0 --out reference.h5 --resume")
    return read("reference.h5")


def check_file(reference):
    """Returns how many runs are done. A killed job may have written some of a pending one."""
    found = read("out.h5")
    done = found["status"] == 1
    drove("show out.h5")  # which checks the checksums
    for name in ["Hash", "Hash:final"]:
        np.testing.assert_array_equal(found[name][done], reference[name][done])
        assert (np.isnan(found[name]) | (found[name] == reference[name])).all()
    assert np.isin(found["status"], [0, 1]).all()
    return done.sum()


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_finished_file_is_the_same(reference, ranks):
    Path("out.h5").write_text("replaced")
    drove(f"{QUICK} --overwrite", ranks=ranks)
    drove("diff reference.h5 out.h5")
    assert files_here() == ["out.h5", "reference.h5"]


@pytest.mark.parametrize("ranks", [0, 2])
def test_the_file_appears_with_nan_in_every_pending_row(reference, ranks):
    with running(SLOW, ranks) as job:
        wait_until(job, Path("out.h5").exists)
        with h5py.File("out.h5") as file:
            assert file.attrs["pending_series_are_nan"] == 1
            assert np.isnan(file["Hash"][0, 60:]).all()
            assert (file["Hash"][()] != 0).all()
        wait_until(job, lambda: read("out.h5")["status"].any())
        job.send_signal(signal.SIGUSR2)
        assert job.wait() == 75
    assert 0 < check_file(reference) < 120


def test_a_stop_finishes_the_file_and_reserves_its_space(reference):
    drove(f"{SLOW} --time-limit 1ms".replace("--save-every 0", ""), code=75)
    assert check_file(reference) < 120
    assert np.isnan(read("out.h5")["execution/wall_ms"][0, -1])
    assert Path("out.h5").stat().st_blocks * 512 >= Path("out.h5").stat().st_size
    assert files_here() == ["out.h5", "reference.h5"]


def test_a_run_counts_as_saved_only_in_a_file_that_has_its_name(reference):
    with subprocess.Popen(command(f"{SLOW} --quiet --progress json"), stdout=subprocess.PIPE) as job:
        saved = next(count for line in job.stdout if (count := json.loads(line).get("saved")))
        job.kill()
    assert check_file(reference) >= saved


@pytest.mark.parametrize(("kind", "code"), [("kill", -signal.SIGKILL), ("full", 1)])
def test_any_write_may_be_the_last(reference, kind, code):
    """The job stops at once, so its writes are those of the draft, the fill and the end."""
    line = f"{SLOW} --time-limit 1ms"
    told = execute(command(line), 75, preload("faulty_writes", FAULT_KIND="tell")).stdout.split()
    outcomes = set()
    for at in range(len(told) - told.count("sync"), 0, -1 if FULL else -23):
        Path("out.h5").unlink(missing_ok=True)
        done = spoiled(line, kind, at)
        assert (done.returncode, len(errors(done))) in [(code, code == 1), (75, 0)], done.stderr
        assert kind == "kill" or not Path("out.h5.partial").exists()
        outcomes.add(Path("out.h5").exists())
        if Path("out.h5").exists():
            check_file(reference)
    assert outcomes == {False, True}
