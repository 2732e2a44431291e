"""Vector stats. Each model reports one element of a vector again as a plain stat, which must behave alike."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import FULL, drove, errors, export, full_only, read, run, show

DECLARED = """
#define ABOUT "Vectors"
#define NAMED_AXES AXIS(age, 3, "<18|18-64|65+") NUMERIC_AXIS(size, 300, 0.1, 0.1)
#define PARAMS REAL(rate, 0.3, 0, 1, "") REAL(idle, 0, 0, 1, "")
#define STATS STAT(old, "Old", "") STAT_BY(ill, "Ill", age, "By age") STAT_BY(bins, "Bins", size, "") STAT(t, "T", "")
"""
FILL = """
RULE void fill(Stats *stats, double young, double old, double tick)
{
    stats->ill[0] = young, stats->ill[1] = young + old, stats->ill[2] = stats->old = old, stats->t = tick;
    for (int bin = 0; bin < LENGTH(size); bin++)
        stats->bins[bin] = bin * young + tick;
}
"""
MODELS = {
    "automaton": """
#define STATES 3
#define COUNTED 1
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define GRID_SIZE 12
#include "drove/automaton.h"
FILL
RULE void initial(const Params *p, int x, int y, Chances *first) { first->to[1] = 0.1; }
RULE void transition(const Params *p, int state, int near, Chances *next)
{
    if (state < 2)
        next->to[state + 1] = state ? 0.2 : p->rate * near / 4;
}
RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    fill(stats, census->in_state[1], census->in_state[2], census->tick);
}
""",
    "grid": """
#define BOUNDARY TORUS
#define GRID_SIZE 12
#define FIELDS FIELD(double, load, "")
#define SUMS SUM(load) SUM(high)
#define READS_STATS
#include "drove/grid.h"
FILL
RULE void initial_cell(const Params *p, Cell *cell, Run *run) {}
RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->load += p->rate * draw_uniform(run, 0) + run->last->ill[2] / 1000;
}
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->load = cell->load, sums->high = cell->load > 0.5;
}
RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    fill(stats, census->sum.load, census->sum.high, census->tick);
}
""",
    "sequential": """
#define NUM_AGENTS 100
#define FIELDS FIELD(int, load, "")
#include "drove/sequential.h"
FILL
RULE void setup(const Params *p, Run *run) {}
RULE void act(const Params *p, Agent *me, Run *run) { me->load += draw_bernoulli(run, 0, p->rate); }
RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double load = 0, high = 0;
    FOR_AGENTS (me)
        load += me->load, high += me->load > 1;
    fill(stats, load, high, run->time);
}
""",
    "serial": """
#include "drove/serial.h"
FILL
struct State { double young, old, tick; };
static void create(const Params *p, State *state, Run *run) {}
static void step(const Params *p, State *state, Run *run)
{
    state->young += draw_poisson(run, 0, 3), state->old += draw_poisson(run, 1, 20 * p->rate), state->tick++;
}
static void measure(const Params *p, const State *state, Stats *stats)
{
    fill(stats, state->young, state->old, state->tick);
}
static void destroy(State *state) {}
""",
}
KINDS = '["sum", "sd", "at@4", "max@2..6", "argmin@2..6", "last>=5", "time>=5"]'
SWEEP = f"""
[run]
steps = 45
replicates = 5
stop = {{ condition = "Ill[65+] >= 60", min_tick = 4 }}
[measure]
series_every = 2
reducers = [{{ column = "Ill", kinds = {KINDS} }}, {{ column = "Old", kinds = {KINDS} }}]
[[block]]
factors = [{{ param = "rate", values = [0.05, 0.3, 0.9] }}]
"""


def study(rest=SWEEP, kind="serial", declared=DECLARED):
    Path(f"{kind}.c").write_text(declared + MODELS[kind].replace("FILL", FILL))
    Path("study.toml").write_text(f'model = "{kind}.c"\n{rest}')
    return "study.toml"


def assert_twins(results, least):
    twins = [path for path in results if path.rpartition("/")[2].partition(":")[0] == "Old"]
    assert len(twins) >= least
    for path in twins:
        np.testing.assert_array_equal(results[path.replace("Old", "Ill")][..., 2], results[path], err_msg=path)


@pytest.mark.parametrize(
    "kind", ["serial", "automaton", *(pytest.param(kind, marks=full_only) for kind in ("grid", "sequential"))]
)
def test_an_element_is_measured_as_a_plain_stat_is_on_every_layout(kind):
    results = run(f"{study(kind=kind)} --threads 1 --backend cpu", out="one.h5")
    assert_twins(results, 1 + 11 * 9)
    assert results["Bins"].shape == (3, 5, 24, 300)
    assert set(results["stop_reason"].ravel()) >= {2}
    np.testing.assert_array_equal(results["Bins"], np.arange(300) * results["Ill"][..., :1] + results["T"][..., None])
    run("study.toml --backend cpu" if kind == "serial" else "study.toml --backend opencl", ranks=2 * (kind == "serial"))
    assert drove("diff one.h5 out.h5").stdout.startswith("identical")


@full_only
def test_tiles_give_the_same_vectors():
    line = study("[set]\ngrid_width = 900\ngrid_height = 900\n[run]\nsteps = 40", "grid")
    run(f"{line} --threads 1 --backend cpu", out="one.h5")
    run(f"{line} --threads 3 --backend cpu")
    assert drove("diff one.h5 out.h5").stdout.startswith("identical")


def test_the_new_reducers_and_quantiles_are_numpys():
    results = run(study(SWEEP.replace("series_every = 2", "").replace("stop =", "#")))
    ill = results["Ill"]
    holds = ill >= 5
    expected = {
        "sum": ill.sum(axis=2),
        "sd": ill.std(axis=2, ddof=1),
        "at@4": ill[:, :, 4],
        "max@2..6": ill[:, :, 2:7].max(axis=2),
        "argmin@2..6": 2 + ill[:, :, 2:7].argmin(axis=2),
        "last>=5": np.where(holds.any(axis=2), 45 - holds[:, :, ::-1].argmax(axis=2), np.nan),
        "time>=5": holds.sum(axis=2),
    }
    for kind, values in expected.items():
        np.testing.assert_allclose(results[f"Ill:{kind}"], values, rtol=1e-13, err_msg=kind)
        for name, share in {"median": 0.5, "q05": 0.05, "q95": 0.95}.items():
            np.testing.assert_allclose(results[f"summary/Ill:{kind}:{name}"], np.nanquantile(values, share, axis=1))


@pytest.mark.parametrize("replicates", [1, 5000, pytest.param(600_000, marks=full_only)])
def test_quantiles_of_few_and_of_very_many_replicates(replicates):
    results = run(f"boids --set num_agents=2 --steps 0 --series-every 0 --reps {replicates}")
    for reducer in (name for name in results if name.endswith(":final")):
        for name, share in {"median": 0.5, "q05": 0.05, "q95": 0.95}.items():
            expected = np.quantile(results[reducer], share, axis=1)
            np.testing.assert_allclose(results[f"summary/{reducer}:{name}"], expected, rtol=1e-13)


def test_ranks_share_out_the_reducers_of_one_large_config():
    results = run("chain_load --set cost_us=0 --steps 1 --series-every 0 --reps 270000", ranks=3)
    reducers = [name for name in results if f"summary/{name}:mean" in results]
    assert len(reducers) == 8
    for reducer in reducers:
        found = [results[f"summary/{reducer}:{part}"][0] for part in ["count", "mean", "q05", "median", "q95"]]
        values = results[reducer][0]
        np.testing.assert_allclose(found, [270000, values.mean(), *np.quantile(values, [0.05, 0.5, 0.95])], rtol=1e-12)


def test_xarray_export_and_show_know_the_labels():
    results = run(study())
    with xarray.open_dataset("out.h5", engine="netcdf4") as data:
        assert data["Ill"].dims == ("config", "replicate", "tick", "age")
        assert data["Ill:max"].sel(age="65+").values.tolist() == results["Old:max"].tolist()
        assert data["Bins:final"].sel(size=0.3).values.tolist() == results["Bins:final"][..., 2].tolist()
    with xarray.open_dataset("out.h5", engine="h5netcdf", group="summary") as summary:
        assert summary["Ill:sum:q95"].sel(age="65+").values.tolist() == results["summary/Old:sum:q95"].tolist()
    for table, ending in {"runs": ":at@4", "series": "", "summary": ":sd:median"}.items():
        rows = export("out.h5", table)
        assert [row[f"Ill[65+]{ending}"] for row in rows] == [row[f"Old{ending}"] for row in rows] != []
    assert all(row["Ill[65+]:max:median"] == row["Old:max:median"] for row in show("out.h5")["summary"])
    by_index = drove("show out.h5 --column Ill[2]:max").stdout
    assert "Ill[65+]:max" in by_index
    assert "Ill[<18]:max" not in by_index
    assert "Ill[<18]:final" in drove("show out.h5 --column Ill").stdout
    assert "Ill[<18]:max" in drove("show out.h5 --column Ill:max").stdout
    assert "more elements" in drove("show out.h5 --column Bins:max").stdout
    assert "Ill[age]" in drove("models serial.c").stdout


def test_an_element_can_be_watched():
    assert "Ill[65+]:max" in drove(f"run {study()} --out out.h5 --watch Ill[2]:max").stderr
    assert "needs one of them, such as Ill[" in drove(f"plan {study()} --watch Ill:max", code=2).stderr


def test_a_label_is_part_of_the_model_that_is_resumed():
    run(study())
    drove(f"run {study(declared=DECLARED.replace('By age', 'Other help'))} --out out.h5 --resume")
    drove(f"run {study(declared=DECLARED.replace('65+', 'old'), rest='')} --out other.h5")
    drove(f"run {study(rest='')} --out other.h5 --resume", code=2)


def test_shards_merge_and_a_study_grows():
    line = study()
    run(line, out="whole.h5")
    for shard in range(2):
        run(f"{line} --shard {shard}/2", out=f"{shard}.h5")
    drove("merge 0.h5 1.h5 --out merged.h5")
    assert drove("diff whole.h5 merged.h5").stdout.startswith("identical")
    run(study(SWEEP.replace("replicates = 5", "replicates = 2")))
    drove(f"run {study()} --out out.h5 --resume")
    assert drove("diff whole.h5 out.h5").stdout.startswith("identical")
    with h5py.File("out.h5", "r+") as file:
        file["Ill"][1, 2, 1, 1] = -1
    assert "Ill[18-64] at config 1, replicate 2, tick 2 is" in drove("diff whole.h5 out.h5", code=None).stdout


def test_sensitivity_indices_have_the_axis():
    factors = ", ".join(f'{{ param = "{name}", range = {{ min = 0, max = 1 }} }}' for name in ("rate", "idle"))
    reducers = 'reducers = [{ column = "Ill", kinds = ["max"] }, { column = "Old", kinds = ["max"] }]'
    rest = f"[run]\nsteps = 5\n[measure]\ndefault_reducers = false\n{reducers}\n"
    results = run(study(f'{rest}[[block]]\ndesign = "saltelli"\nsamples = 16\nfactors = [{factors}]'), ranks=2)
    assert_twins(results, 15)
    assert results["sensitivity/Ill:max:ST"][:, 2].round().tolist() == [1, 0]
    rows = {(row.pop("column"), row["factor"]): row for row in export("out.h5", "sensitivity")}
    assert rows["Ill[65+]:max", "rate"] == rows["Old:max", "rate"]
    if FULL:
        drove("plot out.h5 --figures figures")
        assert Path("figures/sensitivity-ill-max.png").exists()


def test_data_searches_and_adaptive_replicates_take_an_element():
    def studied(stat):
        data = f'[observed]\ntable_text = "tick,a\\n2,9\\n5,30"\nmatch = {{ "{stat}" = "a" }}\n'
        search = f'[search]\nalgorithm = "random"\nmax_evaluations = 8\nobjective = {{ column = "{stat}:sum" }}\n'
        space = 'space = [{ param = "rate", range = { min = 0, max = 1 } }]'
        searched = run(study(f"[run]\nsteps = 5\n{data}{search}{space}"))
        adaptive = f'[adaptive]\ncolumn = "{stat}:max"\nhalf_width = 0.7'
        return searched, run(study(f"[run]\nsteps = 5\nreplicates = 400\n{adaptive}"))

    (search, adaptive), (plain_search, plain_adaptive) = studied("Ill[2]"), studied("Old")
    np.testing.assert_array_equal(search["distance"], plain_search["distance"])
    np.testing.assert_array_equal(search["Ill[65+]:sum"], plain_search["Old:sum"])
    np.testing.assert_array_equal(search["search/objective"], plain_search["search/objective"])
    assert 150 < (adaptive["status"] == 1).sum() == (plain_adaptive["status"] == 1).sum() < 400


def test_a_whole_vector_is_matched_to_a_list_of_columns():
    data = '[observed]\ntable_text = "tick,c,a,b\\n3,1,2,3"\nmatch = { Ill = ["a", "b", "c"] }'
    results = run(study(f"[run]\nsteps = 5\n{data}"))
    assert results["distance"][0, 0] == ((results["Ill"][0, 0, 3] - [2, 3, 1]) ** 2).sum()
    drove("run study.toml --out out.h5 --resume")
    assert list(export("out.h5", "observed")[0]) == ["tick", "Ill[<18]", "Ill[18-64]", "Ill[65+]"]


def test_a_report_draws_vectors_along_their_axes():
    run(study())
    drove("plot out.h5 --column Ill:max --column Bins:final --column Ill[0] --figures figures --out report.html")
    expected = {"profile-ill-max", "profile-bins-final", "series-ill", "series-bins", "series-ill-18"}
    assert {path.stem for path in Path("figures").iterdir()} >= expected
    assert "&lt;18" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('run.stop = "Ill > 3"', "Ill has a number for each age, and this needs one of them, such as Ill[<18]"),
        ('run.stop = "Ill[3] > 3"', "unknown age '3'"),
        ('run.stop = "Ill[65] > 3"', "did you mean '65+'"),
        ('run.stop = "Bins[0] > 3"', "unknown size '0'"),
        ('observed = { table_text = "tick,a\\n1,2", match = { Ill = "a" } }', "needs a list of 3 columns"),
        ('[measure]\nstats_every = 4\nreducers = [{ column = "Ill", kinds = ["at@6"] }]', "needs a sample at tick 6"),
    ],
)
def test_a_spec_that_misnames_an_element_is_refused(rest, cause):
    assert cause in errors(drove(f"plan {study(rest)}", code=2))[0]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("<18|18-64|65+", "young|old", "a length of 3, but 2 labels"),
        ("18-64", "18:64", "no : or /"),
        ("REAL(idle", "REAL(age", "cannot call an axis 'age'"),
        ("300, 0.1, 0.1", "5000, 0, 1", "at most 4096 stats"),
        ("300, 0.1, 0.1", "300, 0.1, 0", "a step above 0"),
        ("#define NAMED_AXES", "//", "STAT_BY needs its axis"),
    ],
)
def test_a_badly_declared_axis_is_refused(right, wrong, cause):
    assert cause in drove(f"plan {study(declared=DECLARED.replace(right, wrong))}", code=2).stderr


def test_only_a_file_with_vectors_has_the_second_format():
    run(study(), out="vectors.h5")
    run("sir --steps 1 --set grid_width=8 --set grid_height=8")
    assert (show("vectors.h5")["format"], show("out.h5")["format"]) == (2, 1)
    assert read("vectors.h5")["age"].tolist() == [b"<18", b"18-64", b"65+"]
