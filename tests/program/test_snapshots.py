"""Snapshots of chosen runs. A replay of the same run is the outside witness."""

import itertools
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import FULL, ROOT, drove, errors, export, full_only, notes, read, run, spoiled

GRIDS = """
[set]
grid_height = 9
[[block]]
factors = [{ param = "grid_width", values = [7, 12, 10] }]
"""
HERDS = "[set]\nnum_agents = 60\nmax_agents = 900\nworld_width = 12\nworld_height = 10"


def study(model="sir", snapshots="ticks = [6, 0, 3], replicates = 2", rest=GRIDS, how="steps = 6\nreplicates = 3"):
    Path("study.toml").write_text(f'model = "{model}"\n[run]\n{how}\n[measure]\nsnapshots = {{ {snapshots} }}\n{rest}')
    return "study.toml"


def replay(config, replicate):
    drove(f"replay out.h5 --config {config} --replicate {replicate} --every 1 --trust --out states.h5 --overwrite")
    return read("states.h5")


def assert_identical(other):
    assert drove(f"diff {other} out.h5").stdout.startswith("identical")


def test_grids_of_several_sizes_are_those_of_a_replay_and_change_no_result():
    results = run(study(snapshots="ticks = [6, 0, 3, 3], replicates = 2, configs = [2, 0]"))
    with xarray.open_dataset("out.h5", engine="netcdf4", group="snapshots") as snapshots:
        assert snapshots["state"].dims == ("config", "replicate", "tick", "cell_y", "cell_x")
        assert snapshots["taken"].values.tolist() == np.ones((2, 2, 3)).tolist()
        state = snapshots["state"].sel(config=2, replicate=1).values
    np.testing.assert_array_equal(state[..., :10], replay(2, 1)["state"][[0, 3, 6]])
    assert np.isnan(state[..., 10:]).all()
    assert len(export("out.h5", "snapshots")) == 2 * 3 * 9 * (7 + 10)
    Path("plain.toml").write_text(Path("study.toml").read_text().replace("snapshots", "#"))
    np.testing.assert_array_equal(run("plain.toml", out="plain.h5")["digest"], results["digest"])


def test_agents_that_come_and_go_are_exported_with_their_ids():
    results = run(study("wolf_sheep", 'every = 4, fields = ["energy", "bare_for"]', HERDS))
    states = replay(0, 0)
    assert results["snapshots/tick"].tolist() == [0, 4, 6]
    assert {"snapshots/id", "snapshots/energy"} <= set(results)
    assert "snapshots/x" not in results
    np.testing.assert_array_equal(results["snapshots/bare_for"][0, 0], states["layers/bare_for"][[0, 4, 6]])
    rows = [(int(row["id"]), float(row["energy"])) for row in export("out.h5", "snapshots") if row["tick"] == "4"]
    assert rows == [pair for pair in zip(states["id"][4], states["energy"][4], strict=True) if pair[0] >= 0]
    assert len(rows) == results["snapshots/agent_count"][0, 0, 1] != 60
    cell = export("out.h5", "snapshot_cells")[120 + 2 * 12 + 5]
    assert (cell["tick"], cell["cell_y"], cell["cell_x"]) == ("4", "2", "5")
    assert float(cell["bare_for"]) == states["layers/bare_for"][4, 2, 5]


@full_only
def test_a_grid_in_three_dimensions_has_its_slices_apart():
    sides = '[set]\ngrid_width = 5\ngrid_depth = 3\n[[block]]\nfactors = [{ param = "grid_height", values = [4, 6] }]'
    results = run(study(ROOT / "tests/models/crystal.c", "ticks = [3]", sides))
    fields = {name: values for name, values in replay(0, 0).items() if values.ndim == 4}
    assert fields
    for name, values in fields.items():
        np.testing.assert_array_equal(results[f"snapshots/{name}"][0, 0, 0, :, :4], values[3])
    assert len({(row["config"], row["cell_z"], row["cell_y"]) for row in export("out.h5", "snapshots")}) == 3 * 10


def test_a_network_has_its_edges():
    results = run(study("virus_network", "ticks = [2]", "[set]\nnum_agents = 30"))
    edges = [[int(row[f"edge.{end}"]) for row in export("out.h5", "snapshot_edges")] for end in ("from", "to")]
    states = replay(0, 0)
    assert edges == [states["edges/from"][2].tolist(), states["edges/to"][2].tolist()]
    assert results["snapshots/edge_count"].item() == len(edges[0]) > 0


def test_a_fixed_population_fills_its_axis():
    model = ROOT / "jobs/examples/models/boltzmann_wealth.c"
    results = run(study(model, 'ticks = [0, 6], replicates = 9, fields = ["wealth"]', "[set]\nnum_agents = 50"))
    wealth = results["snapshots/wealth"]
    assert wealth.shape == (1, 3, 2, 50)
    assert (wealth.sum(axis=3) == 50).all()
    np.testing.assert_array_equal((wealth[:, :, 1] == 0).mean(axis=2), results["Penniless:final"])


def test_a_snapshot_with_no_room_is_blank_and_its_run_counts():
    results = run(study("wolf_sheep", "ticks = [0], max_agents = 59", HERDS))
    assert (results["status"] == 1).all()
    assert (results["snapshots/taken"].item(), results["snapshots/agent_count"].item()) == (0, 60)
    assert np.isnan(results["snapshots/energy"]).all()
    assert "room for 59 of the 60 agents; raise max_agents" in notes()[0]


def test_a_run_that_stops_has_none_after_its_end():
    results = run(study(how='steps = 6\nstop = { condition = "Infected >= 0", min_tick = 3 }'))
    assert results["snapshots/taken"].tolist() == [[[1, 1, 0]]] * 3
    assert {row["tick"] for row in export("out.h5", "snapshots")} == {"0", "3"}


@pytest.mark.parametrize("layout", ["ranks", "device", "tiles"])
def test_every_layout_gives_the_same(layout):
    large = {"rest": "[set]\ngrid_width = 2048\ngrid_height = 2048", "how": "steps = 90", "snapshots": "every = 29"}
    line = study(**(large if layout == "tiles" else {}))
    run(f"{line} --threads 1 --backend cpu", out="one.h5")
    options = {"ranks": "--backend cpu", "device": "--backend opencl", "tiles": "--backend cpu --threads 3"}[layout]
    results = run(f"{line} {options}", ranks=2 * (layout == "ranks"))
    assert_identical("one.h5")
    assert results["snapshots/taken"].all()
    assert layout != "device" or results["execution/backend"].tolist() == [[1, 1, 2]] * 3


def test_shards_merge_and_a_study_grows():
    run(study(), out="whole.h5")
    for shard in range(2):
        run(f"study.toml --shard {shard}/2", out=f"{shard}.h5")
    drove("merge 1.h5 0.h5 --out out.h5")
    assert_identical("whole.h5")
    run(study(how="steps = 6\nreplicates = 1"))
    drove(f"run {study()} --out out.h5 --resume")
    assert_identical("whole.h5")
    wider = study(rest=GRIDS + '[[block]]\nfactors = [{ param = "grid_width", values = [13] }]')
    assert "no room for the larger grids" in errors(drove(f"run {wider} --out out.h5 --resume", code=2))[0]
    assert_identical("whole.h5")


def test_a_kill_at_any_write_loses_none():
    run(study(), out="whole.h5")
    kills = 0
    for write in itertools.count(1, 1 if FULL else 17):
        for path in Path().glob("out.h5*"):
            path.unlink()
        if (done := spoiled("run study.toml --out out.h5 --threads 1 --backend cpu", "kill", write)).returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL, done.stderr
        drove("run study.toml --out out.h5 --resume")
        assert_identical("whole.h5")
        kills += 1
    assert kills > 2


def test_a_changed_snapshot_fails_its_checksum_or_differs():
    run(study())
    shutil.copy("out.h5", "edited.h5")
    with h5py.File("edited.h5", "r+") as file:
        file["snapshots/state"][1, 1, 2, 0, 3] = 9
        offset = file["snapshots/state"].id.get_offset()
    assert "state at config 1, replicate 1, tick 6, index 3 is" in drove("diff out.h5 edited.h5", code=None).stdout
    with open("out.h5", "r+b") as file:
        file.seek(offset + 3 * 9 * 12 + 5)
        file.write(b"\x09")
    assert "config 0, replicate 1 fails its checksum" in errors(drove("show out.h5", code=2))[0]


def test_the_plan_counts_them():
    large = study(snapshots="every = 1", rest="[set]\ngrid_width = 1024\ngrid_height = 1024", how="steps = 99")
    printed = drove(f"plan {large}").stdout
    assert "100 of each of 1 run" in printed
    assert "100" in next(line for line in printed.splitlines() if "file size" in line)


@pytest.mark.parametrize(
    ("model", "snapshots", "cause"),
    [
        ("sir", "replicates = 2", "either ticks or every"),
        ("sir", "ticks = [7]", "from 0 to 6"),
        ("sir", "ticks = [1], configs = [1]", "from 0 to 0"),
        ("boids", 'ticks = [1], fields = ["vz"]', "unknown field 'vz'"),
        ("sir", "ticks = [1], max_agents = 5", "has no agents"),
        ("boids", "every = 1, max_agents = 100000000", "the limit is 1 GiB"),
        ("compartment_sir", "ticks = [1]", "cannot see the state of a serial model"),
    ],
)
def test_what_cannot_be_taken_is_refused(model, snapshots, cause):
    assert cause in errors(drove(f"plan {study(model, snapshots, '')}", code=2))[0]


@full_only
def test_a_sequential_population_that_outgrows_its_store():
    results = run(study(ROOT / "jobs/examples/models/predation.c", "every = 10", "", "steps = 40"))
    states = replay(0, 0)
    most = states["id"].shape[1]
    np.testing.assert_array_equal(results["snapshots/id"][0, 0, :, :most].clip(-1), states["id"][::10])
    np.testing.assert_array_equal(results["snapshots/countdown"][0, 0], states["layers/countdown"][::10])
