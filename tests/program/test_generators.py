"""Choosing a generated network. tests/unit/generators.c checks the networks themselves."""

from pathlib import Path

import numpy as np
import pytest
from harness import FULL, ROOT, drove, errors, full_only, notes, read, replayed, run
from sequential_models import assert_same

EVERY_ONE = "Random,Geometric,SmallWorld,ScaleFree,StochasticBlock,Configuration"
DEGREES = [3, 3, 2, 2, 1, 1, 0]


def ends_of(states):
    return states["edges/from"][0], states["edges/to"][0]


def test_a_sweep_over_generators_is_the_same_on_every_layout_and_resumes():
    study = f"virus_network --vary network={EVERY_ONE} --vary directed=all --set num_agents=300 --steps 20 --reps 2"
    found = assert_same(study, "--threads 2", ranks=2)
    assert len(set(found["digest"].flat)) == 24
    assert {name for name in found if name.startswith("drove_")} >= {"drove_rewiring", "drove_blocks", "drove_exponent"}
    assert "drove_dispersion" not in found
    drove(f"run {study.replace('--reps 2', '--reps 3')} --out out.h5 --resume")
    np.testing.assert_array_equal(read("out.h5")["digest"][:, :2], found["digest"])
    if FULL:
        assert_same(study, "--backend opencl")


def test_a_study_of_the_plain_generators_gains_a_block_of_another():
    spec = 'model = "virus_network"\n[set]\nnum_agents = 50\n[run]\nsteps = 3\n'
    spec += '[[block]]\nfactors = [{ param = "network", levels = "all" }]\n'
    Path("spec.toml").write_text(spec)
    before = run("spec.toml")
    assert before["network"].tolist() == [0, 1]
    assert "drove_" not in drove("show out.h5 --spec").stdout + " ".join(before)
    Path("spec.toml").write_text(spec + '[[block]]\nfactors = [{ param = "network", values = ["SmallWorld"] }]\n')
    drove("run spec.toml --out out.h5 --resume")
    run("spec.toml", out="whole.h5")
    drove("diff out.h5 whole.h5")
    assert "SmallWorld" in drove("export out.h5 --table configs").stdout


def test_a_swept_parameter_reaches_its_generator():
    run("virus_network --set network=SmallWorld --set num_agents=500 --vary drove_rewiring=0,0.2,1 --steps 0")
    for config, chance in enumerate([0, 0.2, 1]):
        drove(f"replay out.h5 --config {config} --out states.h5 --overwrite")
        first, second = ends_of(read("states.h5"))
        steps = np.minimum((first - second) % 500, (second - first) % 500)
        assert (len(steps), (steps > 3).mean()) == (1500, pytest.approx(chance, abs=0.04 if chance else 0))


def test_a_file_gives_the_degrees_and_the_nodes():
    Path("degrees.csv").write_text("degree\n" + "".join(f"{degree}\n" for degree in DEGREES))
    found, states = replayed("virus_network --set network=Configuration --input degree_sequence=degrees.csv --steps 0")
    assert found["num_agents"] == 7
    assert np.bincount(np.concatenate(ends_of(states)), minlength=7).tolist() == DEGREES


def test_degrees_of_named_nodes_must_come_in_the_order_of_those():
    Path("nodes.csv").write_text("id,memory\nann,1\nbo,2\ncy,3\n")
    Path("degrees.csv").write_text("id,degree\nann,1\ncy,2\nbo,1\n")
    line = "plan gossip --set network=Configuration --input degree_sequence=degrees.csv --input initial=nodes.csv"
    assert "has the node cy where nodes.csv has bo" in errors(drove(line, code=2))[0]


SEQUENTIAL = """#define ABOUT "Knows its blocks"
#define TYPES TYPE(YOUNG, num_young, 30) FIELD(int, unused, "") TYPE(OLD, num_old, 13) EMPTY_TYPE(LATE)
#define FIELDS FIELD(int, block, "")
#define NETWORK UNDIRECTED
#define AVERAGE_DEGREE 4
#define STATS STAT(between, "Between", "") STAT(hub, "Hub", "")
#include "drove/sequential.h"
RULE void setup(const Params *p, Run *run) { FOR_AGENTS (me) me->block = block_of(p, me->id); }
RULE void act(const Params *p, Agent *me, Run *run) {}
RULE void measure(const Params *p, Stats *stats, Run *run)
{
    FOR_EDGES (edge)
        stats->between += edge_from(run, edge)->block != edge_to(run, edge)->block;
    stats->hub = degree_of(run, oldest_agent(run, ANY));
}
"""


def test_a_sequential_model_has_the_generators_and_its_agents_know_their_blocks():
    Path("mine.c").write_text(SEQUENTIAL)
    blocks = (
        "mine.c --steps 0 --reps 3 --set network=StochasticBlock --vary drove_blocks=2,5 --vary drove_mixing=0,0.5,1"
    )
    assert run(blocks)["Between:final"].tolist() == [[count] * 3 for count in [0, 43, 86] * 2]
    assert len(set(run("mine.c --steps 0 --vary network=all")["digest"].flat)) == 6
    Path("star.csv").write_text("degree\n42\n" + "1\n" * 42)
    assert run("mine.c --steps 0 --set network=Configuration --input degree_sequence=star.csv")["Hub:final"] == 42


@full_only
def test_a_node_knows_its_block():
    study = f"{ROOT}/tests/models/quilt/network.c --set network=StochasticBlock --set drove_blocks=7 --steps 0"
    _, states = replayed(f"{study} --set drove_mixing=0.25")
    first, second = (states["block"][0][ends] for ends in ends_of(states))
    assert (first != second).sum() == 750
    assert set(np.bincount(states["block"][0])) == {142, 143}


def test_a_model_with_all_the_parameters_that_it_could_have_keeps_its_names():
    """The first release allowed 64, of which the kind took 7."""
    names = ["rewiring", "blocks", "mixing", "degrees", *(f"own_{at}" for at in range(53))]
    source = (ROOT / "tests/models/gossip.c").read_text()
    params = " ".join(f'REAL({name}, 0, 0, 1, "")' for name in names)
    Path("mine.c").write_text(f"#define PARAMS {params}\n{source}\nenum {{ block_of, HISTOGRAM, Clusters }};\n")
    drove("plan mine.c --set network=ScaleFree --set blocks=1", env={"DROVE_CFLAGS": "-O0"})


@pytest.mark.parametrize(
    ("options", "degrees", "message"),
    [
        ("--vary drove_rewiring=0,1", "", "shapes only a SmallWorld network, which no config has"),
        ("--set network=Configuration --vary drove_dispersion=1,2", "", "whose drove_degrees are NegativeBinomial"),
        ("--set network=ScaleFree --vary average_node_degree=1,4", "", "its mean degree is at least 2, and not 1"),
        ("--set network=SmallWorld --set num_agents=6", "", "6 nodes have too few pairs for a mean degree of 6"),
        ("--set network=StochasticBlock --set num_agents=12", "", "too few pairs within them"),
        ("--set network=StochasticBlock --set num_agents=9 --set drove_blocks=10", "", "cannot fill 10 blocks"),
        ("", "1 1", 'set network = "Configuration"'),
        ("--set network=Configuration", "1 1 1", "add up to 3, which is odd"),
        ("--set network=Configuration", "3 3 1 1", "no network has the degrees"),
        ("--set network=Configuration", "2 2", "gives node 0 a degree of 2, which must be from 0 to 1"),
        ("--set network=Configuration", "1 -1", "gives node 1 a degree of -1"),
        ("--set network=Configuration --set num_agents=5", "1 1", "has 2 degrees, but a run starts with 5 nodes"),
        ("--set network=Configuration --vary average_node_degree=0,1", "1 1", "would have no effect"),
    ],
)
def test_a_network_that_cannot_be_or_a_factor_with_no_effect_is_refused(options, degrees, message):
    Path("degrees.csv").write_text("\n".join(["degree", *degrees.split()]) + "\n")
    given = "--input degree_sequence=degrees.csv" if degrees else ""
    assert message in errors(drove(f"plan virus_network {options} {given}", code=2))[0]


def test_an_impossible_config_that_planning_passes_over_fails_its_own_run():
    """Planning tries only some thousands of a block's configs."""
    degrees = ", ".join("1" if at == 1 else "2" for at in range(8192))
    Path("spec.toml").write_text(
        'model = "virus_network"\n[set]\nnum_agents = 4\nnetwork = "ScaleFree"\n[run]\nsteps = 0\n'
        f'[[block]]\nfactors = [{{ param = "average_node_degree", values = [{degrees}] }}]\n'
    )
    drove("run spec.toml --out out.h5", code=3)
    assert "its mean degree is at least 2" in notes()[1]
