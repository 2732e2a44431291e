"""Searches as jobs: one course on any layout and across any kill, and what the file and `drove show` say of it."""

import random
import signal
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import FULL, PLAINER_LIBM, drove, errors, export, files_here, read, run, show, spoiled

SETTINGS = {
    "random": "",
    "hill_climb": "reevaluate = true",
    "genetic": "population = 12",
    "cma_es": "",
    "nsga2": "population = 12",
    "bayes": "",
    "pse": 'initial_samples = 12\nx_axis = { column = "Bowl:final", cells = 6 }\n'
    'y_axis = { column = "Reading:final", cells = 3 }',
    "abc_smc": "population = 12",
}
MIXED = """[
  { param = "x0", range = { min = 0.01, max = 10 }, scale = "log" },
  { param = "x1", values = [1, 2, 4] },
  { param = "n0", range = { min = 0, max = 9 } },
  { param = "colour", levels = "all" },
]"""
KNOBS = 'model = "knobs"\nset = { noise = 0.5, fail_chance = 0.1 }\nseeds = { scheme = "independent" }\n'
JOB = "run study.toml --out out.h5 --resume"


def write(method="genetic", budget=96, head=KNOBS, space=MIXED, column="Bowl:final", steps=0, batch=8):
    goal = f'objective = {{ column = "{column}" }}'
    if method == "nsga2":
        goal = f'objectives = [{{ column = "{column}" }}, {{ column = "Reading:final", goal = "maximize" }}]'
    if method in ("nsga2", "bayes"):
        goal += '\nrequire = ["Reading:max < 3"]'
    Path("study.toml").write_text(
        f"run = {{ steps = {steps}, replicates = 3 }}\n{head}\n"
        f'[search]\nalgorithm = "{method}"\nmax_evaluations = {budget}\nbatch_size = {batch}\n'
        f"{goal}\nspace = {space}\n[search.{method}]\n{SETTINGS[method]}\n"
    )


def brand_finished_runs():
    """Give them a time that no run has, and return which they are."""
    with h5py.File("out.h5", "r+") as file:
        done = ~np.isin(file["status"][...], [0, 6])
        file["execution/wall_ms"][...] = np.where(done, -1, np.nan)
    return done


@pytest.mark.parametrize("method", SETTINGS)
def test_the_course_is_the_same_on_three_ranks_and_across_kills_with_no_run_repeated(method):
    write(method)
    reference = run("study.toml --threads 1", out="reference.h5", code=3)
    drove("run study.toml --out three.h5 --policy cadence", ranks=3, code=3, env=PLAINER_LIBM)
    drove("diff reference.h5 three.h5")
    chance, kills = random.Random(method), 0
    for _ in range(8 if FULL else 1):
        Path("out.h5").unlink(missing_ok=True)
        drove(f"{JOB} --time-limit 1ns", code=75)
        for _ in range(2):
            kills += spoiled(f"{JOB} --threads 1", "kill", chance.randint(50, 220)).returncode == -signal.SIGKILL
            found, done = read("out.h5"), brand_finished_runs()
            for name in ["x0", "n0", "colour", "search/replicate_offset"]:
                assert (found[name] == reference[name])[done.any(axis=1)].all()
        drove(JOB, ranks=chance.choice([0, 3]), code=3)
        drove("diff reference.h5 out.h5")
        assert done.any()
        assert ((read("out.h5")["execution/wall_ms"] == -1) == done).all()
    assert kills


@pytest.mark.parametrize(("kind", "code"), [("kill", -signal.SIGKILL), ("full", 1)])
def test_any_write_may_be_the_last_while_a_search_grows_and_goes_on(kind, code):
    write(budget=30)
    run("study.toml", out="reference.h5", code=3)
    write(budget=13)
    drove(JOB, code=3)
    write(budget=30)
    start = Path("out.h5").read_bytes()
    for at in range(1, 10_000, 5 if FULL else 131):
        Path("out.h5").write_bytes(start)
        if (done := spoiled(JOB, kind, at)).returncode == 3:
            break
        assert (done.returncode, len(errors(done))) == (code, code == 1), done.stderr
        drove("show out.h5")
        drove(JOB, code=3)
        drove("diff reference.h5 out.h5")
    assert at > 200


def test_the_ranking_pools_fresh_replicates_and_counts_failures_as_the_worst():
    write(head=KNOBS.replace("independent", "common").replace("0.1", "0.2"), budget=160)
    found = run("study.toml", code=3)
    costs, first = np.where(found["status"] == 1, found["Bowl:final"], np.inf), found["search/original_config"]
    np.testing.assert_array_equal(found["search/objective"], np.median(costs, axis=1))
    fresh, fresh_seeds = costs[160:], found["seed"][160:]
    costs, first = costs[:160], first[:160]
    pooled = {config: np.median(costs[first == config]) for config in set(first)}
    own, times = found["search/objective"], np.bincount(first)
    seconds = np.flatnonzero((found["search/replicate_offset"] == 3) & np.isfinite(own))
    noise = np.abs(own[seconds] - own[first[seconds]])[-16:].mean()
    wary = {at: cost + 5 * noise / times[at] for at, cost in pooled.items() if np.isfinite(cost)}
    ranked = sorted(wary, key=lambda at: (wary[at], at))[:100]
    assert list(found["search/best"][: len(ranked)]) == ranked
    reported = [np.median(fresh), *(pooled[at] for at in ranked[1:])]
    np.testing.assert_allclose(found["search/best_objective"][: len(ranked)], reported)
    assert set(found["search/original_config"][160:]) == {ranked[0]}
    assert len(set(fresh_seeds.flat) - set(found["seed"][:160].flat)) == found["search/best_replicates"][0] == 48
    interval = [found[f"search/best_objective_ci95_{end}"][0] for end in ["low", "high"]]
    assert interval == list(np.sort(fresh.ravel())[[16, -17]])
    repeated = np.bincount(first).argmax()
    seeds = found["seed"][:160][first == repeated]
    assert len(set(seeds.flat)) == seeds.size > 3
    again = np.flatnonzero(first == repeated)[-1]
    replicate = np.flatnonzero(found["status"][again] == 1)[0]
    assert "recorded digest" in drove(f"replay out.h5 --config {again} --replicate {replicate} --out s.h5").stdout

    best = show("out.h5")["search"]["best"][0]
    assert (best["config"], best["values"]["x0"]) == (ranked[0], found["x0"][ranked[0]])
    assert f"The lowest Bowl:final is {reported[0]:.6g}, with x0 = " in drove("show out.h5").stdout
    assert "fresh seeds, with a 95% interval of {:.6g} to {:.6g}".format(*interval) in drove("show out.h5").stdout
    assert [best["ci95_low"], best["ci95_high"]] == interval
    assert float(export("out.h5", "best")[0]["objective_ci95_high"]) == interval[1]
    assert [int(row["config"]) for row in export("out.h5", "best")] == ranked
    assert [float(row["objective"]) for row in export("out.h5", "search")] == list(found["search/objective"])
    for engine in ["netcdf4", "h5netcdf"]:
        with xarray.open_dataset("out.h5", group="search", engine=engine) as tables:
            assert list(tables["factor"].values) == ["x0", "x1", "n0", "colour"]
            assert tables["objective"].dims == ("config",)


def test_a_space_that_runs_out_leaves_the_rest_not_needed():
    write(head='model = "knobs"', space='[{ param = "n0", range = { min = 1, max = 7 } }]', method="random", budget=10)
    assert "finished 27 runs" in drove(JOB).stderr
    found = read("out.h5")
    assert sorted(found["n0"][:7]) == [1, 2, 3, 4, 5, 6, 7]
    assert list(found["n0"][7:9]) == [3, 3], "two configs show that the seed does not matter"
    assert (found["status"][9:] == 6).all()
    assert list(found["block"]) == [0] * 9 + [-1] * 8
    assert "tried every config" in drove("show out.h5").stdout
    assert "not needed" in drove("replay out.h5 --config 9 --replicate 0 --out s.h5", code=2).stderr
    assert {row["Bowl:final"] for row in export("out.h5")[27:]} == {""}


def test_sizes_and_action_ticks_are_searched_alike_on_a_device():
    head = 'model = "sir"\naction = [{ id = "seed_outbreak", tick = 0 }]'
    space = '[{ action = "seed_outbreak", range = { min = 0, max = 20 } }, { param = "grid_width", values = [8, 70] }'
    space += ', { param = "grid_height", values = [20, 99] }]'
    write(head=head, space=space, column="Infected:argmax", steps=20, budget=32)
    found = run("study.toml --backend cpu", out="reference.h5")
    assert len(set(found["action.seed_outbreak"])) > 5
    assert (run("study.toml --backend opencl", ranks=2)["execution/backend"] == 2).all()
    drove("diff reference.h5 out.h5")


def test_a_command_is_given_each_candidate_and_a_timeout_is_final():
    script = "import sys, time; x = float(sys.argv[1]); time.sleep(60 * (x == 3)); print('Y'); print(x * x)"
    head = f'model = "command"\ncommand.argv = ["{sys.executable}", "-S", "-c", "{script}", "{{x}}"]\n'
    head += 'command.stats = ["Y"]\ncommand.params.x = { type = "real", default = 0 }'
    write(head=head, space='[{ param = "x", values = [-2, 1, 3] }]', column="Y:final", method="random", budget=3)
    found = run("study.toml --timeout 1 --threads 3 --no-pin", code=3)
    assert dict(zip(found["x"][:3], found["search/objective"][:3], strict=True)) == {-2: 4, 1: 1, 3: np.inf}
    assert "already holds" in drove(JOB, code=3).stderr


def test_a_file_whose_search_went_another_way_is_refused():
    write()
    drove(JOB, code=3)
    with h5py.File("out.h5", "r+") as file:
        file["x0"][20], file["status"][90], file["summary/done"][()] = 0.5, 0, 0
    assert "went another way at config 20" in drove(JOB, code=2, ranks=2).stderr
    assert read("out.h5")["x0"][20] == 0.5


def test_bayes_does_not_keep_going_back_to_where_runs_fail():
    Path("edge.py").write_text(
        "def cost(a=0.5, b=0.5, c=0.5):\n    assert a < 0.95\n    return {'y': a * a + b * b + c / 10}\n"
    )
    space = ", ".join(f'{{ param = "{name}", range = {{ min = 0, max = 1 }} }}' for name in "abc")
    head = f'model = "edge.py:cost"\nworker.python = "{sys.executable}"\nconstraints = ["a + b >= 1"]'
    Path("study.toml").write_text(
        f'{head}\n[search]\nalgorithm = "bayes"\nmax_evaluations = 60\nobjective.column = "y:final"\nspace = [{space}]'
    )
    tried = run("study.toml", code=3)["a"][:60]
    assert (tried >= 0.95).sum() <= 6


def test_a_small_batch_gets_a_warning():
    write(batch=1, budget=4, head='model = "knobs"')
    assert "raise batch_size to 2" in drove("run study.toml --out a.h5 --threads 2 --no-pin", ranks=2).stderr
    assert "batch_size" not in drove("run study.toml --out b.h5 --threads 2").stderr
    write("cma_es", batch=64, head='model = "knobs"')
    Path("study.toml").write_text(Path("study.toml").read_text() + "population = 4")
    assert "raise the population to 10" in drove("run study.toml --out c.h5 --threads 30 --no-pin").stderr


@pytest.mark.parametrize(
    ("old", "new", "option", "said"),
    [
        ("", "", "--shard 0/2", "a search cannot have --shard"),
        ("", "", "--retry-failed", "cannot have --retry-failed"),
        ('"genetic"', '"genetics"', "", "study.toml:7: unknown algorithm 'genetics'; did you mean 'genetic'"),
        ("population", "popullation", "", "did you mean 'population'"),
        ("population = 12", "mutation_rate = 2", "", "mutation_rate must be from 0 to 1"),
        ("max_evaluations = 96", "", "", "max_evaluations"),
        ("batch_size", "validation_runs = -1\nbatch_size", "", "validation_runs must be"),
        ("Bowl:final", "Bowl", "", "unknown column 'Bowl'"),
        ("Bowl:final", "distance", "", "needs [observed]"),
        ('objective = { column = "Bowl:final" }', "", "", "or an objective such as"),
        (MIXED, "[]", "", "a search needs a space"),
        ("[search]", "[[block]]\n[search]", "", "takes the place of [[block]]"),
        ("[search]", "[adaptive]\n[search]", "", "cannot have [adaptive]"),
    ],
)
def test_a_bad_search_is_refused_before_anything_is_written(old, new, option, said):
    write()
    Path("study.toml").write_text(Path("study.toml").read_text().replace(old, new))
    assert said in drove(f"run study.toml --out out.h5 {option}", code=2).stderr
    assert files_here() == ["study.toml"]


def test_archives_and_posteriors_are_shown_and_exported():
    write("pse")
    found = run("study.toml", code=3)
    rows = export("out.h5", "archive")
    assert len(rows) == (found["search/hits"] > 0).sum() == show("out.h5")["search"]["cells_filled"]
    for row in rows:
        config = int(row["config"])
        assert float(row["x_low"]) <= found["search/x"][config] <= float(row["x_high"])
        assert float(row["y_low"]) <= found["search/y"][config] <= float(row["y_high"])
        assert float(row["x0"]) == found["x0"][config]
    assert f"The model fills {len(rows)} of 18 cells" in drove("show out.h5").stdout
    assert "its algorithm, pse, makes none" in drove("export out.h5 --table posterior", code=2).stderr

    write("abc_smc")
    found = run("study.toml", code=3)
    rows, posterior = export("out.h5", "posterior"), show("out.h5")["search"]["posterior"]
    assert posterior["x0"]["mean"] == pytest.approx(sum(float(row["weight"]) * float(row["x0"]) for row in rows))
    green = sum(float(row["weight"]) for row in rows if row["colour"] == "green")
    assert posterior["colour"]["green"] == pytest.approx(green)
    assert f"green {100 * green:.1f}%" in drove("show out.h5").stdout
    generations = export("out.h5", "generations")
    assert list(generations[0]) == ["generation", "tolerance", "ess", "acceptance", "proposals"]
    tolerances = [float(row["tolerance"]) for row in generations]
    assert tolerances == list(found["search/tolerance"][: found["search/generations"]])


def test_a_prior_is_not_shown_as_a_posterior():
    write("abc_smc", budget=8)
    drove(JOB, code=None)
    assert "There is no posterior yet" in drove("show out.h5").stdout
    assert show("out.h5")["search"]["posterior"] == {}
    refusal = drove("export out.h5 --table posterior", code=2)
    assert "no posterior yet" in refusal.stderr
    assert refusal.stdout == ""
    with h5py.File("out.h5") as file:
        assert (file["search/particle_config"][:] == -1).all()
        assert np.isnan(file["search/posterior_mean"][:]).all()


def test_a_merge_cannot_finish_a_search_whose_tables_are_behind():
    write(budget=16)
    run("study.toml", out="reference.h5", code=3)
    run("study.toml", out="killed.h5", code=3)
    with h5py.File("killed.h5", "r+") as file:
        file["summary/done"][()], file["search/best"][...] = 0, -1
    drove("merge killed.h5 --out out.h5", code=3)
    drove(JOB, code=3)
    drove("diff reference.h5 out.h5")
