"""Runs that a device starts, measures and reduces by itself end just as they do on the CPU."""

from pathlib import Path

import pytest
from harness import drove, full_only, notes, run, size

PATCHY = """{}
#define ABOUT "Starts differently in every cell, and may give impossible chances in a corner"
#define STATES 4
#define COUNTED 0
#define NEIGHBOURS 8
#define BOUNDARY BOUNDED
#define UPDATE TWO_COLOUR
#define CENSUS BY_NEIGHBOURS | BY_EDGE
#define PARAMS INTEGER(corner, 9999, 0, 9999, "Where it begins")
#define STATS STAT(one, "One", "Cells") STAT(rim, "Rim", "Cells") STAT(lonely, "Lonely", "Cells")
#include "drove/automaton.h"
RULE void initial(const Params *p, int x, int y, Chances *first)
{{
    first->to[1 + (x + y / 40) % 3] = x >= p->corner && y >= p->corner ? 2 : y % 5 / 4.0;
}}
RULE void transition(const Params *p, int state, int count, Chances *next)
{{
    for (int to = 0; to < STATES; to++)
        next->to[to] = to == state ? 0 : (count + to) / 40.0;
}}
RULE void measure(const Params *p, const Census *census, Stats *stats)
{{
    stats->one = {}(census->in_state[1]);
    stats->rim = census->on_edge[RIGHT_EDGE][2] + 1000 * census->on_edge[BOTTOM_EDGE][3];
    stats->lonely = census->with_neighbours[1][0];
}}
"""


def run_on_both(study, code=0):
    """Returns what the device's job said."""
    drove(f"run {study} --out cpu.h5 --backend cpu", code=code)
    said = drove(f"run {study} --out out.h5 --backend opencl", code=code).stderr
    assert drove("diff cpu.h5 out.h5").stdout.startswith("identical")
    return said


@full_only
def test_a_start_that_varies_by_cell_is_drawn_or_refused_as_on_the_cpu():
    Path("patchy.c").write_text(PATCHY.format("", "square_root"))
    sizes = "--zip --vary grid_width=70,70,33,700 --vary grid_height=99,99,1,250 --vary corner=9999,41,9999,9999"
    assert "host starts" not in run_on_both(f"patchy.c {sizes} --steps 6 --reps 2", code=3)
    assert notes()[2].endswith("at x = 41, y = 44")


@full_only
def test_an_automaton_that_calls_libm_is_started_and_measured_by_the_host():
    Path("patchy.c").write_text(PATCHY.format("#include <math.h>", "log"))
    assert "the host starts and measures" in run_on_both(f"patchy.c {size(40)} --steps 30 --reps 9 --stop 'Rim < 9000'")


@pytest.mark.parametrize("distance", ["sse", "sae", "poisson"])
def test_distances_are_the_cpus_with_gaps_repeats_and_early_stops(distance):
    Path("cases.csv").write_text("tick,ill,well\n0,9,\n4,80,3\n4,,7\n300,0,500\n598,2,1024\n")
    Path("fit.toml").write_text(
        f"""model = "sir"
        [set]
        grid_width = 32
        grid_height = 32
        [run]
        steps = 600
        replicates = 3
        stop = "Infected <= 0"
        [measure]
        stats_every = 2
        [observed]
        file = "cases.csv"
        distance = "{distance}"
        match = {{ Infected = "ill", Recovered = "well" }}
        [[block]]
        factors = [{{ param = "recovery_rate", values = [0.0, 0.01, 0.3] }}]
        """
    )
    run_on_both("fit.toml")
    assert set(run("fit.toml", out="again.h5")["stop_reason"].flat) == {1, 2}
