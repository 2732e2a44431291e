"""A run's own cores, MPI ranks and GPUs."""

import os
import re
from pathlib import Path

import pytest
import slurm_cluster
from commands import shell
from harness import DROVE, MPIRUN, command, drove, each_rank, errors, execute, full_only, preload, with_environment

# Each process of a run adds a line to that run's file.
CPUS = 'echo $(taskset -pc $$ | sed "s/.*: //") $OMPI_COMM_WORLD_SIZE $SLURMD_NODENAME >> "$1/cpus.$2.log"'
TABLE = '[ "${OMPI_COMM_WORLD_RANK:-0}" != 0 ] || printf "A\\n1\\n"'
BIG_NODE = {"HWLOC_SYNTHETIC": "package:2 core:6 pu:2"}
# The machine that a run's launcher is shown, and the GPUs that the run is.
SEEN = """grep -o 'type="PU" os_index="[0-9]*' $HWLOC_XMLFILE | sed 's/.*"//' | xargs > "$1/seen.$2.log"
env | grep -E '_VISIBLE_DEVICES|ORDINAL' | sort | xargs >> "$1/seen.$2.log"
until [ $(ls "$1"/seen.*.log | wc -l) -ge $AT_ONCE ]; do sleep 0.02; done; echo A; echo 1"""


@pytest.fixture
def two_cores():
    """The first CPUs of two cores."""
    before = os.sched_getaffinity(0)
    cores = {Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text(): cpu for cpu in before}
    if len(cores) < 2:
        pytest.skip("needs two cores")
    return sorted(cores.values())[:2]


def cpus_of(config):
    """The set of CPUs of each process of a run."""
    lists = [line.split()[0] for line in Path(f"cpus.{config}.log").read_text().splitlines()]
    spans = [[list(map(int, span.split("-"))) for span in each.split(",")] for each in lists]
    return [{cpu for span in each for cpu in range(span[0], span[-1] + 1)} for each in spans]


def slots_seen(keys, at_once, words=None, env=None):
    """Have so many runs wait for each other. Returns the CPUs and the variables of each."""
    shell(SEEN, f'{keys}\nenv = {{ AT_ONCE = "{at_once}" }}', configs=at_once)
    for path in Path().glob("seen.*"):
        path.unlink()
    said = execute(words or command("run spec.toml --out out.h5 --overwrite"), env=env).stderr
    seen = [Path(f"seen.{config}.log").read_text().split("\n") for config in range(at_once)]
    counts = re.findall(r"ranks? (\d+)(?:-(\d+), each)?: (\d+) runs? at a time", said)
    assert sum((int(last or first) - int(first) + 1) * int(each) for first, last, each in counts) == at_once
    return sorted((sorted(map(int, cpus.split())), variables) for cpus, variables, _ in seen)


@pytest.mark.usefixtures("two_cores")
@pytest.mark.parametrize(
    "ranks", [pytest.param(0, marks=full_only), 1, 2], ids=["alone", "bound to one core", "two ranks"]
)
def test_each_rank_of_a_run_has_a_core_of_its_own(ranks):
    drove(f"run {shell(f'{CPUS}; {TABLE}', 'ranks = 2', configs=2)} --out out.h5", ranks=ranks)
    for config in range(2):
        first, second = cpus_of(config)
        assert not first & second
    assert Path("cpus.0.log").read_text().split()[1] == "2"


@full_only
@pytest.mark.usefixtures("two_cores")
def test_a_rank_may_have_several_cores_and_another_launcher():
    keys = 'ranks = 1\ncores = 2\nlauncher = ["mpiexec", "-x", "SIZE={ranks}{cores}", "-n", "{ranks}"]'
    drove(f"run {shell(f'{CPUS}; [ $SIZE = 12 ] || exit; {TABLE}', keys)} --out out.h5 --policy sync", ranks=3)
    assert len(cpus_of(0)[0]) >= 2


@pytest.mark.parametrize("options", [pytest.param("-np 1", marks=full_only), "-np 1 --bind-to core", "-np 3"])
def test_an_mpirun_in_the_users_script_stays_on_the_runs_core(two_cores, options):
    Path("rank.sh").write_text(CPUS)
    shell(f'mpirun {options} sh "$1/rank.sh" "$@"; {TABLE}')
    execute(["taskset", "-c", str(two_cores[1]), *command("run spec.toml --out out.h5")])
    assert cpus_of(0) == [{two_cores[1]}] * int(options.split()[1])


def test_a_run_that_is_larger_than_the_node_is_refused():
    said = errors(drove(f"run {shell('true', 'ranks = 4096')} --out out.h5", code=2))[0]
    assert "a run needs 4096 cores" in said
    assert "cannot span nodes" in said
    hidden = {"CUDA_VISIBLE_DEVICES": "3"}
    assert "needs 2 GPUs" in errors(drove(f"run {shell('true', 'gpus = 2')} --out out.h5", code=2, env=hidden))[0]
    assert not Path("out.h5").exists()


@pytest.mark.usefixtures("two_cores")
def test_a_binding_that_was_asked_for_is_kept():
    words = [*MPIRUN, "--bind-to", "core", "-np", "1", *command(f"run {shell('true', 'cores = 2')} --out out.h5")]
    assert "this job has 1 on a node" in execute(words, code=2).stderr


def on_big_node(*variables):
    line = command("run spec.toml --out out.h5 --overwrite")
    return each_rank(*(with_environment({**BIG_NODE, **each}, line) for each in variables))


def test_the_ranks_of_a_node_cut_it_into_slots_that_share_no_core_or_gpu():
    assert slots_seen("cores = 5", 2, on_big_node({}, {}, {})) == [(list(range(10)), ""), (list(range(12, 22)), "")]
    gpus = {"CUDA_VISIBLE_DEVICES": "7,GPU-ab,2,5,9", "GPU_DEVICE_ORDINAL": "0,1,2,3,4", "ROCR_VISIBLE_DEVICES": "8"}
    assert slots_seen("gpus = 2", 2, on_big_node(gpus, gpus)) == [
        (list(range(12)), "CUDA_VISIBLE_DEVICES=7,GPU-ab GPU_DEVICE_ORDINAL=0,1 ROCR_VISIBLE_DEVICES=8"),
        (list(range(12, 24)), "CUDA_VISIBLE_DEVICES=2,5 GPU_DEVICE_ORDINAL=2,3 ROCR_VISIBLE_DEVICES=8"),
    ]
    overlapping = [{"ROCR_VISIBLE_DEVICES": listed} for listed in ["0,1", "1,2"]]
    seen = slots_seen("gpus = 1\ncores = 1", 3, on_big_node(*overlapping))
    assert sorted(variables for _, variables in seen) == [f"ROCR_VISIBLE_DEVICES={gpu}" for gpu in range(3)]


def test_gpus_are_found_by_their_files_and_told_apart_where_each_rank_calls_its_own_0():
    Path("dev").mkdir()
    for gpu in range(3):
        Path(f"dev/nvidia{gpu}").touch()
    seen = slots_seen("gpus = 1", 2, on_big_node(preload("pretend_gpus", PRETEND_GPUS="02")))
    assert [variables for _, variables in seen] == ["CUDA_VISIBLE_DEVICES=0", "CUDA_VISIBLE_DEVICES=1"]
    for visible, at_once in [("12", 2), ("11", 1)]:
        ranks = [preload("pretend_gpus", PRETEND_GPUS=gpu, CUDA_VISIBLE_DEVICES=0) for gpu in visible]
        assert len(slots_seen("gpus = 1", at_once, on_big_node(*ranks))) == at_once


@full_only
@pytest.mark.usefixtures("two_cores")
def test_a_run_stays_on_its_own_node_inside_a_slurm_step():
    if why := slurm_cluster.obstacle():
        (pytest.fail if os.environ.get("DROVE_SLURM") == "need" else pytest.skip)(why)
    wait = 'until [ $(ls "$1"/cpus.*.log | wc -l) -ge 2 ]; do sleep 0.02; done'
    shell(f"{CPUS}; {wait}; {TABLE}", 'ranks = 2\nenv = { OMPI_MCA_oob_tcp_if_include = "lo" }', configs=2)
    with slurm_cluster.started() as slurm:
        slurm.call("srun", "--mpi=pmix", "--nodes=2", DROVE, "run", "spec.toml", "--out", "out.h5", "--threads", 1)
    nodes = [[line.split()[2] for line in Path(f"cpus.{at}.log").read_text().splitlines()] for at in range(2)]
    assert sorted(nodes) == [["n1", "n1"], ["n2", "n2"]]
    assert not set.intersection(*cpus_of(0))
