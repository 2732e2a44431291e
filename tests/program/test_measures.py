"""Histograms, quantiles and clusters are those that NumPy and a flood fill find in a replay, on every layout."""

from pathlib import Path

import clusters
import numpy as np
import pytest
from harness import FULL, ROOT, drove, full_only, replayed, run, size
from sequential_models import assert_same, write_model

PERCOLATION = (ROOT / "jobs/examples/models/percolation.c").read_text()


def assert_order_is(found, wealth):
    rich = wealth[wealth >= 0]
    expected = [len(rich), wealth.min(), wealth.max(), *np.quantile(wealth, [0.1, 1]), clusters.gini(rich)]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("declarations", "neighbours", "is_torus"),
    [
        ("", 4, True),
        pytest.param("SPACE HEXAGONS; BOUNDARY TORUS", 6, True, marks=full_only),
        pytest.param("SPACE CELLS; BOUNDARY BOUNDED", 8, False, marks=full_only),
    ],
)
def test_a_sequential_model_measures_its_state(declarations, neighbours, is_torus):
    study = f"{write_model('mosaic', declarations)} --steps 40 --reps 2"
    found, states = replayed(study)
    shares = []
    for tick in range(1, 41):
        alive = states["id"][tick] >= 0
        ids, wealth, group = np.flatnonzero(alive), states["wealth"][tick][alive], states["group"][tick][alive]
        colours, groups = states["layers/colour"][tick], dict(zip(ids, group, strict=True))
        edges = [
            edge for edge in zip(states["edges/from"][tick], states["edges/to"][tick], strict=True) if edge[0] >= 0
        ]
        assert_order_is(found["Order"][0, 0, tick], wealth)
        assert found["Colour"][0, 0, tick] == pytest.approx(np.quantile(colours, 0.45))
        assert found["Bands"][0, 0, tick].tolist() == clusters.histogram(wealth, -1, 0.5, 6)
        assert found["Groups"][0, 0, tick].tolist() == clusters.histogram(group, 0, 1, 3)
        assert found["Clusters"][0, 0, tick].tolist() == [
            *clusters.of_cells(colours, neighbours, is_torus),
            *clusters.of_cells(colours, neighbours, is_torus, by_value=True),
            *clusters.of_network(ids[wealth > 0], edges),
            *clusters.of_network(ids, [(a, b) for a, b in edges if groups[a] == groups[b]]),
            clusters.of_network(ids, edges)[1],
            True,
        ]
        shares.append((group == 1).sum() / (group**2).sum())
    never, once, _ = found["Drawn"][0, 0, 1:].sum(axis=0)
    assert never == 0
    assert abs(once - 50 * sum(shares)) < 4 * np.sqrt(50 * sum(share * (1 - share) for share in shares))
    if FULL:
        assert_same(study, "--backend opencl")


@pytest.mark.parametrize(
    ("model", "sizes"),
    [
        ("agents", "--zip --vary num_agents=2100,30000 --vary world_width=37,300 --vary world_height=30,200"),
        pytest.param("network", "--vary num_agents=2100,30000 --set average_node_degree=2", marks=full_only),
        pytest.param(
            "box", "--zip --vary grid_width=9,70 --vary grid_height=7,50 --vary grid_depth=5,30", marks=full_only
        ),
    ],
)
def test_a_parallel_model_measures_its_state(model, sizes):
    study = f"{ROOT}/tests/models/quilt/{model}.c {sizes} --steps 6 --reps 2"
    found, states = replayed(study)
    for tick in range(1, 7):
        wealth = states["wealth"][tick][~np.isnan(states["wealth"][tick])]
        colours = states.get("colour", states.get("layers/colour"))[tick]
        if model == "network":
            edges = list(zip(states["edges/from"][tick], states["edges/to"][tick], strict=True))
            alike = [(a, b) for a, b in edges if colours[a] == colours[b]]
            groups = [clusters.of_network(np.flatnonzero(colours), edges), clusters.of_network(range(2100), alike)]
        else:
            few, many = (6, 26) if model == "box" else (4, 8)
            groups = [clusters.of_cells(colours, few, True), clusters.of_cells(colours, many, True, by_value=True)]
        assert found["Clusters"][0, 0, tick].tolist() == [each for group in groups for each in (group + [0] * 3)[:5]]
        assert_order_is(found["Order"][0, 0, tick], wealth)
        assert found["Bands"][0, 0, tick].tolist() == clusters.histogram(wealth, -1, 0.01, 300)
        assert found["Hues"][0, 0, tick].tolist() == clusters.histogram(colours, 0, 1, 3)
    np.testing.assert_array_equal(found["Bands"].sum(axis=-1), found["Total"])
    for layout in ["--backend cpu --threads 3 --concurrent 1", *["--backend opencl"] * FULL]:
        assert_same(study, layout)
    strays = run(f"{study} --set stray=0.5 --stats-every 6", code=3)
    assert np.isnan(strays["Hues"][..., 0]).all()


@pytest.mark.parametrize(
    ("changes", "state", "neighbours", "is_torus"),
    [
        ({}, 1, 4, False),
        pytest.param(
            {
                "STATE OPEN": "STATE CLOSED",
                "NEIGHBOURS 4": "NEIGHBOURS 8",
                "BOUNDED": "TORUS\n#define UPDATE TWO_COLOUR",
            },
            *(0, 8, True),
            marks=full_only,
        ),
    ],
)
def test_an_automaton_finds_the_clusters_of_a_state(changes, state, neighbours, is_torus):
    source = PERCOLATION
    for old, new in changes.items():
        source = source.replace(old, new)
    Path("percolation.c").write_text(source)
    study = "percolation.c --set density=0.45 --set opening=0.04 --steps 12 --reps 2"
    study += " --zip --vary grid_width=22,300 --vary grid_height=38,200 --stop 'Density > 0.64'"
    found, states = replayed(study)
    for tick, cells in enumerate(states["state"]):
        count, largest, spans, _ = clusters.of_cells(cells == state, neighbours, is_torus)
        stats = [found[name][0, 0, tick] for name in ["Clusters", "Largest", "Spans"]]
        assert stats == [count / cells.size, largest / cells.size, spans]
    assert {0, 1} <= set(found["Spans"][0, 0])
    for layout in ["--backend cpu --threads 3 --concurrent 1", *["--backend opencl"] * FULL]:
        assert_same(study, layout)


def test_a_cluster_first_spans_the_grid_near_the_threshold_of_site_percolation():
    """On a square, a cluster spans one way with a chance of a half there."""
    Path("percolation.c").write_text(PERCOLATION)
    runs = 2000 if FULL else 100
    study = f"percolation.c {size(128)} --reps {runs} --series-every 0"
    first = run(f"{study} --set density=0.54 --set opening=0.004 --steps 200 --stop 'Spans >= 1'")
    assert first["Spans:final"].all()
    # A tick opens 0.0016 of the sites, so a run stops half of that late.
    assert first["Density:final"].mean() - 0.0008 == pytest.approx(0.592746, abs=4 * 0.014 / np.sqrt(runs) + 0.0003)
    critical = run(f"{study} --set density=0.592746 --steps 0")
    assert critical["Spans:final"].mean() == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(runs))


SERIAL = """#define ABOUT "Measures fixed arrays"
#define NAMED_AXES NUMERIC_AXIS(band, 6, -1, 0.1) NUMERIC_AXIS(item, 14, 0, 1) AXIS(group, 2, "a|b")
#define PARAMS INTEGER(stray, 0, 0, 2, "")
#define STATS STAT_BY(bands, "Bands", band, "") STAT_BY(order, "Order", band, "") \\
    STAT_BY(found, "Clusters", item, "") STAT_BY(groups, "Groups", group, "")
#include "drove/serial.h"
#include "drove/measures.h"
struct State { int unused; };
static const double wealth[] = {%s}, rich[] = {%s};
static const char cells[] = {%s};
static const int from[] = {0, 5, 2, 3}, to[] = {1, 2, 7, 3};
static void create(const Params *p, State *state, Run *run) {}
static void step(const Params *p, State *state, Run *run) {}
static void destroy(State *state) {}
static void measure(const Params *p, const State *state, Stats *stats)
{
    Distribution a = ARRAY_DISTRIBUTION(wealth, 50), b = ARRAY_DISTRIBUTION(rich, sizeof rich / sizeof *rich);
    const double order[] = {b.count, a.minimum, a.maximum, quantile_of(a, 0.1), quantile_of(a, 1), gini_of(b)};
    Clusters c = ARRAY_CLUSTERS(cells, 9, 6, 6, TORUS), d = ARRAY_REGIONS(cells, 9, 6, 8, BOUNDED);
    Clusters e = components_of(from, to, 4, 8 - p->stray), f = ARRAY_CLUSTERS(cells, 1, 54, 4, TORUS);
    const double found[] = {c.count, c.largest, c.spans_x, c.spans_y, d.count, d.largest, d.spans_x, d.spans_y,
                            f.count, f.largest, f.spans_x, f.spans_y, e.count, e.largest};
    __builtin_memcpy(stats->order, order, sizeof order);
    __builtin_memcpy(stats->found, found, sizeof found);
    for (int at = 0; at < 50; at++)
        HISTOGRAM_ADD(stats->bands, band, wealth[at]);
    HISTOGRAM_ADD(stats->bands, band, -0.8);
    HISTOGRAM_ADD(stats->groups, group, 1 + p->stray);
    distribution_free(a), distribution_free(b);
}
"""


def test_a_serial_model_measures_plain_arrays_and_nonsense_is_not_finite():
    random = np.random.default_rng(1)
    wealth, cells = random.normal(size=50), random.choice(3, (6, 9), p=[0.55, 0.3, 0.15])
    arrays = [wealth, wealth[wealth >= 0], cells.ravel()]
    Path("mine.c").write_text(SERIAL % tuple(", ".join(map(repr, array.tolist())) for array in arrays))
    found = run("mine.c --steps 0 --vary stray=0,1", code=3)
    assert_order_is(found["Order"][0, 0, 0], wealth)
    assert found["Bands"][0, 0, 0].tolist() == clusters.histogram([*wealth, -0.79], -1, 0.1, 6)
    assert found["Clusters"][0, 0, 0].tolist() == [
        *clusters.of_cells(cells, 6, True),
        *clusters.of_cells(cells, 8, False, by_value=True),
        *clusters.of_cells(cells.reshape(-1, 1), 4, True),
        *(5, 3),
    ]
    assert found["Groups"][0, 0, 0].tolist() == [0, 1]
    assert np.isnan([found["Groups"][1, 0, 0, 0], found["Clusters"][1, 0, 0, -1]]).all()
    assert "non_finite" in drove("show out.h5").stdout


def test_a_float_on_an_edge_is_in_the_bin_that_starts_there():
    Path("edges.c").write_text("""
#define ABOUT "Hundredths"
#define NAMED_AXES NUMERIC_AXIS(share, 100, 0, 0.01)
#define STATS STAT_BY(counts, "Counts", share, "")
#include "drove/serial.h"
#include "drove/measures.h"
struct State { int unused; };
static void create(const Params *p, State *state, Run *run) {}
static void step(const Params *p, State *state, Run *run) {}
static void destroy(State *state) {}
static void measure(const Params *p, const State *state, Stats *stats)
{
    for (int k = 0; k < 100; k++) {
        HISTOGRAM_ADD(stats->counts, share, (float)(k / 100.0));
        HISTOGRAM_ADD(stats->counts, share, (float)(k / 100.0 + 0.00999));
    }
}
""")
    assert (run("edges.c --steps 0")["Counts:final"] == 2).all()
