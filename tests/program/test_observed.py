"""Observed data, and each run's distance from them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import ROOT, drove, errors, export, full_only, notes, read, run, show
from scipy import special

EXAMPLE = ROOT / "jobs/examples/boarding_school_sweep.toml"
# Out of order, with gaps, zeros and a tick that was measured twice.
DATA = "day,ill,well\n30,0,100\n2,12.5,NA\n8,40,30\n8,35,\n14,,90\n20,,\n40,3,120\n"
TICKS = [2, 8, 8, 14, 30, 40]
VALUES = {"Infected": [12.5, 35, 40, np.nan, 0, 3], "Recovered": [np.nan, np.nan, 30, 90, 100, 120]}
MATCH = 'tick = "day"\nmatch = { Recovered = "well", Infected = "ill" }'
TERMS = {
    "sse": lambda seen, made: (made - seen) ** 2,
    "sae": lambda seen, made: abs(made - seen),
    "poisson": lambda seen, made: 2 * special.kl_div(seen, np.maximum(made, np.minimum(seen, 1e-6))),
}


def epidemic(data=DATA, observed=MATCH, replicates=3, measure="", more="", stop="Infected <= 0"):
    Path("data.csv").write_text(data)
    Path("spec.toml").write_text(
        'model = "sir"\nset = { grid_width = 24, grid_height = 17, recovery_rate = 0.3, initial_infected_pct = 0.03 }\n'
        f'run = {{ warmup = 2, steps = 38, replicates = {replicates}, stop = "{stop}" }}\n'
        f'[measure]\nstats_every = 2\n{measure}\n[observed]\nfile = "data.csv"\n{observed}\n'
        f'[[block]]\nfactors = [{{ param = "infection_rate", values = [0.01, 0.07, 0.1] }}]\n{more}'
    )
    return "spec.toml"


def refusal(line):
    (error,) = errors(drove(line, code=2))
    return error


def test_the_boarding_school_has_its_least_squares_error():
    shutil.copy(EXAMPLE.with_name("boarding_school.csv"), ".")
    fitted = '[[block]]\nfactors = [{ param = "beta", values = [1.6692] }, { param = "gamma", values = [0.4435] }]'
    Path("spec.toml").write_text(EXAMPLE.read_text() + fitted)
    assert "14 values of Infected, from tick 1 to 14; the distance is sse" in drove("plan spec.toml").stdout
    distances = run("spec.toml --watch distance")["distance"][:, 0]
    assert distances[-1] == pytest.approx(4121.9, abs=0.1)
    assert distances[-1] < distances[:-1].min()
    assert "distance" in drove("show out.h5").stdout


@pytest.mark.parametrize("form", TERMS)
def test_distances_follow_from_the_series(form):
    found = run(epidemic(observed=f'{MATCH}\ndistance = "{form}"'))
    samples = np.searchsorted(found["tick"], TICKS)
    terms = [TERMS[form](np.array(VALUES[stat]), found[stat][..., samples]) for stat in VALUES]
    np.testing.assert_allclose(found["distance"], np.nansum(terms, axis=(0, -1)), rtol=1e-13)
    np.testing.assert_allclose(found["summary/distance:mean"], found["distance"].mean(axis=1), rtol=1e-13)


@pytest.mark.parametrize("where", ["--backend cpu", pytest.param("--backend opencl", marks=full_only)])
def test_a_stop_condition_changes_no_distance(where):
    data = DATA.replace("40,3,120\n", "")
    expected = run(epidemic(data, stop="Infected < 0") + " --backend cpu", out="whole.h5")
    found = run(epidemic(data, stop="Recovered >= 5") + f" {where}")
    assert (expected["Recovered"][..., 4] >= 5).all(), "the condition holds long before the data end"
    assert set(found["ticks"].flat) == {30}
    np.testing.assert_array_equal(found["distance"], expected["distance"])


def test_runs_that_stopped_before_the_data_end_are_not_added_to():
    run(epidemic())
    with h5py.File("out.h5", "r+") as file:
        file["ticks"][0, 0], file["stop_reason"][0, 0] = 12, 2
    assert "stopped before the observed data end at tick 40" in refusal(
        f"run {epidemic(replicates=4)} --out out.h5 --resume"
    )


def test_layouts_shards_and_series_change_no_bit():
    poisson = f'{MATCH}\ndistance = "poisson"'
    spec = epidemic(observed=poisson)
    expected = run(f"{spec} --backend cpu --threads 1", out="reference.h5")
    assert (run(f"{spec} --backend opencl")["execution/backend"] == 2).all()
    drove("diff reference.h5 out.h5")
    run(f"{spec} --backend cpu", ranks=3)
    drove("diff reference.h5 out.h5")
    for index in range(2):
        run(f"{spec} --shard {index}/2", out=f"{index}.h5")
    drove("merge 1.h5 0.h5 --out merged.h5")
    drove("diff reference.h5 merged.h5")
    bare = run(epidemic(observed=poisson, measure="series_every = 0\ndefault_reducers = false"))
    assert bare["distance"].tobytes() == expected["distance"].tobytes()


def test_tiles_change_no_bit():
    Path("spec.toml").write_text("""
        model = "ising"
        set = { grid_width = 2600, grid_height = 2600 }
        run.steps = 30
        observed = { match = { Energy = "n" }, table_text = "tick,n\\n1,0.5\\n29,-1.25" }
    """)
    found = run("spec.toml --backend cpu --threads 3 --trace trace.json")
    assert '"tile"' in Path("trace.json").read_text()
    first, second = found["Energy"][0, 0, [1, 29]] - [0.5, -1.25]
    assert found["distance"][0, 0] == first * first + second * second


def test_the_file_keeps_the_data_and_needs_no_other():
    found = run(epidemic())
    Path("data.csv").unlink()
    for engine in ["netcdf4", "h5netcdf"]:
        with (
            xr.open_dataset("out.h5", engine=engine) as runs,
            xr.open_dataset("out.h5", engine=engine, group="observed") as data,
        ):
            assert data["tick"].values.tolist() == TICKS
            for stat, values in VALUES.items():
                np.testing.assert_array_equal(data[stat], values)
            assert (runs["Infected"].sel(tick=data["tick"]) - data["Infected"]).shape == (3, 3, len(TICKS))
            assert "infection_rate" in runs["distance"].coords
    assert export("out.h5", "observed")[2] == {"tick": "8", "Infected": "40", "Recovered": "30"}
    assert [float(row["distance"]) for row in export("out.h5")] == found["distance"].ravel().tolist()
    assert "recorded digest" in drove("replay out.h5 --config 1 --replicate 2 --out states.h5").stdout
    Path("resolved.toml").write_bytes(found["provenance/spec"])
    assert run("resolved.toml", out="again.h5")["provenance/spec"] == found["provenance/spec"]
    drove("diff out.h5 again.h5")


def test_resuming_takes_the_same_numbers_and_refuses_others():
    run(epidemic(replicates=2))
    for changed, words in [
        (
            {"data": DATA.replace("12.5", "12")},
            "data differ: where it has the row '2,12.5,NaN', this one has '2,12,NaN'",
        ),
        ({"data": DATA + "40,4,\n"}, "this one adds the row '40,4,NaN'"),
        ({"data": DATA.replace("40,3,120\n", "")}, "this one lacks the row '40,3,120'"),
        ({"observed": MATCH + '\ndistance = "sae"'}, "under [observed], where it has 'distance = \"sse\"'"),
    ]:
        assert words in refusal(f"run {epidemic(**changed)} --out out.h5 --resume")
    Path("bare.toml").write_text(Path(epidemic()).read_text().replace(f'[observed]\nfile = "data.csv"\n{MATCH}', ""))
    assert "this one has no [observed] table" in refusal("run bare.toml --out out.h5 --resume")
    resaved = (
        "Ill by day\r\n;Date;WELL;Day;Ill;\r\n0;1.2.;#N/A;2;12,5;a remark\r\n1;7.2.;30;8;40\r\n2;7.2.;nan;8,0;35\r\n"
        "3;;120;40;3\r\n4;;90;14\r\n5;;1e2;30;-0\r\n;;;;\r\n6;;;999;\r\n"
    )
    more = '[[block]]\nfactors = [{ param = "infection_rate", values = [0.2] }]'
    drove(f"run {epidemic(resaved, more=more)} --out out.h5 --resume")
    run(epidemic(more=more), out="whole.h5")
    drove("diff out.h5 whole.h5")
    assert read("out.h5")["distance"].shape == (4, 3)


def test_a_command_holds_its_last_row_but_may_not_skip_an_observed_one():
    outputs = ["0,0 1,1 2,9 3,3", "1,1 3,5", "0,0 1,2", "0,0 2,2 3,3", "1,1 3,NaN", "1,1 2,Inf 3,3", "1,1e200", "1,x"]
    Path("spec.toml").write_text(f"""
        model = "command"
        run.steps = 3
        block = [{{ factors = [{{ param = "rows", levels = "all" }}] }}]
        observed = {{ match = {{ "B b" = "n" }}, table_text = "tick,n\\n1,1\\n3,3" }}
        [command]
        argv = ["sh", "-c", "echo tick,B b; printf '%s\\\\n' $0", "{{rows}}"]
        stats = ["B b"]
        ends_early = true
        params.rows = {{ type = "choice", default = "1,x", choices = {outputs} }}
    """)
    found = run("spec.toml", code=3)
    np.testing.assert_array_equal(found["distance"][:, 0], [0, 4, 2, np.nan, np.nan, 0, np.inf, np.nan])
    assert found["status"][:, 0].tolist() == [1, 1, 1, 2, 2, 2, 2, 3]
    assert "printed no row for tick 1" in notes()[3]
    assert "too large" in notes()[6]


def test_runs_that_fail_or_time_out_have_no_distance():
    Path("spec.toml").write_text("""
        model = "probe"
        run = { steps = 2000000000, timeout_s = 0.05 }
        measure.series_every = 0
        observed = { match = { Clock = "n" }, table_text = "tick,n\\n0,1" }
        block = [{ factors = [{ param = "ticket", values = [4, 5] }] }]
    """)
    found = run("spec.toml --backend cpu", code=3)
    assert found["status"][:, 0].tolist() == [5, 3]
    assert np.isnan(found["distance"]).all()
    assert show("out.h5")["done"] == 2


def test_the_deviance_is_zero_for_a_perfect_fit_and_finite_below_zero():
    Path("spec.toml").write_text("""
        model = "probe"
        run.steps = 3
        observed = { match = { Clock = "n" }, distance = "poisson", table_text = "tick,n\\n0,0\\n3,3" }
        block = [{ factors = [{ param = "offset", values = [0, -3, -50, 1] }] }]
    """)
    none = 2 * (3 * np.log(3e6) - 3 + 1e-6)
    np.testing.assert_allclose(run("spec.toml")["distance"][:, 0], [0, none, none, 4 + 6 * np.log(0.75)], rtol=1e-14)


HEAD = "day,ill,well\n"
MISTAKES = [
    ({"data": HEAD + "42,1,1"}, "data.csv:2: tick 42 is past the last, which is 40; raise steps"),
    ({"data": HEAD + "0,1,1"}, "data.csv:2: tick 0 is within the warmup of 2 ticks; lower warmup"),
    ({"data": HEAD + "2,1,1\n3,1,1"}, "data.csv:3: tick 3 is not sampled"),
    ({"data": HEAD + "2.5,1,1"}, "data.csv:2: '2.5' in column 1 is not a tick"),
    ({"data": HEAD + ",1,1"}, "data.csv:2: column 1 is empty"),
    ({"data": HEAD + "2,<5,1"}, "data.csv:2: '<5' in column 2 is not a value of ill"),
    ({"data": HEAD + "2,1,5,1"}, "data.csv:2: this row has 4 values for 3 columns"),
    ({"data": HEAD + '2,"1,200",1'}, "data.csv:2: 1,200 could be thousands"),
    ({"data": HEAD + "2,1,NA"}, "data.csv:1: the column well has no values"),
    ({"data": "day ill well\n2 1 1\n4 1"}, "data.csv:3: this row is short"),
    ({"data": "Cases\nday,ill,wel\n2,1,1"}, "data.csv:2: unknown column 'well'; did you mean 'wel'?"),
    ({"data": "days,a,b\n2,1,1"}, "data.csv:1: unknown column 'day'; did you mean 'days'?"),
    ({"data": "day,ill,well,ill\n2,1,1,1"}, "data.csv:1: two columns are called ill"),
    ({"data": "2,1,1"}, "data.csv:1: the table needs a first row that names its columns"),
    ({"data": HEAD + "2,-1,1", "observed": MATCH + '\ndistance = "poisson"'}, "data.csv:2: -1 in column 2 is negative"),
    ({"observed": 'match = { Infectd = "ill" }'}, "spec.toml:9: unknown stat 'Infectd'; did you mean 'Infected'?"),
    ({"observed": 'tick = "day"'}, "spec.toml:7: [observed] needs a column for at least one stat"),
    ({"observed": MATCH + '\ntable_text = ""'}, "spec.toml:7: [observed] needs either file or table_text"),
    ({"observed": MATCH + '\ndistance = "see"'}, "did you mean 'sse'?"),
]


def test_mistakes_are_named_with_their_place():
    for mistake, words in MISTAKES:
        assert words in refusal(f"plan {epidemic(**mistake)}")
    assert "--out names data.csv" in refusal(f"run {epidemic()} --out data.csv --overwrite")
    assert Path("data.csv").read_text() == DATA
    assert "data.csv:9: '20;1;1' is one cell" in refusal(f"plan {epidemic(DATA + '20;1;1')}")


@pytest.mark.parametrize(
    "own", ['stats = ["A", "distance"]', 'stats = ["A"]\nparams.distance = { type = "int", default = 0 }']
)
def test_a_models_own_distance_is_refused_only_beside_data(own):
    model = f'model = "command"\n[command]\nargv = ["true"]\n{own}\n'
    Path("spec.toml").write_text(model)
    drove("plan spec.toml")
    Path("spec.toml").write_text(model + '[observed]\nmatch = { A = "n" }\ntable_text = "tick,n\\n1,1"')
    assert "adds the column distance; rename the model's" in refusal("plan spec.toml")
