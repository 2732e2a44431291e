"""tempered_smc, against posteriors that are known."""

import signal
from pathlib import Path

import numpy as np
import pytest
from harness import DROVE, FULL, ROOT, drove, errors, export, read, run, show, spoiled
from scipy import stats

EXAMPLE = ROOT / "jobs/examples/boarding_school_posterior.toml"


def reading(seen, sd, noise=0, budget=40000, population=1000, more="", distance="normal", seed=1):
    """One observation of x0, whose prior is the standard normal."""
    Path("study.toml").write_text(f"""
        model = "knobs"
        set.noise = {noise}
        run.steps = 0
        [observed]
        table_text = "tick,y\\n0,{seen}"
        distance = "{distance}"
        match.Reading = {{ column = "y"{f", sd = {sd}" if sd else ""} }}
        [search]
        algorithm = "tempered_smc"
        max_evaluations = {budget}
        design_seed = {seed}
        space = [{{ param = "x0", range = {{ min = -8, max = 8 }}, normal = {{ mean = 0, sd = 1 }} }}]
        tempered_smc.population = {population}
        {more}
    """)
    return "study.toml"


@pytest.mark.parametrize(("sd", "noise", "more"), [(1e-5, 0, ""), (0.5, 0, "lookahead = 2"), (0.3, 0.4, "")])
def test_a_normal_mean_has_its_conjugate_posterior(sd, noise, more):
    found, variance = run(reading(2, sd, noise, more=more)), sd**2 + noise**2
    mean, spread = 2 / (1 + variance), np.sqrt(variance / (1 + variance))
    assert found["search/posterior_ess"] >= 1000
    assert found["search/posterior_mean"][0] == pytest.approx(mean, abs=0.13 * spread)
    assert found["search/posterior_sd"][0] == pytest.approx(spread, rel=0.1)
    powers = found["search/power"][: found["search/generations"]]
    assert (np.diff(powers) >= 0).all()
    assert powers[-1] == 1


def test_the_example_agrees_with_a_grid():
    found = run(EXAMPLE, program=DROVE)
    text = (
        EXAMPLE.read_text()
        .partition("[search]")[0]
        .replace("boarding_school.csv", f"{EXAMPLE.parent}/boarding_school.csv")
    )
    Path("grid.toml").write_text(f"""{text}[[block]]
        factors = [{{ param = "beta", range = {{ min = 1.3, max = 2.3, step = 0.01 }} }},
                   {{ param = "gamma", range = {{ min = 0.35, max = 0.75, step = 0.005 }} }}]""")
    grid = run("grid.toml", out="grid.h5", program=DROVE)
    means, seen = grid["Infected"][:, 0, 1:], grid["observed/Infected"]
    weights = np.exp(stats.nbinom.logpmf(seen, 8, 8 / (8 + means)).sum(axis=1))
    weights *= stats.norm.pdf(grid["gamma"], 0.4, 0.2) / grid["beta"]
    for at, name in enumerate(["beta", "gamma"]):
        mean = np.average(grid[name], weights=weights)
        sd = np.sqrt(np.average((grid[name] - mean) ** 2, weights=weights))
        assert found["search/posterior_mean"][at] == pytest.approx(mean, abs=0.13 * sd)
        assert found["search/posterior_sd"][at] == pytest.approx(sd, rel=0.1)
    assert "the heaviest has" in drove("show out.h5").stdout
    assert sum(float(row["weight"]) for row in export("out.h5", "posterior")) == pytest.approx(1)
    assert float(export("out.h5", "generations")[-1]["power"]) == 1


def test_intervals_cover_a_truth_drawn_from_the_prior():
    rng, trials, covered = np.random.default_rng(7), 200 if FULL else 8, 0
    for trial in range(trials):
        truth = rng.normal()
        found = run(f"{reading(rng.normal(truth, 0.05), 0.05, population=400, seed=trial)} --overwrite")
        covered += found["search/posterior_ci95_low"][0] <= truth <= found["search/posterior_ci95_high"][0]
    print(f"{covered} of {trials} intervals hold the truth")
    assert stats.binomtest(int(covered), trials, 0.95).pvalue > 0.005


def test_a_tempered_sample_is_not_passed_off_as_the_posterior_and_a_larger_budget_goes_on():
    run(reading(2, 1e-5, budget=1100))
    assert "power has reached" in drove("show out.h5").stdout
    assert 0 < show("out.h5")["search"]["power"] < 1
    assert "has not reached 1" in errors(drove("export out.h5 --table posterior", code=2))[0]
    drove(f"run {reading(2, 1e-5)} --out out.h5 --resume", ranks=2)
    run("study.toml", out="fresh.h5")
    drove("diff out.h5 fresh.h5")


def test_the_course_is_the_same_across_kills():
    run(reading(2, 0.01, population=200, more="batch_size = 20"), out="unbroken.h5")
    job = "run study.toml --out out.h5 --resume"
    drove(f"{job} --time-limit 1ns", code=75)
    for write in (200, 200):
        assert spoiled(f"{job} --threads 1 --save-every 0", "kill", write).returncode == -signal.SIGKILL
    assert read("out.h5")["status"].any()
    drove(job, ranks=3)
    drove("diff unbroken.h5 out.h5")


def test_noise_far_above_the_errors_gives_no_posterior():
    run(reading(2, 1e-4, noise=1, population=100))
    assert "abc_smc suits better" in drove("show out.h5").stdout


def test_it_needs_one_runs_likelihood():
    assert "needs a likelihood" in errors(drove(f"plan {reading(2, 0, distance='sse')}", code=2))[0]
    spec = Path(reading(2, 1))
    spec.write_text("run.replicates = 2\n" + spec.read_text())
    assert "replicates = 1" in errors(drove(f"plan {spec}", code=2))[0]
