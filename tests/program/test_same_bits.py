"""Results are a function of the spec and the model alone."""

from pathlib import Path

import numpy as np
import pytest
from harness import FULL, PLAINER_LIBM, command, drove, each_rank, execute, full_only, run, size

SIZES = "--zip --vary grid_width=1,33,257,2,64 --vary grid_height=1,7,130,65,64"
EVEN_SIZES = "--zip --vary grid_width=2,34,258,2,64 --vary grid_height=2,6,130,66,64"
STUDIES = {
    "sir": f"sir {SIZES} --steps 300 --reps 3 --set initial_infected_pct=0.05 --set recovery_rate=0.2 "
    "--act seed_outbreak@0 --act seed_outbreak@9 --stats-every 2 --series-every 6 --stop 'Infected <= 0'",
    "game_of_life": f"game_of_life {SIZES} --warmup 5 --steps 40 --reps 2 --act clear@20 --act randomise@20",
    "ising": f"ising {EVEN_SIZES} --steps 25 --reps 2 --set temperature=2.5 --independent-seeds",
    "forest_fire": f"forest_fire {SIZES} --steps 900 --reps 3 --stop 'Burning <= 0' --reduce 'Crossed:first>0'",
    "cyclic": f"cyclic {SIZES} --steps 12 --act scatter@3 --act rotate@12",
    "ladder": f"ladder {EVEN_SIZES} --steps 12",
    "rivals": f"rivals {SIZES} --steps 12 --act burn@5",
}
# The largest of each is too large for a device to carry in one launch.
CROWDS = "--zip --vary num_agents=1,33,700,{} --vary world_width=1,7,130,{} --vary world_height=2,9,75,{}"
NETWORKS = (
    "--zip --vary num_agents=1,40,333,6000 --vary network=Random,Geometric,Random,Geometric --vary directed=0,1,1,0"
)
PHASED = {
    "gray_scott": "gray_scott --zip --vary grid_width=1,33,257 --vary grid_height=2,7,130 --steps 30 --reps 2",
    "boids": f"boids {CROWDS.format(8000, 900, 999.5)} --steps 8 --reps 2 --act randomise_headings@4",
    "ants": f"ants {CROWDS.format(3000, 250, 150)} --steps 90 --reps 2 --act reset_colony@9 --stats-every 7",
    "wolf_sheep": f"wolf_sheep {CROWDS.format(3000, 200, 150)} --steps 40 --reps 2 --act cull_wolves@9",
    "virus_network": f"virus_network {NETWORKS} --steps 60 --reps 2 --set virus_spread_chance=0.2 --act rewire@0 "
    "--stop 'Infected > 30'",
    "moss": "moss --zip --vary grid_width=1,33,100 --vary grid_height=2,7,130 --steps 9 --stats-every 4 --act stir@3",
    "herd": f"herd {CROWDS.format(1500, 90, 60)} --set crowd=900 --steps 9 --stats-every 4 --act thin@0 --act flood@0",
    "gossip": f"gossip {NETWORKS} --set keep_rewiring=true --steps 6 --act forget@2 --act rewire@2",
}
STUDIES |= PHASED
SAMPLE = list(STUDIES) if FULL else ["sir"]
# tests/run.sh compiles these for the other instruction sets only under --full.
BASELINE_ONLY = ["ladder", "gossip"]
ON_A_DEVICE = list(STUDIES) if FULL else ["sir", "rivals", "moss", "herd", "gossip"]


def assert_same(study, layout, ranks=0, **how):
    if not Path("reference.h5").exists():
        drove(f"run {study} --out reference.h5 --backend cpu --threads 1 --isa baseline")
    results = run(f"{study} {layout}", ranks=ranks, **how)
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
    assert (results["status"] == 1).all()
    return results


@pytest.mark.parametrize("model", SAMPLE)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_ranks_and_threads_change_nothing(model, ranks, threads):
    results = assert_same(STUDIES[model], f"--backend cpu --threads {threads}", ranks)
    assert len(np.unique(results["execution/rank"])) >= min(ranks, 3)


@pytest.mark.parametrize("isa", ["avx2", "avx512"])
@pytest.mark.parametrize("model", [model for model in STUDIES if FULL or model not in BASELINE_ONLY])
def test_instruction_sets_change_nothing(model, isa):
    if "lacks" in drove(f"plan sir --isa {isa}", code=None).stderr:
        pytest.skip(f"this processor lacks {isa}")
    assert_same(STUDIES[model], f"--backend cpu --isa {isa}")


@pytest.mark.parametrize("model", ON_A_DEVICE)
def test_opencl_changes_nothing(model):
    assert (assert_same(STUDIES[model], "--backend opencl")["execution/backend"] == 2).all()


@pytest.mark.parametrize("model", PHASED if FULL else ["wolf_sheep", "moss", "gossip"])
def test_grids_agents_and_networks_are_the_same_on_several_ranks(model):
    assert_same(PHASED[model], "--backend cpu --threads 2", ranks=3)


@pytest.mark.parametrize("ranks", [1, 2, 5] if FULL else [2])
def test_boids_meet_their_neighbours_in_one_order_on_any_ranks(ranks):
    assert_same(PHASED["boids"], "--backend cpu", ranks)


def test_devices_on_several_ranks_and_beside_lanes_change_nothing():
    assert_same(STUDIES["sir"], "--backend opencl --concurrent 1", ranks=3)
    assert_same(STUDIES["sir"], "--backend both")


@pytest.mark.parametrize(("width", "height"), [(1, 1), (33, 7), (257, 130)])
def test_fewer_runs_than_ranks(width, height):
    assert_same(f"sir {size(width, height)} --steps 20 --reps 2 --set initial_infected_pct=0.3", "", ranks=5)


def test_ranks_may_differ_in_how_they_work():
    study = f"run {STUDIES['sir']} --out out.h5"
    drove(f"run {STUDIES['sir']} --out reference.h5")
    first, second = command(f"{study} --backend opencl"), command(f"{study} --isa baseline --threads 2")
    done = execute(each_rank(first, second))
    assert "rank 0: opencl" in done.stderr
    assert "rank 1: cpu: 2 pinned threads, baseline" in done.stderr
    drove("diff reference.h5 out.h5")


def test_the_c_library_does_not_matter():
    study = f"ising {size(8)} --steps 5 --reps 3 --sample lhs:200 --vary temperature=1:4"
    assert_same(study, "", env=PLAINER_LIBM)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_watching_does_not_change_a_run(backend):
    study = f"sir {size(40)} --reps 2 --act seed_outbreak@7 --backend {backend}"
    watching = ["--steps 30", "--steps 30 --stats-every 7", "--warmup 29 --steps 1 --series-every 0"]
    digests = [run(f"{study} {way}")["digest"] for way in watching]
    assert (digests[0] == digests[1]).all()
    assert (digests[0] == digests[2]).all()
    assert digests[0][0, 0] != digests[0][0, 1]


def test_a_run_alone_has_the_digest_that_it_had_in_the_sweep():
    sweep = run(
        "sir --vary grid_width=70,9,33 --vary infection_rate=0.1:0.7:0.1 --set grid_height=40 --reps 2 --steps 9"
    )
    alone = run(f"sir {size(33, 40)} --set infection_rate=0.5 --reps 2 --steps 9")
    assert sweep["digest"].flat[37] == alone["digest"][0, 1]


@full_only
@pytest.mark.parametrize("model", ["sir", "forest_fire"])
def test_the_largest_grid(model):
    assert_same(f"{model} {size(16384)} --steps 3", "")
    assert_same(f"{model} {size(16384)} --steps 3", "--backend opencl")


@pytest.mark.parametrize("model", ["compartment_sir --vary method=all", "team_assembly", "ishigami --vary x1=-3:3:1"])
def test_serial_models_are_the_same_on_any_layout(model):
    assert_same(f"{model} --steps 60 --reps 9", "--threads 2", ranks=3)
