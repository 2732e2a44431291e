"""Results files that a release wrote open, whole, and resume. The files in tests/released never change.

The unfinished ones were left by SIGKILL at a write, but for half_long.h5, whose job was stopped by SIGUSR2. A release
that writes something new adds a folder, whose files have names that no other has.
"""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FULL, ROOT, drove, export, read, run, show

ARCHIVES = sorted((ROOT / "tests/released").glob("*/results.tar.xz"))
# After the first four, each has a user's model to compile.
HELD = ["pattern", "flock", "command", "every_factor", "herd", "moss", "gossip", "rivals"]
HELD += [f"new_{kind}" for kind in ["automaton", "grid", "agents", "network", "serial"]]
UNFINISHED = [("half_finished", "sweep", 8), ("half_searched", "search", 39), ("half_adapted", "adaptive", 12)]
UNFINISHED += [("half_front", "front", 48), ("half_posterior", "posterior", 125), ("half_long", "long", 2)]
# Each of these has a spec of the same name. The tables are those that it adds.
STUDIES = {
    "vectors": ["series", "snapshots"],
    "snapshots": ["snapshots", "snapshot_cells"],
    "comparison": ["compare"],
    "interactions": ["sensitivity", "interactions", "sensitivity_series"],
    "front": ["search", "front"],
    "posterior": ["posterior", "generations", "observed"],
}
PLOTTED = ["half_searched", "compacted", "finished", "half_finished", *STUDIES]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for archive in ARCHIVES:
        for path in set(archive.parent.iterdir()) - {archive}:
            assert not (folder / path.name).exists()
            shutil.copy(path, folder)
        subprocess.run(["tar", "-xf", archive, "-C", folder, "--no-same-owner", "--keep-old-files"], check=True)
    return folder


@pytest.fixture(autouse=True)
def _released(unpacked, _in_empty_folder):
    shutil.copytree(unpacked, ".", dirs_exist_ok=True)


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


def format_of(path):
    with h5py.File(path) as file:
        return int(file.attrs["drove_format"])


def column(rows, name):
    return [float(row[name] or "nan") for row in rows]


def test_the_formats_of_today_have_their_files():
    released = {format_of(path) for path in Path().glob("*.h5")}
    for study in ["ishigami --steps 0", "interactions.toml"]:
        run(study)
        assert format_of("out.h5") in released


def test_its_spec_makes_a_finished_file_again():
    run("sweep.toml")
    assert_holds("out.h5", "finished.h5")


@pytest.mark.parametrize("name", HELD if FULL else HELD[:5])
def test_the_spec_model_and_inputs_that_a_file_holds_make_it_again(name):
    drove(f"show {name}.h5 --unpack again")
    run("again/spec.toml --backend cpu")
    assert_holds("out.h5", f"{name}.h5")


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_is_made_again_and_its_tables_are_the_same(name):
    before = Path(f"{name}.h5").read_bytes()
    run(f"{name}.toml")
    assert_holds("out.h5", f"{name}.h5")
    assert show(f"{name}.h5")["done"] == read(f"{name}.h5")["status"].size
    for table in ["runs", *STUDIES[name]]:
        rows = export(f"{name}.h5", table)
        assert rows, table
        assert rows == export("out.h5", table), table
    assert Path(f"{name}.h5").read_bytes() == before


@pytest.mark.parametrize("name", ["compacted", *STUDIES] if FULL else ["compacted"])
def test_the_spec_that_a_file_of_the_second_release_holds_makes_it_again(name):
    drove(f"show {name}.h5 --unpack again")
    run("again/spec.toml")
    assert_holds("out.h5", f"{name}.h5")


def test_vector_stats_are_read_whole_from_a_plain_and_a_compacted_file():
    released = read("vectors.h5")
    for path in ["vectors.h5", "compacted.h5"]:
        runs, series = export(path), export(path, "series")
        for at, age in enumerate(["0-17", "18-39", "40-64", "65+"]):
            assert column(runs, f"Infected[{age}]:max") == released["Infected:max"][..., at].ravel().tolist()
            assert column(series, f"Recovered[{age}]") == released["Recovered"][..., at].ravel().tolist()


def test_snapshots_a_comparison_a_front_and_a_posterior_are_read_whole():
    for name, table, heading, dataset, count in [
        ("snapshots", "snapshots", "x", "snapshots/x", 48),
        ("comparison", "compare", "Recovered:final:difference", "compare/Recovered:final:difference", 3),
        ("front", "front", "config", "search/front", 22),
        ("posterior", "posterior", "weight", "search/particle_weight", 200),
    ]:
        released = read(f"{name}.h5")[dataset].ravel()[:count]
        assert column(export(f"{name}.h5", table), heading) == released.tolist(), name


def test_a_compacted_file_takes_more_replicates():
    Path("more.toml").write_text(Path("vectors.toml").read_text().replace("replicates = 3", "replicates = 4"))
    drove("run more.toml --out compacted.h5 --resume")
    kept = read("compacted.h5")["execution/wall_ms"][:, :3]
    np.testing.assert_array_equal(kept, read("vectors.h5")["execution/wall_ms"])
    run("more.toml")
    drove("diff compacted.h5 out.h5")


@pytest.mark.parametrize(("name", "dataset"), [("vectors", "Infected"), ("snapshots", "snapshots/x")])
def test_its_checksums_still_find_damage(name, dataset):
    with h5py.File(f"{name}.h5") as file:
        at = file[dataset].id.get_offset()
    damaged = bytearray(Path(f"{name}.h5").read_bytes())
    damaged[at] ^= 1
    Path(f"{name}.h5").write_bytes(damaged)
    assert "damaged" in drove(f"show {name}.h5", code=2).stderr


def test_the_checkpoint_of_another_build_is_passed_over_and_removed():
    assert Path("half_long.h5.checkpoints/0-2.state").exists()
    assert "so its run starts again" in drove("run long.toml --out half_long.h5 --resume").stderr
    assert not Path("half_long.h5.checkpoints").exists()
    run("long.toml")
    drove("diff half_long.h5 out.h5")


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


@pytest.mark.parametrize("name", PLOTTED if FULL else PLOTTED[:2])
def test_it_is_plotted(name):
    drove(f"plot {name}.h5 --out report.html")
    assert "<img" in Path("report.html").read_text()


def test_a_search_is_replayed_though_it_has_no_validation():
    assert "recorded digest" in drove("replay half_searched.h5 --config 3 --replicate 1 --out states.h5").stdout


def test_searches_do_not_differ_because_the_first_release_knew_fewer_origins():
    Path("plain.toml").write_text(Path("search.toml").read_text().replace("[search]", "[search]\nvalidation_runs = 0"))
    run("plain.toml")
    released = shape_of("half_searched.h5")["search/origin", "labels"]
    assert released != shape_of("out.h5")["search/origin", "labels"]
    for labels, code in [(released, 0), (released.replace("random", "guessed"), 1)]:
        shutil.copy("out.h5", "earlier.h5")
        with h5py.File("earlier.h5", "r+") as file:
            file["search/origin"].attrs["labels"] = labels
        drove("diff earlier.h5 out.h5", code=code)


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
    if spec in STUDIES:
        drove(f"diff {spec}.h5 {name}.h5")
