"""Weights, changes and likelihoods, against SciPy's densities, and what is refused."""

from pathlib import Path

import numpy as np
import pytest
from harness import drove, errors, export, run
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

# A tick measured twice, a gap, and errors by row.
DATA = "tick,ill,error,new\n4,30,2,9\n8,45,3,21\n8,50,4,\n12,,,\n16,20,0.5,30\n20,9,1,14\n"
TICKS, ILL, ERROR = [4, 8, 8, 16, 20], np.array([30, 45, 50, 20, 9]), np.array([2, 3, 4, 0.5, 1])
DENSITIES = {
    "normal": lambda seen, made, sd: stats.norm.logpdf(seen, made, sd),
    "log_normal": lambda seen, made, sd: stats.lognorm.logpdf(seen, sd, scale=made),
    "negative_binomial": lambda seen, made, size: stats.nbinom.logpmf(seen, size, size / (size + made)),
}
NEW = 'Recovered = { column = "new", of = "change" }'


def fit(match, distance="sse", data=DATA, more=""):
    Path("data.csv").write_text(data)
    Path("spec.toml").write_text(
        'model = "sir"\nset = { grid_width = 24, grid_height = 17, recovery_rate = 0.1, initial_infected_pct = 0.1 }\n'
        f'run = {{ steps = 24, replicates = 3 }}\n[observed]\nfile = "data.csv"\ndistance = "{distance}"\n{more}\n'
        f"[observed.match]\n{match}\n"
    )
    return "spec.toml"


def on_both(spec):
    results = run(f"{spec} --backend cpu --overwrite")
    run(f"{spec} --backend opencl --overwrite", out="device.h5")
    drove("diff out.h5 device.h5")
    return results


@pytest.mark.parametrize("distance", DENSITIES)
def test_a_likelihood_is_twice_the_log_of_a_ratio_of_densities(distance):
    key = "dispersion" if distance == "negative_binomial" else "sd"
    results = on_both(
        fit(
            f'Infected = {{ column = "ill", {key} = "error" }}\n'
            f'Recovered = {{ column = "new", of = "change", weight = 4, {key} = 2.5 }}',
            distance,
        )
    )
    density, new = DENSITIES[distance], np.array([9, 21, 30, 14])
    infected, recovered = results["Infected"][0], results["Recovered"][0]
    changes = recovered[:, [4, 8, 16, 20]] - recovered[:, [0, 4, 12, 16]]
    expected = (density(ILL, ILL, ERROR) - density(ILL, infected[:, TICKS], ERROR)).sum(axis=1)
    expected += 4 * (density(new, new, 2.5) - density(new, changes, 2.5)).sum(axis=1)
    assert_allclose(results["distance"][0], 2 * expected, rtol=1e-11)
    assert_array_equal(results["observed/tick"], [0, 4, 8, 8, 12, 16, 20])
    assert_array_equal(results[f"observed/Infected:{key}"], [np.nan, 2, 3, 4, np.nan, 0.5, 1])
    assert len(export("out.h5", "observed")) == 7

    Path("again.toml").write_bytes(results["provenance/spec"])
    assert_array_equal(run("again.toml", out="again.h5")["distance"], results["distance"])
    drove("run again.toml --out out.h5 --resume")


@pytest.mark.parametrize(
    ("rows", "periods"),
    [
        ("10,5\n12,6\n", [(8, 10, 5), (10, 12, 6)]),
        ("3,5\n10,6\n", [(0, 3, 5), (3, 10, 6)]),
        ("2,\n10,5\n12,6\n99,\n", [(2, 10, 5), (10, 12, 6)]),
        ("0,0\n1,5\n2,6\n2,7\n", [(0, 1, 5), (1, 2, 6), (1, 2, 7)]),
        ("9,5\n", [(0, 9, 5)]),
    ],
)
def test_a_change_is_counted_from_the_row_before(rows, periods):
    results = run(fit(NEW, data="tick,new\n" + rows))
    recovered = results["Recovered"][0]
    expected = sum((recovered[:, end] - recovered[:, start] - seen) ** 2 for start, end, seen in periods)
    assert_array_equal(results["distance"][0], expected)


def test_changes_may_have_dates():
    dated = fit(NEW, data="date,new\n2020-03-03,5\n2020-03-04,NA\n2020-03-05,6\n", more="start = 2020-03-01")
    assert_array_equal(run(dated)["observed/tick"], [1, 2, 3, 4])


def test_a_change_at_the_first_sample_is_pointed_out():
    spec = fit(NEW, data="tick,new\n0,4\n1,5\n")
    assert "at tick 0 is not compared" in drove(f"plan {spec}").stderr


@pytest.mark.parametrize(
    ("match", "distance", "data", "words"),
    [
        ('Infected = "ill"', "normal", DATA, "needs the sd of Infected"),
        ('Infected = "ill"', "negative_binomial", DATA, "needs the dispersion of Infected"),
        ('Infected = { column = "ill", sd = 2 }', "sse", DATA, 'sd needs distance = "normal"'),
        ('Infected = { column = "ill", sd = 0 }', "normal", DATA, "sd must be above 0"),
        ('Infected = { column = "ill", sd = "eror" }', "normal", DATA, "did you mean 'error'"),
        ('Infected = { column = "ill", sd = "e" }', "normal", "tick,ill,e\n1,2,1\n2,3,\n", "is the sd of ill"),
        ('Infected = { column = "ill", sd = 1 }', "log_normal", "tick,ill\n1,0\n", "has no logarithm"),
        ('Infected = { column = "ill", weight = -1 }', "sse", DATA, "weight must be above 0"),
        ('Infected = { column = "ill", of = "chang" }', "sse", DATA, "did you mean 'change'"),
        ('Infected = { colum = "ill" }', "sse", DATA, "did you mean 'column'"),
        ("Infected = { weight = 2 }", "sse", DATA, "needs the column of the data"),
        (NEW, "sse", "tick,new\n0,4\n", "no change after the first sample"),
        (NEW, "sse", "tick,new\n1,\n2,5\n3,\n4,6\n5,\n6,7\n", "totals for longer periods"),
    ],
)
def test_what_cannot_be_compared_is_refused(match, distance, data, words):
    assert words in errors(drove(f"plan {fit(match, distance, data)}", code=2))[0]


def test_another_weight_is_another_study():
    run(fit('Infected = { column = "ill", weight = 2 }'))
    spec = fit('Infected = { column = "ill", weight = 3 }')
    assert "weight" in errors(drove(f"run {spec} --out out.h5 --resume", code=2))[0]
    drove(f"run {spec} --out reused.h5 --reuse out.h5")
    run(spec, out="fresh.h5")
    drove("diff reused.h5 fresh.h5")
