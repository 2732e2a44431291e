"""Differences from a baseline, and first-passage times that some runs lack."""

import signal
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, done_so_far, drove, errors, export, full_only, read, run, running, show, wait_until
from scipy import stats

EXAMPLE = ROOT / "jobs/examples/lockdown_effect.toml"
COMPARE = "[compare]\nbaseline = { infection_rate = 0.1 }"


def spec(more=COMPARE, replicates=12, rates="[0.2, 0.1, 0.11]", start=", initial_infected_pct = 0.02"):
    Path("spec.toml").write_text(f"""
        model = "sir"
        set = {{ grid_width = 16, grid_height = 16{start} }}
        run = {{ steps = 12, replicates = {replicates} }}
        measure = {{ series_every = 0, reducers = [{{ column = "Infected", kinds = ["first>=60"] }}] }}
        [[block]]
        factors = [{{ param = "infection_rate", values = {rates} }},
                   {{ param = "recovery_rate", values = [0.05, 0.2] }}]
        {more}
    """)
    return "spec.toml"


def parts(results, config, reducer="Infected:max"):
    return [results[f"compare/{reducer}:{part}"][config] for part in ("difference", "ci95_low", "ci95_high", "count")]


def test_common_seeds_give_paired_intervals_over_the_pairs_that_have_values():
    results = run(spec())
    assert results["compare/baseline:config"].tolist() == [2, 3, 2, 3, 2, 3]
    for reducer, config in [("Infected:max", 1), ("Infected:max", 4), ("Infected:first>=60", 0)]:
        gaps = results[reducer][config] - results[reducer][2 + config % 2]
        gaps = gaps[np.isfinite(gaps)]
        interval = stats.t.interval(0.95, len(gaps) - 1, gaps.mean(), stats.sem(gaps))
        np.testing.assert_allclose(parts(results, config, reducer), [gaps.mean(), *interval, len(gaps)], rtol=1e-8)
    assert 2 < len(gaps) < 12
    assert parts(results, 2) == [0, 0, 0, 12]
    assert float(export("out.h5", "compare")[4]["Infected:max:difference"]) == parts(results, 4)[0]
    assert [row["config"] for row in show("out.h5")["compare"]] == [0, 1, 4, 5]
    assert "runs paired by their seeds" in drove("show out.h5").stdout


@pytest.mark.parametrize("replicates", [2, 12])
def test_independent_seeds_give_welchs_interval(replicates):
    results = run(spec(COMPARE + '\n[seeds]\nscheme = "independent"', replicates))
    for config in (0, 5):
        own, other = results["Infected:mean"][config], results["Infected:mean"][2 + config % 2]
        a, b = stats.sem(own) ** 2, stats.sem(other) ** 2
        degrees = (a + b) ** 2 / (a**2 + b**2) * (replicates - 1)
        interval = stats.t.interval(0.95, degrees, own.mean() - other.mean(), np.sqrt(a + b))
        np.testing.assert_allclose(parts(results, config, "Infected:mean")[1:3], interval, rtol=1e-7)


def coverage_spec(scheme, replicates, more=""):
    """Each of 400 pairs of configs has its own noise, and a true difference of 1."""
    Path("sim.py").write_text(
        "import random\ndef simulate(on=False, pair=0, *, seed):\n"
        "    g = random.Random(f'{seed} {pair}')\n    return 5 * g.gauss(0, 1) + on * g.gauss(1, 2)"
    )
    Path("spec.toml").write_text(f"""
        model = "sim.py:simulate"
        run = {{ replicates = {replicates} }}
        seeds = {{ scheme = "{scheme}" }}
        compare = {{ baseline = {{ on = false }} }}
        measure = {{ default_reducers = false, reducers = [{{ column = "value", kinds = ["final"] }}] }}
        block = [{{ factors = [{{ param = "on", levels = "all" }},
                               {{ param = "pair", range = {{ min = 1, max = 400 }} }}] }}]
        {more}
    """)
    return "spec.toml"


AIM_AT_ONE = '[adaptive]\ncolumn = "value:final:difference"\nhalf_width = 1\nrarest_chance = 0.2'


@pytest.mark.parametrize(
    ("scheme", "replicates", "more"),
    [
        ("common", 5, ""),
        ("independent", 5, ""),
        pytest.param("common", 200, AIM_AT_ONE, marks=full_only),
    ],
)
def test_intervals_hold_a_known_difference_19_times_in_20(scheme, replicates, more):
    _, low, high, _ = parts(run(coverage_spec(scheme, replicates, more)), slice(400, 800), "value:final")
    assert 0.92 <= ((low <= 1) & (high >= 1)).mean() <= 0.985


def test_the_same_differences_come_from_ranks_shards_and_a_study_that_gains_them_later():
    run(spec())
    run(spec(), out="ranks.h5", ranks=2)
    for shard in (0, 1):
        run(f"{spec()} --shard {shard}/2", out=f"{shard}.h5")
    drove("merge 0.h5 1.h5 --out merged.h5")
    run(spec(""), out="later.h5")
    assert "compares nothing" in drove("export later.h5 --table compare", code=2).stderr
    drove(f"run {spec()} --out later.h5 --resume")
    for other in ("ranks", "merged", "later"):
        drove(f"diff out.h5 {other}.h5")


AIM = '[adaptive]\ncolumn = "Infected:max:difference"\nhalf_width = {}\nrarest_chance = 0.2\n'
AIM += "[compare]\nbaseline.infection_rate = 0.1"


def test_adaptive_replicates_stop_at_a_precise_difference_and_a_baseline_with_its_last_config():
    results = run(spec(AIM.format(3), replicates=2000))
    used = (results["status"] == 1).sum(axis=1)
    assert used[2:4].tolist() == np.maximum(used[:2], used[4:]).tolist()
    assert (used[4:] < used[:2]).all(), "a small change has a small spread under common seeds"
    _, low, high, count = parts(results, [0, 1, 4, 5])
    assert (high - low <= 6).all()
    assert count.tolist() == used[[0, 1, 4, 5]].tolist()
    assert show("out.h5")["adaptive"]["configs_met"] == 6
    run(spec(AIM.format(3), replicates=2000), out="ranks.h5", ranks=2)
    run(spec(AIM.format(3), replicates=20), out="grown.h5")
    drove(f"run {spec(AIM.format(3), replicates=2000)} --out grown.h5 --resume")
    drove("diff out.h5 ranks.h5")
    drove("diff out.h5 grown.h5")
    assert "--shard" in errors(drove("run spec.toml --shard 0/2 --out shard.h5", code=2))[0]


def test_aiming_at_a_difference_survives_a_kill():
    line = f"run {spec(AIM.format(0.3), replicates=60000)} --threads 1"
    drove(f"{line} --out whole.h5")
    with running(f"{line} --out out.h5 --save-every 1ms --slow 0:20") as job:
        wait_until(job, lambda: done_so_far() > 2000)
        job.send_signal(signal.SIGKILL)
    assert not show("out.h5")["finished"]
    drove(f"{line} --out out.h5 --resume")
    drove("diff out.h5 whole.h5")


LHS = '[[block]]\ndesign = "lhs"\nsamples = 4\ndesign_seed = 1\n'
LHS += 'factors = [{ param = "recovery_rate", range = { min = 0, max = 1 } }, '


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("[compare]\nbaseline = { infection_rate = 0.15 }", "no config has the baseline's values"),
        ("[compare]\nbaseline = { grid_width = 16 }", "nothing to compare"),
        ("[compare]\nbaseline = { infection = 0.1 }", "did you mean 'infection_rate'"),
        ("[compare]", "needs a baseline"),
        ('[adaptive]\ncolumn = "Infected:max:difference"\nhalf_width = 1', "needs [compare]"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(more, words):
    assert words in errors(drove(f"run {spec(more)} --out out.h5", code=2))[0]


def test_sampled_blocks_with_one_seed_are_compared_point_by_point():
    blocks = "\n".join(f'{LHS}{{ param = "infection_rate", values = [{rate}] }}]' for rate in (0.3, 0.1))
    results = run(spec(f"{blocks}\n{COMPARE}"))
    assert results["compare/baseline:config"][6:].tolist() == [10, 11, 12, 13] * 2


def test_a_value_that_is_derived_from_the_baselines_does_not_keep_configs_apart():
    results = run(spec(f'{COMPARE}\n[derive]\ninitial_infected_pct = "infection_rate / 10"', start=""))
    assert results["compare/baseline:config"].tolist() == [2, 3] * 3


def test_times_that_some_runs_lack_are_compared_by_their_shares():
    reached = 100 * run(spec(rates="[0.01, 0.1]"))["summary/Infected:first>=60:reached"]
    assert reached[0] < reached[2]
    shown = drove("show out.h5 --column 'Infected:first>=60'").stdout
    assert f"{reached[0]:.4g}% against {reached[2]:.4g}% reach it" in shown


def test_a_time_that_some_runs_lack_has_its_share_and_a_median_that_allows_for_them():
    results = run(spec("", replicates=41, rates="[0.3, 0.1, 0.01]"))
    times = results["Infected:first>=60"]
    reached = np.isfinite(times).mean(axis=1)
    np.testing.assert_allclose(results["summary/Infected:first>=60:reached"], reached)
    medians = np.sort(np.nan_to_num(times, nan=np.inf), axis=1)[:, 20]
    assert results["summary/Infected:first>=60:median"].tolist() == medians.tolist()
    partial = np.flatnonzero(np.isfinite(medians) & (reached < 1))
    assert len(partial)
    assert any(medians[config] > np.nanmedian(times[config]) for config in np.flatnonzero(reached))
    shown = drove("show out.h5 --column 'Infected:first>=60'").stdout
    assert all(f"{100 * reached[config]:.4g}% reach it; median {medians[config]:g}" in shown for config in partial)
    assert " 0% reach it\n" in shown


def test_the_example_finds_an_effect_that_separate_intervals_hide_and_draws_it():
    results = run(EXAMPLE)
    assert results["summary/Recovered:final:ci95_high"][6] > results["summary/Recovered:final:ci95_low"][7]
    assert parts(results, 6, "Recovered:final")[2] < 0
    drove("plot out.h5 --out report.html --figures figures")
    assert Path("figures/difference-recovered-final.png").exists()
    assert all(words in Path("report.html").read_text() for words in ("Against the baseline", "Median of Recovered"))
    assert read("out.h5")["compare/action.lockdown"].tolist() == [40] * 4 + [80] * 4
