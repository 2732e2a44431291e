"""Stages, reading by id, messages and occupancy, against plain Python versions of tests/models."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from draws import CLAIM, INITIAL, PRIORITY, Draws, digest_term, philox, stage_stream
from harness import drove, full_only, notes, replayed, run, world
from sequential_models import write_model


def fold(memory, news):
    return (memory * 31 + news) % 10007


@dataclass
class Courier:
    x: int
    y: int
    memory: int
    pen_pal: int
    seat: int = 0


class Couriers:
    def __init__(self, seed, count, width, height, is_torus):
        self.seed, self.width, self.height, self.is_torus = int(seed), width, height, is_torus
        self.trail = {(x, y): x for x, y in product(range(width), range(height))}
        self.agents, self.next_id, self.sent = {}, count, []
        for me in range(count):
            draws = Draws(seed, me, 0, INITIAL)
            self.agents[me] = Courier(draws.integer(0, width), draws.integer(1, height), me, (7 * me + 1) % count)

    def cell(self, x, y):
        return (x % self.width, y % self.height) if self.is_torus else (x, y) if (x, y) in self.trail else None

    def count(self, x, y, reach, only_odd):
        cells = {self.cell(x + dx, y + dy) for dx, dy in product(range(-reach, reach + 1), repeat=2)}
        return sum((a.x, a.y) in cells and a.memory % 2 >= only_odd for a in self.agents.values())

    def deliver(self):
        """Returns copies of the agents that have read their messages."""
        new = {me: replace(agent) for me, agent in self.agents.items()}
        for sender, to, number, news in self.sent:
            if to in new:
                new[to].memory, new[to].pen_pal = fold(fold(new[to].memory, sender), number + news), sender
        self.sent = []
        return new

    def live(self, tick):
        new, fates = self.deliver(), {}
        for me, a in new.items():
            near = {self.cell(a.x + dx, a.y + dy) for dx, dy in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]}
            others = sum(b.memory for it, b in self.agents.items() if it != me and (b.x, b.y) in near)
            a.memory = fold(a.memory, others + self.count(a.x, a.y, 2, True) + 5 * self.count(a.x + 1, a.y, 0, False))
            a.seat = 0
            if a.pen_pal in self.agents:
                a.memory = fold(a.memory, self.agents[a.pen_pal].memory)
                self.sent += [(me, a.pen_pal, number, a.memory) for number in range(a.memory % 3)]
            fates[me] = Draws(self.seed, me, tick, stage_stream(0)).integer(2, 8) if me else 2
        for me, fate in fates.items():
            if fate == 1:
                a = new[me]
                new[self.next_id] = replace(a, memory=fold(a.memory, self.agents[0].memory + self.trail[a.x, a.y]))
                self.next_id += 1
        self.agents = {me: a for me, a in new.items() if fates.get(me) != 0}

    def sit(self, tick, turn):
        stream, holders, deposits = stage_stream(1 + 2 * turn), {}, Counter()
        for me in sorted(self.agents, key=lambda me: philox(self.seed, me, tick, stream + PRIORITY, 0)[0]):
            a = self.agents[me]
            cell = self.cell(a.x + Draws(self.seed, me, tick, stream + CLAIM).integer(0, 3) - 1, a.y + turn - 1)
            if cell and not a.seat:
                holders.setdefault(cell, me)
        self.agents = self.deliver()
        for a in self.agents.values():
            a.memory = fold(a.memory, self.trail[a.x, a.y])
        for cell, me in holders.items():
            a = self.agents[me]
            deposits[a.x, a.y] += 3
            (a.x, a.y), a.seat = cell, turn + 1
        self.trail = {cell: value + deposits[cell] for cell, value in self.trail.items()}

    def spread(self, turn):
        def news(x, y):
            return self.trail.get(self.cell(x + 1, y), 0) + self.count(x, y, 0, False) + self.count(x, y, 1, True)

        self.trail = {cell: fold(value, news(*cell) + turn) for cell, value in self.trail.items()}

    def step(self, tick):
        self.live(tick)
        for turn in range(3):
            self.sit(tick, turn)
            self.spread(turn)
        for me, a in self.agents.items():
            a.memory = fold(a.memory, 0)
            self.sent += [(me, 0, 9, a.memory)] + [(me, me, 7, 0)] * (me % 4 == 1)

    def thin(self):
        first = self.agents[0].memory
        self.agents = {me: replace(a, memory=fold(a.memory, first)) for me, a in self.agents.items() if me % 3 != 2}

    def digest(self):
        terms = [digest_term(1, self.width << 32 | self.next_id)]
        terms += [digest_term(2, me, a.x, a.y, a.memory, a.pen_pal, a.seat) for me, a in self.agents.items()]
        for (x, y), value in self.trail.items():
            terms.append(digest_term(3, y * self.width + x, value, self.count(x, y, 0, 0), self.count(x, y, 0, 1)))
        terms += [digest_term(5, me, int(number == 7), to, number, news) for me, to, number, news in self.sent]
        return sum(terms) % 2**64


@pytest.mark.parametrize(
    ("boundary", "count", "width", "height"),
    [("TORUS", 60, 7, 6), ("TORUS", 9, 3, 4), pytest.param("BOUNDED", 60, 7, 6, marks=full_only)],
)
def test_stages_messages_and_counts_are_those_of_a_plain_program(boundary, count, width, height):
    model = write_model("couriers", "BOUNDARY BOUNDED") if boundary == "BOUNDED" else "couriers"
    results, states = replayed(f"{model} {world(count, width, height)} --steps 5 --act thin@2")
    plain = Couriers(results["seed"].item(), count, width, height, boundary == "TORUS")
    for tick in range(6):
        if tick:
            plain.step(tick)
        if tick == 2:
            plain.thin()
        alive = states["id"][tick] >= 0
        assert states["id"][tick][alive].tolist() == list(plain.agents)
        assert states["memory"][tick][alive].tolist() == [a.memory for a in plain.agents.values()]
        assert {(x, y): states["layers/trail"][tick, y, x] for x, y in plain.trail} == plain.trail
        assert all(states["layers/odd"][tick, y, x] == plain.count(x, y, 0, True) for x, y in plain.trail)
    assert results["digest"].item() == plain.digest()
    assert (results["Counted"] == results["Agents"]).all()
    assert set(states["seat"].ravel()) >= {1, 2}


def test_each_misuse_fails_its_own_run_and_is_named():
    expected = [
        "agent_with_id was given NOBODY",
        "agent_with_id was given the id of an agent that is not alive",
        "an initial_ rule cannot read by id",
        "an id that nobody has had",
        "send_message was given the id of an agent that is not alive",
        "send_message is for update_agent",
        "FOR_MESSAGES is for the rules",
        "at most LAYER_REACH",
    ]
    results = run("couriers --steps 6 --act thin@2 --vary misuse=all", code=None)
    assert (results["status"][:, 0] == 1).tolist() == [True] + [False] * len(expected)
    assert all(words in notes()[at + 1] for at, words in enumerate(expected)), notes()


def test_room_for_messages_changes_nothing_until_it_runs_out():
    results = run("couriers --steps 4 --vary max_mean_messages=0,0.05,1,9", code=None)
    assert sorted(notes()) == [0, 1]
    assert "outgrew max_mean_messages; raise it" in notes()[1]
    assert results["digest"][2] == results["digest"][3] != 0


def test_without_stages_a_message_arrives_at_the_next_tick_and_cells_need_no_rules():
    _, states = replayed("visitors --steps 4")
    x, y = states["x"].astype(int), states["y"].astype(int)
    is_near = (abs(x[:, :, None] - x[:, None]) <= 1) & (abs(y[:, :, None] - y[:, None]) <= 1)
    assert (states["crowd"][1:] == is_near.sum(axis=2)[:-1]).all()
    for read in ("told", "seen"):
        assert (states[read][1:] == np.roll(states["crowd"][:-1], 1, axis=1)).all()
    for tick, counts in enumerate(states["layers/here"]):
        assert (counts.ravel() == np.bincount(6 * y[tick] + x[tick], minlength=36)).all()
    assert (x[0] != x[-1]).any()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EACH_AGENT(live)", "EACH_AGENT(live),", "follow each other with no ','"),
        ("#define TICK_STAGES", "#define STAGES", "did you mean TICK_STAGES?"),
        ("#define MESSAGE_FIELDS", "#define MAX_MEAN_MESSAGES 3 //", "MAX_MEAN_MESSAGES needs MESSAGE_FIELDS"),
        ("#define READS_BY_ID", "", "needs the declaration READS_BY_ID"),
        ("#define CLAIMS", "", "CLAIMING needs #define CLAIMS"),
        ("EACH_AGENT(report)", "EACH_NODE(report)", "EACH_NODE is for a network"),
        ("ROUNDS(3,", "ROUNDS(0,", "ROUNDS needs a whole number above 0"),
        ("ROUNDS(3,", "ROUNDS(500,", "at most 1,000 stages"),
        ("#define CLAIMS", "#define CLAIMS\n#define THREE_DIMENSIONS", "cells are flat"),
        pytest.param("(report)", "(report) SENSING(look)", "EACH_NODE that uses them", marks=full_only),
    ],
)
def test_a_mistake_in_the_declarations_is_named(old, new, message):
    path = Path(write_model("couriers"))
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert message in drove(f"plan {path} --isa baseline", code=2).stderr


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ("EACH_CELL(stir)", "mix_in is never called; list it in TICK_STAGES"),
        ("ROUNDS(2, ROUNDS(2, EACH_CELL(mix_in))) EACH_CELL(stir)", "ROUNDS cannot hold another ROUNDS"),
    ],
)
def test_a_rule_that_is_left_out_or_nested_is_named(stages, message):
    path = Path(write_model("crystal"))
    path.write_text(path.read_text().replace("ROUNDS(2, EACH_CELL(mix_in)) EACH_CELL(stir)", stages))
    assert message in drove(f"plan {path} --isa baseline", code=2).stderr
