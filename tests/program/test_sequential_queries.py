"""Sequential models that check the engine as they run: against brute force, and against records of their own."""

import pytest
from harness import FULL, run
from sequential_models import CELL_FIELDS, assert_same, only_in_full, run_soundly, write_model

# The first three run by default.
WORLDS = [
    "SPACE CELLS; BOUNDARY TORUS; ONE_PER_CELL; WITH_TYPES",
    "SPACE HEXAGONS; BOUNDARY BOUNDED",
    "SPACE PLANE; BOUNDARY TORUS; NETWORK UNDIRECTED",
    "SPACE CELLS; BOUNDARY TORUS; NETWORK DIRECTED; WITH_TYPES",
    "SPACE HEXAGONS; BOUNDARY BOUNDED; ONE_PER_CELL",
    "SPACE CELLS; BOUNDARY BOUNDED",
    "SPACE CELLS; BOUNDARY TORUS; ONE_PER_CELL; NETWORK UNDIRECTED",
    "SPACE CELLS; BOUNDARY BOUNDED; ONE_PER_CELL; WITH_TYPES",
    "SPACE CELLS; BOUNDARY TORUS; NEIGHBOURS 4",
    f"SPACE CELLS; BOUNDARY BOUNDED; NEIGHBOURS 4; ONE_PER_CELL; {CELL_FIELDS}",
    "SPACE HEXAGONS; BOUNDARY TORUS; WITH_TYPES",
    "SPACE HEXAGONS; BOUNDARY TORUS; ONE_PER_CELL",
    "SPACE PLANE; BOUNDARY BOUNDED; WITH_TYPES",
    "SPACE PLANE; BOUNDARY TORUS; REACH p->vision; WITH_TYPES",
    "SPACE PLANE; BOUNDARY BOUNDED; REACH p->vision",
    f"SPACE PLANE; BOUNDARY TORUS; {CELL_FIELDS}",
    f"SPACE PLANE; BOUNDARY BOUNDED; {CELL_FIELDS}; WITH_TYPES",
    "SPACE VOLUME; BOUNDARY TORUS; REACH p->vision",
    "SPACE VOLUME; BOUNDARY BOUNDED; NETWORK DIRECTED",
    "NETWORK UNDIRECTED; WITH_TYPES",
    "SPACE NONE",
]
SAMPLE = WORLDS if FULL else WORLDS[:3]


def sizes(world):
    if "BOUNDARY" not in world:
        return ""
    widths, heights = "1,1,9,2,3,5,19", "1,7,1,2,3,6,11"
    if "HEXAGONS" in world and "TORUS" in world:
        heights = "2,8,2,2,4,6,12"
    if ("PLANE" in world or "VOLUME" in world) and "CELL_FIELDS" not in world:
        widths, heights = "1,0.1,9,2,3.3,5,12", "1,7,0.25,2,2.7,6,11"
    depths = "--vary world_depth=1,3,0.5,2,7.1,4,9" if "VOLUME" in world else ""
    visions = "--vary vision=1,0.5,2,0,0.7,100,1.25" if "REACH" in world else ""
    return f"--zip --vary world_width={widths} --vary world_height={heights} {depths} {visions}"


def churning(world, flurry):
    return f"{write_model('churn', world)} {sizes(world)} --set flurry={flurry} --act purge@33 --steps 45"


@pytest.mark.parametrize("world", SAMPLE)
def test_every_query_agrees_with_brute_force(world):
    """A flurry is more than a store starts with room for."""
    results = run_soundly(f"{churning(world, 5000)} --reps {6 if FULL else 2} --backend cpu")
    assert results["Checks:final"].min() > 1000
    assert results["Agents:max"].max() > 40
    assert results["Births:final"].max() > 20000
    assert "NETWORK" not in world or results["Joins:final"].max() > 20000


@only_in_full
@pytest.mark.parametrize("world", WORLDS[:4] + WORLDS[7::5])
def test_a_device_answers_every_query_as_the_cpu_does(world):
    results = assert_same(f"{churning(world, 20)} --set changes=15", "--backend opencl")
    assert (results["execution/backend"] == 2).mean() > 0.5


def test_asking_in_measure_changes_no_run():
    study = f"{write_model('churn', WORLDS[1])} --set world_width=6 --set world_height=5 --reps 4 --backend cpu"
    watching = ["--steps 12", "--steps 12 --stats-every 5", "--warmup 11 --steps 1 --series-every 0"]
    assert len({run(f"{study} {way}")["digest"].tobytes() for way in watching}) == 1


AGENDA = "--steps 40 --reps 6 --act prod@0 --act prod@17 --act prod@40"


@pytest.mark.parametrize("stages", ["WITH_STAGES", ""][: 1 + FULL])
def test_events_keep_their_order_among_stages_actions_and_samples(stages):
    results = run_soundly(f"{write_model('agenda', stages)} {AGENDA} --vary flurry=0,3000,9000 --backend cpu")
    assert results["Fired:final"].min() > 500
    assert results["Ties:final"].min() > 100
    assert (results["Acted"][..., 16:18] == [0, 17]).all()


@only_in_full
@pytest.mark.parametrize("stages", ["WITH_STAGES", ""])
def test_a_device_has_the_same_events(stages):
    results = assert_same(f"{write_model('agenda', stages)} {AGENDA} --stats-every 3", "--backend opencl")
    assert (results["execution/backend"] == 2).all()
