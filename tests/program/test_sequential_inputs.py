"""What files give a sequential model, seen through replays."""

from pathlib import Path

import numpy as np
import pytest
from harness import FULL, drove, errors, notes, replayed, run
from sequential_models import assert_same, only_in_full, write_model

AGENTS = "id,wealth,y,x\nann,1.5,1,2\ncy,2.5,0,3\nbob,4,1,1\n"
EDGES = "from,to,weight\nbob,ann,0.1\ncy,bob,2\nann,bob,0.1\n"
SOIL = "1,2,3,4\n5,6,7,8\n"
TABLE = "tick,rain\n4,1\n2,3\n"


def study(types="", **files):
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text)
    return " ".join([write_model("listed", types), "--steps 5", *(f"--input {name}={name}.csv" for name in files)])


def first_frame(states, *names):
    return [states[name][0].tolist() for name in names]


def test_without_files_setup_has_the_last_word():
    results, states = replayed(study())
    assert first_frame(states, "id", "wealth", "age", "world/was_listed") == [[0, 1, 2, 3, 4], [-1] * 5, [9] * 5, 0]
    assert (0, 0) in zip(*first_frame(states, "x", "y"), strict=True)
    assert (states["layers/soil"] == -1).all()
    assert list(results["Rain"].flat) == [7] * 6


def test_setup_reads_what_files_give_but_cannot_change_it():
    _, states = replayed(study(initial=AGENTS, edges=EDGES, soil=SOIL))
    assert first_frame(states, "x", "y", "age") == [[2, 3, 1], [1, 0, 1], [9] * 3]
    assert first_frame(states, "wealth", "saw") == [[1.5, 2.5, 4]] * 2
    assert first_frame(states, "world/was_listed", "world/soil_seen") == [1, 36]
    assert first_frame(states, "layers/soil", "layers/height") == [[[1, 2, 3, 4], [5, 6, 7, 8]], [[0.5] * 4] * 2]
    edges = zip(*first_frame(states, "edges/from", "edges/to", "edges/weight"), strict=True)
    assert sorted((*sorted(ends), weight) for *ends, weight in edges) == [(0, 2, 0.1), (1, 2, 2)]
    assert (states["x"][1] != states["x"][0]).any() or (states["y"][1] != states["y"][0]).any()


def test_agents_without_positions_are_placed_at_random_and_setup_may_move_them():
    _, states = replayed(study(initial="age\n" + "3\n" * 36))
    assert len(set(zip(*first_frame(states, "x", "y"), strict=True))) == 36
    assert first_frame(states, "age", "wealth") == [[3] * 36, [-1] * 36]
    _, states = replayed(study(initial="age\n3\n") + " --set average_node_degree=0")
    assert first_frame(states, "x", "y") == [[0], [0]]


def test_a_small_raster_is_padded_with_zeros():
    _, states = replayed(f"{study(height='1.5,2.5')} --input height.pad=true --set world_width=3 --set world_height=2")
    assert first_frame(states, "layers/height") == [[[1.5, 2.5, 0], [0, 0, 0]]]


def test_each_type_has_its_own_table_and_edges_go_by_id():
    wolves, edges = "x,y,teeth\n0.25,5.5,40\n3,3,42\n", "from,to,weight\n0,4,2\n4,0,3\n3,1,1\n"
    results, states = replayed(study("WITH_TYPES", SHEEP="wool\n0.5\n1\n2\n", WOLF=wolves, edges=edges))
    assert first_frame(states, "type", "wool", "teeth") == [[0, 0, 0, 1, 1], [0.5, 1, 2, 0, 0], [0, 0, 0, 40, 42]]
    assert [axis[3:] for axis in first_frame(states, "x", "y")] == [[0.25, 3], [5.5, 3]]
    edges = zip(*first_frame(states, "edges/from", "edges/to", "edges/weight"), strict=True)
    assert sorted(edges) == [(0, 4, 2), (3, 1, 1), (4, 0, 3)]
    assert results["First degree:final"].item() == 1


def test_a_rule_reads_the_latest_row_at_or_before_its_time():
    results, states = replayed(f"{study(table=TABLE)} --reps 3")
    assert results["Rain"].reshape(3, -1).tolist() == [[7, 7, 3, 3, 1, 1]] * 3
    assert (results["Sun"] == 2).all()
    assert list(states["world/early_rain"]) == [0, 7, 7, 3, 3, 1]
    assert states["world/first_rain"][0] == 7
    assert replayed(study(table="tick,rain\n0,5\n1,6\n"))[1]["world/first_rain"][0] == 5


@pytest.mark.parametrize(("types", "count", "leaving"), [("", "num_agents=20", 2), ("WITH_TYPES", "num_wolves=18", 1)])
def test_a_random_network_has_its_number_of_edges_between_uniform_pairs(types, count, leaving):
    results = run(f"{study(types)} --set {count} --set average_node_degree=3 --reps 400 --backend cpu")
    assert (results["Edges"] == 30).all()
    assert results["First degree:final"].mean() == pytest.approx(30 * leaving / 20, abs=0.3)
    assert len(np.unique(results["First degree:final"])) > 4


def test_inputs_are_recorded_so_that_the_study_can_be_made_again():
    run(f"{study(initial=AGENTS, edges=EDGES, soil=SOIL, table=TABLE)} --reps 3")
    for file in Path().glob("*.c*"):
        file.unlink()
    assert "with the recorded digest" in drove("replay out.h5 --replicate 2 --trust --out states.h5").stdout
    drove("show out.h5 --unpack kit")
    drove("run kit/spec.toml --out again.h5")
    assert drove("diff out.h5 again.h5").stdout.startswith("identical")


@only_in_full
@pytest.mark.parametrize("files", [{}, {"initial": AGENTS, "edges": EDGES, "soil": SOIL, "table": TABLE}])
def test_a_device_starts_from_the_same_state(files):
    assert (assert_same(f"{study(**files)} --reps 9", "--backend opencl", ranks=2)["execution/backend"] == 2).all()


def test_two_agents_in_one_cell_fail_the_run():
    run(study(initial="x,y\n1,1\n2,1\n1,1\n"), code=3)
    assert notes() == {0: "failed at tick 0: the input files put two agents in one cell"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"initial": AGENTS}, "--set num_agents=4", "has 3 rows, which sets num_agents"),
        ({"initial": "x,age\n1,1\n"}, "", "has no column y"),
        ({"initial": "x,y\n1,6\n"}, "", "y = 6, which must be at least 0 and below world_height"),
        ({"initial": "x,y\n-1,0\n"}, "--input initial.not_missing=-1", "x = -1"),
        ({"initial": AGENTS}, "--vary world_width=9,3", "x = 3"),
        ({"initial": "x,y\n1.5,2\n"}, "", "1.5"),
        ({"initial": "age\n256\n"}, "", "256"),
        ({"initial": "age,next\n2,3\n"}, "", "next"),
        ({"edges": "from,to\n0,7\n"}, "--set num_agents=5", "nodes"),
        ({"edges": "from,to,weight\n0,1,1\n1,0,2\n"}, "", "a different weight each way"),
        ({"edges": "from,to\n0,1\n"}, "--set average_node_degree=1", "shapes only a generated network"),
        ({"initial": AGENTS, "edges": "from,to\nann,dee\n"}, "", "dee"),
        ({"soil": SOIL}, "--set world_width=3", "world_width"),
        ({"soil": SOIL, "height": "1.5,2\n"}, "", "height.csv"),
        ({"due": SOIL}, "", "due holds an Event"),
        ({"spare": SOIL}, "", "spare"),
        ({"table": "tick,snow\n1,2\n"}, "", "snow"),
        ({}, "--set average_node_degree=4.5", "too few pairs"),
    ][:: 1 if FULL else 2],
)
def test_an_input_that_does_not_fit_is_refused(files, options, message):
    assert message in errors(drove(f"plan {study(**files)} {options}", code=2))[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"SHEEP": "wool,teeth\n1,2\n"}, "teeth"),
        ({"WOLF": "teeth,bark\n1,2\n"}, "bark"),
        ({"DOG": "bark\n1\n"}, "DOG"),
        ({"initial": AGENTS}, "SHEEP"),
        ({"edges": "from,to\n0,5\n"}, "has 6 nodes, but a run starts with 5 agents"),
    ],
)
def test_an_input_that_does_not_fit_the_types_is_refused(files, message):
    assert message in errors(drove(f"plan {study('WITH_TYPES', **files)}", code=2))[0]
