"""The agents kind, against the same rules in plain Python."""

from pathlib import Path

import numpy as np
import pytest
from draws import ACTIONS, BIRTH, INITIAL, PAIR, PRIORITY, STEP, Draws, philox
from harness import ROOT, drove, errors, notes, replayed, run, world


def step_boids(x, y, vx, vy, width, height):
    dx, dy = x - x[:, None], y - y[:, None]
    dx, dy = dx - width * np.round(dx / width), dy - height * np.round(dy / height)
    distance = np.hypot(dx, dy) + np.diag(np.full(len(x), np.inf))
    seen, close = distance < 50, distance < 8
    count = np.maximum(seen.sum(1), 1)
    new = [
        v
        - 0.05 * (d * close).sum(1)
        + seen.any(1) * (0.05 * (seen @ v / count - v) + 0.0005 * (d * seen).sum(1) / count)
        for v, d in [(vx, dx), (vy, dy)]
    ]
    speed = np.hypot(*new)
    vx, vy = (v * speed.clip(3, 15) / speed for v in new)
    return (x + vx) % width, (y + vy) % height, vx, vy


@pytest.mark.parametrize(("count", "width", "height"), [(700, 450, 333.3), (90, 70, 120), (300, 5000, 30), (1, 9, 9)])
def test_a_boid_sees_all_in_range_and_no_other_on_any_torus(count, width, height):
    _, states = replayed(f"boids {world(count, width, height)} --steps 1")
    fields = ["x", "y", "vx", "vy"]
    expected = step_boids(*(states[field][0] for field in fields), width, height)
    for field, values in zip(fields, expected, strict=True):
        assert states[field][1] == pytest.approx(values, abs=1e-3), field


def test_a_file_gives_the_boids_and_a_still_one_sets_off():
    Path("flock.csv").write_text("VX,x,y,vy\n0,1,2,0\n30,500,500,40\n")
    results, states = replayed("boids --input initial=flock.csv --steps 1 --reduce 'Average Velocity:argmax'")
    assert results["num_agents"] == 2
    assert states["x"][1] == pytest.approx([4, 509])
    assert states["y"][1] == pytest.approx([2, 512])
    assert results["Average Velocity.magnitude:argmax"] == 0
    assert "sets num_agents" in errors(drove("plan boids --input initial=flock.csv --set num_agents=3", code=2))[0]
    assert "below world_width" in errors(drove("plan boids --input initial=flock.csv --set world_width=500", code=2))[0]


def test_new_headings_keep_each_speed():
    _, states = replayed(f"boids {world(50, 100)} --steps 3 --act randomise_headings@3")
    _, plain = replayed(f"boids {world(50, 100)} --steps 3")
    assert np.hypot(states["vx"][3], states["vy"][3]) == pytest.approx(np.hypot(plain["vx"][3], plain["vy"][3]))
    assert (states["vx"][3] != plain["vx"][3]).all()


def remember(memory, news):
    return (memory * 31 + news + 1000) % 1000003


def remainder(value):
    return int(np.fmod(int(value), 100))


class Herd:
    """tests/models/herd.c. Each agent is [id, x, y, memory]."""

    def __init__(self, seed, count, width, height, radius, is_torus):
        self.seed, self.width, self.height, self.radius, self.is_torus = int(seed), width, height, radius, is_torus
        y, x = np.indices((height, width))
        self.scent, self.tread = (x - y).astype(float), np.zeros((height, width))
        self.agents, self.next_id = [], count
        for me in range(count):
            draws = Draws(seed, me, 0, INITIAL)
            x, y = draws.integer(0, width), draws.integer(1, height)
            self.agents.append([me, x, y, remember(0, remainder(self.scent[y, x]))])

    def cell(self, x, y):
        is_there = self.is_torus or (0 <= x < self.width and 0 <= y < self.height)
        return (y % self.height, x % self.width) if is_there else None

    def inside(self, x, y):
        return (
            self.cell(x, y)[::-1] if self.is_torus else (np.clip(x, 0, self.width - 1), np.clip(y, 0, self.height - 1))
        )

    def offset(self, difference, side):
        return difference - np.sign(difference) * side if self.is_torus and abs(difference) > side / 2 else difference

    def in_order(self):
        columns, rows = max(int(self.width / self.radius * 7.9), 1), max(int(self.height / self.radius * 1.97), 1)
        while columns * rows > 2 * len(self.agents) + 16:
            if rows == 1 or (columns > 1 and self.width * rows < self.height * columns):
                columns //= 2
            else:
                rows //= 2

        def bin_of(position, bins, side):
            return min(int(np.float32(position) * np.float32(bins / side)), bins - 1)

        return sorted(self.agents, key=lambda a: (bin_of(a[2], rows, self.height), bin_of(a[1], columns, self.width)))

    def sense(self, tick, me, x, y, others):
        met, rivals = 0, []
        for other, other_x, other_y, _ in others:
            dx, dy = self.offset(other_x - x, self.width), self.offset(other_y - y, self.height)
            if other != me and dx * dx + dy * dy < self.radius**2:
                met = remember(met, other + dx + 7 * dy)
                rivals.append((Draws(self.seed ^ other, me, tick, STEP + PAIR).uniform(2), other))
        target = self.cell(x + 1, y - 1) if me % 2 else max(rivals)[1] if rivals else me + 2
        return met, target if me % 2 or any(target == other[0] for other in others) else None

    def step(self, tick):
        others, holders, scent, fates = self.in_order(), {}, self.scent.copy(), []
        senses = {me: self.sense(tick, me, x, y, others) for me, x, y, _ in self.agents}
        for me in sorted(senses, key=lambda me: philox(self.seed, me, tick, STEP + PRIORITY, 0)[0]):
            holders.setdefault(senses[me][1], me)
        for agent in self.agents:
            me, x, y, memory = agent
            draws, (met, target), seen = Draws(self.seed, me, tick, STEP), senses[me], self.cell(x - 2, y + 2)
            fate, has_won = draws.integer(3, 12), target is not None and holders[target] == me
            memory = remember(remember(memory, met), 2 * holders.get(me, -1) + has_won)
            memory = remember(memory, remainder(scent[seen]) if seen else 0)
            if cell := self.cell(x, y + 1):
                self.scent[cell] = max(self.scent[cell], memory % 50 - 10)
            if cell := self.cell(x + fate - 6, y):
                self.tread[cell] += (fate - 3) / 8
            agent[1:] = *self.inside(x + draws.integer(0, 7) - 3, y + draws.integer(1, 7) - 3), memory
            fates.append((fate >= 2, fate if fate < 4 and len(self.agents) <= 50 else 0))
        edge = "wrap" if self.is_torus else "constant"
        self.scent, self.tread = np.pad(self.scent, 1, edge)[2:, 2:] - 1, np.pad(self.tread, 1, edge)[1:-1, :-2]
        self.settle(tick, STEP, fates)

    def settle(self, tick, stream, fates):
        born = []
        for (_, x, y, memory), (_, births) in zip(self.agents, fates, strict=True):
            for child in range(self.next_id, self.next_id + births):
                across = Draws(self.seed, child, tick, stream + BIRTH).integer(0, 3)
                born.append([child, *self.inside(x + across, y), remember(memory, child)])
            self.next_id += births
        self.agents = [agent for agent, (lives, _) in zip(self.agents, fates, strict=True) if lives] + born

    def thin_and_flood(self, tick):
        self.settle(tick, ACTIONS, [(agent[0] % 3 != 0, 0) for agent in self.agents])
        for _, x, y, _ in self.agents:
            self.tread[y, x] += 1
        self.scent /= 2
        self.settle(tick, ACTIONS + 256, [(True, 1)] * len(self.agents))


@pytest.mark.parametrize("boundary", ["TORUS", "BOUNDED"])
@pytest.mark.parametrize(("count", "width", "height", "radius"), [(45, 23, 17, 3), (9, 1, 3, 2.5), (30, 60, 9, 1.5)])
def test_neighbours_claims_deposits_births_and_deaths_follow_the_manual(boundary, count, width, height, radius):
    Path("mine.c").write_text((ROOT / "tests/models/herd.c").read_text().replace("TORUS", boundary))
    study = f"{world(count, width, height)} --set range={radius} --steps 9 --stats-every 4 --act thin@5 --act flood@5"
    results, states = replayed(f"{'herd' if boundary == 'TORUS' else 'mine.c'} {study}")
    herd = Herd(results["seed"][0, 0], count, width, height, radius, boundary == "TORUS")
    for tick in range(10):
        if tick:
            herd.step(tick)
        if tick == 5:
            herd.thin_and_flood(tick)
        found = np.transpose([states[field][tick] for field in ["id", "x", "y", "memory"]])
        assert found[found[:, 0] >= 0].tolist() == herd.agents, tick
        assert (states["layers/scent"][tick] == herd.scent).all()
        assert (states["layers/tread"][tick] == herd.tread).all()
    assert results["Births"][0, 0, -1] == herd.next_id - count > 0
    assert results["Tread"][0, 0, -1] == herd.tread.sum()


def test_births_less_deaths_is_the_change_and_no_sheep_is_eaten_twice():
    results = run(f"wolf_sheep {world(900, 30)} --set hunting_range=3 --set wolf_share=0.4 --steps 60 --reps 5")
    assert (results["Sheep"] + results["Wolves"] - 900 == results["Births"] - results["Deaths"]).all()
    assert (results["Meals"] == results["Kills"]).all()
    # All 360 wolves have a sheep in range at the start, so those that go hungry have lost a claim.
    assert (results["Meals"][0, :, 1] > 200).all()
    assert (results["Meals"][0, :, 1] < 330).all()


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_outgrowing_the_capacity_fails_that_run_by_name_and_room_changes_nothing(backend):
    results = run(f"herd --set crowd=150 --vary max_agents=30,100,400,5000 --steps 20 --backend {backend}", code=3)
    assert list(results["status"].flat) == [3, 3, 1, 1]
    assert results["ticks"][1, 0] == np.argmax(results["Agents"][2, 0] > 100) > 0
    assert all("max_agents" in note for note in notes().values())
    assert results["digest"][2, 0] == results["digest"][3, 0]


def test_ants_keep_off_obstacles_and_a_reset_recalls_them():
    _, states = replayed(f"ants {world(300, 50)} --steps 120 --act reset_colony@120", every=7)
    assert states["layers/blocked"][0].sum() > 50
    assert not states["layers/blocked"][0][states["y"], states["x"]].any()
    assert len(set(states["x"][-2])) > 20
    assert (states["x"][-1] == 43).all()
    assert states["layers/home"][-2].any()
    assert not states["layers/home"][-1].any()


LODGERS = """#define ABOUT "Agents that move to empty cells, and count themselves there"
#define BOUNDARY TORUS
#define FIELDS FIELD(float, x, "") FIELD(float, y, "")
#define CLAIMS
#define LAYERS FIELD(byte, here, "") FIELD(int, left, "") FIELD(double, debt, "")
#define DEPOSITS ADDED(here) ADDED(left) ADDED(debt)
#define STATS STAT(shared, "Shared", "Cells with several") STAT(held, "Held", "Agents") STAT(debt, "Debt", "")
#include "drove/agents.h"
RULE void initial_cell(const Params *p, Cell *cell, Run *run) {}
RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    if (!run->is_listed)
        me->x = me->id % p->world_width, me->y = me->id / p->world_width % p->world_height;
    DEPOSIT(run, here, (int)me->x - run->x, (int)me->y - run->y, 1);
    DEPOSIT(run, debt, 0, 0, -2e9 + 0.25);
}
RULE void claim(const Params *p, const Agent *me, const Senses *senses, Run *run)
{
    int dx = draw_integer(run, 0, 3) - 1, dy = draw_integer(run, 1, 3) - 1;
    if (!NEAR(run, here, dx, dy))
        claim_cell(run, dx, dy);
}
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    if (!run->has_won)
        return;
    DEPOSIT(run, left, 0, 0, 0.9);
    DEPOSIT(run, here, run->claimed_x - run->x, run->claimed_y - run->y, 1);
    me->x = run->claimed_x, me->y = run->claimed_y;
}
RULE void update_cell(const Params *p, Cell *cell, Run *run) { cell->here -= cell->left, cell->left = 0; }
RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) {}
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->shared = cell->here > 1, sums->held = cell->here, sums->debt = cell->debt;
}
"""


def test_agents_move_to_the_cells_that_they_win_and_whole_layers_never_wrap():
    Path("lodgers.c").write_text(LODGERS)
    results, states = replayed(f"lodgers.c {world(60, 10)} --steps 20")
    assert (results["Shared"] == 0).all()
    assert (results["Held"] == 60).all()
    assert (results["Debt"] == 60 * (-2e9 + 0.25)).all()
    assert (states["layers/here"][-1][states["y"][-1].astype(int), states["x"][-1].astype(int)] == 1).all()
    assert (states["y"][-1] >= 6).sum() > 10
    crowded = run("lodgers.c --set world_width=1 --set world_height=1 --vary num_agents=255,256 --steps 0", code=3)
    assert list(crowded["status"].flat) == [1, 3]
    assert "beyond what it can hold" in notes()[1]


def test_a_listed_position_that_rounds_onto_the_edge_is_brought_inside():
    Path("lodgers.c").write_text(LODGERS)
    Path("edge.csv").write_text("x,y\n3,99.9999999\n")
    _, states = replayed("lodgers.c --input initial=edge.csv --steps 0")
    assert states["y"][0, 0] == 0
    assert states["layers/here"][0, 0, 3] == 1
