"""The file as other tools see it, and the commands that read it."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import DROVE, EXAMPLE, ROOT, drove, errors, execute, export, read, run, show, size

AWKWARD = """
model = "probe"
run = { steps = 6, replicates = 2, stop = { condition = "Clock >= 4" } }
set = { offset = 0.30000000000000004 }
[[block]]
factors = [
  { param = "label", levels = "all" },
  { param = "loaded", levels = "all" },
  { param = "ticket", values = [4, 5] },
]
"""


@pytest.fixture
def awkward():
    Path("awkward.toml").write_text(AWKWARD)
    return run("awkward.toml", code=3, ranks=2)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "sir.h5"
    drove(f"run {EXAMPLE} --out {path}", ranks=2, program=DROVE)
    return path


def test_h5dump_reads_all_of_it(example):
    dump = execute(["h5dump", str(example)])
    assert 'DATASET "Infected:max"' in dump.stdout
    assert dump.stderr == ""


def test_h5py_finds_the_documented_datasets(example):
    with h5py.File(example) as file:
        assert file.attrs["drove_format"] == 1
        assert file["Infected"].shape == (10, 16, 61)
        assert (
            file["infection_rate"].shape == file["block"].shape == file["summary/Infected:max:ci95_low"].shape == (10,)
        )
        assert file["grid_width"].shape == ()
        assert file["seed"].dtype == file["digest"].dtype == np.uint64
        assert list(file["status"].attrs["flag_values"]) == list(range(7))
        assert file["status"].attrs["flag_meanings"] == "pending ok non_finite failed gpu_error timed_out not_needed"
        assert set(file["execution/rank"][()].flat) == {0, 1}
        assert (file["execution/wall_ms"][()] > 0).all()
        assert b"RULE void transition" in file["provenance/model_source"][()]
        for name in read(example):
            dataset = file[name]
            assert dataset.chunks is None
            assert h5py.h5ds.is_scale(dataset.id) or all(len(axis) == 1 for axis in dataset.dims), name


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_gives_labelled_runs(example, engine):
    runs = xr.load_dataset(example, engine=engine)
    assert runs["Infected"].dims == ("config", "replicate", "tick")
    assert {"infection_rate", "recovery_rate", "grid_width", "block", "tick"} <= set(runs.coords)
    assert runs["status"].dtype == np.uint8
    assert (runs["Susceptible"] + runs["Infected"] + runs["Recovered"]).sel(tick=10).mean() == 256**2
    summary = xr.load_dataset(example, engine=engine, group="summary")
    xr.testing.assert_allclose(summary["Infected:max:mean"], runs["Infected:max"].mean("replicate"))
    assert xr.load_dataset(example, engine=engine, group="execution")["rank"].dims == ("config", "replicate")
    provenance = xr.load_dataset(example, engine=engine, group="provenance")
    assert "sir_sweep.toml" in provenance["command"].item(0)
    assert "cpu" in provenance["devices"].item(0)
    assert provenance["spec"].item().startswith('model = "sir"')


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_awkward_files(awkward, engine):
    assert xr.load_dataset("out.h5", engine=engine)["label"].attrs["flag_meanings"] == 'plain a,"b" two_words'
    assert xr.load_dataset("out.h5", engine=engine, group="execution")["note_text"].item(0).startswith("transition")
    run("game_of_life --steps 0 --series-every 0 --no-default-reducers --act clear@0")
    for group in (None, "summary", "execution", "provenance"):
        assert "tick" not in xr.load_dataset("out.h5", engine=engine, group=group).dims


def test_export_round_trips_every_number_and_label(awkward):
    rows = export("out.h5", env={"LC_ALL": "de_DE.UTF-8"})
    assert [row["label"] for row in rows[::8]] == ["plain", 'a,"b"', "two words"]
    assert [row["status"] for row in rows[:4]] == ["ok", "ok", "failed", "failed"]
    assert (rows[4]["loaded"], rows[0]["stop_reason"], rows[0]["offset"]) == (
        "true",
        "condition",
        "0.30000000000000004",
    )
    assert [int(row["digest"]) for row in rows] == awkward["digest"].ravel().tolist()
    np.testing.assert_array_equal([float(row["Clock:mean"]) for row in rows], awkward["Clock:mean"].ravel())
    series = export("out.h5", "series")
    assert len(series) == 12 * 5
    for row in series:
        assert float(row["Clock"]) == awkward["Clock"][int(row["config"]), int(row["replicate"]), int(row["tick"])]
    summary = export("out.h5", "summary")
    np.testing.assert_array_equal([float(row["Heads:mean:sd"]) for row in summary], awkward["summary/Heads:mean:sd"])
    assert [row["ticket"] for row in export("out.h5", "configs")] == ["4", "5"] * 6
    assert {row["backend"] for row in export("out.h5", "execution")} == {"cpu"}


def test_show_reports_progress_summary_and_ranks(example):
    shown = show(example)
    assert (shown["runs"], shown["pending"], shown["finished"], shown["status"]["ok"]) == (160, 0, True, 160)
    assert sum(rank["runs"] for rank in shown["ranks"]) == 160
    assert shown["summary"][3]["Infected:max:mean"] == read(example)["summary/Infected:max:mean"][3]
    text = drove(f"show {example} --column Susceptible:min --rows 2").stdout
    assert "160 of 160 runs done" in text
    assert "Susceptible:min" in text
    assert "and 8 more" in text


@pytest.mark.parametrize(
    ("dataset", "index", "where"),
    [
        ("Infected", (3, 5, 2), "Infected at config 3, replicate 5, tick 20 is"),
        ("Recovered:mean", (9, 15), "Recovered:mean at config 9, replicate 15 is"),
        ("recovery_rate", 4, "recovery_rate at config 4 is 0.1 in"),
        ("initial_infected_pct", (), "initial_infected_pct is 0.01 in"),
        ("summary/Infected:max:sd", 1, "summary/Infected:max:sd at config 1"),
    ],
)
def test_diff_finds_the_smallest_change(example, dataset, index, where):
    shutil.copy(example, "other.h5")
    with h5py.File("other.h5", "r+") as file:
        file["execution/wall_ms"][0, 0] = -1
    drove(f"diff {example} other.h5")
    with h5py.File("other.h5", "r+") as file:
        file[dataset][index] = np.nextafter(file[dataset][index], np.inf)
    assert where in drove(f"diff {example} other.h5", code=1).stdout


def test_diff_finds_other_shapes_seeds_and_columns():
    run("probe --steps 2")
    for change, found in [
        ("--reps 2", "replicate is 1 in"),
        ("--seed 1", "seed at"),
        ("--reduce Heads:argmax", "argmax is in"),
    ]:
        run(f"probe --steps 2 {change}", out="other.h5")
        assert found in drove("diff out.h5 other.h5", code=1).stdout


@pytest.mark.parametrize("reader", ["show {}", "export {}", "diff {} {}", "run probe --resume --out {}"])
def test_other_files_get_a_clear_message(example, reader):
    Path("text.h5").write_text("hello")
    Path("cut.h5").write_bytes(example.read_bytes()[:100_000])
    h5py.File("foreign.h5", "w").close()
    shutil.copy(example, "newer.h5")
    with h5py.File("newer.h5", "r+") as file:
        file.attrs["drove_format"] = 3
    for name, cause in [
        ("text", "not in HDF5's format"),
        ("cut", "truncated"),
        ("foreign", "not one of Drove's"),
        ("newer", "has format 3"),
    ]:
        before = Path(f"{name}.h5").read_bytes()
        (message,) = errors(drove(reader.replace("{}", f"{name}.h5"), code=2))
        assert cause in message
        assert Path(f"{name}.h5").read_bytes() == before


def test_large_series_are_reserved_but_not_filled():
    if shutil.disk_usage(".").free < 2**31:
        pytest.skip("this needs 2 GiB of disk")
    drove(f"run probe {size(1)} --steps 999999 --reps 70 --time-limit 1ms --out out.h5", code=75)
    with h5py.File("out.h5") as file:
        assert file.attrs["pending_series_are_nan"] == 0
        assert np.isnan(file["Clock:max"][0, -1])
    facts = Path("out.h5").stat()
    Path("out.h5").unlink()
    assert facts.st_blocks * 512 >= facts.st_size > 2**30


def test_paths_may_be_awkward():
    Path("my runs: é").mkdir()
    drove("run probe --steps 2 --reps 4 --out 'my runs: é/a:b.h5'", ranks=2)
    assert show("'my runs: é/a:b.h5'")["done"] == 4


def test_models_describes_each_model():
    listed = json.loads(drove("models --json", program=DROVE).stdout)
    assert sorted(model["name"] for model in listed) == sorted(path.stem for path in ROOT.glob("kernels/models/*.c"))
    (sir,) = (model for model in listed if model["name"] == "sir")
    defaults = {param["id"]: param["default"] for param in sir["params"]}
    assert defaults == {
        "grid_width": 1024,
        "grid_height": 1024,
        "infection_rate": 0.3,
        "recovery_rate": 0.05,
        "initial_infected_pct": 0.01,
    }
    assert json.loads(drove("models probe --json").stdout)["params"][-1]["choices"] == ["plain", 'a,"b"', "two words"]
    assert "seed_outbreak" in drove("models gpu_sir").stdout
    assert "forest_fire" in drove("models").stdout
