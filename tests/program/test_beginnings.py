"""Runs that differ only in their later actions share what comes before, and no bit changes."""

from pathlib import Path

import numpy as np
import pytest
from checkpoints import FOLDER, finish, job, stop_when
from harness import FULL, drove, notes, run
from sequential_models import write_model

# A model, its settings, a rule that an action may fire, and a parameter that one may set.
MODELS = {
    "sir": ("grid_width = 200\ngrid_height = 300\ninfection_rate = 0.01", "seed_outbreak", "infection_rate"),
    "virus_network": ("num_agents = 2000", "rewire", "virus_spread_chance"),
    "boom.c": ("brood = 300\nwhen = 150", "cull", "when"),
}
SPEC = """model = "{model}"
[set]
{settings}
[run]
steps = 200
replicates = 2
{more}
[[action]]
id = "{rule}"
name = "first"
tick = 40
[[action]]
id = "{rule}"
name = "second"
tick = 100
[[action]]
name = "change"
tick = 120
set = {{ {param} = 0 }}
[[block]]
factors = [
  {{ action = "second", values = [130, 100, 0, 200, 101, 999] }},
  {{ action = "change", set = "{param}", values = {levels} }},
]
"""


def write_spec(model, more=""):
    settings, rule, param = MODELS[model]
    write_model("boom")
    levels = [125, 160] if param == "when" else [0, 0.5]
    Path("study.toml").write_text(
        SPEC.format(model=model, settings=settings, rule=rule, param=param, levels=levels, more=more)
    )


def assert_same_as_unshared(layout, ranks=0):
    """With no memory to spare, every run is made whole."""
    drove("run study.toml --out reference.h5 --overwrite --threads 1 --memory 1K")
    results = run(f"study.toml {layout}", ranks=ranks)
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
    assert notes() == notes("reference.h5")
    return results


@pytest.mark.parametrize("model", MODELS)
def test_scenarios_equal_whole_runs(model):
    write_spec(model)
    assert len(np.unique(assert_same_as_unshared("--threads 2")["digest"])) > 12


MEASURES = [
    "[measure]\nstats_every = 7\nsnapshots = { ticks = [50, 99, 150], replicates = 1 }",
    'stop = { condition = "Infected > 3000" }',
]


@pytest.mark.parametrize("more", MEASURES if FULL else MEASURES[:1])
def test_every_rank_has_scenarios_and_their_measures(more):
    write_spec("sir", more)
    assert len(np.unique(assert_same_as_unshared("--threads 1", ranks=3)["execution/rank"])) == 3


def test_ranks_share_long_beginnings_through_the_folder():
    Path("study.toml").write_text(
        'model = "sir"\n[set]\ngrid_width = 256\ngrid_height = 256\nrecovery_rate = 0.0002\n'
        "[run]\nsteps = 10000\nreplicates = 3\n[measure]\nseries_every = 100\n"
        '[[action]]\nname = "change"\ntick = 9900\nset = { recovery_rate = 0 }\n'
        '[[block]]\nfactors = [{ action = "change", set = "recovery_rate", values = [0.01, 0.02, 0.03] }]\n'
    )
    drove("run study.toml --out reference.h5 --threads 1")
    seen = set()
    code, said = stop_when(
        lambda: seen.update(FOLDER.glob("beginning-?")), job("study.toml --threads 1 --slow 0-1:2"), ranks=2
    )
    assert (code, bool(seen)) == (0, True), said
    finish("study.toml")
