"""The network kind: its generators, edge lists, rewiring, and the order of sensing."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from draws import Draws
from harness import drove, errors, notes, replayed, run
from scipy import stats


def edges_at(states, tick):
    ends = zip(states["edges/from"][tick].tolist(), states["edges/to"][tick].tolist(), strict=True)
    edges = dict(zip(ends, states["edges/weight"][tick], strict=True))
    assert len(edges) == states["edges/from"].shape[1]
    assert all(source != target for source, target in edges)
    return edges


def assert_step_follows(states, tick, is_directed):
    edges = edges_at(states, tick)
    edges |= {} if is_directed else {ends[::-1]: weight for ends, weight in edges.items()}
    for node, memory in enumerate(states["memory"][tick]):
        sources, heard, loudness = sorted(source for source, target in edges if target == node), 0, np.float32(0)
        for source in sources:
            heard = (heard * 31 + int(states["memory"][tick - 1][source]) + source) % 1000003
            loudness += np.float32(edges[source, node])
        assert memory == heard + len(sources)
        assert states["loudness"][tick][node] == loudness


@pytest.mark.parametrize("is_directed", [False, True])
def test_a_listed_network_is_sensed_in_order_while_it_is_rewired(is_directed):
    random = np.random.default_rng(3)
    listed = {(0, node) for node in range(1, 38)} | {tuple(random.choice(38, 2, replace=False)) for _ in range(60)}
    listed = {ends: (sum(ends) + 1) / 8 for ends in listed}
    Path("edges.txt").write_text(
        "".join(f"{source} {target} {weight}\n" for (source, target), weight in listed.items())
    )
    study = f"gossip --input edges=edges.txt --set directed={is_directed} --set num_agents=41"
    _, states = replayed(f"{study} --set keep_rewiring=true --steps 60")
    assert edges_at(states, 0) == {ends if is_directed else tuple(sorted(ends)): w for ends, w in listed.items()}
    for tick in range(1, 61):
        before, after = edges_at(states, tick - 1), edges_at(states, tick)
        (gone,), (come,) = before.keys() - after.keys(), after.keys() - before.keys()
        assert before[gone] == after[come]
        assert_step_follows(states, tick, is_directed)


def test_rewiring_reaches_every_pair_alike_and_is_refused_when_none_is_free():
    _, states = replayed(
        "gossip --set num_agents=5 --set average_node_degree=1.2 --set keep_rewiring=true --steps 3000"
    )
    counts = Counter(ends for tick in range(0, 3000, 10) for ends in edges_at(states, tick))
    assert len(counts) == 10
    assert stats.chisquare(list(counts.values())).pvalue > 0.001
    run("gossip --set num_agents=5 --vary average_node_degree=0,3,4 --act rewire@2 --steps 3")
    assert list(notes()) == [0, 2]
    assert notes()[2].startswith("an action at tick 2 was refused: rewire needs")


@pytest.mark.parametrize("is_directed", [False, True])
def test_a_random_network_has_its_edges_with_binomial_degrees(is_directed):
    _, states = replayed(f"gossip --set num_agents=4001 --set directed={is_directed} --steps 0")
    edges = np.array(list(edges_at(states, 0)))
    degrees = np.bincount(edges.ravel(), minlength=4001)
    assert len(edges) == 12003
    assert degrees.var() == pytest.approx(6, abs=0.6)
    assert (
        stats.kstest(
            (edges[:, 1] - edges[:, 0]) % 4001 / 4001,
            "uniform" if is_directed else "triang",
            args=() if is_directed else (0,),
        ).pvalue
        > 0.001
    )


@pytest.mark.parametrize(("nodes", "degree", "width"), [(500, 7, 300), (40, 3, 0.01), (12, 11, 1000)])
def test_a_geometric_network_joins_the_closest_pairs(nodes, degree, width):
    study = f"--set num_agents={nodes} --set average_node_degree={degree} --set world_width={width}"
    results, states = replayed(f"gossip --set network=Geometric {study} --steps 0")
    x, y = (
        np.array(
            [Draws(results["seed"][0, 0], node, 0, (7 << 29) + (name << 24)).bits(0) >> 11 for node in range(nodes)]
        )
        * 2.0**-53
        * side
        for name, side in [(1, width), (2, 1000)]
    )
    low, high = np.triu_indices(nodes, 1)
    closest = np.argsort(np.hypot(x[low] - x[high], y[low] - y[high]))[: nodes * degree // 2]
    assert edges_at(states, 0).keys() == set(zip(low[closest], high[closest], strict=True))


def test_places_are_a_shuffle_and_an_outbreak_has_its_size():
    _, states = replayed("gossip --set num_agents=300 --act forget@1 --steps 1")
    assert sorted(states["memory"][1]) == list(range(300)) != list(states["memory"][1])
    results = run("virus_network --set num_agents=77 --vary initial_outbreak_size=0,9,500 --reps 4 --steps 0")
    assert (results["Infected:final"].T == [0, 9, 77]).all()


def test_a_list_that_does_not_suit_the_study_is_refused():
    Path("edges.csv").write_text("source,target,weight\n0,7,1\n7,0,2\n")
    Path("nodes.csv").write_text("state\n1\n0\n0\n")
    study = "plan virus_network --input edges=edges.csv"
    assert "set directed = true" in errors(drove(study, code=2))[0]
    assert "has 8 nodes, but num_agents is 3" in errors(drove(f"{study} --input initial=nodes.csv", code=2))[0]
    assert "shapes only a generated" in drove(f"{study} --set directed=true --set average_node_degree=2").stderr
    assert "leave out the factor" in errors(drove(f"{study} --set directed=true --vary network=0,1", code=2))[0]
    sizes = "plan gossip --zip --vary num_agents=5,9"
    assert "lower that to 4" in errors(drove(f"{sizes} --vary average_node_degree=5,8", code=2))[0]
    assert drove(f"{sizes} --vary average_node_degree=4,8").stderr == ""
    assert "so they are all joined" in drove(sizes).stderr
    assert (
        "at most 1000000000 edges"
        in errors(drove("plan gossip --set num_agents=2e8 --set average_node_degree=11", code=2))[0]
    )


def test_a_run_has_its_own_links_whatever_the_run_before_left_in_the_store():
    """A replay starts from an empty store, and fails unless it reaches the same digest."""
    for name, step in [("near", 1), ("far", 7)]:
        Path(f"{name}.csv").write_text("from,to\n" + "".join(f"{node},{(node + step) % 20}\n" for node in range(20)))
    block = '[[block]]\nfactors = [{{ input = "edges", files = ["{}.csv"] }}, {{ param = "{}", values = [{}] }}]\n'
    turns = [("near", "keep_rewiring", "true, false"), ("far", "directed", "false, true")]
    blocks = "".join(block.format(*turn) for turn in turns)
    Path("spec.toml").write_text(f'model = "gossip"\n[run]\nsteps = 2\nreplicates = 2\n{blocks}')
    assert run("spec.toml --threads 1")["digest"].shape == (4, 2)
    for config, replicate in [(0, 1), (1, 0), (1, 1), (2, 0), (3, 0)]:
        drove(f"replay out.h5 --config {config} --replicate {replicate} --out states.h5 --overwrite")
