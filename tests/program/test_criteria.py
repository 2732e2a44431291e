"""Several objectives, and requirements on outputs. The model's Bowl is (x0 - 1)² + (x1 - 2)², and its Reading is x0."""

from pathlib import Path

import numpy as np
import pytest
from harness import drove, export, run, show
from numpy.testing import assert_array_equal
from reports import Drawn

SPACE = '[{ param = "x0", range = { min = -5, max = 5 } }, { param = "x1", range = { min = -5, max = 5 } }]'
BOWL = 'objective = { column = "Bowl:final" }\n'
BOTH = 'objectives = [{ column = "Bowl:final" }, { column = "Reading:final", goal = "maximize" }]\n'
NOISY = 'set = { noise = 0.5, fail_chance = 0.1 }\nseeds = { scheme = "independent" }'


def spec(method, budget, keys, head="", replicates=1):
    Path("s.toml").write_text(
        f'model = "knobs"\nrun = {{ steps = 0, replicates = {replicates} }}\n{head}\n'
        f'[search]\nalgorithm = "{method}"\nmax_evaluations = {budget}\nspace = {SPACE}\n{keys}'
    )
    return "s.toml"


def medians(found, column, worst):
    return np.median(np.where(found["status"] == 1, found[column], worst), axis=1)


@pytest.mark.parametrize("method", ["nsga2", "random"])
def test_the_front_is_every_config_that_meets_the_requirements_and_is_not_dominated(method):
    found = run(spec(method, 300, BOTH + 'require = ["Reading:max < 4"]', NOISY, 3), code=3)
    costs = np.c_[medians(found, "Bowl:final", np.inf), -medians(found, "Reading:final", -np.inf)]
    assert_array_equal(found["search/objectives"], costs * [1, -1])
    able = np.flatnonzero(np.isfinite(costs).all(axis=1) & (medians(found, "Reading:max", np.inf) < 4))
    front = [at for at in able if (costs[able] <= costs[at]).all(axis=1).sum() == 1]
    front.sort(key=lambda at: costs[at, 0])
    assert len(front) > 5
    assert list(found["search/front"]) == front + [-1] * (300 - len(front))
    rows = export("out.h5", "front")
    assert [(int(row["config"]), float(row["Bowl:final"])) for row in rows] == [(at, costs[at, 0]) for at in front]
    assert [each["config"] for each in show("out.h5")["search"]["front"]] == front
    text = drove("show out.h5").stdout
    assert f"has {len(front)} configs that no other beats on low Bowl:final and high Reading:final" in text
    assert "likely too good" in text
    assert_array_equal(Drawn().line("pareto-front", 2), (costs[front] * [1, -1]).T)


def test_nsga2_finds_the_known_front_from_end_to_end():
    found = run(spec("nsga2", 1000, BOTH))
    front = found["search/front"][found["search/front"] >= 0]
    assert np.median(np.abs(found["x1"][front] - 2)) < 0.1
    assert np.diff(np.sort([1, *found["x0"][front], 5])).max() < 0.2


@pytest.mark.parametrize(("method", "keys"), [("nsga2", BOTH), ("bayes", BOWL)], ids=["nsga2", "bayes"])
def test_a_larger_budget_gives_the_file_that_it_would_have_from_the_start(method, keys):
    keys += 'require = ["Reading:final >= 2"]\nbatch_size = 6'
    run(spec(method, 50, keys, NOISY, 2), out="whole.h5", code=3)
    run(spec(method, 33, keys, NOISY, 2), code=3)
    drove(f"run {spec(method, 50, keys, NOISY, 2)} --out out.h5 --resume", code=3)
    drove("diff whole.h5 out.h5")


@pytest.mark.parametrize(("method", "budget"), [("hill_climb", 800), ("genetic", 800), ("cma_es", 800), ("bayes", 64)])
def test_an_optimiser_reaches_a_narrow_region_and_its_best_point(method, budget):
    found = run(spec(method, budget, BOWL + 'require = ["Reading:final >= 3", "Reading:final < 3.1"]'))
    ranked = found["search/best"][found["search/best"] >= 0]
    assert ((found["x0"][ranked] >= 3) & (found["x0"][ranked] < 3.1)).all()
    assert 4 <= found["search/best_objective"][0] < 4.15
    x0 = found["x0"][:budget]
    np.testing.assert_allclose(found["search/miss"][:budget], np.maximum(3 - x0, 0) / 3 + np.maximum(x0 - 3.1, 0) / 3.1)
    assert [each["met"] for each in show("out.h5")["search"]["requirements"]] == [True, True]


@pytest.mark.parametrize(("method", "keys"), [("genetic", BOWL), ("nsga2", BOTH)], ids=["genetic", "nsga2"])
def test_if_none_meets_the_requirements_there_is_no_answer(method, keys):
    found = run(spec(method, 200, keys + 'require = ["Reading:final > 6"]'))
    assert (found["search/best"] == -1).all()
    assert found["x0"][found["search/nearest"]] == np.nanmax(found["x0"]) > 4.9
    assert "No config meets the requirements" in drove("show out.h5").stdout
    assert Drawn().findings[0].startswith("No config meets the requirements")
    answer = show("out.h5")["search"]
    assert answer["best"] == answer.get("front", []) == []


def test_bayes_keeps_to_a_constraint_and_finds_the_best_point_on_it():
    found = run(spec("bayes", 48, BOWL, 'constraints = ["x0 + x1 <= 1"]'))
    assert (found["x0"][:48] + found["x1"][:48] <= 1).all()
    assert 2 <= found["search/best_objective"][0] < 2.05


def test_bayes_chooses_a_noisy_models_best_by_its_estimate():
    by_estimate = by_luck = 0
    for root in range(4):
        head = f'set = {{ noise = 3 }}\nseeds = {{ scheme = "independent", root = {root} }}'
        found = run(spec("bayes", 64, BOWL + "validation_runs = 0", head, 2))
        truth = (found["x0"] - 1) ** 2 + (found["x1"] - 2) ** 2
        by_estimate += truth[found["search/best"][0]]
        by_luck += truth[found["search/objective"].argmin()]
    assert by_estimate < by_luck


def test_the_validation_exposes_a_requirement_that_was_met_by_luck():
    keys = BOWL + 'require = ["Reading:final > 6"]\nvalidation_runs = 60'
    found = run(spec("random", 400, keys, 'set = { noise = 1 }\nseeds = { scheme = "independent" }'))
    assert found["Reading:final"][found["search/best"][0], 0] > 6
    fresh, (shown,) = found["Reading:final"][400:], show("out.h5")["search"]["requirements"]
    assert (shown["met"], shown["value"]) == (False, pytest.approx(np.median(fresh)))
    assert shown["ci95_low"] < found["x0"][400] < shown["ci95_high"]
    assert "is NOT met in those runs" in drove("show out.h5").stdout
    assert "is NOT met in those runs" in Drawn().findings[2]


def test_a_requirement_pools_the_replicates_of_reevaluations():
    keys = BOWL + 'require = [{ condition = "Reading:final >= 3", aggregate = "mean" }]\nvalidation_runs = 0'
    found = run(spec("genetic", 400, keys, 'set = { noise = 0.5 }\nseeds = { scheme = "independent" }', 2))
    first = found["search/original_config"]
    pooled = {config: found["Reading:final"][first == config].mean() for config in set(first)}
    assert any(found["search/miss"][config] == 0 and mean < 3 for config, mean in pooled.items())
    assert all(pooled[config] >= 3 for config in found["search/best"] if config >= 0)
    assert found["search/best_required"][0] == pytest.approx(pooled[found["search/best"][0]])


@pytest.mark.parametrize(
    ("method", "budget", "keys", "message"),
    [
        ("nsga2", 9, BOWL, "needs two or more objectives"),
        ("nsga2", 9, 'objectives = [{ column = "Bowl:final" }]', "a list of 2 to 8"),
        ("nsga2", 9, BOTH.replace("Reading", "Bowl"), "twice"),
        ("nsga2", 9, BOTH + BOWL, "not both"),
        ("nsga2", 200001, BOTH, "at most 200000"),
        ("bayes", 9, BOTH, "use nsga2"),
        ("bayes", 1001, BOWL, "at most 1000 evaluations"),
        ("abc_smc", 900, BOWL + 'require = ["Bowl:max < 1"]', "takes no requirements"),
        ("random", 9, BOWL + 'require = ["Bowl:max == 1"]', "cannot read the requirement"),
        ("random", 9, BOWL + 'require = ["1 < Bowl:max < 2"]', "two bounds"),
        ("random", 9, BOWL + 'require = ["Bowls:max < 2"]', "Bowls"),
    ],
)
def test_what_cannot_be_searched_is_refused(method, budget, keys, message):
    assert message in drove(f"plan {spec(method, budget, keys)}", code=2).stderr
