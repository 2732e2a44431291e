"""benchmarks/scaling.py reports what the results files hold, carries on, and notices results that differ."""

import csv
import json
import os
import re
import shlex
import statistics
import sys
from pathlib import Path

import pytest
import slurm_cluster
from harness import DROVE, EXAMPLE, FULL, MPIRUN, ROOT, drove, execute, files_here, preload, read, show, size

SCALING = [sys.executable, "-B", str(ROOT / "benchmarks/scaling.py"), "--drove", str(DROVE), "--out", "out"]
SMALL = f"sir {size(16)} --steps 10 --vary infection_rate=0.1,0.2"
TWO_CORES = "--nodes 1 --cores-per-node 2"
THREADS = f"{TWO_CORES} --threads 1,2 --rounds 1"

# This launcher tells the model its layout, and fails while the file broken.THREADS exists.
TELLING = """--launcher 'sh -c "test ! -e broken.{threads} && LAYOUT={ranks}x{threads} exec \\"$@\\"" sh'"""
# On 1x2 alone, one replicate has another value at one tick.
FICKLE = """
model = "command"
run = { steps = 2, replicates = 4 }
measure = { default_reducers = false }
[command]
argv = ["sh", "{spec_dir}/sim.sh", "{replicate}"]
stats = ["Value"]
"""
SIM = 'echo Value; for tick in 0 1 2; do if [ "$LAYOUT $1 $tick" = "1x2 %d %d" ]; then echo 9; else echo 5; fi; done'
FULL_DISK = preload("faulty_writes", FAULT_KIND="full", FAULT_AT=1, FAULT_IN="checkpoints")

full_only = pytest.mark.skipif(not FULL, reason="the benchmark's rarer paths belong to the full tests")


def without_matplotlib():
    Path("hidden").mkdir(exist_ok=True)
    Path("hidden/matplotlib.py").write_text("raise ImportError('hidden')")
    return {"PYTHONPATH": str(Path("hidden").resolve())}


def with_mesa():
    """Workers use the python3 on the PATH."""
    modules = [without_matplotlib()["PYTHONPATH"], str(DROVE.parent / "python")]
    return {"PYTHONPATH": ":".join(modules), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def scaling(line, code=0, plots=False):
    return execute([*SCALING, *shlex.split(line)], code, None if plots else without_matplotlib())


def rows_of(name):
    with Path("out", name).open(newline="") as file:
        return list(csv.DictReader(file))


def points():
    return {(row["kind"], f"{row['ranks']}x{row['threads']}"): row for row in rows_of("scaling.csv")}


def trials_run(done):
    return re.findall(r"^\[\d+/\d+\] (\S+):", done.stderr, re.MULTILINE)


def results_files():
    return sorted(path.name for path in Path("out/results").iterdir())


def write_fickle(replicate, tick):
    Path("my study").mkdir()
    Path("my study/spec.toml").write_text(FICKLE)
    Path("my study/sim.sh").write_text(SIM % (replicate, tick))
    return "'my study/spec.toml'"


def test_ranks_give_the_figures_of_their_files_and_plots():
    launcher = shlex.quote(shlex.join(word for word in MPIRUN if word != "--oversubscribe"))
    line = f"{TWO_CORES} --ranks 1,2 --rounds 1 --replicates 5 --keep --launcher {launcher} -- {SMALL} --reps 99"
    done = scaling(line, plots=True)
    assert "Results: identical in all 3 trials.\n" in done.stdout
    assert done.stdout.startswith(Path("out/scaling.txt").read_text())
    assert {name: int(row["runs"]) for name, row in points().items()} == {
        ("strong", "1x1"): 12,
        ("strong", "2x1"): 12,
        ("weak", "1x1"): 6,
        ("weak", "2x1"): 12,
    }
    assert rows_of("trials.csv")[-1]["hosts"].endswith("(2)")
    assert results_files() == ["reference-3reps.h5", "reference-6reps.h5"]

    row, data = points()["weak", "1x1"], read("out/results/reference-3reps.h5")
    wall, idle, commit = (data[f"execution/ledger_{name}_ms"] for name in ["wall", "idle", "commit"])
    wall, idle, commit = (times[: data["execution/ledger_rows_used"]].sum() / 1e3 for times in [wall, idle, commit])
    written = sum(data[name].nbytes for name in data if "/" not in name and (":" in name or data[name].ndim == 3))
    assert float(row["work_s"]) == pytest.approx(wall)
    assert float(row["idle"]) == pytest.approx(idle / wall)
    assert float(row["commit_overhead"]) == pytest.approx(commit / wall)
    assert float(row["write_mb_s"]) == pytest.approx(written / commit / 1e6)
    assert float(row["startup_s"]) == pytest.approx(float(row["command_s"]) - wall)
    for kind in ["strong", "weak"]:
        assert Path(f"out/{kind}.png").read_bytes().startswith(b"\x89PNG")


def test_rounds_alternate_and_speed_ups_pair_them():
    done = scaling(f"{THREADS} --rounds 3 --launcher none -- {SMALL} --reps 2")
    one_round = ["1x1-2reps", "1x1-1reps", "1x2-2reps"]
    assert trials_run(done) == [f"{name}-round{number}" for number in [1, 2, 3] for name in one_round]
    assert "Plots: skipped, since they need matplotlib" in done.stdout
    assert results_files() == []
    seconds = [float(row["command_s"]) for row in rows_of("trials.csv")]
    for kind, bases, more_work in [("strong", seconds[0::3], 1), ("weak", seconds[1::3], 2)]:
        ratios = [more_work * base / wide for base, wide in zip(bases, seconds[2::3], strict=True)]
        row = points()[kind, "1x2"]
        found = [float(row[name]) for name in ["speedup", "speedup_min", "speedup_max", "efficiency"]]
        median = statistics.median(ratios)
        assert found == pytest.approx([median, min(ratios), max(ratios), median / 2])


def test_a_strong_point_that_differs_is_named_and_kept():
    done = scaling(f"{THREADS} --kind strong {TELLING} -- {write_fickle(3, 1)}", code=1)
    assert re.search(r"RESULTS DIFFER in 1x2-4reps-round1: .* at config 0, replicate 3", done.stdout)
    assert "identical" not in done.stdout
    drove("diff out/results/reference-4reps.h5 out/results/1x2-4reps-round1.h5", code=1)
    scaling("--report", code=1)


@pytest.mark.parametrize(
    ("tick", "cell"),
    [(1, "Value at config 0, replicate 1, tick 1 is 5 in"), pytest.param(2, "digest at", marks=full_only)],
)
def test_a_weak_point_that_differs_in_a_shared_run_is_named(tick, cell):
    done = scaling(f"{THREADS} --kind weak {TELLING} -- {write_fickle(1, tick)}", code=1)
    assert f"RESULTS DIFFER in 1x1 with 2 replicates: {cell}" in done.stdout


@full_only
def test_runs_that_no_other_layout_did_are_not_called_checked():
    done = scaling(f"{THREADS} --kind weak {TELLING} -- {write_fickle(3, 1)}")
    assert "but 2 of the 4 runs were done on only one layout" in done.stdout


def test_the_same_command_does_only_what_failed_and_another_is_refused():
    line = f"{THREADS} {TELLING} -- {SMALL} --reps 2"
    Path("broken.2").touch()
    done = scaling(line, code=3)
    assert "Failed: 1x2-2reps-round1: sh exited 1" in done.stdout
    assert (points()["strong", "1x2"]["rounds"], points()["strong", "1x2"]["speedup"]) == ("0", "")
    before = rows_of("trials.csv")

    assert "a change to --kind and the study;" in scaling(f"--kind weak {line} --seed 1", code=2).stderr
    assert "nosuch" in scaling(f"--overwrite {line} --set nosuch=1", code=2).stderr
    Path("broken.2").unlink()
    assert trials_run(scaling(line)) == ["1x2-2reps-round1"]
    assert rows_of("trials.csv")[:2] == before
    assert trials_run(scaling(line)) == []


@full_only
def test_overwrite_measures_again_and_spares_other_files():
    line = f"{THREADS} --launcher none -- {SMALL}"
    scaling(line)
    Path("out/mine.txt").write_text("kept")
    assert len(trials_run(scaling(f"--overwrite {line}"))) == 3
    assert Path("out/mine.txt").read_text() == "kept"


@full_only
def test_a_lost_reference_is_not_replaced_by_an_unchecked_file():
    line = f"{THREADS} --kind strong {TELLING} -- {SMALL}"
    Path("broken.2").touch()
    scaling(line, code=3)
    Path("broken.2").unlink()
    Path("out/results/reference-1reps.h5").unlink()
    assert re.search(r"Failed: 1x2-1reps-round1: .*reference-1reps.h5", scaling(line, code=3).stdout)


@full_only
def test_a_program_that_changes_midway_is_not_measured():
    Path("drove").write_text(f'#!/bin/sh\ncase "$*" in run*round1*) echo >>"$0";; esac\nexec {DROVE} "$@"\n')
    Path("drove").chmod(0o755)
    line = f"{THREADS} --kind strong --launcher none --drove ./drove -- {SMALL}"
    assert re.search(r"Failed: 1x2-1reps-round1: .*drove has changed", scaling(line, code=3).stdout)
    assert "before a change to the file" in scaling(line, code=2).stderr


@full_only
def test_a_spec_is_run_as_it_is_written_with_its_input():
    Path("start.rle").write_text("x = 3, y = 1\n3o!\n")
    lines = ['model = "game_of_life"', 'inputs = { initial = "start.rle" }', "run = { steps = 3, replicates = 2 }"]
    Path("life.toml").write_text("\n".join([*lines, "set = { grid_width = 8, grid_height = 8 }"]))
    scaling(f"{THREADS} --launcher none --keep life.toml")
    drove("run life.toml --out life.h5")
    drove("diff life.h5 out/results/reference-2reps.h5")
    assert show("out/results/reference-1reps.h5")["runs"] == 1


@full_only
def test_layouts_that_do_not_fit_are_left_out_or_labelled():
    many = os.cpu_count() + 1
    line = f"--nodes 1 --cores-per-node 1 --threads 1,{many} --rounds 1 --kind strong --launcher none -- {SMALL}"
    assert f"Left out, since there are too few cores: 1x{many}." in scaling(line).stdout
    assert list(points()) == [("strong", "1x1")]
    assert re.search(rf"^1x{many} .* oversubscribed$", scaling(f"--overwrite --oversubscribe {line}").stdout, re.M)
    assert [row["oversubscribed"] for row in points().values()] == ["False", "True"]


@full_only
@pytest.mark.parametrize(
    ("machine", "layouts"),
    [
        ("--nodes 1 --cores-per-node 6", "1x1/1 1x2/1 2x1/1 1x4/1 4x1/1 1x6/1 6x1/1"),
        ("--nodes 3 --cores-per-node 4", "1x4/1 4x1/1 2x4/2 8x1/2 3x4/3 12x1/3"),
        (
            "--nodes 4 --cores-per-node 8 --ranks 2,5,9 --threads 2,3 --ranks-per-node 3",
            "2x2/1 2x3/1 5x2/2 5x3/3 9x2/3",
        ),
    ],
)
def test_layouts_fill_nodes_and_weak_points_have_equal_shares(machine, layouts):
    scaling(f"{machine} --rounds 1 --launcher 'false {{ranks}}' -- {SMALL}", code=3)
    weak = [row for row in rows_of("scaling.csv") if row["kind"] == "weak"]
    assert [f"{row['ranks']}x{row['threads']}/{row['nodes']}" for row in weak] == layouts.split()
    assert len({int(row["runs"]) / int(row["workers"]) for row in weak}) == 1


@full_only
def test_a_launcher_that_starts_other_ranks_than_asked_fails_the_point():
    done = scaling(f"{TWO_CORES} --ranks 2 --rounds 1 --launcher 'env RANKS={{ranks}}' -- {SMALL}", code=3)
    assert "the launcher started a job of 1 rank, and not 2" in done.stdout


@full_only
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--ranks 1,0", "'0' is not a whole number above 0"),
        ("--partition big", "--partition needs --slurm"),
        ("--workload python -- sir", "give --workload or a study of your own"),
        ("--report", "holds no scaling benchmark"),
        ("--drove nowhere", "cannot find the program nowhere"),
        (f"{TWO_CORES} --ranks 3", "no layout fits 1 node of 2 cores"),
        (f"{TWO_CORES} --launcher none", "cannot start several ranks"),
        (f"{TWO_CORES} --launcher aprun", "a command with {ranks} in it"),
        (f"-- {EXAMPLE} --threads=2", "--threads=2 cannot be given to Drove"),
        (f"{TWO_CORES} search.toml", "give --kind strong"),
    ],
)
def test_bad_usage_is_refused(line, message):
    Path("search.toml").write_text("""
        model = "ishigami"
        run = { steps = 0 }
        [search]
        algorithm = "random"
        max_evaluations = 4
        objective = { column = "y:final", goal = "minimize" }
        space = [{ param = "x1", range = { min = 0, max = 1 } }]
    """)
    assert message in scaling(line, code=2).stderr


def test_a_folder_of_other_files_is_left_alone():
    Path("out/results").mkdir(parents=True)
    Path("out/results/thesis.h5").write_text("mine")
    assert "holds other files" in scaling(f"--overwrite -- {SMALL}", code=2).stderr
    os.chdir("out")
    assert files_here() == ["results"]
    assert Path("results/thesis.h5").read_text() == "mine"


@full_only
def test_the_built_in_study_is_sized_from_a_probe():
    scaling(f"{THREADS} --launcher none --seconds 0.3")
    plan = json.loads(Path("out/plan.json").read_text())
    assert 0 <= plan["replicates"] - 2 * 0.3 / plan["workload"]["run_s"] < 2


@pytest.mark.parametrize("name", ["sequential", "python", pytest.param("mesa", marks=full_only)])
def test_a_ready_made_workload_gives_the_same_results_on_every_layout(name):
    line = f"{THREADS} --launcher none --replicates 2 --keep --workload"
    done = execute([*SCALING, *shlex.split(line), name], 0, with_mesa())
    assert "Results: identical in all 3 trials.\n" in done.stdout
    assert "checkpoints" not in done.stdout.partition("Strong scaling")[2]
    model = {"sequential": "sugarscape", "python": "epidemic.py:simulate", "mesa": ":BoltzmannWealth"}[name]
    assert model in show("out/results/reference-2reps.h5")["model"]
    assert "before a change to --workload;" in scaling(f"{line} automaton", code=2).stderr


@full_only
def test_checkpoints_are_counted_and_a_trial_without_any_fails():
    line = f"{TWO_CORES} --ranks 2 --rounds 1 --replicates 2 --workload checkpoints"
    assert re.search(r"checkpoints +their time", scaling(line).stdout)
    (trial,) = rows_of("trials.csv")
    assert int(trial["checkpoints"]) >= 2
    share = float(trial["checkpoint_s"]) / (2 * float(trial["work_s"]))
    assert float(points()["strong", "2x1"]["checkpoint_overhead"]) == pytest.approx(share)
    assert share > 0
    full = shlex.join(f"{name}={value}" for name, value in FULL_DISK.items())
    line = f"{TWO_CORES} --threads 1 --rounds 1 --replicates 1 --workload checkpoints --overwrite"
    launcher = shlex.quote(f"env RANKS={{ranks}} {full}")
    assert "no checkpoint was written" in scaling(f"{line} --launcher {launcher}", code=3).stdout


def test_a_spec_finds_its_script_modules_and_data():
    Path("my study/specs").mkdir(parents=True)
    Path("my study/sim.py").write_text("from part import HALF\ndef f(seed): return HALF + int(open('n.txt').read())\n")
    Path("my study/part.py").write_text("HALF = 0.5\n")
    Path("my study/specs/n.txt").write_text("7\n")
    Path("my study/specs/2reps.toml").write_text('model = "../sim.py:f"\nworker = { link = ["n.txt"] }\n')
    assert "identical" in scaling(f"{THREADS} --launcher none --keep --replicates 2 'my study/specs/2reps.toml'").stdout
    assert read("out/results/reference-2reps.h5")["value:final"].tolist() == [[7.5, 7.5]]
    scaling(f"{THREADS} --launcher none --overwrite --kind strong -- {SMALL}")
    assert Path("my study/specs/n.txt").exists()


@pytest.fixture(scope="module")
def cluster():
    if not FULL:
        pytest.skip("Slurm's own waits belong to the full tests")
    if why := slurm_cluster.obstacle():
        (pytest.fail if os.environ.get("DROVE_SLURM") == "need" else pytest.skip)(why)
    with slurm_cluster.started() as started:
        yield started


def on_slurm(cluster, line, code=0):
    return cluster.call(*SCALING, *shlex.split(line), env=without_matplotlib(), code=code)


def jobs_so_far():
    return sorted({json.loads(path.read_text()) for path in Path("out/trials").glob("*.job")}, key=int)


def hosts_of_trials():
    return [len(row["hosts"].split(",")) for row in rows_of("trials.csv")]


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_jobs_wait_in_the_queue_and_are_submitted_again_only_if_they_fail(cluster, launcher):
    nodes = len(slurm_cluster.nodes_within_reach(launcher))
    shape = f"--ranks 1,2 --threads 2 --ranks-per-node {2 // nodes} --rounds 1 --launcher {launcher}"
    line = f"--slurm --partition all --time 7 {shape} -- {SMALL} --reps 2 --no-pin"
    held = f"--no-wait --sbatch='--hold --comment=mine' {line}"
    assert "is PENDING (JobHeld" in on_slurm(cluster, held, code=75)
    narrow, wide = jobs_so_far()
    facts = cluster.facts(wide)
    asked = [facts[name] for name in ["NumTasks", "Task", "TimeLimit", "Comment"]]
    assert (facts["NumNodes"].split("-")[0], asked) == (str(nodes), ["2", "2", "00:07:00", "mine"])
    on_slurm(cluster, held, code=75)
    on_slurm(cluster, f"--overwrite {held}", code=2)
    assert jobs_so_far() == [narrow, wide]

    cluster.call("scancel", wide)
    cluster.call("scontrol", "release", narrow)
    cluster.wait_until(cluster.is_idle)
    assert f"Failed: 2x2-2reps-round1: job {wide} left the queue without starting" in on_slurm(cluster, "--report", 3)
    assert "Results: identical in all 3 trials." in on_slurm(cluster, line)
    assert jobs_so_far() == [narrow, str(int(wide) + 1)]
    assert hosts_of_trials() == [1, 1, nodes]


@pytest.mark.parametrize("name", ["sequential", "python", "checkpoints"])
def test_ready_made_workloads_run_as_jobs(cluster, name):
    line = f"--slurm --launcher srun --ranks 1,2 --ranks-per-node 1 --rounds 1 --replicates 2 --workload {name}"
    assert "Results: identical in all 3 trials." in on_slurm(cluster, line)
    assert hosts_of_trials() == [1, 1, 2]


def test_a_job_that_slurm_refuses_is_reported(cluster):
    printed = on_slurm(cluster, f"--slurm --sbatch=--constraint=nosuch --ranks 1 --rounds 1 -- {SMALL}", code=3)
    assert re.search(r"Failed: 1x1-1reps-round1: sbatch exited 1: .*feature", printed)


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_an_allocation_gives_the_default_layouts(cluster, launcher):
    nodes = len(slurm_cluster.nodes_within_reach(launcher))
    words = [*SCALING, *shlex.split(f"--rounds 1 --kind strong --launcher {launcher} -- {SMALL} --no-pin")]
    allocation = [f"--nodes={nodes}", "--ntasks-per-node=1", "--cpus-per-task=2", "--output=log"]
    cluster.call("sbatch", *allocation, "--wrap", shlex.join(words), env=without_matplotlib())
    cluster.wait_until(cluster.is_idle)
    assert "Results: identical" in Path("log").read_text(), Path("log").read_text()
    layouts = ["1x2", "2x1", "2x2", "4x1"] if nodes == 2 else ["1x1", "1x2", "2x1"]
    assert [layout for _, layout in points()] == layouts
    assert hosts_of_trials()[-1] == nodes
