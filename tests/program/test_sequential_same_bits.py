"""A sequential model's results are the same wherever it runs, and however much memory it was first given."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import (
    FULL,
    command,
    done_so_far,
    drove,
    each_rank,
    execute,
    notes,
    preload,
    read,
    replayed,
    run,
    running,
    spoiled,
    wait_until,
    with_environment,
)
from sequential_models import assert_same, only_in_full, write_model

CPU, OPENCL = 1, 2
WATCHING = "--warmup 3 --steps 30 --stats-every 2 --act cull@0 --act sulk@2 --act cull@20 --stop 'Gifts > 9000'"
# Pilot runs take the first config, the last, and two evenly between. Those have no brood.
BROODS = "--vary brood=0,9000,0,700,0,5,0"
STUDY = f"boom.c {BROODS} {WATCHING} --reps 3"


@pytest.fixture(autouse=True)
def _boom(_in_empty_folder):
    write_model("boom")


@pytest.mark.parametrize(("ranks", "threads"), [(3, 2), (0, 2), (2, 1), (5, 1)][: 4 if FULL else 1])
def test_ranks_and_threads_change_nothing(ranks, threads):
    results = assert_same(STUDY, f"--backend cpu --threads {threads}", ranks=ranks)
    assert set(results["stop_reason"].flat) == {1, 2}


@only_in_full
@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
def test_instruction_sets_change_nothing(isa):
    if "lacks" in drove(f"plan sir --isa {isa}", code=None).stderr:
        pytest.skip(f"this processor lacks {isa}")
    assert_same(STUDY, f"--backend cpu --isa {isa}")


@pytest.mark.parametrize("when", [17, 0])
def test_a_run_that_is_started_again_equals_one_that_had_room(when):
    """One thread's runs share a store, which keeps the size that the first of them came to need."""
    study = f"boom.c {WATCHING} --set when={when} --backend cpu --threads 1"
    alone = run(f"{study} --set brood=9000", out="alone.h5")
    both = run(f"{study} --vary brood=9000,9000")
    assert alone["Agents:max"].item() > 9000 or when == 0
    for name in ["digest", "ticks", "Gifts", "Gini:mean", "Edges:max"]:
        np.testing.assert_array_equal(both[name][1], alone[name][0], name)
        np.testing.assert_array_equal(both[name][0], alone[name][0], name)
    assert "not in the mood" in notes("alone.h5")[0]
    assert notes()[0] == notes()[1] == notes("alone.h5")[0]


@pytest.mark.parametrize("inputs", ["", "--input table=pace.csv"], ids=["device starts", "host starts"])
@pytest.mark.parametrize("when", [17, 0])
def test_a_run_that_outgrows_its_slot_is_done_again_on_the_host(inputs, when):
    Path("pace.csv").write_text("tick,pace\n2,0.5\n9,3\n")
    results = assert_same(f"{STUDY} {inputs} --set when={when}", "--backend opencl")
    assert results["execution/backend"].tolist() == [[CPU if config in {1, 3} else OPENCL] * 3 for config in range(7)]


@only_in_full
@pytest.mark.parametrize(
    ("layout", "ranks"),
    [("--backend opencl --pack 2 --concurrent 2", 2), ("--backend both", 0), ("--backend opencl", 3)],
)
def test_devices_on_several_ranks_and_beside_threads_change_nothing(layout, ranks):
    assert_same(STUDY, layout, ranks=ranks)


@only_in_full
def test_many_runs_outgrow_their_slots_while_others_are_read_back():
    assert_same("boom.c --vary brood=0,400,0,300,0,5,0 --steps 60 --reps 400", "--backend opencl")


@only_in_full
def test_a_population_that_explodes_fails_alike_on_a_device():
    study = "boom.c --vary doubling=1,0 --set max_agents=300000 --set when=2 --steps 40"
    assert list(assert_same(study, "--backend opencl", code=3)["status"].flat) == [3, 1]


ENDLESS = "boom.c --vary brood=0,700,0,0,0,0,0 --steps 2000000000 --series-every 0 --backend opencl"


def test_a_run_that_is_done_again_still_times_out():
    results = run(f"{ENDLESS} --timeout 0.05", code=3)
    assert (results["status"] == 5).all()
    assert results["execution/backend"][1] == CPU
    assert results["ticks"][1] > 17


def test_a_run_that_is_done_again_does_not_keep_a_job_from_stopping():
    """All the others meet the stop condition at once."""
    study = "boom.c --vary num_agents=30,1,30,30,30,30,30 --zip --vary brood=0,700,0,0,0,0,0 --set when=1"
    options = "--steps 1000000000 --series-every 0 --warmup 5 --stop 'Agents > 20' --save-every 0.05"
    with running(f"run {study} {options} --backend opencl --out out.h5") as job:
        wait_until(job, lambda: done_so_far() == 6)
        job.send_signal(signal.SIGUSR2)
        assert job.wait(60) == 75
    assert list(read("out.h5")["status"].flat) == [1, 0, 1, 1, 1, 1, 1]


@only_in_full
def test_a_second_opencl_finds_no_race_or_overrun():
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    study = "boom.c --vary brood=0,200,0,5,0,0,0 --set num_agents=4 --set when=2 --steps 4 --act cull@1"
    checks = ["--data-races", "--uniform-writes", "--check-api", "--log", "found.log"]
    words = command(f"run {study} --out out.h5 --backend opencl")
    assert "Oclgrind" in execute(["oclgrind", *checks, *words]).stderr
    assert Path("found.log").read_text() == ""
    drove(f"run {study} --out cpu.h5 --backend cpu")
    drove("diff cpu.h5 out.h5")


def test_a_killed_job_resumes_to_the_same_results():
    job = f"run boom.c --vary brood=0,5000 {WATCHING} --out out.h5 --resume --save-every 0 --threads 1 --backend cpu"
    drove(f"{job} --reps 2")
    for write in [30, 200]:
        killed = spoiled(f"{job} --reps 20", "kill", write).returncode == -signal.SIGKILL
        assert write > 30 or (killed and done_so_far() == 4)
    drove(f"{job} --reps 20")
    drove(f"{job.replace('out.h5', 'reference.h5')} --reps 20")
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")


@only_in_full
def test_a_bundle_needs_no_compiler():
    run(STUDY, out="reference.h5")
    drove("model build boom.c")
    Path("boom.c").unlink()
    assert json.loads(drove("models boom.bundle --json").stdout)["kind"] == "sequential"
    for backend in ["cpu", "opencl"]:
        assert_same(
            STUDY.replace("boom.c", "boom.bundle"), f"--backend {backend}", env={"DROVE_CC": "no-such-compiler"}
        )


def test_a_replay_shows_what_the_stats_counted():
    """It outgrows its first store on the way. An edge's ends are places in the frame, and not ids."""
    results, states = replayed("boom.c --set brood=9000 --set when=5 --steps 8 --act cull@2 --backend cpu")
    assert "with the recorded digest" in drove("replay out.h5 --every 3 --trust --out again.h5").stdout
    np.testing.assert_array_equal(read("again.h5")["x"][:3, :12], states["x"][::3, :12])
    assert list(states["world/gifts"]) == list(results["Gifts"].flat)
    assert results["Agents:max"].item() == states["id"].shape[1] == 9011
    for tick, (agents, edges) in enumerate(zip(results["Agents"].flat, results["Edges"].flat, strict=True)):
        ids, wealth, turns = (states[name][tick, : int(agents)] for name in ["id", "wealth", "counts[0]"])
        assert np.isfinite(states["x"][tick]).sum() == agents
        assert np.isfinite(states["edges/weight"][tick]).sum() == edges
        assert (np.diff(ids) > 0).all()
        assert ((ids >= 12) == (wealth < 0)).all()
        assert (turns[ids < 12] == tick).all()
        ends = [states[f"edges/{end}"][tick, : int(edges)] for end in ["from", "to"]]
        assert (ends[0] != ends[1]).all()
        assert (ends[1][ids[ends[0]] >= 12] == 0).all()
        assert (ids[ends[0]] >= 12).sum() == (9000 if tick == 5 else 0)


@pytest.mark.parametrize(
    ("runs", "ranks", "backend"), [(16383, 0, CPU), (16384, 0, OPENCL), (32767, 2, CPU)][: 3 if FULL else 2]
)
def test_a_gpu_is_taken_unasked_only_for_very_many_runs(runs, ranks, backend):
    study = f"run boom.c --set num_agents=1 --steps 1 --series-every 0 --reps {runs} --out out.h5"
    words = with_environment(preload("pretend_gpus", PRETEND_GPUS="0"), command(study))
    said = execute(each_rank(*[words] * ranks) if ranks else words).stderr
    assert ("Pretend GPU" in said) == (backend == OPENCL)
    assert (OPENCL in read("out.h5")["execution/backend"]) == (backend == OPENCL)
