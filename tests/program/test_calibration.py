"""Fits and posteriors through the real program, against values from outside it."""

from math import erf, sqrt
from pathlib import Path

import numpy as np
import pytest
from harness import DROVE, ROOT, run


def test_cma_es_recovers_the_boarding_schools_least_squares():
    found = run(ROOT / "jobs/examples/boarding_school.toml", program=DROVE)
    best = found["search/best"][0]
    assert (found["beta"][best], found["gamma"][best]) == pytest.approx((1.6692, 0.4435), rel=0.01)
    assert found["search/best_objective"][0] == pytest.approx(4121.9, rel=0.001)


def test_abc_smc_recovers_a_normal_mean_that_the_prior_pulls_away_from_the_data():
    Path("study.toml").write_text("""
        model = "knobs"
        set.noise = 0.5
        run.steps = 0
        observed = { table_text = "tick,y\\n0,2", match = { Reading = "y" }, distance = "sae" }
        [search]
        algorithm = "abc_smc"
        max_evaluations = 5000
        batch_size = 500
        space = [{ param = "x0", range = { min = 0.8, max = 5 }, normal = { mean = 0, sd = 0.5 } }]
        abc_smc.population = 600
    """)
    found = run("study.toml")
    tolerance, ess = found["search/posterior_tolerance"], found["search/posterior_ess"]
    assert tolerance < 0.35
    assert ess > 300

    grid, below = np.arange(0.8005, 5, 0.001), np.vectorize(lambda x: erf(x / (0.5 * sqrt(2))))
    density = np.exp(-2 * grid**2) * (below(2 + tolerance - grid) - below(2 - tolerance - grid))
    mean = np.average(grid, weights=density)
    sd = sqrt(np.average((grid - mean) ** 2, weights=density))
    assert found["search/posterior_mean"][0] == pytest.approx(mean, abs=4 * sd / sqrt(ess))
    assert found["search/posterior_sd"][0] == pytest.approx(sd, abs=4 * sd / sqrt(ess))

    used = found["search/particle_config"] >= 0
    configs, weights = found["search/particle_config"][used], found["search/particle_weight"][used]
    assert list(configs) == list(np.flatnonzero(found["distance"][:, 0] <= tolerance))
    assert weights @ found["x0"][configs] == pytest.approx(found["search/posterior_mean"][0])
    assert abs(found["x0"][configs].mean() - mean) > 4 * sd / sqrt(ess)
