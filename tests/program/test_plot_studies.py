"""What `drove plot` draws of searches, calibrations, sensitivity designs and adaptive replicates."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import ROOT, drove, run
from numpy.testing import assert_allclose, assert_array_equal
from reports import Drawn, band, hdf, page, spans

SPACE = """space = [
  { param = "x0", range = { min = 0.1, max = 10 }, scale = "log" },
  { param = "x1", range = { min = -3, max = 3 } },
  { param = "colour", levels = "all" }]"""
BETA = 'space = [{{ param = "beta", range = {{ min = {}, max = {} }} }}]'
OUTBREAK = """model = "compartment_sir"
    set = { population = 200, initial_infected = 3, gamma = 0.5, method = "gillespie" }
    run = { steps = 16, replicates = REPLICATES, stop = "Infected <= 0" }
    observed = { table_text = "tick,ill\\n2,15\\n4,NA\\n6,50\\n16,1\\n", match = { Infected = "ill" } }
"""


def study(text, **how):
    Path("s.toml").write_text(text)
    return run("s.toml", **how)


def search(keys):
    return study(f'model = "knobs"\nrun = {{ steps = 0 }}\n[search]\n{SPACE}\n{keys}')


@pytest.mark.parametrize(("goal", "record"), [("minimize", np.minimum), ("maximize", np.maximum)])
def test_a_search_opens_with_its_best_config_and_shows_its_progress(monkeypatch, goal, record):
    keys = f'algorithm = "random"\nmax_evaluations = 50\nobjective = {{ column = "Bowl:final", goal = "{goal}" }}'
    results = search(keys)
    monkeypatch.setattr(hdf, "PIECE", 16)
    drawn, objective, best = Drawn(), results["search/objective"][:50], results["search/best"][0]
    assert drawn.names == ["search-progress", "plane-bowl-final", "scatter-bowl-final"]
    assert f"Bowl:final is {objective[best]:.6g}, at x0 = {results['x0'][best]:.5g}," in drawn.findings[0]
    assert drawn.findings[1].startswith("That is the median of 4 runs on fresh seeds, with a 95% interval of ")
    assert_array_equal(drawn.line("search-progress"), [np.arange(1, 51), objective])
    steps, values = drawn.line("search-progress", 1)
    assert_array_equal(values[np.searchsorted(steps, np.arange(1, 51), "right") - 1], record.accumulate(objective))
    assert [int(row[0]) for row in drawn.sections["Search"].tables[0].rows] == results["search/best"][:10].tolist()


def test_a_search_that_ended_early_draws_only_what_it_proposed():
    results = study(
        """model = "knobs"
        run = { steps = 0 }
        set = { fail_chance = 0.3 }
        seeds = { scheme = "independent" }
        [search]
        algorithm = "random"
        max_evaluations = 100
        objective = { column = "Bowl:final" }
        space = [{ param = "n0", range = { min = 1, max = 20 } }]""",
        code=3,
    )
    drawn, failed = Drawn(), int((results["status"][:20] == 3).sum())
    assert drawn.findings[2] == "random tried every config after 20 evaluations."
    assert drawn.notes("search-progress") == f"{failed} more have no finite value"
    assert_array_equal(drawn.line("failures"), [results["n0"][:20], 100 * (results["status"][:20, 0] == 3)])

    with h5py.File("out.h5", "r+") as file:
        file["search/evaluations"][()] = file["search/ending"][()] = 0
    assert Drawn().findings[0] == "random has not finished its first batch."


def test_the_pattern_archive_shows_each_cells_hits_and_settings():
    results = search("""algorithm = "pse"
        max_evaluations = 80
        pse.x_axis = { column = "Bowl:final", cells = 6, min = 0, max = 60 }
        pse.y_axis = { column = "Reading:final", cells = 4 }""")
    drawn, hits, occupant = Drawn(), results["search/hits"], results["search/occupant"]
    assert drawn.names == ["archive", "search-progress", "archive-x0", "archive-x1", "archive-colour"]
    assert f"in {(hits > 0).sum()} of the 24 cells" in drawn.findings[0]
    assert_array_equal(np.nan_to_num(drawn.image("archive")), hits.T)
    edges = [0, 60, results["search/y_low"][0], results["search/y_high"][-1]]
    assert list(drawn.panel("archive").images[0].get_extent()) == edges
    assert_array_equal(drawn.image("archive-x1"), np.where(hits > 0, results["x1"][occupant], np.nan).T)
    assert_array_equal(drawn.line("search-progress")[1], results["search/cells_filled"])
    assert drawn.keys("archive-colour") == ["red", "green", "blue"]
    assert "scatter-reading-max" in Drawn("out.h5", "Reading:max").names


def test_a_posterior_is_drawn_by_weight_with_its_fit():
    results = study(
        OUTBREAK.replace("REPLICATES", "1")
        + """[search]
        algorithm = "abc_smc"
        max_evaluations = 600
        abc_smc.population = 40
        space = [{ param = "beta", range = { min = 0.5, max = 4 } },
                 { param = "initial_infected", values = [1, 3, 9] }]"""
    )
    drawn, is_used = Drawn(), results["search/particle_config"] >= 0
    configs, weights = results["search/particle_config"][is_used], results["search/particle_weight"][is_used]
    assert drawn.names == ["posterior", "fit-infected", "residuals-infected", "search-progress"]
    assert drawn.findings[0].startswith(f"beta has the median {results['search/posterior_median'][0]:.4g},")
    dots = drawn.panel("posterior", 2).collections[0]
    assert_array_equal(dots.get_offsets().T, [results["beta"][configs], results["initial_infected"][configs]])
    heights, edges, _ = drawn.panel("posterior").patches[0].get_data()
    assert_allclose(heights, np.histogram(results["beta"][configs], edges, weights=weights)[0])
    assert_array_equal(drawn.line("search-progress")[1], results["search/tolerance"][: results["search/generations"]])

    with h5py.File("out.h5", "r+") as file:
        file["search/particle_weight"][: len(configs)] = [0.75, 0.25, *[0] * (len(configs) - 2)]
    assert_allclose(Drawn().line("fit-infected")[1], [0.75, 0.25] @ results["Infected"][configs[:2], 0])
    assert page.render(drawn.report).count(b"<figure") == len(drawn.pictures)


@pytest.mark.parametrize(("budget", "opening"), [(30, "There is no posterior"), (45, "The only generation is from")])
def test_the_prior_is_not_passed_off_as_a_posterior(budget, opening):
    keys = f'algorithm = "abc_smc"\nmax_evaluations = {budget}\nabc_smc.population = 40\n{BETA.format(0.5, 4)}'
    study(OUTBREAK.replace("REPLICATES", "1") + f"[search]\n{keys}")
    assert "little further than the prior" in drove("plan s.toml").stderr
    drawn = Drawn()
    assert drawn.findings[0].startswith(opening)
    assert ("posterior" in drawn.names) == ("posterior mean" in drawn.keys("fit-infected")) == (budget > 40)


@pytest.mark.parametrize(("low", "high", "end"), [(2, 4, "low"), (0.1, 0.6, "high"), (0.5, 4, "")])
def test_a_best_fit_at_the_end_of_its_range_is_pointed_out(low, high, end):
    model = OUTBREAK.replace("REPLICATES", "1").replace("gillespie", "ode")
    results = study(model + f'[search]\nalgorithm = "cma_es"\nmax_evaluations = 200\n{BETA.format(low, high)}')
    assert list(results["search/best_at_end"]) == [["", "low", "high"].index(end)]
    for said in [drove("show out.h5").stdout, " ".join(Drawn().findings)]:
        assert f"beta is at the {end} end" in said if end else "end of its range" not in said


def test_a_fit_says_when_its_series_lacks_observed_ticks():
    for every, is_coarse in [(2, False), (4, True)]:
        study(OUTBREAK.replace("REPLICATES", "1") + f"measure = {{ series_every = {every} }}")
        assert ("lower series_every" in Drawn().notes("fit-infected")) == is_coarse


def test_a_sweep_with_data_opens_with_the_fit_of_its_best_config():
    text = (
        OUTBREAK.replace("REPLICATES", "20") + 'block = [{ factors = [{ param = "beta", values = [0.6, 1.3, 4] }] }]\n'
    )
    results, drawn = study(text), Drawn()
    best = results["summary/distance:mean"].argmin()
    assert drawn.names[:3] == ["fit-infected", "residuals-infected", "response-distance"]
    assert drawn.findings[0].endswith(f"(config {best}).")
    assert_allclose(drawn.line("fit-infected"), [results["tick"], results["Infected"][best].mean(axis=0)])
    shaded = band(drawn.panel("fit-infected").collections[0], results["tick"])
    assert_allclose(shaded, np.percentile(results["Infected"][best], [5, 95], axis=0))
    assert_array_equal(drawn.line("fit-infected", -1), [[2, 6, 16], [15, 50, 1]])

    study(text + "measure = { series_every = 0 }")
    assert "keeps no series" in Drawn().sections["The fit"].remarks[0]


@pytest.mark.parametrize(("design", "indices"), [("saltelli:64", ["ST", "S1"]), ("morris:12", ["mu_star", "sigma"])])
def test_sensitivity_bars_are_ranked_and_have_intervals(design, indices):
    results = run(f"ishigami --steps 0 --sample {design} --vary x3=-1:1 --vary x1=-3:3 --vary x2=-2:3")
    drawn, order = Drawn(), np.argsort(-results[f"sensitivity/y:final:{indices[0]}"])
    panel, names = drawn.panel("sensitivity-y-final"), np.array(["x3", "x1", "x2"])[order].tolist()
    assert drawn.names[0] == "sensitivity-y-final"
    assert drawn.findings[0].startswith(f"y:final depends most on {names[0]},")
    assert [text.get_text() for text in panel.get_yticklabels()] == names
    for index, bars, intervals in zip(indices, panel.containers, panel.collections, strict=True):
        path = f"sensitivity/y:final:{index}"
        assert_array_equal([bar.get_width() for bar in bars], results[path][order])
        assert_array_equal(spans(intervals, 0), [results[f"{path}_ci95_{end}"][order] for end in ("low", "high")])

    with h5py.File("out.h5", "r+") as file:
        file["summary/done"][()] = 0
    assert "sensitivity-y-final" not in Drawn().names


def test_one_factor_at_a_time_gives_swings_and_each_factors_own_curve():
    results = run("ishigami --steps 0 --sample oat:4 --vary x1=0.5:2 --vary x2=-1.5:-0.3")
    drawn, values = Drawn(), results["y:final"].ravel()
    ends = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in drawn.panel("sensitivity-y-final").patches]
    assert_allclose(np.transpose(ends), [results[f"sensitivity/y:final:{end}"][::-1] for end in ("low", "high")])
    at = [panel.get_xlabel() for panel in drawn.pictures["response-y-final"].panels].index("x1")
    assert results["x1"][0] == 0
    assert_array_equal(drawn.line("response-y-final", panel=at), [results["x1"][:5], values[:5]])


def test_adaptive_replicates_show_how_many_each_config_took():
    Path("s.toml").write_text("""model = "knobs"
        run = { steps = 0, replicates = 200 }
        adaptive = { column = "Reading:mean", half_width = 0.4 }
        block = [{ factors = [{ param = "noise", values = [0.1, 1, 1.5, 2, 2.5] }] }]""")
    results, drawn = run("s.toml"), Drawn()
    assert drawn.names[0] == "response-reading-mean"
    assert_array_equal(drawn.line("replicates")[1], results["summary/Reading:mean:count"])
    run("s.toml --shard 0/2")
    assert len(Drawn().report.warnings) == 1
    assert np.isfinite(Drawn().line("replicates")[1]).sum() == 3


def test_a_narrow_panel_has_enough_marks_to_show_its_scale():
    run(str(ROOT / "jobs/examples/nsga2_lockdown.toml"))
    panel = Drawn().panel("front-settings")
    low, high = panel.get_xlim()
    assert sum(low <= mark <= high for mark in panel.get_xticks()) >= 2


def test_changes_are_drawn_with_their_errors_and_residuals():
    results = study("""model = "compartment_sir"
        set = { method = "ode", initial_infected = 20 }
        run.steps = 12
        [observed]
        table_text = "tick,new,error\\n4,30,2\\n8,50,3\\n12,99,4"
        distance = "normal"
        match.Recovered = { column = "new", of = "change", sd = "error" }""")
    drawn, changes = Drawn(), np.diff(results["Recovered"][0, 0, ::4])
    assert_allclose(drawn.line("fit-recovered"), [[4, 8, 12], changes])
    residuals = drawn.panel("residuals-recovered").lines[1].get_ydata()
    assert_allclose(residuals, ([30, 50, 99] - changes) / [2, 3, 4])
    assert (residuals**2).sum() == pytest.approx(results["distance"][0, 0])
