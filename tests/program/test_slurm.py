"""The scripts in jobs/slurm, on a real Slurm, end with the results of an unbroken run."""

import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest
import slurm_cluster
from harness import DROVE, FULL, ROOT, done_so_far, drove, full_only, install, preload, show

SCRIPTS = ROOT / "jobs/slurm"
LAUNCHERS = ["mpirun", "srun"]
RUNS = 12
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}

GRIDS = f"""
model = "sir"
set = {{ grid_width = 32, grid_height = 32 }}
run = {{ steps = 20, replicates = {RUNS} }}
"""

# A run waits while the file hold.REPLICATE exists, so that a test decides where a job is cut off.
HELD = f"""
model = "command"
run = {{ steps = 1, replicates = {RUNS} }}

[command]
argv = ["sh", "-c", '''
  while [ -e "$0/hold.$1" ]; do sleep 0.1; done
  echo Seed; echo $2; [ ! -e "$0/fail.$1" ]''', "{{spec_dir}}", "{{replicate}}", "{{seed32}}"]
stats = ["Seed"]
"""
LAST = RUNS - 1

# A stand-in that starts one rank, passes USR1 on, and dies of USR2.
MPICHS_MPIRUN = """#!/bin/sh
[ "$1" = --version ] && exec echo "HYDRA build details:"
shift 2
"$@" &
trap 'kill -USR1 $!' USR1
wait $! || wait $!
"""

OFF_THE_PATH = {"DROVE": "", "PATH": ":".join(path for path in os.get_exec_path() if not Path(path, "drove").exists())}


def require_slurm():
    if why := slurm_cluster.obstacle():
        (pytest.fail if os.environ.get("DROVE_SLURM") == "need" else pytest.skip)(why)


@pytest.fixture(scope="module")
def _cluster():
    require_slurm()
    with slurm_cluster.started() as cluster:
        yield cluster


@pytest.fixture
def slurm(_cluster):
    yield _cluster
    _cluster.cancel_all()


@pytest.fixture
def installed():
    """The scripts of an installation that has been moved."""
    return install(Path("first place")).rename(Path("second place").resolve()) / "share/drove/jobs/slurm"


def prepare(study):
    Path("my study.toml").write_text(study)
    drove("run 'my study.toml' --out reference.h5 --backend cpu")


def sbatch(slurm, script, arguments, options=(), **env):
    return slurm.call("sbatch", "--parsable", *options, SCRIPTS / script, *arguments, env={"DROVE": DROVE, **env})


def submit(slurm, script, extra="", launcher="mpirun", options=(), **env):
    """Both nodes have this machine's cores, so the workers are few and free to move."""
    arguments = ["my study.toml", "out.h5", *f"--threads 2 --no-pin --save-every 0.05 {extra}".split()]
    if slurm_cluster.nodes_within_reach(launcher) != slurm_cluster.NODES:
        options = [*options, "--nodes=1"]
    return sbatch(slurm, script, arguments, options, DROVE_LAUNCHER=launcher, **env)


def log(job):
    path = Path(f"slurm-{job}.out")
    return path.read_text() if path.exists() else ""


def expect_end(slurm, job, code, restarts=0):
    def is_over():
        facts = slurm.facts(job)
        assert int(facts["Restarts"]) <= restarts, log(job)
        return facts["JobState"] in ENDED

    slurm.wait_until(is_over)
    facts = slurm.facts(job)
    assert (facts["ExitCode"], int(facts["Restarts"])) == (f"{code}:0", restarts), log(job)
    return log(job)


def expect_requeue(slurm, job, restarts=1):
    slurm.wait_until(lambda: slurm.facts(job)["JobState"] in ENDED or int(slurm.facts(job)["Restarts"]) >= restarts)
    assert int(slurm.facts(job)["Restarts"]) == restarts, log(job)


def hold(replicate):
    Path(f"hold.{replicate}").touch()


def release(replicate):
    Path(f"hold.{replicate}").unlink()


def wait_for_runs(slurm, job, ok):
    def is_reached():
        return Path("out.h5").exists() and show("out.h5")["status"]["ok"] == ok

    slurm.wait_until(lambda: slurm.facts(job)["JobState"] in ENDED or is_reached())
    assert is_reached(), log(job)


def stop(slurm, job):
    slurm.call("scancel", "--batch", "--signal=USR2", job)


def check_as_unbroken():
    assert show("out.h5")["finished"]
    drove("diff reference.h5 out.h5")


@pytest.mark.parametrize(("first", "second"), [LAUNCHERS, LAUNCHERS[::-1]])
def test_a_job_on_two_nodes_that_is_cut_off_carries_on_under_the_other_launcher(slurm, first, second):
    prepare(HELD)
    hold(LAST)
    job = submit(slurm, "cpu.sbatch", launcher=first)
    wait_for_runs(slurm, job, RUNS - 1)
    stop(slurm, job)
    said = expect_end(slurm, job, 75)
    assert f"{RUNS - 1} of {RUNS} runs saved" in said
    # A launcher speaks up as it passes a signal on, but for the mpirun of Open MPI 5.
    spoke = set(re.findall("^(mpirun|srun): ", said, re.MULTILINE))
    assert spoke == (set() if slurm_cluster.is_open_mpi_5(first) else {first})
    assert "ahead of Slurm's limit" in said
    release(LAST)
    job = submit(slurm, "cpu.sbatch", launcher=second, DROVE="", PATH=f"{DROVE.parent}:{os.environ['PATH']}")
    assert "resuming with 1 to do" in expect_end(slurm, job, 0)
    check_as_unbroken()
    for launcher, job in zip([first, second], show("out.h5")["jobs"], strict=True):
        assert job["hosts"] == ", ".join(f"{node} (1)" for node in slurm_cluster.nodes_within_reach(launcher))


def test_two_nodes_on_nfs_give_the_results_of_one(slurm):
    prepare(GRIDS)
    job = submit(slurm, "cpu.sbatch", launcher="srun", **preload("faulty_mounts", MOUNT="nfs"))
    assert "NFS" not in expect_end(slurm, job, 0)
    check_as_unbroken()


@pytest.mark.parametrize("step", ["--ntasks=1", "--ntasks=2 --pty"])
def test_a_shell_that_srun_started_needs_no_mpirun(slurm, step):
    Path("typed").write_text(f'[ "$SLURM_PROCID" != 0 ] || "{DROVE}" run sir --steps 1 --backend cpu --out out.h5')
    slurm.call("script", "--quiet", "--return", "--command", f"srun --mpi=none {step} sh typed", "/dev/null")
    assert show("out.h5")["finished"]


def test_srun_takes_the_sites_kind_of_mpi(slurm):
    job = submit(slurm, "cpu.sbatch", launcher="srun", SLURM_MPI_TYPE="cray_or_such")
    assert "cray_or_such" in expect_end(slurm, job, 1)


@pytest.mark.parametrize("script", ["cpu", "gpu", "requeue"] if FULL else ["cpu"])
def test_an_installed_script_finds_its_drove_off_the_path(slurm, installed, script):
    prepare(GRIDS)
    expect_end(slurm, submit(slurm, installed / f"{script}.sbatch", launcher="srun", **OFF_THE_PATH), 0)
    check_as_unbroken()


def test_an_installed_array_and_merge_find_their_drove_and_a_stray_copy_says_how(slurm, installed):
    prepare(GRIDS)
    array = submit(slurm, installed / "array.sbatch", launcher="srun", options=["--array=0-1"], **OFF_THE_PATH)
    merge = sbatch(slurm, installed / "merge.sbatch", ["out.h5"], [f"--dependency=afterok:{array}"], **OFF_THE_PATH)
    copy = Path(shutil.copy(installed / "merge.sbatch", ".")).resolve()
    assert "set DROVE" in expect_end(slurm, sbatch(slurm, copy, ["out.h5"], **OFF_THE_PATH), 2)
    expect_end(slurm, merge, 0)
    check_as_unbroken()


@pytest.mark.parametrize("launcher", LAUNCHERS if FULL else ["srun"])
def test_the_gpu_script_takes_its_gres_and_an_opencl_device_with_pocl_standing_in(slurm, launcher):
    prepare(GRIDS)
    job = submit(slurm, "gpu.sbatch", launcher=launcher)
    expect_end(slurm, job, 0)
    assert "gpu:4" in slurm.facts(job)["TresPerNode"]
    ranks = "ranks 0-1, each" if slurm_cluster.nodes_within_reach(launcher) == slurm_cluster.NODES else "rank 0"
    assert re.match(rf"{ranks}: cpu: .* \+ opencl: ", show("out.h5")["jobs"][0]["devices"])
    check_as_unbroken()


def test_an_array_that_is_cut_off_merges_in_part_and_then_whole(slurm):
    prepare(HELD)
    hold(LAST)
    array = submit(slurm, "array.sbatch", options=["--array=0-2"])
    merge = sbatch(slurm, "merge.sbatch", ["out.h5"], [f"--dependency=afterany:{array}"])
    shards = [Path(f"out.shards/{shard}-of-3.h5") for shard in range(3)]
    slurm.wait_until(lambda: all(map(Path.exists, shards)) and sum(show(shard)["pending"] for shard in shards) == 1)
    held = [show(shard)["pending"] for shard in shards].index(1)
    stop(slurm, f"{array}_{held}")
    expect_end(slurm, merge, 3)
    assert done_so_far() == RUNS - 1
    release(LAST)
    array = submit(slurm, "array.sbatch", launcher="srun", options=[f"--array={held}"], DROVE_SHARDS=3)
    merge = sbatch(slurm, "merge.sbatch", ["out.h5", "--overwrite"], [f"--dependency=afterok:{array}"])
    expect_end(slurm, merge, 0)
    check_as_unbroken()


def test_an_array_that_would_leave_out_a_shard_is_refused(slurm):
    array = submit(slurm, "array.sbatch", options=["--array=1"])
    expect_end(slurm, array, 2)
    assert "Number the tasks from 0" in log(f"{array}_1")


def test_a_turn_that_commits_is_requeued_and_one_that_does_not_gives_up(slurm):
    prepare(HELD)
    hold(LAST)
    job = submit(slurm, "requeue.sbatch")
    wait_for_runs(slurm, job, RUNS - 1)
    stop(slurm, job)
    expect_requeue(slurm, job)
    assert f"Requeueing, with {RUNS - 1} runs done and 1 pending" in log(job)
    # A new job stands in for the next turn, which Slurm would hold back for a while.
    slurm.cancel_all()
    said = expect_end(slurm, submit(slurm, "requeue.sbatch", "--time-limit 0.3", "srun"), 1)
    assert "committed nothing new: Drove stopped before any run finished" in said
    release(LAST)
    expect_end(slurm, submit(slurm, "requeue.sbatch", launcher="srun"), 0)
    check_as_unbroken()


@full_only
def test_a_turn_is_ended_with_the_signal_that_mpichs_mpirun_passes_on(slurm):
    Path("my study.toml").write_text(HELD)
    hold(LAST)
    Path("mpirun").write_text(MPICHS_MPIRUN)
    Path("mpirun").chmod(0o755)
    arguments = ["my study.toml", "out.h5", "--threads", "2", "--save-every", "0.05"]
    job = sbatch(slurm, "requeue.sbatch", arguments, PATH=f"{Path.cwd()}:{os.environ['PATH']}")
    wait_for_runs(slurm, job, RUNS - 1)
    stop(slurm, job)
    expect_requeue(slurm, job)
    assert f"{RUNS - 1} of {RUNS} runs saved" in log(job)


def test_a_turn_that_saves_only_a_checkpoint_is_requeued(slurm):
    Path("my study.toml").write_text(GRIDS.replace("steps = 20", "steps = 2000000000") + "measure.series_every = 0")
    job = submit(slurm, "requeue.sbatch", "--time-limit 2 --backend cpu", "srun")
    expect_requeue(slurm, job)
    assert "Requeueing, with 0 runs done" in log(job)


def test_neither_a_refused_study_nor_failed_runs_are_requeued(slurm):
    assert "my study.toml" in expect_end(slurm, submit(slurm, "requeue.sbatch", launcher="srun"), 2)
    Path("my study.toml").write_text(HELD)
    Path("fail.3").touch()
    assert "1 of 12 runs are not ok" in expect_end(slurm, submit(slurm, "requeue.sbatch", launcher="srun"), 3)


def test_a_turn_that_mends_runs_which_timed_out_has_made_progress(slurm):
    """The file has more runs done before this turn than after it."""
    Path("my study.toml").write_text(HELD)
    hold(LAST - 1)
    hold(LAST)
    drove("run 'my study.toml' --out out.h5 --timeout 0.2", code=3)
    release(LAST - 1)
    job = submit(slurm, "requeue.sbatch", launcher="srun")
    wait_for_runs(slurm, job, RUNS - 1)
    stop(slurm, job)
    expect_requeue(slurm, job)


def test_a_turn_that_fails_before_it_has_a_file_gives_up(slurm):
    Path("my study.toml").write_text(GRIDS)
    Path("no drivers").mkdir()
    job = submit(slurm, "requeue.sbatch", "--backend opencl", "srun", OCL_ICD_VENDORS=Path("no drivers").resolve())
    assert "committed nothing new: Drove failed with exit code 1" in expect_end(slurm, job, 1)


@pytest.mark.parametrize("launcher", LAUNCHERS if FULL else ["srun"])
def test_a_cancelled_job_stays_cancelled_and_keeps_its_commits(slurm, launcher):
    prepare(HELD)
    hold(LAST)
    job = submit(slurm, "requeue.sbatch", launcher=launcher)
    wait_for_runs(slurm, job, RUNS - 1)
    slurm.cancel_all()
    assert (slurm.facts(job)["JobState"], slurm.facts(job)["Restarts"]) == ("CANCELLED", "0")
    assert "Requeueing" not in log(job)
    release(LAST)
    assert "resuming with 1 to do" in drove("run 'my study.toml' --out out.h5 --resume").stderr
    check_as_unbroken()


@full_only
def test_a_job_stops_ahead_of_slurms_limit_and_requeues_itself_until_done(slurm):
    """The first turn ends at the limit, the second on request, and the third with the study."""
    prepare(HELD)
    hold(LAST - 1)
    hold(LAST)
    job = submit(slurm, "requeue.sbatch", "--threads 3", options=["--time=1"])
    expect_requeue(slurm, job)
    assert "DUE TO TIME LIMIT" not in log(job)
    release(LAST - 1)
    wait_for_runs(slurm, job, RUNS - 1)
    stop(slurm, job)
    expect_requeue(slurm, job, restarts=2)
    release(LAST)
    said = expect_end(slurm, job, 0, restarts=2)
    assert "Turn 1 starts with 0 runs done" in said
    assert f"Turn 3 starts with {RUNS - 1} runs done" in said
    check_as_unbroken()


def kill_all(processes):
    """None lives to tell of the others' end."""
    for number in [signal.SIGSTOP, signal.SIGKILL]:
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, number)


def kill_rank(slurm, node):
    kill_all([process for process, name in slurm.processes_on(node).items() if name == str(DROVE)])


def test_a_job_carries_on_after_a_rank_dies(slurm):
    prepare(HELD)
    hold(LAST)
    job = submit(slurm, "cpu.sbatch")
    wait_for_runs(slurm, job, RUNS - 1)
    kill_rank(slurm, slurm_cluster.nodes_within_reach("mpirun")[-1])
    slurm.wait_until(lambda: "Starting it again" in log(job) or slurm.facts(job)["JobState"] in ENDED)
    release(LAST)
    assert "resuming with 1 to do" in expect_end(slurm, job, 0)
    check_as_unbroken()


def test_a_job_whose_ranks_keep_dying_gives_up(slurm):
    Path("my study.toml").write_text(GRIDS)
    Path("drove").write_text(f'#!/bin/sh\n[ "$1" = run ] && kill -KILL $$\nexec "{DROVE}" "$@"\n')
    Path("drove").chmod(0o755)
    said = expect_end(slurm, submit(slurm, "cpu.sbatch", launcher="srun", DROVE=Path("drove").resolve()), 137)
    assert said.count("Starting it again") == 1
    assert "making no progress" in said


@full_only
@pytest.mark.parametrize(("script", "launcher"), [("cpu", "mpirun"), ("requeue", "srun")])
def test_a_job_carries_on_without_a_node_that_dies(script, launcher):
    """In a cluster of its own, since the node stays dead."""
    require_slurm()
    if slurm_cluster.nodes_within_reach(launcher) != slurm_cluster.NODES:
        pytest.skip("this mpirun cannot reach a second node")
    prepare(HELD)
    hold(LAST)
    with slurm_cluster.started() as own:
        job = submit(own, f"{script}.sbatch", launcher=launcher, DROVE_NODE_PATIENCE=3)
        wait_for_runs(own, job, RUNS - 1)
        doomed = own.processes_on("n2")
        assert {"slurmd", str(DROVE)} <= set(doomed.values())
        kill_all(doomed)
        release(LAST)
        if launcher == "mpirun":  # which notices its lost daemon at once
            own.wait_until(lambda: own.facts(job)["JobState"] != "RUNNING")
        # As Slurm does by itself once SlurmdTimeout has passed.
        own.call("scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=lost")
        said = expect_end(own, job, 0)
    assert "n2 did not answer. Starting it again on n1" in said
    assert [each["hosts"] for each in show("out.h5")["jobs"]] == ["n1 (1), n2 (1)", "n1 (1)"]
    check_as_unbroken()
