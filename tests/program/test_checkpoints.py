"""A run that is longer than its job carries on in the next, wherever that is, and no checkpoint changes a result."""

import os
import random
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import data_models
import h5py
import numpy as np
import pytest
from checkpoints import FOLDER, complaints, finish, job, relay, saved_ticks, stop_at_next_checkpoint, stop_when, tally
from harness import DROVE, FULL, ROOT, drove, errors, full_only, preload, read, run, size, world
from sequential_models import write_model

CPU = [(0, "--threads 1 --isa baseline"), (0, "--threads 2"), (0, "--threads 1")]
DEVICE, RANKS = (0, "--backend opencl --concurrent 1"), (2, "--backend cpu --threads 1")
ON_CORES = [*CPU, RANKS, *CPU, *CPU[1:]]
EVERYWHERE = [CPU[0], DEVICE, CPU[1], RANKS, CPU[2], CPU[1], DEVICE, DEVICE, CPU[0]]

# A study, the ticks of about half a second of it, and an action that fires early and again late.
RUNS = {
    "gossip": ("gossip --set num_agents=6000 --set keep_rewiring=true --stats-every 3", 1000, "forget"),
    "boom": ("boom.c --warmup 3 --stats-every 2 --act sulk@2 --set brood=40", 60000, None),
}
MORE_RUNS = {
    "compartment_sir": ("compartment_sir", 1000000, None),
    "ising": (f"ising {size(258, 130)} --stats-every 3", 10000, None),
    "ising_large": (f"ising {size(600)}", 1000, None),
    "rivals": (f"rivals {size(257, 130)}", 10000, "burn"),
    "moss": (f"moss {size(100, 130)} --stats-every 6", 3000, "stir"),
    "boids": (f"boids {world(700, 300)}", 3000, "randomise_headings"),
    "ants": (f"ants {world(3000, 250)} --stats-every 7", 2000, "reset_colony"),
    "whispers": ("whispers --set num_agents=3000 --set zeal=0.08", 1000, "rouse"),
    "beacons": ("beacons", 20000, None),
    "couriers": ("couriers", 10000, "thin"),
    "ties": ("ties", 10000, "gather"),
    "visitors": ("visitors", 10000, None),
}
RUNS |= MORE_RUNS if FULL else {}


SIR_SPEC = """model = "sir"
[set]
grid_width = 257
grid_height = 330
recovery_rate = 0.0002
infection_rate = 0.001
[run]
steps = {steps}
stop = {{ condition = "Infected <= 0" }}
[[action]]
id = "seed_outbreak"
tick = {late}
[observed]
file = "seen.csv"
match = {{ Infected = "Infected", Susceptible = {{ column = "Infected", of = "change" }} }}
[measure]
series_every = {every}
reducers = [{{ column = "Infected", kinds = ["first>=2000", "argmax", "mean@100..{late}"] }}]
"""


def write_sir(steps, more=""):
    Path("seen.csv").write_text("tick,Infected\n" + "".join(f"{at * steps // 20},{at}\n" for at in range(20)))
    Path("sir.toml").write_text(SIR_SPEC.format(steps=steps, late=steps - 9, every=steps // 100) + more)
    return "sir.toml"


def relay_model(name, layouts):
    if name == "sir":
        relay(write_sir, 20000, layouts)
        return
    study, first_steps, action = RUNS[name]
    write_model("boom")

    def study_of(steps):
        actions = f"--act {action}@5 --act {action}@{steps - 9}" if action else ""
        return f"{study} --steps {steps} --series-every {42 * (steps // 4200 + 1)} {actions}"

    relay(study_of, first_steps, layouts)


@pytest.mark.parametrize("name", ["sir", *RUNS])
def test_a_run_of_ten_jobs_equals_an_unbroken_one(name):
    relay_model(name, ON_CORES if name == "compartment_sir" else EVERYWHERE)


@pytest.mark.parametrize("kind", ["network", "sequential", "automaton"][: 3 if FULL else 1])
def test_data_and_parameters_that_were_set_follow_a_run_to_a_device_and_back(kind):
    def study_of(steps):
        settings = [(2, "rate = 0.5, place = 1"), (steps - 2, "rate = 2")]
        actions = "".join(f'[[action]]\nname = "at{tick}"\ntick = {tick}\nset = {{ {to} }}\n' for tick, to in settings)
        data_models.write_spec(f"[measure]\nseries_every = {steps // 50}\n{actions}", f"steps = {steps}")
        return "mine.toml"

    data_models.write_model(kind)
    relay(study_of, 400000, [CPU[0], DEVICE, CPU[0]])


def test_the_runs_of_a_pack_are_saved_and_end_on_either_side(tmp_path):
    study = write_sir(
        1500, '[[block]]\nfactors = [{ param = "initial_infected_pct", values = [0.01, 0.02, 0.03, 0.04] }]'
    )
    drove(f"run {study} --out reference.h5")
    code, said = stop_at_next_checkpoint(f"{study} --backend opencl --concurrent 1 --pack 3")
    assert (code, sorted(saved_ticks())) == (75, ["0-0", "1-0", "2-0"]), said
    assert "3 runs in progress will carry on from their checkpoints" in said
    stopped = shutil.copytree(".", tmp_path.with_name(f"{tmp_path.name}-stopped"))
    assert not complaints(finish(study))
    shutil.copytree(stopped, ".", dirs_exist_ok=True)
    (FOLDER / "1-0.state").unlink()
    assert not complaints(finish(f"{study} --backend opencl --concurrent 1 --pack 2"))
    assert (read("out.h5")["execution/backend"] == 2).all()


@full_only
def test_a_device_saves_by_age_and_the_host_takes_over_a_run_that_is_too_large_for_its_slot():
    write_model("boom")
    study = "boom.c --steps {0} --series-every 5000 --set brood=20000 --set when={1}"
    relay(lambda steps: study.format(steps, steps - 5), 60000, [DEVICE] * 2, signal.SIGKILL, DEVICE[1])


@full_only
def test_an_automaton_that_the_host_measures_is_saved_on_a_device():
    rules = (ROOT / "kernels/models/sir.c").read_text()
    Path("libm.c").write_text(f"#include <math.h>\n{rules}")
    assert "host starts and measures" in drove("run libm.c --steps 1 --backend opencl --out first.h5").stderr
    study = f"libm.c {SLOW} --set infection_rate=0.001 --series-every 100 --steps"
    relay(lambda steps: f"{study} {steps}", 10000, [DEVICE, CPU[0], DEVICE], last=DEVICE[1])


SLOW = f"{size(256)} --set recovery_rate=0.0002"
SIR = f"sir {SLOW} --set infection_rate=0.001 --series-every 100"
ENDLESS = f"sir {SLOW} --steps 2000000000 --series-every 0 --threads 1"
LONG = f"{SIR} --steps 12000 --threads 1"


def leave_checkpoint(study=LONG):
    code, said = stop_at_next_checkpoint(f"{study} --slow 0:20")
    assert code == 75, said
    return FOLDER / "0-0.state"


def test_snapshots_on_both_sides_of_a_stop_are_kept():
    relay(lambda steps: write_sir(steps, f"snapshots = {{ ticks = [0, 3, {steps // 2}, {steps}] }}"), 10000, CPU)
    assert read("out.h5")["snapshots/taken"].all()


def test_a_stop_saves_a_run_that_is_younger_than_save_every():
    began = []

    def has_worked():
        began.extend([time.monotonic()] if Path("out.h5").exists() else [])
        return began and time.monotonic() > began[0] + wait_s

    wait_s = 0.05
    while not saved_ticks():
        began.clear()
        assert stop_when(has_worked, job(f"{ENDLESS} --save-every 1h"))[0] == 75
        wait_s *= 2
        assert wait_s < 20


def test_a_sequential_run_that_outgrows_its_store_goes_back_to_its_checkpoint():
    write_model("boom")
    relay(
        lambda steps: f"boom.c --steps {steps} --series-every 50 --set brood=20000 --set when={steps - 5}", 30000, CPU
    )


def test_checkpoints_that_are_damaged_or_from_elsewhere_are_passed_over():
    drove(f"run {LONG} --out reference.h5")
    other = leave_checkpoint(f"{LONG} --set initial_infected_pct=0.2").read_bytes()
    Path("out.h5").unlink()
    path = leave_checkpoint()
    whole, results, chance = path.read_bytes(), Path("out.h5").read_bytes(), random.Random(1)

    def flipped(at):
        return whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]

    cases = [(other, "from another study"), (flipped(len(whole) - 20), "damaged")]
    places = [0, 20, 35, 41, len(whole) - 1, *chance.sample(range(len(whole)), 2)]
    cases += [(text, "damaged") for text in [b"", whole[:-9], whole + b"\0", *map(flipped, places)] if FULL]
    for text, why in cases:
        Path("out.h5").write_bytes(results)
        FOLDER.mkdir(exist_ok=True)
        path.write_bytes(text)
        assert why in finish(LONG)


@full_only
def test_a_checkpoint_of_another_build_is_passed_over():
    drove(f"run {LONG} --out reference.h5")
    leave_checkpoint()
    assert "from another build" in finish(LONG, program=DROVE)


def test_a_fresh_job_starts_with_no_checkpoints_and_leaves_other_files():
    path = leave_checkpoint()
    (FOLDER / "notes.txt").write_text("mine")
    (FOLDER / "7-0.partial").write_text("left by a kill")
    (FOLDER / "9-9.folder").mkdir()
    shutil.copy(path, FOLDER / "1-0.state")
    assert not complaints(drove(f"run {SIR} --steps 5 --reps 2 --out out.h5 --overwrite").stderr)
    assert [path.name for path in FOLDER.iterdir()] == ["notes.txt"]


def test_a_study_that_grows_keeps_its_checkpoints():
    study = f"{SIR} --steps 300000 --threads 1 --vary initial_infected_pct=0.01,0.02"
    drove(f"run {study} --reps 2 --out reference.h5")
    code, said = stop_when(lambda: "1-0" in saved_ticks(), f"{job(study)} --save-every 0.01")
    if code == 0:
        pytest.skip("this machine ends the run before its first checkpoint")
    assert list(saved_ticks()) == ["1-0"], said
    assert not complaints(finish(f"{study} --reps 2"))


def test_a_timeout_counts_the_time_of_earlier_jobs():
    study = f"{ENDLESS} --timeout 0.25"
    for _ in range(20):
        if (code := stop_at_next_checkpoint(study)[0]) != 75:
            break
    assert code == 3
    assert read("out.h5")["status"][0, 0] == 5
    assert not FOLDER.exists()


@pytest.mark.parametrize("kind", ["full", "sync"][: 2 if FULL else 1])
def test_a_full_disk_costs_checkpoints_and_no_commit(kind):
    drove(f"run {LONG} --out reference.h5")
    full = preload("faulty_writes", FAULT_KIND=kind, FAULT_AT=1, FAULT_IN="checkpoints")
    said = finish(f"{LONG} --save-every 0 --backend cpu", env=full)
    assert said.count("was not saved, and a stop will cost it its work: No space left on device") == 1


def test_the_last_event_counts_the_checkpoints_that_were_written():
    line = f"run {LONG} --save-every 0 --backend cpu --out out.h5 --overwrite"
    assert min(tally(f"{line} --threads 1", ranks=2)) > 0
    assert tally(line.replace("--save-every 0", "--save-every 1h")) == (0, 0)
    assert tally(line, env=preload("faulty_writes", FAULT_KIND="full", FAULT_AT=1, FAULT_IN="checkpoints"))[0] == 0


def test_a_commit_that_finds_the_disk_full_removes_checkpoints():
    drove(f"run {LONG} --out reference.h5")
    path = leave_checkpoint()
    crowded = preload("faulty_writes", FAULT_KIND="crowded", FAULT_AT=1, FAULT_CROWDER=path.resolve())
    assert "checkpoints are removed to make room" in finish(f"{LONG} --backend cpu", env=crowded)


@pytest.mark.parametrize(
    "study",
    [
        "search.toml",
        pytest.param(f"{SIR} --steps 4000 --reps 3 --shard 1/2", marks=full_only),
    ],
)
def test_other_sorts_of_study_take_up_their_runs(study):
    Path("search.toml").write_text(
        'model = "sir"\n[set]\ngrid_width = 256\ngrid_height = 256\nrecovery_rate = 0.0002\n'
        "[run]\nsteps = 4000\n[search]\n"
        'algorithm = "hill_climb"\nmax_evaluations = 3\nbatch_size = 1\nvalidation_runs = 0\n'
        'objective = { column = "Infected:max" }\n'
        'space = [{ param = "infection_rate", range = { min = 0.001, max = 0.002 } }]\n'
    )
    study += " --threads 1"
    drove(f"run {study} --out reference.h5")
    for _ in range(3):
        code, said = stop_at_next_checkpoint(study)
        assert code in (0, 75), said
        assert not complaints(said)
    assert not complaints(finish(study))


KILLED = f"{SIR} --steps 4000 --reps 3 --threads 1 --backend cpu --save-every 0.01"
KILLS = int(os.environ.get("DROVE_KILLS", 2000 if FULL else 10))


def check_what_a_kill_left(reference, before):
    """Returns each run's progress, which is a tick, or infinite once it is committed. It never falls."""
    if not Path("out.h5").exists():
        return before
    with h5py.File("out.h5") as found:
        done, ticks = found["status"][0] == 1, saved_ticks()
        for name in ["digest", "Infected", "Infected:max"]:
            assert (found[name][0][done] == reference[name][0, done]).all()
    progress = np.where(done, np.inf, [ticks.get(f"0-{replicate}", 0) for replicate in range(len(done))])
    assert (progress >= before).all()
    return progress


def kill_once(chance, moment, line):
    if moment == "clock":
        at = time.monotonic() + chance.uniform(0.02, 0.1)
        return stop_when(lambda: time.monotonic() > at, line, how=signal.SIGKILL)
    write = chance.randint(1, 3 if moment == "checkpoints" else 30)
    fault = preload("faulty_writes", FAULT_KIND="kill", FAULT_AT=write, FAULT_IN=moment)
    return stop_when(lambda: False, line, env=fault)


def test_kills_at_any_moment_or_write_lose_nothing():
    reference, chance, kills, drafts = run(KILLED, out="reference.h5"), random.Random(1), Counter(), 0
    # A run has its first checkpoint after some 40 ms.
    line = f"{job(KILLED)} --slow 0:{max(1, 70 / reference['execution/wall_ms'].min()):.2f}"
    # Where a kill lands depends on the machine's speed, so a small sample may need more to reach a checkpoint.
    while kills.total() < KILLS * (1 if drafts else 10):
        Path("out.h5").unlink(missing_ok=True)
        progress, code = np.zeros(3), None
        while code != 0 and kills.total() < KILLS * (1 if drafts else 10):
            moment = chance.choices(["clock", "checkpoints", "both"], [2, 1, 2])[0]
            code, said = kill_once(chance, moment, line)
            assert code in (0, -signal.SIGKILL), said
            assert not complaints(said)
            kills[moment] += code != 0
            drafts += any(FOLDER.glob("*.partial"))
            progress = check_what_a_kill_left(reference, progress)
        assert code != 0 or (np.isinf(progress).all() and not FOLDER.exists())
    finish(KILLED)
    print(kills, drafts)
    assert drafts


@full_only
@pytest.mark.parametrize(("files", "stride"), [("checkpoints", 1), ("both", 9)])
def test_each_write_may_be_the_last(tmp_path, files, stride):
    """test_kills.py takes every write to the results file."""
    reference = run(LONG, out="reference.h5")
    leave_checkpoint()
    study = f"{LONG} --backend cpu --save-every 0.01"
    stopped = shutil.copytree(".", tmp_path.with_name(f"{tmp_path.name}-stopped"))
    start = check_what_a_kill_left(reference, np.zeros(1))
    for at in range(1, 10_000, stride):
        shutil.copytree(stopped, ".", dirs_exist_ok=True)
        fault = preload("faulty_writes", FAULT_KIND="kill", FAULT_AT=at, FAULT_IN=files)
        if (done := drove(job(study), code=None, env=fault)).returncode == 0:
            break
        assert not errors(done)
        left = check_what_a_kill_left(reference, start)
        assert not complaints(drove(job(study)).stderr)
        assert np.isinf(check_what_a_kill_left(reference, left)).all()
        assert not FOLDER.exists()
    assert at > 2
