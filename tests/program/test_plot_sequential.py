"""What `drove plot` draws of a sequential model's replay, in each sort of space, with and without a network."""

from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, drove, replayed
from numpy.testing import assert_allclose, assert_array_equal
from reports import Drawn

GALLERY = ROOT / "jobs/examples/models"
SIDES = ["BOUNDARY BOUNDED", "WORLD_SIZE 9", "WORLD_HEIGHT 6"]
SOIL = "HAS_SOIL"
NETWORK = "NETWORK UNDIRECTED"


def passers_by(*declarations, options="", steps=3):
    """By default there are four frames, and so a snapshot of each."""
    lines = "".join(f"#define {declaration}\n" for declaration in declarations)
    Path("passers_by.c").write_text(lines + (ROOT / "tests/models/passers_by.c").read_text())
    return replayed(f"passers_by.c --steps {steps} {options}")[1]


def living(states, name, at):
    return states[name][at, states["id"][at] >= 0]


def dots_in(panel):
    return np.ma.compress_rows(np.ma.masked_invalid(panel.collections[-1].get_offsets()))


def edges_in(states, at):
    ends = np.array([states["edges/from"][at], states["edges/to"][at]]).T
    return ends[ends[:, 0] >= 0]


def test_agents_are_drawn_inside_their_square_cells_and_counted_by_type():
    states = passers_by("SPACE CELLS", *SIDES, SOIL)
    drawn = Drawn("states.h5")
    assert drawn.names == ["animation", "course-type", "states-type", "states-soil", "count-agents", "series-births"]
    assert drawn.keys("states-type") == ["ANT", "BEE"]
    for at in range(4):
        dots = dots_in(drawn.panel("states-type", at))
        assert_array_equal(np.floor(dots).T, [living(states, axis, at) for axis in "xy"])
        assert len(np.unique(dots, axis=0)) == len(dots)
    assert_array_equal(drawn.image("states-type"), states["layers/soil"][0])
    assert_array_equal([drawn.line("course-type", at)[1] for at in range(2)], [[12, 12, 12, 12], [8, 9, 10, 11]])
    assert_array_equal(drawn.line("count-agents")[1], [20, 21, 22, 23])
    assert_array_equal(drawn.line("series-births")[1], [0, 2, 4, 6])
    assert Drawn("states.h5", "births").names == ["series-births"]


def test_few_hexagons_are_regular_and_hold_their_agents_and_many_keep_their_offset():
    states = passers_by("SPACE HEXAGONS", *SIDES, SOIL)
    drawn = Drawn("states.h5")
    panel = drawn.panel("states-type", 3)
    cells = panel.collections[0]
    assert_array_equal(cells.get_array(), states["layers/soil"][3].ravel())
    corners = np.array([path.vertices[:7] for path in cells.get_paths()])
    assert_allclose(np.linalg.norm(np.diff(corners * [1, panel.get_aspect()], axis=1), axis=2), 3**-0.5)
    assert_allclose(corners[[0, 9, 18], :6].mean(axis=1), [[0.5, 0.5], [1, 1.5], [0.5, 2.5]])
    homes = living(states, "y", 3) * 9 + living(states, "x", 3)
    assert all(cells.get_paths()[home].contains_point(dot) for home, dot in zip(homes, dots_in(panel), strict=True))

    states = passers_by("SPACE HEXAGONS", *SIDES, SOIL, options="--set world_width=90 --set world_height=80", steps=0)
    image, soil = Drawn("states.h5", "soil").image("states-soil"), states["layers/soil"][0]
    assert_array_equal([image[0, :-1:2], image[1, 1::2]], soil[:2])
    assert np.isnan([image[0, -1], image[1, 0]]).all()


@pytest.mark.parametrize(("space", "note"), [("PLANE", ""), ("VOLUME", "A projection along z")])
def test_a_network_in_a_space_has_its_edges_at_the_agents_positions(space, note):
    states = passers_by(f"SPACE {space}", *SIDES, NETWORK)
    drawn = Drawn("states.h5")
    assert drawn.notes("states-type") == note
    assert_array_equal(drawn.line("count-edges")[1], [19, 20, 21, 22])
    for at in range(4):
        panel, places = drawn.panel("states-type", at), np.array([living(states, axis, at) for axis in "xy"]).T
        assert (panel.get_xlim(), panel.get_ylim()) == ((0, 9), (6, 0))
        assert_array_equal(dots_in(panel), places)
        assert_array_equal(panel.collections[0].get_segments(), places[edges_in(states, at)])


def test_a_node_stays_near_its_place_while_others_come_and_go():
    states = passers_by(NETWORK)
    drawn = Drawn("states.h5", "marks[1]")
    panels = drawn.pictures["states-marks-1"].panels
    for at, panel in enumerate(panels):
        assert_array_equal(panel.collections[-1].get_array().compressed(), living(states, "id", at) / 10)
        assert_array_equal(panel.collections[0].get_segments(), dots_in(panel)[edges_in(states, at)])
    before, after = dots_in(panels[2]), dots_in(panels[3])
    by_id, by_place = (np.linalg.norm(after[:-2] - old, axis=1).mean() for old in (before[1:], before[:-1]))
    assert by_id < by_place


def test_the_same_nodes_of_a_large_network_are_drawn_for_as_long_as_they_live():
    passers_by(NETWORK, options="--set num_ants=700")
    drawn = Drawn("states.h5", "marks[1]")
    assert drawn.notes("states-marks-1") == "The 600 of 711 nodes nearest to node 0"
    assert_array_equal(drawn.panel("states-marks-1", 3).collections[-1].get_array(), np.arange(3, 603) / 10)


def test_agents_that_are_nowhere_are_drawn_as_histograms():
    states = passers_by()
    drawn = Drawn("states.h5", "type", "marks[1]")
    assert drawn.names == ["animation", "course-type", "states-type", "states-marks-1"]
    assert len(drawn.pictures["animation"].frames) == 4
    assert [bar.get_height() for bar in drawn.panel("states-type", 1).patches] == [12, 9]
    counts, _ = np.histogram(living(states, "marks[1]", 3), 30, (0, 2.5))
    assert_array_equal([bar.get_height() for bar in drawn.panel("states-marks-1", 3).patches], counts)


def test_a_sample_of_many_agents_keeps_its_members_and_has_odd_ids_as_well_as_even():
    passers_by("SPACE PLANE", *SIDES, NETWORK, options="--set num_ants=9000 --set num_bees=6000")
    drawn = Drawn("states.h5", "type", "marks[1]")
    assert drawn.notes("states-type") == "One agent in 2 is drawn"
    first, last = (
        np.rint(10 * drawn.panel("states-marks-1", at).collections[-1].get_array().compressed()) for at in (0, 3)
    )
    assert_array_equal(first[first >= 3], last[last < 15000])
    # The standard errors are 0.006 and 60.
    assert_allclose((first % 2).mean(), 0.5, atol=0.025)
    assert_allclose(drawn.line("course-type")[1], 9000, atol=250)


def test_a_queue_that_is_sometimes_empty_has_its_length_and_its_worlds_fields():
    _, states = replayed(f"{GALLERY}/queue.c --steps 50")
    drawn, lengths = Drawn("states.h5"), (states["id"] >= 0).sum(axis=1)
    assert lengths.min() == 0 < lengths.max()
    assert_array_equal(drawn.line("count-agents")[1], lengths)
    assert_array_equal(drawn.line("series-busy")[1], states["world/busy"])


def test_a_replay_with_nothing_to_draw_says_so():
    Path("idle.c").write_text("""
        #define ABOUT "Agents with no fields"
        #define NUM_AGENTS 3
        #define STATS STAT(zero, "Zero", "Always")
        #include "drove/sequential.h"
        RULE void setup(const Params *p, Run *run) {}
        RULE void act(const Params *p, Agent *me, Run *run) {}
        RULE void measure(const Params *p, Stats *stats, Run *run) {}
    """)
    replayed("idle.c --steps 3")
    assert "nothing to draw" in drove("plot states.h5 --figures figures", code=2).stderr
    drawn = Drawn("states.h5")
    assert (drawn.names, drawn.findings) == ([], ["This replay has no state to draw."])
