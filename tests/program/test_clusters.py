"""What a cluster's file systems and launchers do that this machine's do not; see faulty_mounts.c."""

import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ENDLESS,
    MPIRUN,
    command,
    drove,
    each_rank,
    errors,
    execute,
    files_here,
    preload,
    run,
    running,
    show,
    size,
    wait_until,
    with_environment,
)

STUDY = "probe --steps 2 --reps 9 --backend cpu --threads 1"
JOB = f"run {STUDY} --out out.h5 --resume"


def mounted(habits, line=JOB, **env):
    """Open MPI 5 would warn that /dev/shm is on NFS too, and leave a NUL at the start of Drove's next line."""
    env["OMPI_MCA_shmem_mmap_enable_nfs_warning"] = 0
    return with_environment(preload("faulty_mounts", MOUNT=habits, **env), command(line))


def warnings(done):
    return [line for line in done.stderr.splitlines() if line.startswith("drove: warning: ")]


def test_a_second_job_is_kept_out_where_flock_is_local_to_a_node():
    with running(f"run {ENDLESS} --threads 1 --out out.h5") as job:
        wait_until(job, Path("out.h5").exists)
        assert "another job is writing" in errors(execute(mounted("local_flock"), code=2))[0]


@pytest.mark.parametrize(
    ("habits", "warning"),
    [
        ("local_locks", "locks do not reach other nodes"),
        ("no_locks no_fallocate plain_rename", None),
        ("nfs stale_cache no_fallocate plain_rename", None),
    ],
)
def test_a_job_does_without_what_its_file_system_lacks(habits, warning):
    run(STUDY, out="reference.h5")
    said = warnings(execute([*MPIRUN, "-np", "3", *mounted(habits)]))
    assert [warning in line for line in said] == ([True] if warning else [])
    drove("diff reference.h5 out.h5")


def test_with_no_locks_a_second_job_is_kept_out_by_the_lock_file():
    Path("out.h5.lock").write_text("a token")
    assert "if none is, remove out.h5.lock" in errors(execute(mounted("no_locks"), code=2))[0]
    assert files_here() == ["out.h5.lock"]


def test_on_nfs_only_a_job_of_several_ranks_needs_locks():
    job = mounted("nfs no_locks")
    assert "give each node a --shard" in errors(execute(each_rank(job, job), code=2))[0]
    local = mounted("nfs local_locks")
    assert "NFS whose locks do not reach" in errors(execute(each_rank(local, local), code=2))[0]
    assert files_here() == []
    execute(job)
    assert show("out.h5")["finished"]


def test_on_nfs_each_write_is_synced_since_unlocking_would_hide_its_failure():
    libraries = ":".join(preload(name)["LD_PRELOAD"] for name in ["faulty_mounts", "faulty_writes"])
    job = mounted("nfs", LD_PRELOAD=libraries, FAULT_KIND="tell")
    calls = execute(each_rank(job, mounted("nfs"))).stdout.split("sync", 1)[1].split()
    assert {after for call, after in pairwise(calls) if call != "sync"} == {"sync"}


@pytest.mark.parametrize("io", ["^romio321,romio341", "^romio321,romio341,ompio"], ids=["no_romio", "no_mpi_io"])
def test_a_job_needs_neither_romio_nor_ompio(io):
    run(STUDY, out="reference.h5")
    drove(JOB, ranks=2, env={"OMPI_MCA_io": io})
    drove("diff reference.h5 out.h5")
    assert files_here() == ["out.h5", "reference.h5"]


def test_space_that_cannot_be_reserved_is_not_written_instead():
    if shutil.disk_usage(".").free < 2**31:
        pytest.skip("this needs 2 GiB of disk")
    line = f"run probe {size(1)} --steps 999999 --reps 70 --time-limit 1ms --out out.h5"
    execute(mounted("no_fallocate", line), code=75)
    facts = Path("out.h5").stat()
    assert facts.st_size > 2**30 > 10 * facts.st_blocks * 512


def test_a_quota_that_only_reserving_shows_leaves_no_file():
    assert "quota exceeded" in errors(execute(mounted("over_quota"), code=1))[0]
    assert files_here() == []


def test_a_node_that_cannot_open_the_file_ends_the_job_with_one_message():
    job = each_rank(mounted(""), mounted("read_only"))
    assert errors(execute(job, code=1)) == ["drove: error: on rank 1: cannot write out.h5: Read-only file system"]


@pytest.mark.parametrize("rank", [0, 1])
def test_every_rank_under_another_mpis_launcher_refuses(rank):
    done = drove(JOB, code=1, env={"PMI_RANK": str(rank), "PMI_SIZE": "2"})
    assert "the ranks cannot see each other" in errors(done)[0]
    assert files_here() == []


def test_tasks_that_plain_srun_left_apart_are_told_so():
    tasks = {"SLURM_STEP_NUM_TASKS": "4"}
    assert "each is a job by itself" in warnings(drove(JOB, env=tasks))[0]
    assert warnings(drove(f"{JOB} --shard 1/4 --out shard.h5", env=tasks)) == []


def test_ranks_share_the_summary_of_a_large_study():
    """Rank 0 takes the 291 configs that 2^18 runs hold, and rank 1 the rest."""
    study = "probe --steps 0 --series-every 0 --no-default-reducers --reduce Clock:final --vary offset=1:300:1"
    results = run(f"{study} {size(1)} --reps 900 --backend cpu", ranks=2)
    assert show("out.h5")["finished"]
    assert (results["summary/Clock:final:count"] == 900).all()
    np.testing.assert_array_equal(results["summary/Clock:final:mean"], results["Clock:final"][:, 0])
