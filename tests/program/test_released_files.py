"""Results files that a release wrote open, whole, and resume. The files in tests/released never change.

The unfinished ones were left by SIGKILL at a write. A new format adds a folder with the same files, and keeps the old.
"""

import lzma
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FULL, ROOT, drove, export, read, run, show

FORMATS = sorted((ROOT / "tests/released").glob("format*"))


@pytest.fixture(autouse=True, params=FORMATS, ids=lambda folder: folder.name)
def _released(request, _in_empty_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    for packed in Path().glob("*.xz"):
        Path(packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))


def assert_holds(results, released):
    """A later release may add datasets, but keeps each of these."""
    for name, values in released.items():
        if not name.startswith(("execution/", "provenance/")):
            np.testing.assert_array_equal(results[name], values, err_msg=name)
    assert set(released) <= set(results)


def test_the_format_of_today_has_its_files():
    run("ishigami --steps 0")
    with h5py.File("out.h5") as file:
        assert f"format{file.attrs['drove_format']}" in [folder.name for folder in FORMATS]


def test_its_spec_makes_a_finished_file_again():
    assert_holds(run("sweep.toml"), read("finished.h5"))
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


def test_a_finished_file_takes_more_replicates():
    released = read("finished.h5")
    Path("more.toml").write_text(Path("sweep.toml").read_text().replace("replicates = 3", "replicates = 4"))
    drove("run more.toml --out finished.h5 --resume")
    np.testing.assert_array_equal(read("finished.h5")["execution/wall_ms"][:, :3], released["execution/wall_ms"])
    run("more.toml")
    drove("diff finished.h5 out.h5")


@pytest.mark.parametrize(("name", "spec", "done"), [("half_finished", "sweep", 12), ("half_searched", "search", 58)])
@pytest.mark.parametrize("ranks", [0, 2])
def test_an_unfinished_file_resumes_without_doing_a_run_twice(name, spec, done, ranks):
    released = read(f"{name}.h5")
    kept = released["status"] == 1
    assert show(f"{name}.h5")["done"] == kept.sum() == done
    drove(f"run {spec}.toml --out {name}.h5 --resume", ranks=ranks)
    resumed = read(f"{name}.h5")
    assert (resumed["status"] == 1).all()
    assert (resumed["execution/wall_ms"][kept] == released["execution/wall_ms"][kept]).all()
    assert set(released) <= set(run(f"{spec}.toml"))
    drove(f"diff {name}.h5 out.h5")
