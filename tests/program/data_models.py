"""A model of each kind that reads the same data and the same parameters, and files for them."""

from pathlib import Path

import numpy as np
import pytest
from harness import full_only

DECLARATIONS = """#define ABOUT "Reads data"
#define NAMED_AXES AXIS(age, 3, "0-17|18-64|65+")
#define DATA_INPUTS \\
    VECTOR(people, age, "People") \\
    MATRIX(contacts, age, age, "Contacts") \\
    MATRIX(distance, FROM_FILE, FROM_FILE, "Trips") \\
    DATA_TABLE(towns, FROM_FILE, DATA_COLUMN(size, "") DATA_COLUMN(risk, ""), "Towns")
#define PARAMS REAL(rate, 1, 0, 8, "") INTEGER(place, 0, -1, 3, "")
#define STATS STAT(all, "All", "") STAT(rate, "Rate", "") STAT(total, "Total", "")
"""
READERS = """
RULE void report(const Params *p, Stats *stats)
{
    double all = 0;
    for (int k = 0; k < p->people_length; k++)
        all = 2 * all + p->people[k];
    for (int k = 0; k < p->contacts_rows * p->contacts_columns; k++)
        all = 2 * all + p->contacts[k / 3][k % 3];
    for (int k = 0; k < p->distance_rows * p->distance_columns; k++)
        all = 2 * all + p->distance[k];
    for (int k = 0; k < p->towns_rows; k++)
        all = 2 * (2 * all + p->towns[k].size) + p->towns[k].risk;
    stats->all = all + p->distance_columns;
    stats->rate = p->rate;
}
RULE double gain(const Params *p) { return p->rate * p->contacts[1][2] + p->people[p->place]; }
"""
SUMMED = """
RULE void measure(const Params *p, const Census *census, Stats *stats)
{ report(p, stats); stats->total = census->sum.total; }
"""
# Each but the automaton adds gain() to every cell, agent or node in each step.
KINDS = {
    "serial": (
        "",
        """struct State { double total; };
        static void create(const Params *p, State *state, Run *run) {}
        static void step(const Params *p, State *state, Run *run) { state->total += gain(p); }
        static void measure(const Params *p, const State *state, Stats *stats)
        { report(p, stats); stats->total = state->total; }
        static void destroy(State *state) {}""",
    ),
    "sequential": (
        '#define NUM_AGENTS 1\n#define NETWORK UNDIRECTED\n#define FIELDS FIELD(double, total, "")\n',
        """RULE void setup(const Params *p, Run *run) {}
        RULE void act(const Params *p, Agent *me, Run *run) { me->total += gain(p); }
        RULE void measure(const Params *p, Stats *stats, Run *run)
        { report(p, stats); FOR_AGENTS(me) stats->total += me->total; }""",
    ),
    "grid": (
        "#define BOUNDARY TORUS\n#define GRID_SIZE 1\n#define SUMS SUM(total)\n"
        '#define FIELDS FIELD(double, total, "")\n',
        """RULE void initial_cell(const Params *p, Cell *cell, Run *run) {}
        RULE void update_cell(const Params *p, Cell *cell, Run *run) { cell->total += gain(p); }
        RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums) { sums->total = cell->total; }"""
        + SUMMED,
    ),
    "agents": (
        "#define BOUNDARY TORUS\n#define NUM_AGENTS 1\n#define SUMS SUM(total)\n#define SENSES SENSE(int, near)\n"
        '#define FIELDS FIELD(float, x, "") FIELD(float, y, "") FIELD(double, total, "")\n',
        """RULE void initial_agent(const Params *p, Agent *me, Run *run) {}
        RULE float radius(const Params *p) { return (float)p->contacts[0][0]; }
        RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run) {}
        RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run) { me->total += gain(p); }
        RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) { sums->total = me->total; }"""
        + SUMMED,
    ),
    "network": (
        "#define NUM_AGENTS 1\n#define SUMS SUM(total)\n#define SENSES SENSE(int, near)\n"
        '#define TABLE COLUMN(rain, 0, "")\n'
        '#define FIELDS FIELD(double, total, "")\n',
        """RULE void initial_node(const Params *p, Node *me, Run *run) {}
        RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
        { senses->near++; }
        RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
        { me->total += gain(p) + senses->near; }
        RULE void tally_node(const Params *p, const Node *me, Sums *sums) { sums->total = me->total; }"""
        + SUMMED,
    ),
    "automaton": (
        "#define STATES 2\n#define COUNTED 1\n#define NEIGHBOURS 4\n#define BOUNDARY TORUS\n#define GRID_SIZE 64\n"
        '#define ACTIONS ACTION(cull, "")\n',
        """RULE void initial(const Params *p, int x, int y, Chances *first) { first->to[1] = x < p->people[0]; }
        RULE void transition(const Params *p, int state, int around, Chances *next)
        { next->to[1] = state ? 0 : p->rate / p->contacts[1][0]; }
        RULE void cull(const Params *p, int state, Chances *next) { next->to[0] = state ? p->rate / 4 : 0; }
        RULE void measure(const Params *p, const Census *census, Stats *stats)
        { report(p, stats); stats->total = census->in_state[1]; }""",
    ),
}
SUMMING_KINDS = [kind for kind in KINDS if kind != "automaton"]
DATA = {
    "people": np.array([10, 20.5, 30]),
    "contacts": np.array([[1.5, 2, 3], [4, 5, 6], [7, 8, 9]]),
    "distance": np.array([[5, 6, 7], [8, 9, 0.25]]),
    "towns": np.array([[100, 0.5], [200, 0.75]]),
}


def write_model(kind):
    """As mine.c, with every input's file beside it."""
    declarations, rules = KINDS[kind]
    Path("mine.c").write_text(f'{DECLARATIONS}{declarations}#include "drove/{kind}.h"\n{READERS}{rules}\n')
    for name, numbers in DATA.items():
        np.savetxt(f"{name}.csv", numbers, "%g", ",", header="size,risk" * (name == "towns"), comments="")


def write_spec(more="", run="steps = 6", **inputs):
    """As mine.toml. An input is given as TOML, or left out with None."""
    inputs = {name: f'"{name}.csv"' for name in DATA} | inputs
    lines = "".join(f"{name} = {value}\n" for name, value in inputs.items() if value)
    Path("mine.toml").write_text(f'model = "mine.c"\n[run]\n{run}\n[inputs]\n{lines}{more}')


def all_of(**changes):
    """What the stat All must be."""
    data, total = DATA | changes, 0
    for number in np.concatenate([numbers.ravel() for numbers in data.values()]):
        total = 2 * total + number
    return total + data["distance"].shape[1]


def layouts(kinds, usual):
    """Each kind on each back end. Compiling is slow, so only those in `usual` are in the default run."""
    pairs = [(kind, backend) for kind in kinds for backend in ["cpu", "opencl"][: 1 if kind == "serial" else 2]]
    return [pytest.param(*pair, marks=[] if pair in usual else full_only) for pair in pairs]


USUAL = [(kind, "cpu") for kind in ["serial", "sequential", "automaton", "network"]] + [
    ("network", "opencl"),
]
