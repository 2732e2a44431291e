"""A program that saves itself when it is signalled carries on in the next job."""

import signal
import sys
import time
from pathlib import Path

import pytest
from harness import PATIENCE_S, drove, errors, full_only, notes, read, run, running, wait_until

# It waits at each tick for which the spec's folder has a file hold.TICK. Its state is saved only every third tick.
PROGRAM = """
import os, signal, sys, time
from pathlib import Path
home, restart, mode = Path(sys.argv[1]), sys.argv[2] == "1", sys.argv[3]
if os.environ.get("OMPI_COMM_WORLD_RANK", "0") != "0":
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    sys.exit()
assert Path("deck").read_text().strip() == sys.argv[2] and Path("link").exists()
if mode != "deaf":
    signal.signal(signal.SIGUSR1, signal.SIG_IGN if mode == "carries on" else lambda *_: sys.exit(85))
first, value = map(int, Path("saved/state").read_text().split()) if restart else (0, 1)
table = open("table", "w" if mode == "new file" else "a") if "file" in mode else sys.stdout
print("Step Value", file=table, flush=True)
os.makedirs("saved", exist_ok=True)
for tick in range(first, 13):
    if tick % 3 == 0:
        Path("saved/state").write_text(f"{tick} {value}")
    print(tick, value, file=table, flush=True)
    with open(home / "ticks.log", "a") as log:
        print(tick, file=log)
    while (home / f"hold.{tick}").exists():
        (home / f"held.{tick}").touch()
        time.sleep(0.01)
    value = value * 3 % 1009
"""
VALUES = [3**tick % 1009 for tick in range(13)]
SAVED = Path("out.h5.checkpoints")


def prepare(mode, keys="", grace="60s"):
    Path("sim.py").write_text(PROGRAM)
    Path("deck.template").write_text("{restart}")
    Path("link").write_text("1")
    Path("data").write_text("1")
    data = '"{spec_dir}/data"'
    Path("spec.toml").write_text(
        f'model = "command"\nrun.steps = 12\n[command]\nstats = ["Value"]\n{keys}\n'
        f'argv = ["{sys.executable}", "-S", "{{spec_dir}}/sim.py", "{{spec_dir}}", "{{restart}}", "{mode}", {data}]\n'
        f'templates = {{ deck = "deck.template" }}\nlink = ["link"]\n'
        f'checkpoint = {{ signal = "USR1", grace = "{grace}" }}\n'
    )


def stop_at(tick, ranks=0):
    Path(f"hold.{tick}").touch()
    with running("run spec.toml --out out.h5 --resume", ranks) as job:
        wait_until(job, Path(f"held.{tick}").exists)
        job.send_signal(signal.SIGUSR2)
        assert job.wait(PATIENCE_S) == 75
    Path(f"hold.{tick}").unlink()


def finish():
    """Returns the ticks that the program has made in all."""
    drove("run spec.toml --out out.h5 --resume")
    assert read("out.h5")["Value"].ravel().tolist() == VALUES
    assert not SAVED.exists()
    return [int(tick) for tick in Path("ticks.log").read_text().split()]


@pytest.mark.parametrize(
    ("mode", "keys", "grace"),
    [
        ("prints", "", "60s"),
        ("prints", "ranks = 1", "60s"),
        ("carries on", "", "50ms"),
        pytest.param("same file", 'output = "table"', "60s", marks=full_only),
        ("new file", 'output = "table"', "60s"),
    ],
)
def test_a_run_of_three_jobs_is_the_unbroken_one(mode, keys, grace):
    prepare(mode, keys, grace)
    stop_at(4, ranks=2 if mode == "prints" else 0)
    stop_at(10)
    assert finish() == [*range(5), *range(3, 11), *range(9, 13)]
    assert notes() == {}
    run("spec.toml", out="unbroken.h5")
    drove("diff out.h5 unbroken.h5")


@pytest.mark.parametrize("fault", ["damaged", pytest.param("incomplete", marks=full_only), "deaf", "other data"])
def test_a_checkpoint_that_cannot_be_trusted_is_passed_over(fault):
    prepare(fault)
    stop_at(4)
    if fault == "damaged":
        next(SAVED.rglob("state")).write_text("3 5")
    if fault == "incomplete":
        next(SAVED.rglob("stdout")).unlink()
    if fault == "other data":
        Path("data").write_text("2")
    assert finish() == [*range(5), *range(13)]


def test_a_signal_that_the_program_would_not_get_is_refused():
    prepare("prints", "ranks = 2")
    Path("spec.toml").write_text(Path("spec.toml").read_text().replace("USR1", "SIGTERM"))
    assert "passes on only USR1 and USR2" in errors(drove("plan spec.toml", code=2))[0]


def test_the_stop_ahead_of_slurms_limit_allows_for_the_grace():
    prepare("prints", grace="10m")
    env = {"SLURM_JOB_ID": "1", "SLURM_JOB_END_TIME": str(int(time.time()) + 3600)}
    assert "stopping in 48 min" in drove("run spec.toml --out out.h5", env=env).stderr
