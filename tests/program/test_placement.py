"""`drove devices`, and the warnings about binding, on a made-up node: two sockets with SMT, and two GPUs on each."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import (
    ENDLESS,
    MPIRUN,
    command,
    drove,
    each_rank,
    execute,
    preload,
    read,
    size,
    wait_until,
    with_environment,
)


def hwloc_object(kind, cpus, nodes, inside="", **more):
    sets = {"cpuset": cpus, "complete_cpuset": cpus, "nodeset": nodes, "complete_nodeset": nodes}
    if kind == "Machine":
        sets |= {"allowed_cpuset": more.pop("allowed"), "allowed_nodeset": nodes}
    facts = {name: hex(mask) for name, mask in sets.items()} | more
    return f'<object type="{kind}" ' + " ".join(f'{name}="{facts[name]}"' for name in facts) + f">{inside}</object>\n"


def gpu(bus):
    return f'<object type="PCIDev" pci_busid="0000:{bus:02x}:00.0" pci_type="0302 [0000:0000] [0000:0000] 00"/>\n'


def socket(number):
    """Four cores, where core n has CPUs n and n + 8. GPU n is on bus n + 1."""
    cpus, nodes = 0x0F0F << 4 * number, 1 << number
    inside = hwloc_object("NUMANode", cpus, nodes, os_index=number, local_memory=1 << 30)
    for core in range(4 * number, 4 * number + 4):
        threads = "".join(hwloc_object("PU", 1 << cpu, nodes, os_index=cpu) for cpu in (core, core + 8))
        inside += hwloc_object("Core", 0x101 << core, nodes, threads, os_index=core)
    return hwloc_object("Package", cpus, nodes, inside + gpu(2 * number + 1) + gpu(2 * number + 2), os_index=number)


def machine(sockets, cpus, allowed, gpus):
    path = Path(f"node{allowed}.xml").resolve()
    whole = hwloc_object("Machine", cpus, 3, sockets, os_index=0, allowed=allowed)
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">\n{whole}</topology>\n')
    return preload("pretend_gpus", PRETEND_GPUS=gpus, HWLOC_XMLFILE=path)


def node(gpus="0123", allowed=0xFFFF):
    """The environment of a rank that sees these GPUs, and whose cgroup allows these CPUs."""
    return machine(socket(0) + socket(1), 0xFFFF, allowed, gpus)


def launch(line, *nodes):
    return execute(each_rank(*(with_environment(env, command(line)) for env in nodes)))


def outcome(*nodes, options=""):
    """Each rank's CPUs, and the buses of its GPUs: negative if they are far from it."""
    ranks = json.loads(launch(f"devices --json {options}", *nodes).stdout)
    used = [[device for device in rank["devices"] if device["is_used"]] for rank in ranks]
    buses = [[int(one["pci"][5:7]) * (1 if one["is_near"] else -1) for one in some] for some in used]
    return [rank["cpus"] for rank in ranks], buses


def test_ranks_get_whole_cores_and_the_nearest_gpus():
    assert outcome(node()) == (["0-15"], [[1, 2, 3, 4]])
    assert outcome(*[node("3210")] * 2) == (["0-3,8-11", "4-7,12-15"], [[2, 1], [4, 3]])
    assert outcome(*[node()] * 8) == ([f"{core},{core + 8}" for core in range(8)], [[1], [2], [], [], [3], [4], [], []])


def test_ranks_stay_inside_their_cgroups_and_the_gpus_that_they_were_shown():
    ranks = node("01", allowed=0xF0F0), node("23", allowed=0x0F0F)
    assert outcome(*ranks) == (["4-7,12-15", "0-3,8-11"], [[-1, -2], [-3, -4]])
    assert outcome(node(allowed=0x3030), node(allowed=0x3F3F)) == (["4-5,12-13", "0-3,8-11"], [[3, 4], [1, 2]])


def test_the_table_lists_each_rank_and_each_gpu_once():
    done = launch("devices", *[node()] * 2)
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[3][2:] == ["0-15", "4-7,12-15", "4", "2", "at", "0000:03:00.0", "(near),", "3", "at", *lines[3][-2:]]
    assert [line[-1] for line in lines if "Pretend" in line] == ["ok"] * 4
    assert done.stderr == ""


def test_gpus_are_shared_only_when_every_rank_must_have_one():
    assert outcome(*[node("0")] * 2, options="--backend both")[1] == [[1], []]
    assert "ranks share a GPU" in launch("devices --backend opencl", *[node("0")] * 2).stderr


def test_a_gpu_is_opened_only_by_the_rank_that_has_it():
    ranks = json.loads(launch("devices --json", *[node("01")] * 2).stdout)
    assert [["check" in device for device in rank["devices"]] for rank in ranks] == [[True, False], [False, True]]


def alike(kind, files, *shown):
    """The addresses of each rank's GPUs, where the driver gives them all the same one."""
    for name in files:
        Path(name).mkdir(parents=True, exist_ok=True)
    ranks = json.loads(launch("devices --json", *(node(gpus) | {"PRETEND_KIND": kind} for gpus in shown)).stdout)
    return [[device["pci"] for device in rank["devices"] if device["is_used"]] for rank in ranks]


def test_amd_gpus_that_differ_only_in_their_pci_domain_are_all_used():
    first, second = ([f"sys/bus/pci/drivers/amdgpu/000{gpu}:01:00.0", f"dev/dri/renderD13{gpu}"] for gpu in (2, 3))
    assert alike("amd", first, "2") == [["0002:01:00.0"]]
    assert alike("amd", second, "2", "3", "3") == [["unknown"], ["unknown"], []]
    assert alike("amd", [], "23", "23") == [["unknown"], ["unknown"]]


def test_slices_of_one_gpu_are_all_used():
    files = [f"dev/nvidia-caps/nvidia-cap1{gpu}" for gpu in (0, 1)]
    assert alike("mig", files, "0", "1", "1") == [["0000:01:00.0"], ["0000:01:00.0"], []]


def test_a_job_runs_as_devices_said():
    study = f"run sir {size(64)} --steps 50 --reps 400"
    done = launch(f"{study} --out out.h5", *[node()] * 2)
    assert "ranks 0-1, each: cpu: 4 pinned threads" in done.stderr
    assert done.stderr.count("on Pretend GPU") == 2
    assert 2 in read("out.h5")["execution/backend"]
    drove(f"{study} --out cpu.h5")
    drove("diff cpu.h5 out.h5")


@pytest.mark.parametrize(
    ("options", "slurm", "advice"),
    [
        ("", {}, "bound to 1 of its 8 cores, so the rest will sit idle; give mpirun --bind-to none"),
        ("", {"SLURM_JOB_CPUS_PER_NODE": "16(x3),8"}, "of its 4 cores, so the rest will sit idle; give mpirun"),
        ("", {"SLURM_JOB_CPUS_PER_NODE": "2"}, None),
        ("--threads 1", {}, None),
    ],
)
def test_a_binding_that_idles_most_of_a_node_gets_a_warning(options, slurm, advice):
    """The binding is real, and hwloc is told to read it into the made-up node."""
    env = node("") | {"HWLOC_THISSYSTEM": "1"} | slurm
    for line in ["devices", "run chain_load --steps 1 --out out.h5 --overwrite"]:
        done = execute(
            [*MPIRUN, "--bind-to", "hwthread", "-np", "1", *with_environment(env, command(f"{line} {options}"))]
        )
        assert advice in done.stderr if advice else "warning" not in done.stderr


def test_a_devices_thread_is_pinned_near_it():
    """Here each of two real CPUs is a socket, and only the second has a GPU."""
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("CPUs 0 and 1 are not both allowed")
    sockets = ""
    for cpu in (0, 1):
        inside = hwloc_object("NUMANode", 1 << cpu, 1 << cpu, os_index=cpu, local_memory=1 << 30)
        inside += hwloc_object("PU", 1 << cpu, 1 << cpu, os_index=cpu)
        sockets += hwloc_object("Package", 1 << cpu, 1 << cpu, inside + gpu(1) * cpu, os_index=cpu)
    env = machine(sockets, 3, 3, "0") | {"HWLOC_THISSYSTEM": "1"}
    words = with_environment(env, command(f"run {ENDLESS} --out out.h5 --backend opencl --quiet"))

    def is_pinned():
        tasks = Path(f"/proc/{job.pid}/task").iterdir()
        return any(
            "drove-device" in (task / "comm").read_text() and os.sched_getaffinity(int(task.name)) == {1}
            for task in tasks
        )

    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as job:
        try:
            wait_until(job, lambda: Path("out.h5").exists() and is_pinned())
            assert os.sched_getaffinity(job.pid) == {0, 1}
        finally:
            job.kill()


def test_reading_the_machine_moves_no_thread_outside_its_grant():
    allowed = os.sched_getaffinity(0)
    if len(allowed) < 2 or execute(["sh", "-c", "strace true"], code=None).returncode:
        pytest.skip("this needs two CPUs, and an strace that is allowed to trace")
    tracing = ["taskset", "-c", str(min(allowed)), "strace", "-f", "-e", "trace=sched_setaffinity"]
    calls = execute([*tracing, *command("load --threads 1 --nodes 10")]).stderr
    assert set(re.findall(r"sched_setaffinity\(\d+, \d+, \[(.*?)\]", calls)) == {str(min(allowed))}


def test_under_srun_the_warning_gives_its_option():
    env = node("", allowed=0x101) | {"SLURM_JOB_CPUS_PER_NODE": "16", "SLURM_STEP_ID": "0"}
    words = ["env", "-u", "OMPI_COMM_WORLD_RANK", *with_environment(env, command("devices"))]
    assert "give srun --cpus-per-task=16" in execute([*MPIRUN, "-np", "1", *words]).stderr


def test_a_rank_that_has_the_whole_node_gets_no_warning():
    assert execute([*MPIRUN, "--bind-to", "none", "-np", "1", *command("devices")]).stderr == ""


V1 = {"cpu/job/cpu.cfs_period_us": "50000", "cpu/cpu.cfs_period_us": "100000", "cpu/cpu.cfs_quota_us": "-1"}


@pytest.mark.parametrize(
    ("groups", "files", "workers"),
    [
        (["0::/"], {"cpu.max": "max 100000"}, [8]),
        (["0::/"], {"cpu.max": "2000000 100000"}, [8]),
        (["0::/a/b"], {"a/cpu.max": "250000 100000", "a/b/cpu.max": "600000 100000"}, [3]),
        (["0::/outside/the/mount"], {"cpu.max": "10000 100000"}, [1]),
        (["3:cpuset:/\n2:cpuacct,cpu:/job\n0::/"], V1 | {"cpu/job/cpu.cfs_quota_us": "100000"}, [2]),
        (["0::/a/b", "0::/a/c"], {"a/cpu.max": "500000 100000"}, [3, 2]),
        (["0::/a/b", "0::/a/c"], {"a/b/cpu.max": "300000 100000", "a/c/cpu.max": "100000 100000"}, [3, 1]),
    ],
)
def test_workers_keep_within_a_quota_of_cpu_time(groups, files, workers):
    mock = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (mock | {f"groups{rank}": lines for rank, lines in enumerate(groups)}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    nodes = [node(gpus="") | {"PRETEND_CGROUPS": f"groups{rank}"} for rank in range(len(groups))]
    line = "devices --json --backend cpu"
    done = launch(line, *nodes) if len(nodes) > 1 else drove(line, env=nodes[0])
    assert [rank["workers"] for rank in json.loads(done.stdout)] == workers
