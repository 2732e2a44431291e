"""OpenCL devices in whole jobs: beside lanes, lost, refused, and with their programs cached."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    BUILD,
    ENDLESS,
    FULL,
    PATIENCE_S,
    ROOT,
    command,
    drove,
    each_rank,
    errors,
    execute,
    export,
    files_here,
    full_only,
    preload,
    read,
    run,
    show,
    size,
    with_environment,
)

SWEEP = f"sir {size(64)} --steps 100 --vary infection_rate=0.1:0.5:0.1 --reps 200 --stop 'Infected <= 200'"
# Enough that lanes cannot finish it while the device is starting.
LARGE = SWEEP.replace("--reps 200", "--reps 2000")
TINY = "probe --steps 3 --reps 2"
KERNELS = {"probe", "reduce", "drove_start_runs", "drove_persistent", "drove_step", "drove_finish"}


def faulty(**settings):
    return preload("faulty_opencl", **{f"FAULT_{name.upper()}": value for name, value in settings.items()})


def assert_as_on_the_cpu(study):
    drove(f"run {study} --out cpu.h5 --backend cpu")
    assert drove("diff cpu.h5 out.h5").stdout.startswith("identical")


def test_both_splits_a_sweep_between_lanes_and_tracks():
    backends = run(f"{LARGE} --backend both")["execution/backend"]
    assert min((backends == 1).sum(), (backends == 2).sum()) >= 50
    assert_as_on_the_cpu(LARGE)


def test_the_cores_carry_on_after_a_lost_device():
    done = drove(f"run {LARGE} --out out.h5 --backend both", env=faulty(lost_at=3))
    assert done.stderr.count("whose runs go back to the pool") == 1
    assert_as_on_the_cpu(LARGE)


def test_another_device_carries_on_after_a_lost_one():
    env = faulty(lost_at=6) | {"PRETEND_GPUS": "01"}
    env["LD_PRELOAD"] += ":" + preload("pretend_gpus")["LD_PRELOAD"]
    done = drove(f"run {SWEEP} --out out.h5 --backend opencl", env=env)
    assert done.stderr.count("on Pretend GPU") == 2
    assert done.stderr.count("going on without Pretend GPU") == 1
    assert_as_on_the_cpu(SWEEP)


@pytest.mark.parametrize("policy", ["async", "sync"])
def test_a_rank_that_loses_its_last_device_hands_its_runs_to_the_others(policy):
    line = f"run {SWEEP} --out out.h5 --policy {policy}"
    unlucky = with_environment(faulty(lost_at=3), command(f"{line} --backend opencl"))
    done = execute(each_rank(command(f"{line} --backend cpu"), unlucky))
    assert "warning: rank 1, on " in done.stderr
    assert_as_on_the_cpu(SWEEP)


def test_with_no_device_left_the_job_stops_and_can_be_resumed():
    line = f"run {SWEEP} --out out.h5 --backend opencl --resume --concurrent 1 --pack 10"
    assert "to carry on" in drove(line, code=75, env=faulty(lost_at=12)).stderr
    assert set(np.unique(read("out.h5")["status"])) == {0, 1}
    drove(line)
    assert_as_on_the_cpu(SWEEP)


@pytest.mark.parametrize("at", [1, 12], ids=["in the trial run", "later"])
def test_a_driver_that_hangs_ends_the_job_and_it_can_be_resumed(at):
    line = f"run {SWEEP} --out out.h5 --backend opencl --resume --concurrent 1 --pack 10 --save-every 0.1"
    done = drove(line, code=1, env=faulty(hangs_at=at) | {"DROVE_DEVICE_TIMEOUT": "2"})
    assert "has not answered for 2" in errors(done)[0]
    drove(line)
    assert_as_on_the_cpu(SWEEP)


def test_a_kernel_that_never_ends_ends_the_job():
    env = faulty(stalls_at=2) | {"DROVE_DEVICE_TIMEOUT": "2"}
    assert "has not answered" in drove(f"run {TINY} --out out.h5 --backend opencl", code=1, env=env).stderr
    env = {"DROVE_DEVICE_TIMEOUT": "soon"}
    assert "DROVE_DEVICE_TIMEOUT must be" in drove(f"run {TINY} --out other.h5", code=2, env=env).stderr


@full_only
def test_neither_a_long_run_nor_an_idle_device_is_taken_for_a_hang():
    env = preload("pretend_gpus", PRETEND_GPUS="01", DROVE_DEVICE_TIMEOUT=15)
    drove(f"run {ENDLESS} --out out.h5 --backend opencl --time-limit 35", code=75, env=env)


def test_a_faulty_run_is_a_gpu_error_with_a_note():
    drove(f"run {TINY} --out out.h5 --backend opencl --pack 1", code=3, env=faulty(fails_at=3))
    assert [row["status"] for row in export("out.h5")] == ["ok", "gpu_error"]
    assert "failed while stepping (OpenCL error -36)" in export("out.h5", "notes")[0]["note"]
    assert show("out.h5")["status"]["gpu_error"] == 1


@pytest.mark.parametrize(
    ("read_number", "word", "reason"),
    [
        (1, 512 * 1, "its integer arithmetic is wrong"),
        (1, 512 * 4 + 100, "it fuses a multiplication with an addition"),
        (1, 512 * 6, "it mishandles subnormal numbers"),
        (2, 0, "a trial run differs"),
        (2, 12, "a trial run differs"),
        (2, 28, "a trial run differs"),
    ],
)
def test_a_device_that_would_change_results_is_refused(read_number, word, reason):
    env = faulty(spoiled_read_at=read_number, spoiled_word=word)
    done = drove(f"run {TINY} --out out.h5 --backend opencl", code=1, env=env)
    assert f"would change results: {reason}" in errors(done)[0]
    assert files_here() == []


def test_auto_goes_on_without_a_gpu_that_is_refused():
    env = faulty(spoiled_read_at=1) | {"PRETEND_GPUS": "0"}
    env["LD_PRELOAD"] += ":" + preload("pretend_gpus")["LD_PRELOAD"]
    assert "going on without a device" in drove(f"run {TINY} --out out.h5", env=env).stderr
    assert (read("out.h5")["execution/backend"] == 1).all()
    shown = drove("devices", env=env)
    assert "refused" in shown.stdout
    assert "would change results" in shown.stderr


def builds(out, cache, ranks=0, **settings):
    env = faulty(tells=1, **settings) | {"DROVE_CACHE_DIR": str(cache)}
    words = with_environment(env, command(f"run {TINY} --out {out} --overwrite --backend opencl"))
    return subprocess.Popen(each_rank(*[words] * ranks) if ranks else words, stderr=subprocess.PIPE, text=True)


def count_builds(*jobs):
    told = "".join(job.communicate(timeout=PATIENCE_S)[1] for job in jobs)
    assert [job.returncode for job in jobs] == [0] * len(jobs), told
    return tuple(told.count(f"built the {program}") for program in ["probe", "kernels", "reducers"])


def test_a_program_is_built_once_for_concurrent_jobs_and_ranks():
    assert count_builds(builds("a.h5", "cache/new", 2), *(builds(f"{at}.h5", "cache/new") for at in "bc")) == (1, 1, 1)
    assert count_builds(builds("out.h5", "cache/new")) == (0, 0, 0)
    assert len(list(Path("cache/new").iterdir())) == 6
    assert_as_on_the_cpu(TINY)


def test_a_bad_cache_costs_only_a_build():
    count_builds(builds("out.h5", "cache"))
    small, middling, large = sorted(Path("cache").glob("*.program"), key=lambda path: path.stat().st_size)
    small.write_bytes(small.read_bytes()[:-1])
    middling.write_bytes(b"")
    spoiled = bytearray(large.read_bytes())
    spoiled[len(spoiled) // 2] ^= 1
    large.write_bytes(spoiled)
    assert count_builds(builds("out.h5", "cache")) == (1, 1, 1)
    assert count_builds(builds("out.h5", "cache")) == (0, 0, 0)
    assert count_builds(builds("out.h5", "cache", refuses_binaries=1)) == (1, 1, 1)
    assert count_builds(builds("out.h5", small)) == (1, 1, 1)
    assert_as_on_the_cpu(TINY)


@pytest.mark.parametrize(
    "model",
    [
        "sir --act seed_outbreak@1 --set initial_infected_pct=0.2 --stop 'Recovered > 2'",
        pytest.param("ising --stop 'Energy > -1.9'", marks=full_only),
        pytest.param("forest_fire", marks=full_only),
        pytest.param("cyclic --act scatter@1", marks=full_only),
    ],
)
def test_a_second_opencl_finds_no_race_or_overrun_in_any_kernel(model):
    """There is so little local memory that the widest grid is launched by the tick."""
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    widths, heights = ("2,18,300", "2,34,2") if model.startswith("ising") else ("1,17,300", "1,34,2")
    study = f"{model} --zip --vary grid_width={widths} --vary grid_height={heights} --steps 3 --reps 2"
    checks = ["--data-races", "--uniform-writes", "--check-api", "--inst-counts", "--log", "found.log"]
    limits = [
        "--local-mem-size",
        {"cyclic": "12288", "ising": "2560"}.get(model.split()[0], "6144"),
        "--max-wgsize",
        "64",
        "--compute-units",
        "16",
    ]
    words = command(f"run {study} --out out.h5 --backend opencl --concurrent 2")
    done = execute(["oclgrind", *checks, *limits, *words], env={"DROVE_CACHE_DIR": "cache"})
    assert "Oclgrind" in done.stderr
    assert "host starts" not in done.stderr
    assert Path("found.log").read_text() == ""
    assert set(re.findall(r"Instructions executed for kernel '(\w+)'", done.stdout)) == KERNELS
    assert_as_on_the_cpu(study)


@pytest.mark.parametrize(
    "study",
    [
        "moss --set grid_width=40 --set grid_height=2 --act sulk@1 --stop 'Level > 0' --warmup 1",
        "moss --vary grid_width=3,5000 --set grid_height=1 --act sulk@1 --stop 'Level > 0' --warmup 1",
        "virus_network --vary num_agents=9,5000 --set keep_rewiring=true --act rewire@1",
        "herd --vary max_agents=200,20000 --act flood@1",
        "herd --vary max_agents=600,20000 --set num_agents=260 --set world_width=1 --set world_height=1",
    ][: None if FULL else 1],
)
def test_a_second_opencl_finds_no_race_or_overrun_in_any_phase(study):
    """Of two runs, the larger is launched by the phase."""
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    checks = ["--data-races", "--uniform-writes", "--check-api", "--log", "found.log", "--max-wgsize", "16"]
    words = command(f"run {study} --steps 2 --out out.h5 --backend opencl --pack 1")
    assert "Oclgrind" in execute(["oclgrind", *checks, "--compute-units", "2", *words]).stderr
    assert Path("found.log").read_text() == ""
    assert_as_on_the_cpu(f"{study} --steps 2")


def test_no_opencl_is_an_error_only_when_it_is_asked_for(tmp_path):
    (tmp_path / "none").mkdir()
    hidden = {"OCL_ICD_VENDORS": os.fspath(tmp_path / "none")}
    assert "no OpenCL device" in drove("run sir --out out.h5 --backend opencl", code=1, env=hidden).stderr
    assert not Path("out.h5").exists()
    assert "rank 0: cpu:" in drove("run sir --steps 1 --out out.h5", env=hidden).stderr
    assert "No OpenCL device was found" in drove("devices", env=hidden).stdout


def test_the_device_check_passes_a_good_device_and_fails_a_bad_one():
    line = [str(BUILD / "check_device"), "0", *(["0.5"] if FULL else ["0.01", "sir"])]
    studies = 15 if FULL else 4
    assert execute(line).stdout.count("identical") == studies
    assert "usage" in execute([*line[:3], "no such study"], code=2).stderr
    # The probe and the trial run come first, and word 0 of a landing is part of its digest.
    spoiled = execute([*line[:2], "0.0001", "sir 64"], code=1, env=faulty(spoiled_read_at=3, spoiled_word=0)).stdout
    assert (spoiled.count("DIFFERENT"), spoiled.count("identical")) == (1, 0)


@full_only
def test_the_device_check_gives_what_a_run_costs_and_labels_a_simulation():
    said = execute([str(BUILD / "check_device"), "--as-h100", "0", "0.004", "sir 64"]).stdout
    assert "SIMULATED" in said
    runs, _, _, _, _, launches, bus_bytes, host_us, pool_us, share, _ = said.splitlines()[-1].split()[2:]
    assert runs == "400"
    assert 0 < float(launches) < 1
    # Three series of 201 doubles, and unused room where runs that began apart share a submission.
    assert 4824 < float(bus_bytes) < 4 * 4824
    assert min(float(host_us), float(pool_us)) > 0
    assert share.endswith("%")


@pytest.mark.parametrize(("private_bytes", "limits"), [(16, [False, True, False]), (999, [False, True, False, False])])
def test_nvidias_compiler_is_held_to_half_occupancy_unless_a_model_is_far_from_fitting(private_bytes, limits):
    env = faulty(is_nvidia=1, private_bytes=private_bytes, tells=1)
    said = drove(f"run {TINY} --out out.h5 --backend opencl", env=env).stderr
    assert ["maxrregcount=64" in options for options in re.findall(r"with options '(.*)'", said)] == limits
    assert_as_on_the_cpu(TINY)


def test_the_device_check_builds_with_nothing_but_opencl():
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["MPI", "HDF5", "PkgConfig", "tomlplusplus"]]
    execute(["cmake", "-S", ROOT, "-B", ".", "-DDROVE_DEVICE_CHECK_ONLY=ON", "-DCMAKE_BUILD_TYPE=None", *absent])
    if FULL:
        execute(["cmake", "--build", ".", "--parallel", "2"])
    libraries = execute(["ldd", "check_device" if FULL else BUILD / "check_device"]).stdout
    assert "libOpenCL" in libraries
    assert not re.search("mpi|hdf5|hwloc|toml", libraries)
