"""An input as a factor."""

from pathlib import Path

import numpy as np
import pytest
from data_models import DATA, KINDS, USUAL, all_of, layouts, write_model, write_spec
from harness import drove, errors, export, full_only, read, run

FILES = '[[block]]\nfactors = [{{ input = "{}", files = {} }}]\n'


def write_networks():
    Path("maps").mkdir()
    Path("town.csv").write_text("from,to\n0,1\n1,2\n")
    Path("maps/city.csv").write_text("from,to\n" + "".join(f"{node},{(node + 1) % 50}\n" for node in range(50)))


@pytest.mark.parametrize(("kind", "backend"), layouts(KINDS, USUAL))
def test_each_config_reads_its_own_data(kind, backend):
    write_model(kind)
    Path("more.csv").write_text("size,risk\n1,2\n3,4\n5,6\n")
    write_spec(FILES.format("towns", ["more.csv", "towns.csv", "more.csv"]), "steps = 1\nreplicates = 3", towns=None)
    found = run(f"mine.toml --backend {backend}")
    more = all_of(towns=np.arange(1, 7))
    assert ([more, all_of(towns=DATA["towns"]), more] == found["All:final"].T).all()
    assert [row["input.towns"] for row in export("out.h5")[::3]] == ["more.csv", "towns.csv", "more.csv"]


@pytest.mark.parametrize(("kind", "backend"), layouts(["network", "sequential"], USUAL))
def test_each_edge_list_sets_its_own_count_of_nodes(kind, backend):
    write_model(kind)
    write_networks()
    write_spec(FILES.format("edges", ["maps/city.csv", "town.csv"]), "steps = 1\nreplicates = 2")
    found = run(f"mine.toml --backend {backend}")
    assert list(found["num_agents"]) == [50, 3]
    links = np.array([100, 4]) * (kind == "network")
    assert (16 * found["num_agents"] + links == found["Total:final"].T).all()


@pytest.mark.parametrize("backend", ["cpu", pytest.param("opencl", marks=full_only)])
def test_each_raster_sets_its_own_sides(backend):
    write_model("automaton")
    Path("small.csv").write_text("1,0,1\n0,0,1\n")
    np.savetxt("large.csv", np.ones((40, 70)), "%d", ",")
    Path("glider.rle").write_text("x = 3, y = 3\nbob$2bo$3o!\n")
    write_spec(FILES.format("initial", ["small.csv", "large.csv", "glider.rle"]))
    found = run(f"mine.toml --backend {backend}")
    assert (list(found["grid_width"]), list(found["grid_height"])) == ([3, 70, 64], [2, 40, 64])
    assert list(found["Total"][:, 0, 0]) == [3, 2800, 5]


def test_a_config_is_the_run_that_its_file_gives_alone_and_is_recorded():
    write_networks()
    study = 'model = "virus_network"\n[run]\nsteps = 9\nreplicates = 4\n[inputs]\nedges = "town.csv"\n[[block]]\n'
    Path("spec.toml").write_text(study + FILES.format("edges", ["maps/city.csv"]))
    found = run("spec.toml", ranks=2)
    for config, file in enumerate(["town.csv", "maps/city.csv"]):
        alone = run(f"virus_network --steps 9 --reps 4 --input edges={file}", out="alone.h5")
        assert (alone["digest"][0] == found["digest"][config]).all()
    drove("replay out.h5 --config 1 --replicate 2 --out states.h5")
    drove("show out.h5 --unpack again")
    drove("run again/spec.toml --out out.h5 --resume")
    assert (run("again/spec.toml", out="again.h5")["digest"] == found["digest"]).all()

    Path("pair.csv").write_text("from,to\n0,1\n")
    Path("spec.toml").write_text(Path("spec.toml").read_text() + FILES.format("edges", ["pair.csv"]))
    drove("run spec.toml --out out.h5 --resume")
    assert [row["input.edges"] for row in export("out.h5")[::4]] == ["town.csv", "maps/city.csv", "pair.csv"]
    assert list(read("out.h5")["num_agents"]) == [3, 50, 2]
    Path("maps/city.csv").write_text("from,to\n0,49\n")
    assert "the input edges.maps_city.csv differs" in drove("run spec.toml --out out.h5 --resume", code=2).stderr


@pytest.mark.parametrize(
    "how",
    [
        '[[block]]\ndesign = "oat"\nfactors',
        '[[block]]\ndesign = "saltelli"\nsamples = 4\nfactors',
        '[search]\nalgorithm = "genetic"\nmax_evaluations = 30\nobjective = { column = "Infected:max" }\nspace',
    ],
)
def test_designs_and_searches_vary_a_file_and_its_size_together(how):
    write_networks()
    factors = '[{ input = "edges", files = ["town.csv", "maps/city.csv"] },\n'
    factors += '{ param = "virus_spread_chance", values = [0.1, 0.9] }]'
    Path("spec.toml").write_text(
        f'model = "virus_network"\n[run]\nsteps = 3\n[inputs]\nedges = "town.csv"\n{how} = {factors}'
    )
    found = run("spec.toml", ranks=2)
    rows = [row for row in export("out.h5") if row["status"] == "ok"]
    assert {(row["input.edges"], row["num_agents"]) for row in rows} == {("town.csv", "3"), ("maps/city.csv", "50")}
    nodes = sum(found[f"{stat}:final"][:, 0] for stat in ["Susceptible", "Infected", "Resistant"])
    assert (nodes == found["num_agents"])[found["status"][:, 0] == 1].all()


def test_an_edge_list_is_read_with_the_nodes_that_it_is_zipped_with():
    write_model("network")
    for name, text in {
        "a": "id,total\nx,1\ny,2\n",
        "b": "id,total\nz,4\ny,8\nx,16\n",
        "xy": "from,to\nx,y\n",
        "yz": "from,to\ny,z\nx,z\n",
    }.items():
        Path(f"{name}.csv").write_text(text)
    factors = 'factors = [{ input = "initial", files = ["a.csv", "b.csv"] },\n'
    factors += '{ input = "edges", files = ["xy.csv", "yz.csv"] }]\n'
    write_spec('[[block]]\ndesign = "zip"\n' + factors, "steps = 1")
    assert list(run("mine.toml")["Total:final"][:, 0]) == [3 + 2 * 16 + 2, 28 + 3 * 16 + 4]
    write_spec("[[block]]\n" + factors)
    assert "xy.csv joins other rows of b.csv than of a.csv" in drove("plan mine.toml", code=2).stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (FILES.format("edge", ["town.csv"]), "did you mean 'edges'"),
        (FILES.format("edges", []), "input.edges has no files"),
        (FILES.format("edges", ["town.csv", "none.csv"]), "cannot read none.csv"),
        (FILES.format("edges", ["town.csv"]).replace("files", "values"), "write a factor of files as"),
        (FILES.format("edges", ["town.csv"]) + "[[block]]\n", "every config needs a file for it"),
        (FILES.format("edges", '["town.csv", { file = "town.csv", first_node = 0 }]'), "both be labelled town.csv"),
        ("[set]\nnum_agents = 10\n" + FILES.format("edges", ["town.csv", "maps/city.csv"]), "city.csv"),
    ],
)
def test_a_factor_that_cannot_be_used_is_refused(more, message):
    write_networks()
    Path("spec.toml").write_text('model = "virus_network"\n' + more)
    assert message in errors(drove("plan spec.toml", code=2))[0]
