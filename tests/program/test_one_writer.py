"""What befalls a results file while its job runs: other commands, and mv, rm, rsync and cp."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import PATIENCE_S, done_so_far, drove, errors, execute, run, running, show, wait_until

# Each run waits for a file with its replicate's number, so a test says when the next commit has something to save.
SPEC = """model = "command"
run = { steps = 0, replicates = 4 }
[command]
argv = ["sh", "-c", "until [ -e $0/go{replicate} ]; do sleep 0.02; done; echo A; echo {replicate}", "{spec_dir}"]
stats = ["A"]
"""


def release(*replicates):
    for replicate in replicates:
        Path(f"go{replicate}").touch()


@contextmanager
def job_with_one_run_saved(ranks=0):
    Path("spec.toml").write_text(SPEC)
    release(0)
    with running("run spec.toml --threads 1 --save-every 0.05 --out out.h5", ranks) as job:
        wait_until(job, lambda: done_so_far() == 1)
        yield job


@pytest.mark.parametrize(
    ("event", "ranks", "said", "kept"),
    [
        ("mv out.h5 moved.h5", 0, "renamed", "moved.h5"),
        ("rm out.h5; touch out.rescued.h5", 0, "removed", "out.rescued-2.h5"),
        ("cp out.h5 copy; mv copy out.h5", 2, "replaced", "out.rescued.h5"),
    ],
)
def test_a_job_whose_file_loses_its_name_keeps_its_runs_and_says_where(event, ranks, said, kept):
    with job_with_one_run_saved(ranks) as job:
        execute(["sh", "-c", event])
        release(1, 2)
        message = job.communicate(timeout=PATIENCE_S)[1]
    assert job.returncode == 1
    assert re.search(rf"out.h5 was {said} while the job ran; every run so far is in \S*{kept};", message)
    assert show(kept)["done"] >= 2
    release(3)
    drove(f"run spec.toml --out {kept} --resume")
    run("spec.toml", out="reference.h5")
    drove(f"diff reference.h5 {kept}")


@pytest.mark.parametrize("event", ["cp older.h5 out.h5", ": > out.h5"])
def test_a_job_whose_file_is_written_over_stops_writing_it(event):
    with job_with_one_run_saved() as job:
        shutil.copy("out.h5", "older.h5")
        release(1)
        wait_until(job, lambda: done_so_far() == 2)
        execute(["sh", "-c", event])
        release(2, 3)
        message = job.communicate(timeout=PATIENCE_S)[1]
    assert job.returncode == 1
    assert "another program or job wrote to out.h5" in message
    assert Path("out.h5").stat().st_size == 0 or show("out.h5")["done"] == 1


def test_no_command_writes_a_running_jobs_file_by_any_name():
    run("probe --steps 2", out="other.h5")
    drove("model new serial mine")
    with job_with_one_run_saved() as job:
        Path("soft.h5").symlink_to("out.h5")
        for name in ["hard.h5", "mine.bundle", "next.c"]:
            Path(name).hardlink_to("out.h5")
        lines = ["model build mine.c", "model new serial next"]
        for name in ["out.h5", "soft.h5", "hard.h5"]:
            lines += [
                f"replay other.h5 --overwrite --out {name}",
                f"merge other.h5 --overwrite --out {name}",
                f"plot other.h5 --overwrite --out {name}",
                f"show other.h5 --unpack {name}",
            ]
        lines += ["run probe --overwrite --out hard.h5", "run probe --out new.h5 --trace soft.h5"]
        for line in lines:
            assert "another job is writing" in errors(drove(line, code=2))[0], line
        assert "choose another name" in errors(drove("replay other.h5 --overwrite --out out.h5.lock", code=2))[0]
        Path("out.h5.lock").unlink()
        assert "another job is writing" in errors(drove("run spec.toml --resume --out out.h5", code=2))[0]
        release(1, 2, 3)
        assert job.wait(PATIENCE_S) == 0
    assert show("out.h5")["done"] == 4
