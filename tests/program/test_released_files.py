"""Results files that a release wrote open, whole, and resume. The files in tests/released never change.

The unfinished ones were left by SIGKILL at a write. A new format adds a folder with the same files, and keeps the old.
"""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FULL, ROOT, drove, export, read, run, show

FORMATS = sorted((ROOT / "tests/released").glob("format*"))
# After the first four, each has a user's model to compile.
HELD = ["pattern", "flock", "command", "every_factor", "herd", "moss", "gossip", "rivals"]
HELD += [f"new_{kind}" for kind in ["automaton", "grid", "agents", "network", "serial"]]
UNFINISHED = [("half_finished", "sweep", 8), ("half_searched", "search", 39), ("half_adapted", "adaptive", 12)]


@pytest.fixture(autouse=True, params=FORMATS, ids=lambda folder: folder.name)
def _released(request, _in_empty_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    subprocess.run(["tar", "-xf", "results.tar.xz", "--no-same-owner"], check=True)


def shape_of(path):
    """Each object's type, axes and attributes, but for those that are only for display."""

    def add(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item.dtype.str, [scale.name for axis in item.dims for scale in axis.values()]
        for key in set(item.attrs) - {"description", "featured", "DIMENSION_LIST", "REFERENCE_LIST"}:
            found[name, key] = np.asarray(item.attrs[key]).tolist()

    found = {}
    with h5py.File(path) as file:
        add("/", file)
        file.visititems(add)
    return found


def assert_holds(path, released_path):
    """A later release may add datasets and attributes, but keeps each of these."""
    results, shape, released_shape = read(path), shape_of(path), shape_of(released_path)
    for name, values in read(released_path).items():
        if not name.startswith(("execution/", "provenance/")):
            np.testing.assert_array_equal(results[name], values, err_msg=name)
    assert {key: shape.get(key) for key in released_shape} == released_shape
    drove(f"diff {released_path} {path}")


def test_the_format_of_today_has_its_files():
    run("ishigami --steps 0")
    with h5py.File("out.h5") as file:
        assert f"format{file.attrs['drove_format']}" in [folder.name for folder in FORMATS]


def test_its_spec_makes_a_finished_file_again():
    run("sweep.toml")
    assert_holds("out.h5", "finished.h5")


@pytest.mark.parametrize("name", HELD if FULL else HELD[:5])
def test_the_spec_model_and_inputs_that_a_file_holds_make_it_again(name):
    drove(f"show {name}.h5 --unpack again")
    run("again/spec.toml --backend cpu")
    assert_holds("out.h5", f"{name}.h5")


def test_a_commands_file_grows_though_it_has_no_hashes():
    drove("show command.h5 --unpack again")
    spec = Path("again/spec.toml")
    spec.write_text(spec.read_text().replace("replicates = 2", "replicates = 3"))
    assert "kept no hashes" in drove(f"run {spec} --out command.h5 --resume").stderr
    run(str(spec))
    drove("diff command.h5 out.h5")


def test_a_shard_merges_with_one_of_today():
    drove("run sweep.toml --shard 1/2 --out shard_1.h5")
    drove("merge shard_0.h5 shard_1.h5 --out out.h5")
    drove("diff finished.h5 out.h5")


def test_a_finished_file_is_read_whole():
    released, before = read("finished.h5"), Path("finished.h5").read_bytes()
    assert show("finished.h5")["done"] == released["status"].size == 39
    assert "depends most on infection_rate" in drove("show finished.h5").stdout
    runs, series = export("finished.h5"), export("finished.h5", "series")
    assert [int(row["digest"]) for row in runs] == released["digest"].ravel().tolist()
    assert [float(row["distance"]) for row in runs] == released["distance"].ravel().tolist()
    assert [float(row["Infected"]) for row in series] == released["Infected"][~np.isnan(released["Infected"])].tolist()
    for table in ["summary", "configs", "execution", "sensitivity", "ledger", "observed"]:
        assert export("finished.h5", table), table
    drove("replay finished.h5 --config 5 --replicate 2 --out states.h5")
    assert (read("states.h5")["state"][-1] == 2).sum() == released["Recovered:final"][5, 2]
    assert Path("finished.h5").read_bytes() == before


@pytest.mark.parametrize("name", ["finished", "half_finished", "half_searched"] if FULL else ["half_searched"])
def test_it_is_plotted(name):
    drove(f"plot {name}.h5 --out report.html")
    assert "<img" in Path("report.html").read_text()


def test_a_search_is_replayed_though_it_has_no_validation():
    assert "recorded digest" in drove("replay half_searched.h5 --config 3 --replicate 1 --out states.h5").stdout


def test_a_finished_file_takes_more_replicates():
    released = read("finished.h5")
    Path("more.toml").write_text(Path("sweep.toml").read_text().replace("replicates = 3", "replicates = 4"))
    drove("run more.toml --out finished.h5 --resume")
    np.testing.assert_array_equal(read("finished.h5")["execution/wall_ms"][:, :3], released["execution/wall_ms"])
    run("more.toml")
    drove("diff finished.h5 out.h5")


@pytest.mark.parametrize(("name", "spec", "done"), UNFINISHED)
@pytest.mark.parametrize("ranks", [0, 2] if FULL else [2])
def test_an_unfinished_file_resumes_without_doing_a_run_twice(name, spec, done, ranks):
    released = read(f"{name}.h5")
    kept = released["status"] == 1
    assert len([row for row in export(f"{name}.h5") if row["status"] == "ok"]) == kept.sum() == done
    drove(f"run {spec}.toml --out {name}.h5 --resume", ranks=ranks)
    resumed = read(f"{name}.h5")
    assert set(resumed["status"].flat) - {6} == {1}
    assert (resumed["execution/wall_ms"][: len(kept)][kept] == released["execution/wall_ms"][kept]).all()
    run(f"{spec}.toml")
    assert_holds("out.h5", f"{name}.h5")
