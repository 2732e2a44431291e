"""A stat that is 0/0 in some runs takes nothing from what is computed of another."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import drove, run

MODEL = """#define ABOUT "Cases, and a share that has no value without any"
#define PARAMS REAL(x, 0, -5, 5, "Added to the cases") BOOL(guarded, 0, "Whether the share is then 0")
#define STATS STAT(cases, "Cases", "x squared, or 1 more") STAT(share, "Share", "1 where there is a case")
#include "drove/serial.h"
struct State { double has_case; };
static void create(const Params *p, State *s, Run *run) { s->has_case = draw_bernoulli(run, 0, 0.5); }
static void step(const Params *p, State *s, Run *run) {}
static void measure(const Params *p, const State *s, Stats *stats)
{
    *stats = (Stats){p->x * p->x + s->has_case, p->guarded ? s->has_case : s->has_case / s->has_case};
}
static void destroy(State *s) {}
"""
X = '[{ param = "x", range = { min = -2, max = 2 } }]'
STUDIES = {
    "sweep": "",
    "adaptive": '[adaptive]\ncolumn = "Cases:final"\nhalf_width = 0.3\nrarest_chance = 0.5',
    "morris": f'[[block]]\ndesign = "morris"\nsamples = 3\nfactors = {X}',
    "search": '[search]\nalgorithm = "hill_climb"\nmax_evaluations = 20\nbatch_size = 4\n'
    f'objective = {{ column = "Cases:final", aggregate = "mean" }}\nspace = {X}',
}


@pytest.mark.parametrize("study", STUDIES)
def test_another_stat_has_the_results_that_it_has_when_all_is_finite(study):
    Path("model.c").write_text(MODEL)
    head = 'model = "model.c"\nrun = { steps = 2, replicates = 40 }\n'
    Path("spec.toml").write_text(head + STUDIES[study])
    Path("guarded.toml").write_text(head + "set.guarded = true\n" + STUDIES[study])
    expected, found = run("guarded.toml", out="guarded.h5"), run("spec.toml", code=3)
    names = [name for name in found if "Cases" in name or name.startswith("search/")]
    for name in names:
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)
    assert (found["status"] == 2).any()
    np.testing.assert_array_equal(found["summary/Share:final:count"], (found["status"] == 1).sum(axis=1))
    np.testing.assert_array_equal(found["summary/Cases:final:count"], np.isin(found["status"], [1, 2]).sum(axis=1))
    if study == "sweep":
        assert found["summary/Cases:final:mean"][0] == found["Cases:final"].mean() < 1
        assert "(n=" not in drove("show out.h5 --column Cases:final").stdout


def test_a_search_is_not_won_by_a_run_that_diverges():
    """Its mean is over the first sample alone, which is 0."""
    diverging = "*stats = (Stats){s->has_case ? square_root(p->x) + 1 : 0, 0};"
    model = MODEL.replace("{ s->has_case = draw_bernoulli(run, 0, 0.5); }", "{}")
    model = model.replace("Run *run) {}\nstatic void measure", "Run *run) { s->has_case = 1; }\nstatic void measure")
    Path("model.c").write_text(re.sub(r"\*stats = .*", diverging, model))
    search = STUDIES["search"].replace("Cases:final", "Cases:mean")
    Path("spec.toml").write_text('model = "model.c"\nrun = { steps = 2 }\n' + search)
    found = run("spec.toml", code=3)
    assert 0 in found["Cases:mean"]
    assert found["x"][found["search/best"][0]] >= 0


def test_an_event_that_no_run_showed_is_not_shown_as_impossible():
    Path("model.c").write_text(MODEL)
    run("model.c --steps 1 --reps 20 --set guarded=true")
    assert "was the same in every run" not in drove("show out.h5").stdout
    run("sir --steps 1 --reps 20 --set grid_width=8 --set grid_height=8 --set recovery_rate=0")
    assert f"20 runs all miss may still have a chance of {1 - 0.05 ** (1 / 20):.0%}" in drove("show out.h5").stdout
