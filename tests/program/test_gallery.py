"""Each model of the gallery gives the result that is known for it.

A mean may differ from its outside value by four standard errors of their difference. Every study has the seed 0.

MESA holds means, standard deviations over runs, and numbers of runs, from Mesa 3.3.1 with the seeds 0, 1, 2 and so on.
Each entry comes from `python -m peers.mesa_models.sequential MODEL STEPS RUNS NAME=VALUE...` in benchmarks. PLAIN_C
comes likewise from the program in benchmarks/peers/plain_c/sequential, which takes the same arguments.
"""

import math
from pathlib import Path

import numpy as np
import pytest
from harness import DROVE, FULL, ROOT, drove, run
from scipy.integrate import quad
from scipy.optimize import brentq

GALLERY = ROOT / "jobs/examples/models"
NAMES = sorted(path.stem for path in GALLERY.glob("*.c"))
MORE = 10 if FULL else 1

LARGE_TOWN = "world_width=100 world_height=100 num_agents=8000 reach=2 min_alike=8"
LARGE_PASTURE = (
    "world_width=100 world_height=100 num_sheep=1000 num_wolves=500 sheep_breeding=0.4 wolf_breeding=0.2 "
    "regrowth_time=10"
)
# At the default weights alignment is near to chance. Here it depends on separation as well as on matching.
CLOSE_FLOCK = "world_width=40 world_height=40 num_agents=60 vision=15 match=0.3 separation=6 separate=0.3"

# The model, steps and settings, and how many runs Drove does.
CASES = {
    "town": ("schelling", 20, "", 100),
    "large town": ("schelling", 20, LARGE_TOWN, 8),
    "pasture": ("predation", 30, "", 400),
    "large pasture": ("predation", 100, LARGE_PASTURE, 10),
    "flock": ("flocking", 20, CLOSE_FLOCK, 300),
    "sugarscape": ("sugarscape", 150, "", 50),
}
MESA = {
    "town": (40, {"Alike": (0.85839, 0.01347), "Unhappy": (0.002075, 0.001289)}),
    "large town": (4, {"Alike": (0.82538, 0.01198)}),
    "pasture": (250, {"Sheep": (59.032, 16.42), "Wolves": (58.336, 11.29), "Grass": (322.31, 39.29)}),
    "large pasture": (4, {"Sheep": (1177, 150.9), "Wolves": (2727.5, 294.2), "Grass": (6963, 305.1)}),
    "flock": (100, {"Alignment": (0.79111, 0.1814)}),
    "sugarscape": (
        50,
        {
            "Gini": (0.47674, 0.01436),
            "Mean wealth": (51.118, 2.726),
            "Wealth": (
                [86.84, 43.96, 28.18, 29.16, 19.98, 15.18, 13.12, 8.24, 3.92, 1.42],
                np.array([7.209, 5.966, 5.037, 4.546, 3.846, 3.249, 3.821, 2.631, 1.936, 1.09]),
            ),
        },
    ),
}
PLAIN_C = {
    "town": (2000, {"Alike": (0.86274, 0.01378), "Unhappy": (0.001618, 0.001399)}),
    "large town": (200, {"Alike": (0.82266, 0.01241)}),
    "pasture": (10000, {"Sheep": (59.825, 15.89), "Wolves": (59.294, 11.76), "Grass": (321.08, 39.88)}),
    "large pasture": (100, {"Sheep": (1202.3, 159.1), "Wolves": (2491.3, 286.1), "Grass": (6976.9, 265.7)}),
    "flock": (2000, {"Alignment": (0.80243, 0.1833)}),
}


def study(name, options):
    return run(f"{GALLERY / name}.c {options} --series-every 0 --threads 1", program=DROVE)


def error_of(values):
    return values.std(ddof=1) / math.sqrt(len(values))


def assert_mean_is(values, expected, allowance=0):
    assert abs(values.mean() - expected) < 4 * error_of(values) + allowance, (values.mean(), error_of(values))


@pytest.mark.parametrize("case", CASES)
def test_a_model_has_the_means_of_its_versions_in_mesa_and_plain_c(case):
    name, steps, settings, runs = CASES[case]
    options = " ".join(f"--set {setting}" for setting in settings.split())
    found = study(name, f"{options} --steps {steps} --stats-every {steps} --reps {runs * MORE}")
    for its_runs, stats in [peer[case] for peer in (MESA, PLAIN_C) if case in peer]:
        for stat, (mean, deviation) in stats.items():
            values = found[f"{stat}:final"][0]
            error = deviation * math.sqrt(1 / its_runs + 1 / len(values))
            assert np.all(abs(values.mean(axis=0) - mean) < 4 * error), (stat, values.mean(axis=0), mean, error)


def test_wealth_is_geometric_under_random_picks_and_less_unequal_when_shuffled():
    """A geometric distribution of mean 1 has a half at 0, and a Gini coefficient of 2/3. The values for shuffling are
    from a plain C program: 40 runs of 10,000 agents, sampled at every tenth of the ticks 200 to 1,190, with a standard
    error of 0.00006. All are for many agents, and n agents move them by about 1/n."""
    agents = 1000 * MORE
    options = f"--set num_agents={agents} --warmup 200 --steps 400 --stats-every 10 --reps 16"
    found = study("boltzmann_wealth", f"--vary activation=random_picks,shuffled {options}")
    for stat, exact, shuffled in [("Penniless", 1 / 2, 0.46236), ("Gini", 2 / 3, 0.63029)]:
        assert_mean_is(found[f"{stat}:mean"][0], exact, 1 / agents)
        assert_mean_is(found[f"{stat}:mean"][1], shuffled, 1 / agents + 4 * 0.00006)


def test_cooperation_dies_out_when_players_take_turns():
    """Updated all at once, about 0.32 would cooperate for ever. Here the last cluster's life has an exponential tail:
    5 of 600 runs lasted beyond tick 100, so a share of 0.1 is far out of reach, and so is tick 500."""
    options = f"--steps 500 --reps {60 * MORE} --stop 'Cooperators <= 0' --reduce 'Cooperators:first<=0'"
    found = study("dilemma_in_turn", options)
    assert_mean_is(found["Cooperators:max"][0], 0.9)
    assert not found["Cooperators:final"].any()
    assert (found["Cooperators:first<=0"] > 100).mean() < 0.1


def test_the_adaptive_network_breaks_up_at_the_published_chance_of_rewiring():
    """Holme and Newman's finite-size scaling: Largest times num_agents^0.61 grows with the size below 0.458, falls
    with it above, and is the same there. The gap between these two sizes changes by about 0.4 for each 0.01 of
    rewiring, and they cross at 0.451, so that much is allowed. Without loops and repeated ties the gap is about 15."""
    below, above = (0.42, 0.49) if FULL else (0.35, 0.7)
    options = f"--vary rewiring={below},0.458,{above} --steps 100000 --stats-every 20 --stop 'Discord <= 0'"
    scaled = []
    for agents, runs in [(200, 60), (800, 12)]:
        found = study("adaptive_voter", f"{options} --set num_agents={agents} --reps {runs * (25 if FULL else 1)}")
        assert not found["Discord:final"].any()
        scaled.append(found["Largest:final"] * agents**0.61)
    gaps = scaled[1].mean(axis=1) - scaled[0].mean(axis=1)
    errors = [math.hypot(error_of(small), error_of(large)) for small, large in zip(*scaled, strict=True)]
    assert gaps[0] > 2 * errors[0]
    assert abs(gaps[1]) < 4 * errors[1] + 0.4
    assert gaps[2] < -2 * errors[2]


def test_customers_wait_as_erlangs_formula_says():
    """With 3 servers both are 4/9. A queue that starts empty lowers them by a few parts in the number of ticks."""
    steps, load = 10_000 * MORE, 2
    found = study("queue", f"--vary servers=3,5 --steps {steps} --stats-every {steps} --reps 20")
    for config, servers in enumerate([3, 5]):
        all_busy = load**servers / math.factorial(servers) * servers / (servers - load)
        waited = all_busy / (all_busy + sum(load**busy / math.factorial(busy) for busy in range(servers)))
        assert_mean_is(found["Waited:final"][config], waited)
        assert_mean_is(found["Wait:final"][config], waited / (servers - load))


def test_outbreaks_on_a_random_network_have_the_size_and_the_chance_of_a_branching_process():
    """An edge passes the infection on with chance 0.5 / (0.5 + 1), so a case has 6/3 others, and z = 1 - exp(-2z) gives
    0.797. A case that is ill for a time t has a Poisson number of them, with mean 6 (1 - exp(-t/2))."""
    size = brentq(lambda z: 1 - math.exp(-2 * z) - z, 0.1, 1)
    chance = brentq(lambda z: 1 - quad(lambda t: math.exp(-t - 6 * z * (1 - math.exp(-t / 2))), 0, 50)[0] - z, 0.1, 1)
    found = study("network_outbreak", f"--steps 200 --stats-every 10 --stop 'Infected <= 0' --reps {100 * MORE}")
    recovered = found["Recovered:final"][0]
    assert not found["Infected:final"].any()
    assert_mean_is(recovered[recovered > 0.1], size)
    assert_mean_is(np.double(recovered > 0.1), chance)


def test_generated_networks_have_the_clustering_and_the_degrees_of_their_formulas():
    """That of a small world leaves out the pairs that uneven degrees add, which lower it by about 1% here."""
    found = study("network_shapes", f"--vary network=SmallWorld,ScaleFree --steps 0 --reps {4 * MORE}")
    k, p, m = 10, 0.1, 5
    assert found["Clustering:final"][0].mean() == pytest.approx(3 * (k - 2) / (4 * (k - 1)) * (1 - p) ** 3, rel=0.025)
    degrees = np.arange(31)
    expected = 10000 * np.where(
        degrees < m, 0, 2 * m * (m + 1) / np.maximum(degrees * (degrees + 1) * (degrees + 2), 1)
    )
    assert np.all(abs(found["Nodes:final"][1].mean(axis=0) - expected)[:30] <= 4 * np.sqrt(expected[:30] / (4 * MORE)))


@pytest.mark.parametrize("name", NAMES)
def test_a_model_has_a_spec_and_a_picture_on_its_page(name):
    """Running the specs takes about a minute, so by default they are only planned."""
    line = f"run {GALLERY / name}.toml --out out.h5" if FULL else f"plan {GALLERY / name}.toml"
    assert "warning" not in drove(line, program=DROVE).stderr
    page = (ROOT / "docs/gallery.md").read_text()
    assert f"jobs/examples/models/{name}.toml" in page
    assert f"(images/gallery/{name}.png)" in page


@pytest.mark.skipif(not FULL, reason="it compiles each model five times, so it needs DROVE_FULL=1")
@pytest.mark.parametrize("name", NAMES)
def test_a_model_passes_its_check(name):
    assert "FAILED" not in drove(f"model check {GALLERY / name}.c", program=DROVE).stdout


def final_sizes(contact_level, seeded=0.002):
    """Of the multi-type equation, in which a case is infectious for 5 days on average."""
    contacts = np.loadtxt(GALLERY / "age_seir_contacts.csv", delimiter=",", skiprows=1, usecols=range(1, 5))
    sizes = np.ones(4)
    for _ in range(1000):
        sizes = 1 - (1 - seeded) * np.exp(-0.04 * contact_level * 5 * contacts @ sizes)
    return sizes


def test_an_epidemic_by_age_has_the_final_sizes_of_the_multi_type_equation():
    """A lockdown from the start is the same equation with fewer contacts."""
    spec = (GALLERY / "age_seir.toml").read_text().replace('"age_seir', f'"{GALLERY}/age_seir')
    Path("early.toml").write_text(spec.replace("tick = 30", "tick = 0").replace("0.6, 0.3", "0.7"))
    sizes = run("early.toml", program=DROVE)["Recovered:final"]
    for runs, level in zip(sizes, (1, 0.7), strict=True):
        assert (abs(runs.mean(axis=0) - final_sizes(level)) < 4 * runs.std(axis=0, ddof=1) / math.sqrt(len(runs))).all()
