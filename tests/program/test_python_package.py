"""The package in io/python."""

import importlib
import os
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import DROVE, ROOT, execute, full_only, read, run

SIR = "sir --set grid_width=16 --set grid_height=16 --steps 5 --reps 2"


@pytest.fixture
def drove(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "io/python")
    monkeypatch.setenv("DROVE", str(DROVE))
    monkeypatch.setenv("OCL_ICD_VENDORS", os.devnull)
    return importlib.import_module("drove")


@pytest.mark.parametrize("lazy_bytes", [0, 1 << 28])
def test_a_full_grid_has_a_dimension_for_each_factor(drove, lazy_bytes, monkeypatch):
    monkeypatch.setattr(drove.results, "LAZY_BYTES", lazy_bytes)
    stored = run(f"{SIR} --vary recovery_rate=0.2,0.1 --vary infection_rate=0.1,0.5,0.3")
    with drove.open("out.h5") as found:
        assert found["Infected"].dims == ("recovery_rate", "infection_rate", "replicate", "tick")
        assert (found["Infected"].sel(infection_rate=0.3) == stored["Infected"][[5, 2]]).all()
        point = found.sel(infection_rate=0.5, recovery_rate=0.2, replicate=1, tick=[4, 2])
        assert point["Infected"].values.tolist() == stored["Infected"][1, 1, [4, 2]].tolist()
        assert (point["config_id"], point["grid_width"], point["seed"]) == (1, 16, stored["seed"][1, 1])
    summary = drove.open("out.h5", "summary").sel(infection_rate=0.3, recovery_rate=0.1)
    assert summary["Infected:max:mean"] == stored["Infected:max"][5].mean()


def test_a_small_dataset_outlives_its_file(drove):
    stored = run(SIR)
    found = drove.open("out.h5")
    Path("out.h5").write_bytes(b"gone")
    assert (found["Infected"].values == stored["Infected"]).all()


@pytest.mark.parametrize("other", ["--vary recovery_rate=0.1,0.2,0.3 --zip", ""])
def test_other_designs_index_their_configs(drove, other):
    stored = run(f"{SIR} --vary infection_rate=0.3,0.1,0.3 {other}")
    chosen = drove.open("out.h5").sel(infection_rate=0.3)
    assert chosen["Infected"].values.tolist() == stored["Infected"][[0, 2]].tolist()


def test_a_dict_runs_a_function_whose_failed_runs_are_nan(drove, monkeypatch):
    Path("model_of_test.py").write_text(
        "def simulate(x=1.0, mode='a', on=False):\n    return {'y': [0, 1 / x + 10 * (mode == 'b') + 100 * on]}"
    )
    monkeypatch.syspath_prepend(os.getcwd())
    factors = [
        {"param": "x", "values": np.array([2.0, 0])},
        {"param": "mode", "values": ("a", "b")},
        {"param": "on", "levels": "all"},
    ]
    model = importlib.import_module("model_of_test").simulate
    with pytest.warns(drove.RunsNotOkWarning):
        found = drove.run({"model": model, "run": {"steps": 1}, "block": [{"factors": factors}]}, threads=1, quiet=True)
    assert found["y:final"].sel(x=2, mode="b", on=True).item() == 110.5
    assert found["y"].sel(x=0).isnull().all()
    assert not list(Path().glob(".drove*"))


def test_a_path_runs_under_a_launcher_and_a_refusal_is_raised(drove):
    spec = ROOT / "jobs/examples/python/epidemic.toml"
    found = drove.run(spec, out=Path("out.h5"), launcher="mpirun --oversubscribe -np 2")
    assert set(read("out.h5")["execution/ledger_rank"]) == {0, 1}
    assert (np.diff(found["Total:final"].mean("replicate")) > 0).all()
    with pytest.raises(drove.DroveError, match="--overwrite") as refusal:
        drove.run(spec, out="out.h5")
    assert refusal.value.exit_code == 2
    assert drove.run(spec, out="out.h5", resume=True).identical(found)
    with pytest.raises(drove.DroveError, match=r"top level of a \.py file"):
        drove.run({"model": lambda: 1})
    with pytest.raises(drove.Stopped):
        drove.run({"model": "ising", "run": {"steps": 10**9}, "measure": {"series_every": 0}}, "b.h5", time_limit=0.3)


def test_options_may_be_dicts_and_kept_files_outlast_results_in_memory(drove, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", os.getcwd())
    found = drove.run(
        "sir", set={"grid_width": 8, "grid_height": 4}, vary={"infection_rate": np.array([0.1, 0.3])}, steps=1
    )
    assert found["infection_rate"].values.tolist() == [0.1, 0.3]
    assert (found["grid_width"], found["grid_height"]) == (8, 4)
    assert not list(Path().glob("drove-*"))
    drove.run(
        {
            "model": "command",
            "command": {"argv": ["sh", "-c", "echo A; echo 7 | tee log"], "stats": ["A"], "keep": ["log"]},
        }
    )
    assert [path.read_text() for path in Path().glob("drove-*/results.h5.runs/0/0/log")] == ["7\n"]


def test_a_run_that_is_not_done_reads_as_nan_whatever_its_row_holds(drove):
    run(SIR)
    with h5py.File("out.h5", "r+") as file:
        file["status"][0, 1] = 0
    assert drove.open("out.h5")["Infected"].isnull().all("tick").values.tolist() == [[False, True]]


def test_every_group_of_every_released_file_opens(drove):
    for archive in (ROOT / "tests/released").glob("*/results.tar.xz"):
        shutil.unpack_archive(archive)
    paths = list(Path().rglob("*.h5"))
    assert len(paths) > 5
    for path in paths:
        with h5py.File(path) as file:
            groups = [name for name, item in file.items() if isinstance(item, h5py.Group)]
            done = (file["status"][()] == 1).sum()
        assert (drove.open(path)["status"] == 1).sum() == done
        assert all(drove.open(path, group).data_vars for group in groups)


def test_what_is_no_results_file_is_refused(drove):
    h5py.File("other.h5", "w").close()
    Path("runs.csv").write_text("a,b")
    for path in ("other.h5", "runs.csv"):
        with pytest.raises(drove.DroveError, match="not one of Drove's"):
            drove.open(path)
    with pytest.raises(FileNotFoundError):
        drove.open("absent.h5")


@pytest.mark.parametrize("source", ["checkout", pytest.param("git", marks=full_only)])
def test_pip_installs_it_with_its_types(source):
    shutil.copytree(ROOT / "io/python", "clone/io/python")
    target = "./clone/io/python"
    if source == "git":
        execute(["sh", "-c", "cd clone; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a"])
        target = f"git+file://{os.getcwd()}/clone#subdirectory=io/python"
    execute([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site", target])
    version = execute([sys.executable, "-c", "import drove; print(drove.__version__)"], env={"PYTHONPATH": "site"})
    assert version.stdout.strip() in execute([DROVE, "--version"]).stdout
    assert Path("site/drove/py.typed").exists()
