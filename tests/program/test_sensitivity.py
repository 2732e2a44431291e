"""Sensitivity designs, and the indices that a file derives from their runs."""

import importlib
import shutil
import signal
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import FULL, ROOT, command, drove, execute, export, preload, read, run, show, size, with_environment
from scipy.stats import qmc

ISHIGAMI = ROOT / "jobs/examples/saltelli_ishigami.toml"
FACTORS = ["recovery_rate", "infection_rate", "action.seed_outbreak"]
OUTBREAK = (
    f"sir {size(16)} --steps 12 --series-every 0 --set initial_infected_pct=0.05 --act seed_outbreak@4 "
    "--vary recovery_rate=0.05:0.5 --vary infection_rate=0.05:0.5 --vary action.seed_outbreak=0:12 "
    "--no-default-reducers --reduce Infected:max --reduce Recovered:final"
)
INDICES = {"saltelli": ["S1", "ST"], "morris": ["mu", "mu_star", "sigma"], "oat": ["swing", "low", "high"]}


def salib(method):
    """tests/run.sh installs it."""
    sys.path.append(str(ROOT / "build/python"))
    return importlib.import_module(f"SALib.analyze.{method}").analyze


def by_salib(design, found, reducer, kept=slice(None)):
    problem = {"num_vars": 3, "names": FACTORS}
    length = 5 if design == "saltelli" else 4
    outputs = found[f"summary/{reducer}:mean"].reshape(-1, length)[kept].ravel()
    if design == "saltelli":
        return salib("sobol")(problem, outputs, calc_second_order=False, num_resamples=1000, seed=1)
    inputs = np.column_stack([found[name] for name in FACTORS]).reshape(-1, length, 3)[kept].reshape(-1, 3)
    return salib("morris")(problem, inputs, outputs, num_levels=4, num_resamples=1000, seed=1)


def check_against_salib(design, found, reducer, kept=slice(None)):
    theirs = by_salib(design, found, reducer, kept)
    for index in INDICES[design]:
        np.testing.assert_allclose(found[f"sensitivity/{reducer}:{index}"], theirs[index], rtol=1e-10, atol=1e-13)
    return theirs


def test_the_ishigami_example_is_answered_in_the_file_in_words_and_as_csv():
    found = run(str(ISHIGAMI))
    np.testing.assert_allclose(found["sensitivity/y:final:S1"], [0.3139, 0.4424, 0], atol=0.02)
    np.testing.assert_allclose(found["sensitivity/y:final:ST"], [0.5576, 0.4424, 0.2437], atol=0.02)
    for engine in ["netcdf4", "h5netcdf"]:
        table = xarray.load_dataset("out.h5", group="sensitivity", engine=engine)
        assert table["y:final:ST_ci95_low"].sel(factor="x3") == found["sensitivity/y:final:ST_ci95_low"][2]
        assert table["y:final:left_out"].dims == ("row",)
        assert xarray.load_dataset("out.h5", engine=engine)["y:final"].shape == (5 * 4096, 1)
    assert "y:final depends most on x1, which has a part in 56% of its variance" in drove("show out.h5").stdout
    rows = export("out.h5", "sensitivity")
    assert [(row["column"], row["factor"], row["rows"]) for row in rows] == [
        ("y:final", f"x{n}", "4096") for n in "123"
    ]
    assert [float(row["S1_ci95_high"]) for row in rows] == list(found["sensitivity/y:final:S1_ci95_high"])


@pytest.mark.parametrize("design", ["saltelli", "morris"])
def test_indices_and_their_intervals_agree_with_salib(design):
    found = run(f"{OUTBREAK} --sample {design}:256 --reps 2")
    for reducer in ["Infected:max", "Recovered:final"]:
        theirs = check_against_salib(design, found, reducer)
        for index in {"saltelli": ["S1", "ST"], "morris": ["mu_star"]}[design]:
            half_width = found[f"sensitivity/{reducer}:{index}_ci95_high"] - theirs[index]
            np.testing.assert_allclose(half_width, theirs[f"{index}_conf"], rtol=0.12)
    (shown,) = [item for item in show("out.h5")["sensitivity"]["columns"] if item["column"] == "Recovered:final"]
    ranking = np.argsort(-theirs[INDICES[design][1]])
    assert [item["factor"] for item in shown["factors"]] == [FACTORS[at] for at in ranking]
    text = drove("show out.h5 --column Recovered:final").stdout
    assert f"Recovered:final depends most on {FACTORS[ranking[0]]}" in text
    assert "Infected:max" not in text.split("Use:")[0]


def test_sobol_points_are_scipys_after_a_nested_scrambling():
    """Such a scrambling keeps how many leading digits any two points share."""
    actions = ", ".join(f"{{ id = 'seed_outbreak', name = 'a{at}', tick = 0 }}" for at in range(256))
    factors = ", ".join(f"{{ action = 'a{at}', range = {{ min = 0, max = {2**30 - 1} }} }}" for at in range(256))
    Path("study.toml").write_text(
        f"model = 'sir'\nset = {{ grid_width = 1, grid_height = 1 }}\nrun.steps = 0\naction = [{actions}]\n"
        f"[[block]]\ndesign = 'sobol'\nsamples = 1024\nfactors = [{factors}]\n"
    )
    found = run("study.toml")
    ours = np.column_stack([found[f"action.a{at}"] for at in range(256)])
    plain = (qmc.Sobol(256, scramble=False).random(1024) * 2**30).astype(np.int64)
    for lag in [1, 7, 100, 513]:
        shared = [np.frexp(points ^ np.roll(points, lag, axis=0))[1] for points in (ours, plain)]
        np.testing.assert_array_equal(*shared)
    assert len(set(ours[0])) == 256


def test_oat_gives_each_factors_swing_around_the_base_point():
    found = run(f"{OUTBREAK} --sample oat:3 --reps 3 --set infection_rate=0.02")
    assert list(found["infection_rate"]) == [0.02] * 4 + [0.05, 0.275, 0.5] + [0.02] * 3
    means = found["summary/Infected:max:mean"]
    spans = np.column_stack([[means[0]] * 3, means[1:].reshape(3, 3)])
    assert list(found["sensitivity/Infected:max:low"]) == list(spans.min(axis=1))
    assert list(found["sensitivity/Infected:max:high"]) == list(spans.max(axis=1))
    assert list(found["sensitivity/Infected:max:swing"]) == list(np.ptp(spans, axis=1))
    assert "Infected:max depends most on infection_rate" in drove("show out.h5").stdout


@pytest.mark.parametrize(("design", "length"), [("saltelli", 5), ("morris", 4)])
def test_a_missing_run_is_named_and_takes_its_whole_row_out(design, length):
    study = f"{OUTBREAK} --sample {design}:16 --reps 2"
    whole = run(study)
    failed, without_value, not_needed = 3 * length + 2, 9 * length, 11 * length + 1
    with h5py.File("out.h5", "r+") as file:
        file["status"][failed, 1], file["status"][not_needed, 1] = 3, 6
        file["Infected:max"][without_value, 0] = file["Infected:max"][not_needed, 1] = np.nan
        file["summary/done"][()] = 0
    drove(f"run {study} --out out.h5 --resume", code=3)
    found = read("out.h5")
    assert found["summary/Infected:max:mean"][not_needed] == whole["Infected:max"][not_needed, 0]
    for reducer, rows in [("Infected:max", [3, 9]), ("Recovered:final", [3])]:
        assert list(np.flatnonzero(found[f"sensitivity/{reducer}:left_out"])) == rows
        assert list(found[f"sensitivity/{reducer}:rows"]) == [16 - len(rows)] * 3
        check_against_salib(design, found, reducer, np.setdiff1d(range(16), rows))
    assert [(row["column"], int(row["run"]), row["cause"]) for row in export("out.h5", "left_out")] == [
        ("Infected:max", 2 * failed + 1, "failed"),
        ("Infected:max", 2 * without_value, "no_value"),
        ("Recovered:final", 2 * failed + 1, "failed"),
    ]
    assert [row["rows_left_out"] for row in export("out.h5", "sensitivity")] == ["2"] * 3 + ["1"] * 3
    words = " ".join(drove("show out.h5").stdout.split())
    assert "This leaves out 2 of 16" in words
    assert f"cause {failed} 1 failed {without_value} 0 no_value" in words
    shown = show("out.h5")["sensitivity"]["columns"][0]
    assert [item["config"] for item in shown["left_out"]] == [failed, without_value]


def test_runs_that_fail_leave_one_factor_of_oat_unjudged():
    Path("study.toml").write_text(
        "model = 'probe'\nrun.steps = 2\n[[block]]\ndesign = 'oat'\n"
        "factors = [{ param = 'ticket', values = [5] }, { param = 'offset', values = [-1, 3] }]\n"
    )
    found = run("study.toml", code=3)
    np.testing.assert_array_equal(found["sensitivity/Clock:final:swing"], [np.nan, 4])
    assert list(found["sensitivity/Clock:final:rows"]) == [1, 3]
    text = drove("show out.h5").stdout
    assert "Clock:final depends most on offset" in text
    assert "Heads:final did not change" in text
    assert text.count("This leaves out 1 of 4 configs") == 2


def test_a_constant_output_is_said_to_be_so():
    found = run("probe --steps 1 --sample saltelli:8 --vary bias=0:1 --set offset=0.1")
    assert np.isnan(found["sensitivity/Clock:final:ST"]).all()
    assert "Clock:final has no variance" in drove("show out.h5").stdout


@pytest.mark.parametrize("design", ["sobol", "oat", "morris", "saltelli"])
def test_ranks_shards_and_kills_change_nothing(design):
    study = f"{OUTBREAK} --sample {design}:8 --reps 2"
    run(study, out="reference.h5")
    drove(f"run {study} --out ranks.h5", ranks=3)
    drove("diff reference.h5 ranks.h5")
    for index in range(2):
        drove(f"run {study} --shard {index}/2 --out s{index}.h5")
    drove("merge s0.h5 s1.h5 --out merged.h5")
    drove("diff reference.h5 merged.h5")
    # A merge that lacks a shard gives a file with runs and tables still to write.
    drove("merge s1.h5 --out half.h5", code=3)
    job = command(f"run {study} --out out.h5 --resume")
    shutil.copy("half.h5", "out.h5")
    writes = sum(
        line.isdigit() for line in execute(job, env=preload("faulty_writes", FAULT_KIND="tell")).stdout.split()
    )
    killed = []
    for at in range(1, writes, 1) if FULL else [writes // 4, writes - 12]:
        shutil.copy("half.h5", "out.h5")
        done = execute(with_environment(preload("faulty_writes", FAULT_KIND="kill", FAULT_AT=at), job), code=None)
        killed.append(done.returncode == -signal.SIGKILL and not read("out.h5")["summary/done"])
        execute(job)
        drove("diff reference.h5 out.h5")
    assert any(killed)


def test_a_grown_study_has_its_indices_made_afresh():
    def write_spec(replicates, blocks):
        Path("study.toml").write_text(
            f"model = 'probe'\nrun = {{ steps = 2, replicates = {replicates} }}\n"
            + "".join(f"[[block]]\n{block}\n" for block in blocks)
        )

    sweep = "factors = [{ param = 'ticket', values = [1, 2, 3] }]"
    screen = (
        "design = 'morris'\nsamples = 6\nlevels = 6\n"
        "factors = [{ param = 'bias', range = { min = 0, max = 1 } }, { param = 'offset', values = [0, 8] }]"
    )
    effects = []
    for replicates, blocks in [(1, [sweep]), (1, [sweep, screen]), (3, [sweep, screen, sweep])]:
        write_spec(replicates, blocks)
        drove("run study.toml --out out.h5 --resume")
        effects.append(read("out.h5").get("sensitivity/Heads:final:mu"))
    found = run("study.toml", out="reference.h5")
    drove("diff reference.h5 out.h5")
    assert effects[1][0] != effects[2][0]
    np.testing.assert_allclose(found["sensitivity/Clock:final:mu"], [0, 8])


def test_a_distance_is_analysed_over_the_replicates_that_were_needed():
    Path("study.toml").write_text(
        "model = 'probe'\nrun = { steps = 2, replicates = 12 }\n"
        "adaptive = { column = 'Heads:final', half_width = 12, rarest_chance = 1, min_replicates = 3 }\n"
        'observed = { tick = "t", match = { Heads = "n" }, table_text = "t,n\\n2,100" }\n'
        "[[block]]\ndesign = 'saltelli'\nsamples = 8\n"
        "factors = [{ param = 'offset', values = [0, 1] }, { param = 'bias', range = { min = 0, max = 1 } }]\n"
    )
    found = run("study.toml", ranks=2)
    assert set(found["status"].flat) == {1, 6}
    assert list(found["sensitivity/distance:rows"]) == [8, 8]
    problem = {"num_vars": 2, "names": ["offset", "bias"]}
    theirs = salib("sobol")(problem, np.nanmean(found["distance"], axis=1), calc_second_order=False)
    np.testing.assert_allclose(found["sensitivity/distance:ST"], theirs["ST"], rtol=1e-10)
    assert "distance depends most on bias" in drove("show out.h5 --column distance").stdout


def test_morris_visits_every_value_of_a_list():
    found = run("ishigami --steps 0 --sample morris:40 --vary x1=-3,-2,-1,0,1,2,3 --vary x2=-3:3")
    assert set(found["x1"]) == {-3, -2, -1, 0, 1, 2, 3}


def test_diff_names_the_factor_and_passes_over_unfinished_tables():
    run(f"{OUTBREAK} --sample morris:4")
    shutil.copy("out.h5", "other.h5")
    with h5py.File("other.h5", "r+") as file:
        file["sensitivity/Infected:max:sigma"][1] += 1
    assert "sigma at factor infection_rate is" in drove("diff out.h5 other.h5", code=1).stdout
    for name in ["out.h5", "other.h5"]:
        with h5py.File(name, "r+") as file:
            file["summary/done"][()] = 0
    drove("diff out.h5 other.h5")
    assert "sensitivity" not in show("out.h5")
    assert "no sensitivity indices yet" in drove("export out.h5 --table sensitivity", code=2).stderr
    with h5py.File("out.h5", "r+") as file:
        file["sensitivity/first_config"][()] = 1
    assert "is damaged" in drove("show out.h5", code=2).stderr
