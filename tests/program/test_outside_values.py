"""Back ends can agree on a mistake, so the models are held to values that come from elsewhere.

A mean passes within four standard errors, counting those of the reference as well as ours.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from draws import mix
from harness import DROVE, FULL, execute, run, size, world
from scipy import ndimage


def assert_mean(samples, mean, sd=0.0, runs=1):
    samples = np.ravel(samples)
    error = np.sqrt(samples.var(ddof=1) / samples.size + sd**2 / runs)
    assert abs(samples.mean() - mean) < 4 * error, f"{samples.mean()} ± {error}, not {mean}"


def digest_of(cells):
    """The digest of a two-state grid, as docs/internals/random-numbers.md defines it."""

    height, width = cells.shape
    rows = -(-height // 32)
    words = [
        sum(int(cell) << bit for bit, cell in enumerate(cells[row::rows, x]))
        for row in range(rows)
        for x in range(width)
    ]
    return (mix(width << 16 | height) + sum(mix(1 << 60 | at << 32 | word) for at, word in enumerate(words))) % 2**64


def bgolly(pattern, ticks):
    """The living cells after some ticks, cut to their bounding box."""
    execute(["bgolly", "-q", "-q", "-m", str(ticks), "-o", "after.rle", pattern])
    header, body = Path("after.rle").read_text().split("\n", 1)
    width, height = map(int, re.match(r"x = (\d+), y = (\d+)", header).groups())
    cells = np.zeros((height, width), int)
    x = y = 0
    for digits, tag in re.findall(r"(\d*)([bo$])", body.replace("\n", "")):
        count = int(digits or 1)
        if tag == "o":
            cells[y, x : x + count] = 1
        x, y = (0, y + count) if tag == "$" else (x + count, y)
    return cells


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize(("width", "height", "ticks"), [(33, 7, 9), (7, 33, 9), (64, 64, 50), (257, 130, 300)])
def test_life_matches_bgolly_cell_for_cell(width, height, ticks, backend):
    soup = np.random.default_rng(width).random((height, width)) < 0.35
    rows = "$\n".join("".join("bo"[int(cell)] for cell in row) for row in soup)
    Path("soup.rle").write_text(f"x = {width}, y = {height}, rule = B3/S23:T{width},{height}\n{rows}!\n")
    ours = run(
        f"game_of_life {size(width, height)} --input initial=soup.rle --steps {ticks} --backend {backend}",
        program=DROVE,
    )
    theirs = bgolly("soup.rle", ticks)
    # bgolly does not say where the bounding box lies, so each place that it fits is tried.
    spare_y, spare_x = height - theirs.shape[0], width - theirs.shape[1]
    places = [((y, spare_y - y), (x, spare_x - x)) for y in range(spare_y + 1) for x in range(spare_x + 1)]
    assert ours["Alive:final"].item() == theirs.sum() > 10
    assert ours["digest"].item() in [digest_of(np.pad(theirs, place)) for place in places]


def test_the_r_pentomino_and_diehard():
    Path("r.rle").write_text("b2o$2o$bo")
    alive = run("game_of_life --input initial=r.rle --steps 1103")["Alive"][0, 0]
    assert list(alive[:9]) == [5, 6, 7, 9, 8, 9, 12, 11, 18]
    assert alive[1103] == 116
    Path("diehard.rle").write_text("6bo$2o$bo3b3o")
    diehard = run(f"game_of_life {size(200)} --input initial=diehard.rle --stop 'Alive == 0'")
    assert diehard["ticks"].item() == 130
    assert diehard["Alive"][0, 0, 129] == 2


@pytest.mark.parametrize(
    ("infection", "recovery", "runs", "peak", "peak_tick", "recovered"),
    [
        (0.3, 0.05, 2000, (11810.7, 223.7), (11.342, 0.557), (16244.7, 13.1)),
        (0.06, 0.2, 12000, (653.1, 74.3), (18.84, 4.04), (6732.9, 621.6)),
    ],
)
def test_sir_matches_henad(infection, recovery, runs, peak, peak_tick, recovered):
    ours = run(
        f"sir {size(128)} --set infection_rate={infection} --set recovery_rate={recovery} --steps 100 "
        f"--reps {40000 if FULL else 2000} --series-every 0 --reduce Infected:argmax"
    )
    assert_mean(ours["Infected:max"], *peak, runs)
    assert_mean(ours["Infected:argmax"], *peak_tick, runs)
    assert_mean(ours["Recovered:final"], *recovered, runs)


def test_ising_matches_onsager():
    ours = run(
        f"ising {size(64)} --set temperature=2 --warmup 300 --steps {20000 if FULL else 2000} "
        "--reps 64 --series-every 0"
    )
    assert_mean(ours["Magnetisation:mean"], 0.911319)
    assert_mean(ours["Energy:mean"], -1.745565)


def test_fire_crosses_half_the_time_at_the_percolation_threshold():
    ours = run(
        f"forest_fire {size(256 if FULL else 128)} --vary density=0.54,0.592746,0.65 --steps 70000 "
        f"--reps {20000 if FULL else 3000} --stop 'Burning <= 0' --series-every 0"
    )
    below, at, above = ours["Crossed:final"]
    assert (ours["stop_reason"] == 2).all()
    assert_mean(at, 0.5)
    assert below.mean() < 0.01
    assert above.mean() > 0.99


def test_the_final_size_of_an_epidemic():
    study = "compartment_sir --set beta=0.5 --set gamma=0.25 --series-every 0"
    exact = run(f"{study} --set method=ode --set population=2000000000")["Recovered:final"]
    assert exact / 2e9 == pytest.approx(0.796812, abs=1e-6)
    random = run(f"{study} --set population=100000 --set initial_infected=20 --reps {4000 if FULL else 100}")
    assert_mean(random["Recovered:final"] / 1e5, 0.796812)


def test_the_published_fit_to_influenza_in_a_boarding_school():
    in_bed = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4]
    study = "compartment_sir --set method=ode --set population=763 --set beta=1.6692 --set gamma=0.4435 --steps 14"
    assert ((run(study)["Infected"][0, 0, 1:] - in_bed) ** 2).sum() == pytest.approx(4121.9, abs=0.1)


def test_ishigami_is_its_formula():
    found = run("ishigami --steps 0 --sample lhs:500 --vary x1=-3.14:3.14 --vary x2=-3.14:3.14 --vary x3=-3.14:3.14")
    x1, x2, x3 = found["x1"], found["x2"], found["x3"]
    assert found["y:final"][:, 0] == pytest.approx(np.sin(x1) * (1 + 0.1 * x3**4) + 7 * np.sin(x2) ** 2, abs=1e-13)


def test_team_assembly_matches_netlogo():
    found = run(f"team_assembly --reps {4000 if FULL else 200}")
    links = sum(found[name] for name in found if name.endswith("Links"))
    assert_mean(found["Giant Component Share"][..., 201:].mean(-1), 0.487, 0.043, 50)
    assert_mean(found["Mean Component Size"][..., 201:].mean(-1), 14.20, 1.28, 50)
    assert_mean(links[..., 201:].mean(-1), 246.93, 1.01, 50)


def test_boids_slow_down_as_henads_do():
    results = run(f"boids {world(200, 300)} --steps 200 --series-every 20 --reps {2000 if FULL else 40}")
    assert_mean(results["Average Speed"][..., 1], 3.4717, 0.0666, 100)
    assert_mean(results["Average Speed"][..., 10], 3.2009, 0.0581, 100)


def test_ants_forage_as_henads_do():
    results = run(f"ants {world(500, 64)} --steps 1000 --stats-every 1000 --reps {2000 if FULL else 40}")
    assert_mean(results["Carrying Food:final"], 252.4, 18.3, 100)
    assert_mean(results["Deliveries:final"], 1998.8, 97.6, 100)
    assert_mean(results["Total Pheromone:final"], 1689.4, 100.9, 100)


def test_the_virus_spreads_as_netlogos_does():
    settings = "num_agents=1000 initial_outbreak_size=10 virus_check_frequency=2 gain_resistance_chance=0.3"
    study = "virus_network --steps 1000 --series-every 0 --reduce Infected:argmax"
    results = run(f"{study} --set {' --set '.join(settings.split())} --reps {4000 if FULL else 80}")
    assert_mean(results["Infected:max"], 614.2, 17.9, 400)
    assert_mean(results["Infected:argmax"], 73.5, 6.9, 400)
    assert_mean(results["Resistant:final"], 761.4, 13.4, 400)


RELAY = """
#define ABOUT "Three states, with the first counted"
#define STATES 3
#define COUNTED 0
#define NEIGHBOURS 8
#define BOUNDARY {}
#define STATS STAT(ones, "Ones", "In state 1") STAT(twos, "Twos", "In state 2")
#include "drove/automaton.h"
RULE void initial(const Params *p, int x, int y, Chances *first)
{{
    first->to[(x * x + y * (x + y)) % 7 % 4 % 3] = 1;
}}
RULE void transition(const Params *p, int state, int near, Chances *next)
{{
    next->to[near == 8 ? 2 : (state + near % 5) % 3] = 1;
}}
RULE void measure(const Params *p, const Census *census, Stats *stats)
{{
    stats->ones = census->in_state[1];
    stats->twos = census->in_state[2];
}}
"""


@pytest.mark.parametrize(("boundary", "mode"), [("BOUNDED", "constant"), ("TORUS", "wrap")])
def test_a_rule_of_three_states_with_no_chances_matches_numpy_on_tall_grids(boundary, mode):
    Path("relay.c").write_text(RELAY.format(boundary))
    results = run("relay.c --set grid_width=43 --vary grid_height=128,283,291 --steps 20")
    for config, height in enumerate(results["grid_height"]):
        y, x = np.mgrid[:height, :43]
        cells = (x * x + y * (x + y)) % 7 % 4 % 3
        for tick in range(21):
            assert [results[stat][config, 0, tick] for stat in ("Ones", "Twos")] == [(cells == s).sum() for s in (1, 2)]
            near = ndimage.convolve((cells == 0) * 1, [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode=mode)
            cells = np.where(near == 8, 2, (cells + near % 5) % 3)
