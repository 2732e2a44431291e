"""The parking protocol, under every interleaving that spin can reach."""

import shutil

import pytest
from harness import FULL, ROOT, execute

FAULTS = [
    "NO_LOOK_BEFORE_SLEEP",
    "NO_LOOK_AFTER_FINDING",
    "LOOK_BEFORE_PREPARING",
    "WAKE_BEFORE_PUBLISHING",
    "NO_WAKE_FROM_WORKERS",
]


def check(workers, sent, spawns, fault="0"):
    shutil.copy(ROOT / "tests/spin/parking.pml", ".")
    sizes = [f"-DWORKERS={workers}", f"-DSENT={sent}", f"-DSPAWNS={spawns}", f"-DFAULT={fault}"]
    execute(["spin", *sizes, "-a", "parking.pml"])
    execute(["cc", "-O1", "-w", "-DSAFETY", "-DMEMLIM=8192", "-o", "pan", "pan.c"])
    return execute(["./pan", "-m100000", "-n", "-w24"]).stdout


@pytest.mark.parametrize(
    ("workers", "sent", "spawns"), [(1, 3, 3), (2, 3, 3), (3, 1, 0), (3, 3, 0), (3, 2, 1)] if FULL else [(2, 3, 3)]
)
def test_no_task_waits_while_a_worker_sleeps(workers, sent, spawns):
    verdict = check(workers, sent, spawns)
    assert "errors: 0" in verdict
    assert "Search not completed" not in verdict
    assert "depth too small" not in verdict


@pytest.mark.parametrize("fault", FAULTS if FULL else FAULTS[:1])
def test_breaking_any_rule_strands_a_task(fault):
    assert "assertion violated ((waiting==0)||(asleep==0))" in check(2, 2, 1, fault)
