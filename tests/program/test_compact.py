"""`drove compact` makes a file smaller, and leaves it what it was to every reader."""

import random
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from commands import shell, tree
from harness import (
    ENDLESS,
    FULL,
    ROOT,
    drove,
    errors,
    execute,
    files_here,
    full_only,
    read,
    running,
    show,
    size,
    spoiled,
    wait_until,
)

STUDY = f"sir {size(24)} --steps 100 --vary infection_rate=0.1:0.5:0.1 --backend cpu"
TABLES = ["runs", "series", "summary", "execution", "notes", "ledger"]


def compacted(study=f"{STUDY} --reps 4", code=0):
    drove(f"run {study} --out whole.h5", code=code)
    drove("compact whole.h5 --out small.h5")


def test_a_sweep_shrinks_fourfold_and_every_command_reads_the_same():
    compacted(f"{STUDY} --reps 100")
    assert Path("whole.h5").stat().st_size > 4 * Path("small.h5").stat().st_size
    drove("diff whole.h5 small.h5")
    assert {**show("small.h5"), "file": ""} == {**show("whole.h5"), "file": ""}
    for table in TABLES:
        assert drove(f"export small.h5 --table {table}").stdout == drove(f"export whole.h5 --table {table}").stdout
    drove("replay small.h5 --config 1 --replicate 2 --out states.h5")
    drove("merge small.h5 --out merged.h5")
    drove("diff whole.h5 merged.h5")
    assert "already holds all" in drove(f"run {STUDY} --reps 100 --out small.h5 --resume").stderr
    assert "compact already" in drove("compact small.h5").stderr
    assert "reused 500 runs" in drove(f"run {STUDY} --reps 101 --out more.h5 --reuse small.h5").stderr
    assert "resuming with 5 to do" in drove(f"run {STUDY} --reps 101 --out small.h5 --resume").stderr
    drove("diff more.h5 small.h5")


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_sees_no_difference(engine):
    Path("study.toml").write_text(
        'model = "sir"\nset = { grid_width = 9, grid_height = 7 }\nrun = { steps = 6, replicates = 3 }\n'
        "measure = { snapshots = { every = 3 } }"
    )
    compacted("study.toml")
    for group in [None, "summary", "execution", "provenance", "snapshots"]:
        whole, small = (xarray.load_dataset(path, engine=engine, group=group) for path in ["whole.h5", "small.h5"])
        xarray.testing.assert_identical(whole, small)
        assert list(whole.variables) == list(small.variables)


@full_only
def test_r_the_python_package_and_plot_take_it():
    compacted()
    drove("plot small.h5 --out report.html")
    opened = "import drove; print(float(drove.open('small.h5')['Infected:max'].sel(infection_rate=0.5).sum()))"
    expected = read("whole.h5")["Infected:max"][-1].sum()
    assert (
        float(execute([sys.executable, "-B", "-c", opened], env={"PYTHONPATH": ROOT / "io/python"}).stdout) == expected
    )
    in_r = 'cat(sum(ncdf4::ncvar_get(ncdf4::nc_open("small.h5"), "Infected:max")[, 5]))'
    assert float(execute(["Rscript", "-e", in_r]).stdout) == expected


def test_damage_anywhere_is_noticed_and_a_chunk_tells_other_readers_too():
    compacted()
    whole = Path("small.h5").read_bytes()
    with h5py.File("small.h5") as file:
        chunk = file["Infected"].id.get_chunk_info(0)
    in_chunk = chunk.byte_offset + chunk.size // 2
    commands = ["show bad.h5", "export bad.h5", "diff whole.h5 bad.h5", "compact bad.h5", "merge bad.h5 --out m.h5"]
    commands += [f"run {STUDY} --reps 4 --out {how}" for how in ["bad.h5 --resume", "new.h5 --reuse bad.h5"]]
    places = [*random.Random(1).sample(range(len(whole)), 140 if FULL else 13), len(whole) - 1]
    for turn, place in enumerate([*places, *[in_chunk] * len(commands)]):
        Path("bad.h5").write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :])
        assert "bad.h5 is" in errors(drove(commands[turn % len(commands)], code=2))[0]
    with h5py.File("bad.h5") as file, pytest.raises(OSError, match="read"):
        file["Infected"][...]
    Path("bad.h5").write_bytes(whole[:-5])
    assert "truncated" in errors(drove("show bad.h5", code=2))[0]


@pytest.mark.parametrize("kind", ["kill", "full"])
def test_a_kill_or_a_full_disk_at_any_write_leaves_the_file_whole(kind):
    drove(f"run {STUDY} --out whole.h5")
    whole = Path("whole.h5").read_bytes()
    at = 1
    Path("out.h5").write_bytes(whole)
    Path("out.h5").chmod(0o640)
    while code := spoiled("compact out.h5", kind, at).returncode:
        assert code == (1 if kind == "full" else -9)
        assert Path("out.h5").read_bytes() == whole
        at += 3 if FULL else 67
    assert at > 1
    assert Path("out.h5").stat().st_size < len(whole)
    assert Path("out.h5").stat().st_mode & 0o777 == 0o640
    drove("diff whole.h5 out.h5")
    assert files_here() == ["out.h5", "whole.h5"]


def test_it_refuses_a_running_job_an_unfinished_file_and_a_name_that_is_taken():
    with running(f"run {ENDLESS} --backend cpu --out out.h5") as job:
        wait_until(job, Path("out.h5").exists)
        for line in ["compact out.h5", "compact out.h5 --out new.h5"]:
            assert "job" in errors(drove(line, code=2))[0]
    assert "not finished" in errors(drove("compact out.h5", code=2))[0]
    assert "cannot read none.h5" in errors(drove("compact none.h5", code=2))[0]
    compacted()
    assert "small.h5 exists" in errors(drove("compact whole.h5 --out small.h5", code=2))[0]
    drove("compact whole.h5 --out small.h5 --overwrite")


def test_compacted_shards_merge():
    drove(f"run {STUDY} --reps 30 --out whole.h5")
    for shard in range(2):
        drove(f"run {STUDY} --reps 30 --shard {shard}/2 --out {shard}.h5")
        drove(f"compact {shard}.h5")
    drove("merge 0.h5 1.h5 --out out.h5")
    drove("diff whole.h5 out.h5")


def test_failed_runs_are_retried_in_a_copy_that_has_the_kept_files():
    study = shell(
        'echo A; echo $2 | tee kept; [ $2 != 1 ] || [ -e "$1/$UP" ]', 'keep = ["kept"]\nenv = { UP = "up" }', 3
    )
    compacted(study, code=3)
    assert {"0/0/kept", "1/0/drove-failure.txt"} <= set(tree("small.h5.runs"))
    Path("up").touch()
    assert "resuming with 1 to do" in drove(f"run {study} --out small.h5 --retry-failed").stderr
    assert read("small.h5")["A:final"].tolist() == [[0], [1], [2]]


def test_what_a_user_added_is_kept_or_named():
    drove(f"run {STUDY} --out out.h5")
    with h5py.File("out.h5", "r+") as file:
        file["mine/deep/numbers"] = np.arange(300_000, dtype="f4").reshape(3, -1)
        file["mine/words"], file["mine/none"] = ["a", "bc"], np.zeros((0, 3))
        file["mine"].attrs["by"] = "me"
    shutil.copy("out.h5", "linked.h5")
    before = read("out.h5")
    drove("compact out.h5")
    np.testing.assert_equal(read("out.h5"), before)
    with h5py.File("out.h5") as file, h5py.File("linked.h5", "r+") as linked:
        assert file["mine"].attrs["by"] == "me"
        linked["alias"] = h5py.SoftLink("/status")
    assert "holds alias, a link" in errors(drove("compact linked.h5", code=2))[0]
