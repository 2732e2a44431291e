"""Time and memory that would run out are seen coming."""

import os
import subprocess
import time
from pathlib import Path

from harness import ENDLESS, FULL, command, drove, errors, execute, files_here, show, size

JOB = f"run {ENDLESS} --stop 'Clock >= 0' --vary offset=0,-1e12 --out out.h5 --resume"


def with_squeue(says):
    Path("bin").mkdir(exist_ok=True)
    Path("bin/squeue").write_text(f"#!/bin/sh\nprintf '{says}'\n")
    Path("bin/squeue").chmod(0o755)
    return {"SLURM_JOB_ID": "7", "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}


def test_a_time_limit_loses_nothing_and_other_ranks_carry_on():
    study = "chain_load --set cost_us=1000 --steps 1 --reps 2500"
    drove(f"run {study} --out out.h5 --time-limit 1.5 --threads 1", code=75)
    assert 0 < show("out.h5")["done"] < 2500
    drove(f"run {study} --out out.h5 --resume", ranks=2)
    drove(f"run {study} --out reference.h5")
    drove("diff reference.h5 out.h5")


def test_a_job_stops_ahead_of_the_end_that_slurm_gives():
    said = drove(JOB, code=75, env={"SLURM_JOB_ID": "7", "SLURM_JOB_END_TIME": str(int(time.time()) + 4)}).stderr
    assert "ahead of Slurm's limit" in said
    assert "to carry on" in said
    assert show("out.h5")["done"] == 1


def test_squeue_is_asked_about_this_task_alone():
    drove(JOB, code=75, env=with_squeue(r"8 1-00:00:00\n7 0:02\n"))
    quick = "run probe --steps 1 --out quick.h5 --overwrite"
    assert "stopping in 1 h 5" in drove(quick, env=with_squeue(r"7 2:00:00\n")).stderr
    assert "Slurm" not in drove(quick, env=with_squeue(r"7 UNLIMITED\n")).stderr
    assert "Slurm" not in drove(f"{quick} --time-limit 1h", env=with_squeue(r"7 2:00:00\n")).stderr
    assert "Slurm" in drove(f"{quick} --time-limit 3h", env=with_squeue(r"7 2:00:00\n")).stderr
    assert "cannot learn this Slurm job's time limit" in drove(quick, env=with_squeue("")).stderr


def test_too_little_memory_is_found_before_a_file_is_made():
    limited = ["sh", "-c", 'ulimit -d 1500000; exec "$@"', "sh"]
    done = execute([*limited, *command(f"run gray_scott {size(16384)} --backend cpu --out out.h5")], code=1)
    assert "too little memory: a run needs 4.0 GiB" in errors(done)[0]
    assert files_here() == []


def test_jobs_without_a_launcher_share_no_folder():
    Path("blocked").write_text("a file, where a folder could not be made")
    drove("run probe --steps 1 --out out.h5", env={"OMPI_MCA_orte_tmpdir_base": str(Path("blocked").resolve())})


def peak_mib(line):
    timed = ["/usr/bin/time", "-f", "%M", *command(line)]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def test_the_commands_that_read_a_file_stream_it():
    peaks = []
    for configs in [50_000, 5_000_000] if FULL else [50_000, 500_000]:
        study = f"ishigami --steps 0 --reps 2 --vary x1=-3:3 --sample random:{configs} --no-default-reducers"
        for index in range(2):
            drove(f"run {study} --reduce y:final --shard {index}/2 --out s{index}.h5 --overwrite")
        lines = ["merge s0.h5 s1.h5 --out out.h5 --overwrite", "show out.h5", "export out.h5", "diff out.h5 out.h5"]
        peaks.append([peak_mib(line) for line in lines])
    # One column of the larger file is 8 MB or more, and a merge fills two buffers of 4 MiB.
    assert [large - small < limit for small, large, limit in zip(*peaks, [12, 4, 4, 4], strict=True)] == [True] * 4
