"""Agents' positions keep the precision of their type, and an agent's start belongs to the cell that it starts in."""

from pathlib import Path

import numpy as np
import pytest
from harness import FULL, drove, errors, notes, replayed, run, world

SPECKS = """#define ABOUT "A cloud a few thousandths wide around the corner of a large world"
#define BOUNDARY %s
#define FIELDS FIELD(double, x, "") FIELD(double, y, "") FIELD(int, met, "") FIELD(double, pull, "")
#define SENSES SENSE(int, met) SENSE(double, pull)
#define STATS STAT(met, "Met", "")
#include "drove/agents.h"
RULE double radius(const Params *p) { return 1e-3; }
RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = p->world_width + 4e-3 * (draw_uniform(run, 0) - 0.7);
    me->y = me->id %% 2 * 65536.3 + 4e-3 * (draw_uniform(run, 1) - 0.3);
}
RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    senses->met++;
    senses->pull += run->dx + 2 * run->dy + 1000 * run->distance_squared;
}
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->met = senses->met, me->pull = senses->pull, me->x += 1e-4;
}
RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) { sums->met = me->met; }
"""
SIDE = 999_999.9


@pytest.mark.parametrize("boundary", ["TORUS", "BOUNDED"])
def test_doubles_wrap_stop_and_find_their_neighbours_as_doubles(boundary):
    Path("specks.c").write_text(SPECKS % boundary)
    study = f"specks.c {world(300, SIDE)} --steps 6"
    _, states = replayed(f"{study} --backend cpu")
    x, y = states["x"], states["y"]
    moved = (x[:-1] + 1e-4) % SIDE if boundary == "TORUS" else np.minimum(x[:-1] + 1e-4, np.nextafter(SIDE, 0))
    np.testing.assert_array_equal(x[1:], moved)
    dx, dy = (along[5] - along[5][:, None] for along in (x, y))
    if boundary == "TORUS":
        assert (x[1:] < x[:-1]).sum() > 20
        dx, dy = dx - SIDE * np.round(dx / SIDE), dy - SIDE * np.round(dy / SIDE)
    near = (dx * dx + dy * dy < 1e-6) & ~np.eye(300, dtype=bool)
    assert 10 < near.sum(1).mean() < 100
    np.testing.assert_array_equal(states["met"][6], near.sum(1))
    pull = (near * (dx + 2 * dy + 1000 * (dx * dx + dy * dy))).sum(1)
    np.testing.assert_allclose(states["pull"][6], pull, atol=1e-15)
    if FULL and boundary == "TORUS":
        run(f"{study} --backend opencl", out="device.h5")
        drove("diff out.h5 device.h5")


WALKERS = """#define ABOUT "Agents on whole positions, each of which steps back by a stride"
#define BOUNDARY %s
#define FIELDS FIELD(%s, x, "") FIELD(int, y, "") FIELD(int, met, "") FIELD(double, squares, "")
#define PARAMS FLOAT(range, 1, 0, 1e6, "") INTEGER(stride, 1, -2000000000, 2000000000, "")
#define SENSES SENSE(int, met) SENSE(double, squares)
#define STATS STAT(met, "Met", "")
#include "drove/agents.h"
RULE float radius(const Params *p) { return p->range; }
RULE void initial_agent(const Params *p, Agent *me, Run *run) {}
RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    senses->met++;
    senses->squares += run->distance_squared;
}
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->met = senses->met, me->squares = senses->squares, me->x -= p->stride;
}
RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) { sums->met = me->met; }
"""


def test_ints_wrap_and_find_their_neighbours_exactly_however_far_apart():
    Path("walkers.c").write_text(WALKERS % ("TORUS", "int"))
    side, reach, stride = 999_983, 245_001, 1_999_999_999
    # From the first, these lie one inside the squared radius, on it and one outside it, across both seams.
    offsets = [(0, 0), (-245_000, -700), (-reach, 0), (-reach, -1)]
    start = np.array([*offsets, *np.random.default_rng(1).integers(0, side, (60, 2))]) % side
    np.savetxt("start.csv", start, "%d", ",", header="x,y", comments="")
    study = f"walkers.c --input initial=start.csv --set world_width={side} --set world_height={side} --steps 2"
    study += f" --set range={reach} --set stride={stride}"
    _, states = replayed(f"{study} --backend cpu")
    np.testing.assert_array_equal(states["x"][2], (start[:, 0] - 2 * stride) % side)
    squares = (((start - start[:, None] + side // 2) % side - side // 2) ** 2).sum(2)
    near = (squares < reach**2) & (squares > 0)
    assert list(squares[0, 1:4] - reach**2) == [-1, 0, 1]
    np.testing.assert_array_equal(states["met"][2], near.sum(1))
    np.testing.assert_array_equal(states["squares"][2], (near * squares).sum(1))
    run(f"{study} --backend opencl", out="device.h5")
    drove("diff out.h5 device.h5")

    Path("start.csv").write_text("x,y\n0,0\n1,2\n")
    assert run(f"walkers.c --input initial=start.csv --steps 1 --set range={5**0.5}")["Met:final"] == 0
    said = errors(drove("plan walkers.c --vary world_height=10,10.5", code=2))[0]
    assert "int for y, which cannot wrap at a world_height of 10.5" in said


def test_a_byte_is_a_position_only_where_it_wraps_with_the_world():
    Path("walkers.c").write_text(WALKERS % ("TORUS", "byte"))
    assert list(replayed(f"walkers.c {world(1, 64, 100)} --steps 2 --backend cpu")[1]["x"].flat) == [0, 63, 62]
    Path("bounded.c").write_text(WALKERS % ("BOUNDED", "byte"))
    for model, width in [("walkers", 100), ("walkers", 512), ("bounded", 256)]:
        assert "has a byte for x" in errors(drove(f"plan {model}.c {world(1, width)}", code=2))[0]


SETTLERS = """#define ABOUT "Agents that read and mark the cell where they start"
#define BOUNDARY TORUS
#define FIELDS FIELD(double, x, "") FIELD(double, y, "") FIELD(int, saw, "")
#define LAYERS FIELD(int, number, "") FIELD(int, marks, "")
#define DEPOSITS ADDED(marks)
#define PARAMS CHOICE(slip, 0, "none|absolute|circular", "")
#define STATS STAT(marks, "Marks", "")
#include "drove/agents.h"
RULE void initial_cell(const Params *p, Cell *cell, Run *run) { cell->number = 100 * run->y + run->x; }
RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = 150 * draw_uniform(run, 0) - 50 + (p->slip == 2 ? NEAR(run, number, 0, 0) % 7 : 0);
    me->y = 100 * draw_uniform(run, 1);
    me->saw = NEAR(run, number, 0, 0);
    if (p->slip == 1)
        DEPOSIT(run, marks, (int)me->x, (int)me->y, 1);
    else if (run->x % 2)
        DEPOSIT(run, marks, 1, 0, 1);
}
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run) {}
RULE void update_cell(const Params *p, Cell *cell, Run *run) {}
RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) {}
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums) { sums->marks = cell->marks; }
"""


@pytest.mark.parametrize("listed", ["", "x\n3.5\n99\n", "x,y\n3.5,7\n99,0\n"])
def test_an_agent_starts_by_reading_and_marking_its_own_cell(listed):
    Path("settlers.c").write_text(SETTLERS)
    Path("listed.csv").write_text(listed)
    _, states = replayed(f"settlers.c --steps 0 --backend cpu {'--input initial=listed.csv' if listed else ''}")
    x, y = states["x"][0].astype(int), states["y"][0].astype(int)
    np.testing.assert_array_equal(states["saw"][0], 100 * y + x)
    marks = np.zeros((100, 100))
    np.add.at(marks, (y, (x + 1) % 100), x % 2)
    np.testing.assert_array_equal(states["layers/marks"][0], marks)


def test_a_start_that_takes_the_cell_for_the_origin_or_is_led_by_it_fails_on_every_backend():
    Path("settlers.c").write_text(SETTLERS)
    for backend in ["cpu", "opencl"] if FULL else ["cpu"]:
        study = f"settlers.c --steps 1 --vary slip=none,absolute,circular --backend {backend}"
        assert list(run(study, out=f"{backend}.h5", code=3)["status"].flat) == [1, 3, 3]
        assert "give 0, 0" in notes(f"{backend}.h5")[1]
        assert "use AT" in notes(f"{backend}.h5")[2]
    if FULL:
        drove("diff cpu.h5 opencl.h5")
