"""A study gives the numbers that it gave when it was first released.

A change here breaks every published result, so only a corrected wrong result may make one. A new model, design or
method fails until it has a study below, and the line that the failure prints is added to tests/released/golden.jsonl.
A study's last line there is the one that counts.
"""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import DROVE, ROOT, drove, run, size, world

RELEASED = ROOT / "tests/released"
GOLDEN = {line["study"]: line for line in map(json.loads, (RELEASED / "golden.jsonl").read_text().splitlines())}

MODELS = {
    "ants": f"{world(300, 40, 37)} --steps 200 --act reset_colony@20",
    "boids": f"{world(900, 330, 270)} --steps 20 --act randomise_headings@10",
    "chain_load": "--set cost_us=1 --set sigma=1 --steps 20",
    "compartment_sir": "--vary method=all --set initial_infected=20 --steps 20",
    "forest_fire": f"{size(70, 45)} --steps 60",
    "game_of_life": f"{size(70, 45)} --steps 60 --act clear@9 --act randomise@10",
    "gray_scott": f"{size(70, 45)} --steps 60",
    "ishigami": "--vary x1=-3,1 --set x2=0.7 --set x3=2 --steps 0",
    "ising": f"{size(70, 46)} --set temperature=2.5 --steps 30",
    "sir": f"{size(70, 45)} --set infection_rate=0.06 --set recovery_rate=0.2 --steps 40 --act seed_outbreak@15",
    "team_assembly": "--steps 120",
    "virus_network": "--vary network=all --vary directed=all --set num_agents=400 --set keep_rewiring=true "
    "--set virus_spread_chance=0.1 --steps 40 --act rewire@3",
    "wolf_sheep": f"{world(600, 40, 37)} --steps 40 --act cull_wolves@20",
}
LINES = {name: f"{name} {options} --reps 2 --seed 7" for name, options in MODELS.items()} | {
    "independent seeds": f"sir {size(16)} --vary recovery_rate=0.1,0.2 --steps 9 --reps 2 --independent-seeds",
    "every draw": f"{RELEASED}/every_draw.c --vary scale=1,400 --steps 50 --act again@5 --no-default-reducers",
}
GALLERY = {
    "schelling": "--vary activation=all",
    "flocking": "",
    "predation": "",
    "network_outbreak": "--set num_agents=500 --vary network=Random,SmallWorld,ScaleFree,StochasticBlock,Configuration",
    "spatial_dilemma": size(30),
    "matching": "",
    "households": "",
    "vicsek_3d": "",
}
LINES |= {
    f"gallery {name}": f"{ROOT}/jobs/examples/models/{name}.c {options} --steps 12 --reps 2 --seed 7"
    for name, options in GALLERY.items()
}

EPIDEMIC = """model = "sir"
[set]
grid_width = 16
grid_height = 16
initial_infected_pct = 0.05
[run]
steps = 12
replicates = {replicates}
[measure]
series_every = 0
default_reducers = false
reducers = [{{ column = "Infected", kinds = ["max", "argmax"] }}]
"""
FACTORS = """[{ param = "infection_rate", range = { min = 0.01, max = 0.5 }, scale = "log" },
  { param = "recovery_rate", range = { min = 0.05, max = 0.6 } }]
"""
LEVELS = """[{ param = "infection_rate", range = { min = 0.1, max = 0.3, step = 0.1 } },
  { param = "recovery_rate", values = [0.1, 0.2, 0.4] }]
"""
OBJECTIVE = 'objective = { column = "Infected:max", goal = "maximize", aggregate = "mean" }\n'
DESIGNS = dict.fromkeys(["factorial", "zip", "oat"], f"factors = {LEVELS}")
DESIGNS |= dict.fromkeys(
    ["random", "lhs", "sobol", "morris", "saltelli", "radial"], f"samples = 8\nfactors = {FACTORS}"
)
DESIGNS["table"] = 'table_text = "infection_rate\\n0.1\\n0.25\\n"'
METHODS = dict.fromkeys(["random", "hill_climb", "genetic", "cma_es"], OBJECTIVE) | {
    "bayes": OBJECTIVE + 'require = ["Infected:argmax >= 8"]\n',
    "nsga2": 'objectives = [{ column = "Infected:max", goal = "maximize" }, '
    '{ column = "Infected:argmax", goal = "maximize" }]\n',
    "pse": '[search.pse]\nx_axis = { column = "Infected:max", cells = 8, min = 0, max = 256 }\n'
    'y_axis = { column = "Infected:argmax", cells = 6 }\n',
    "abc_smc": '[search.abc_smc]\npopulation = 20\n[observed]\nfile = "cases.csv"\ntick = "day"\n'
    'match = { Infected = "cases" }\n',
    "tempered_smc": '[search.tempered_smc]\npopulation = 20\n[observed]\nfile = "cases.csv"\ntick = "day"\n'
    'distance = "negative_binomial"\nmatch = { Infected = { column = "cases", dispersion = 2, weight = 0.5 } }\n',
}
SEARCH = '[search]\nalgorithm = "{}"\nmax_evaluations = 160\nbatch_size = 20\n'
SPECS = {f"design {name}": f'[[block]]\ndesign = "{name}"\n{rest}' for name, rest in DESIGNS.items()}
SPECS |= {
    f"search {name}": SEARCH.format(name) + "validation_runs = 0\n" * (rest == OBJECTIVE) + f"space = {FACTORS}{rest}"
    for name, rest in METHODS.items()
}
SPECS["validation"] = SEARCH.format("genetic") + f"space = {FACTORS}{OBJECTIVE}"
SPECS["adaptive"] = f'[adaptive]\ncolumn = "Infected:max"\nhalf_width = 2\n[[block]]\nfactors = {LEVELS}'


def results_of(study):
    if study in SPECS:
        Path("cases.csv").write_text("day,cases\n4,60\n8,90\n12,50\n")
        replicates = 400 if study == "adaptive" else 1 if study.endswith("_smc") else 2
        Path("spec.toml").write_text(EPIDEMIC.format(replicates=replicates) + SPECS[study])
    return run(f"{LINES.get(study, 'spec.toml')} --backend cpu", program=DROVE)


def describe(study, results, datasets):
    """Later releases may add datasets, so the hash is of those that are named."""
    whole = hashlib.sha256()
    for name in datasets:
        values = np.asarray(results[name])
        whole.update(json.dumps([name, values.shape, values.tolist()], default=bytes.decode).encode())
    digests = [f"{digest:016x}" for digest in results["digest"].flat[:2]]
    return {"study": study, "digests": digests, "hash": whole.hexdigest()[:16], "datasets": datasets}


@pytest.mark.parametrize("study", [*LINES, *SPECS])
def test_a_study_gives_its_released_numbers(study):
    results = results_of(study)
    assert set(results["status"].flat) & {1}
    if study not in GOLDEN:
        # Series and their sources settle the default reducers, which the released files check.
        left_out = re.compile(r"execution/|provenance/|summary/|[^/]*:(final|min|mean)$")
        datasets = sorted(name for name in results if not left_out.match(name))
        pytest.fail(f"add to golden.jsonl:\n{json.dumps(describe(study, results, datasets))}")
    assert describe(study, results, GOLDEN[study]["datasets"]) == GOLDEN[study]


def test_no_released_study_has_been_dropped():
    assert set(GOLDEN) <= {*LINES, *SPECS}


def test_every_built_in_model_has_a_study():
    assert {model["name"] for model in json.loads(drove("models --json", program=DROVE).stdout)} == set(MODELS)


def declarations(model, released):
    """Later releases may add to these, and add choices after those that were released."""

    def describe(param):
        head, choices = " ".join(str(param[key]) for key in ["id", "type", "default"]), param.get("choices")
        earlier = [f"{head} {choices[:count]}" for count in range(len(choices or []))]
        return next((each for each in earlier if each in released), f"{head} {choices}")

    params = [describe(param) for param in model["params"]]
    return params + [f"{sort} {each['name']}" for sort in ["stats", "actions", "inputs"] for each in model[sort]]


@pytest.mark.parametrize("name", MODELS)
def test_a_built_in_model_keeps_its_names_and_defaults(name):
    released = dict(map(json.loads, (RELEASED / "declared.jsonl").read_text().splitlines()))
    declared = declarations(json.loads(drove(f"models {name} --json", program=DROVE).stdout), released.get(name, []))
    assert name in released, f"add to declared.jsonl:\n{json.dumps([name, declared])}"
    assert [each for each in declared if each in released[name]] == released[name]


@pytest.mark.parametrize(("table", "names"), [("[[block]]\ndesign", DESIGNS), ("[search]\nalgorithm", METHODS)])
def test_every_design_and_method_has_a_study(table, names):
    Path("spec.toml").write_text(f'model = "sir"\n{table} = "?"\n')
    known = drove("plan spec.toml", code=2).stderr
    assert set(re.findall(r"\w+", known.rsplit(":", 1)[1])) - {"and", "or"} == set(names), known
