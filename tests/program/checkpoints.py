"""Stopping jobs in the middle of their runs, and looking at the checkpoints that they leave."""

import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

from harness import PATIENCE_S, command, drove, notes

FOLDER = Path("out.h5.checkpoints")
TICK_AT = 40  # past a checkpoint's header
NO_DEVICES = {"OCL_ICD_VENDORS": os.devnull}


def saved_ticks():
    """By the name of each checkpoint, without its ending."""
    ticks = {}
    for path in FOLDER.glob("*.state"):
        try:
            with path.open("rb") as file:
                ticks[path.stem] = struct.unpack("=I", file.read(TICK_AT + 4)[TICK_AT:])[0]
        except (FileNotFoundError, struct.error):
            pass
    return ticks


def complaints(said):
    return [line for line in said.splitlines() if "starts again" in line or "not saved" in line]


def tally(line, **how):
    """The checkpoints that a job says it wrote, and their seconds."""
    end = json.loads(drove(f"{line} --progress json", **how).stdout.splitlines()[-1])
    return end["checkpoints_written"], end["checkpoint_seconds"]


def job(study):
    return f"run {study} --out out.h5 --resume"


def start(line, ranks=0, env=None):
    env = {**os.environ, **({} if "opencl" in line else NO_DEVICES), **(env or {})}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(command(line, ranks), text=True, env=env, **pipes)


def stop_when(condition, line, ranks=0, how=signal.SIGUSR2, env=None):
    """Returns the exit code, which is 0 if the job finished first, and what it printed."""
    deadline = time.monotonic() + PATIENCE_S
    with start(line, ranks, env) as process:
        while process.poll() is None and not condition() and time.monotonic() < deadline:
            time.sleep(0.002)
        process.send_signal(how)
        said = process.communicate(timeout=PATIENCE_S)[1]
    assert time.monotonic() < deadline
    return process.returncode, said


def stop_at_next_checkpoint(study, ranks=0, **how):
    before = saved_ticks().items()
    return stop_when(lambda: saved_ticks().items() - before, f"{job(study)} --save-every 0.01", ranks, **how)


def finish(study, code=0, **how):
    """Returns what the job printed, once its results have proved to be those of reference.h5."""
    said = drove(job(study), code=code, **how).stderr
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
    assert notes() == notes("reference.h5")
    assert not FOLDER.exists()
    return said


def relay(study_of, steps, layouts, how=signal.SIGUSR2, last=""):
    """Hand one run from layout to layout, each of which must take it further. On a machine that is so fast that the run
    ends sooner, it is made longer."""
    for factor in [1, 2, 4, 8, 16, 32, 64, 128]:
        study, reached = study_of(factor * steps), 0
        Path("out.h5").unlink(missing_ok=True)
        for ranks, layout in layouts:
            code, said = stop_at_next_checkpoint(f"{study} {layout}", ranks, how=how)
            if code == 0 or not saved_ticks():
                assert code in (0, 75, -how), said
                break
            assert code == (-how if how == signal.SIGKILL else 75), said
            assert not complaints(said)
            assert saved_ticks()["0-0"] > reached
            reached = saved_ticks()["0-0"]
        else:
            drove(f"run {study} --out reference.h5 --overwrite --backend cpu --threads 1")
            assert not complaints(finish(f"{study} {last}"))
            return
    raise AssertionError(f"the run keeps ending with no checkpoint:\n{said}")
