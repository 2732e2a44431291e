"""--shard and drove merge."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray
from harness import ENDLESS, drove, errors, export, files_here, notes, read, run, show, size

STUDY = f"sir {size(8)} --steps 40 --vary infection_rate=0.1:0.7:0.1 --reps 29"


def run_shards(study, count, code=0):
    for index in range(count):
        drove(f"run {study} --shard {index}/{count} --out s{index}.h5 --resume", code=code, ranks=2 * (index == 1))
    return " ".join(f"s{index}.h5" for index in reversed(range(count)))


@pytest.mark.parametrize(
    ("study", "count"),
    [
        (STUDY, 3),
        (f"sir {size(8)} --steps 3 --reps 2", 3),
        (STUDY, 1),
        ("ishigami --steps 0 --sample lhs:3000 --vary x1=0:1", 2),
    ],
)
def test_merged_shards_are_the_unbroken_study(study, count):
    runs = run(study, out="reference.h5")["status"].size
    drove(f"merge {run_shards(study, count)} --out out.h5")
    drove("diff reference.h5 out.h5")
    owners = np.array([read(f"s{index}.h5")["status"].ravel() for index in range(count)])
    assert (owners.sum(axis=0) == 1).all()
    assert np.ptp(owners.sum(axis=1)) <= 1
    shown = show("s0.h5")
    assert (shown["finished"], shown["pending"], shown["done"]) == (True, 0, owners[0].sum())
    assert show("out.h5")["job_count"] == count
    assert sum(int(row["mass"]) for row in export("out.h5", "ledger")) == runs
    assert xarray.open_dataset("out.h5").attrs["pending_series_are_nan"] == 1
    assert "already holds" in drove(f"run {study} --out out.h5 --resume").stderr


def test_a_missing_shard_is_reported_and_the_merge_can_be_resumed():
    reference = run(STUDY, out="reference.h5")
    run_shards(STUDY, 5)
    said = drove("merge s4.h5 s1.h5 --out out.h5", code=3).stderr
    assert "missing shards: 0,2-3\n" in said
    merged = read("out.h5")
    pending = merged["status"] == 0
    assert pending.sum() == 122
    assert np.isnan(merged["Infected"][pending]).all()
    assert (merged["Infected"][~pending] == reference["Infected"][~pending]).all()
    assert "resuming with 122 to do" in drove(f"run {STUDY} --out out.h5 --resume").stderr
    drove("diff reference.h5 out.h5")


def test_unfinished_shards_and_failed_runs_are_reported_with_their_notes():
    study = "moss --steps 9 --vary fault=none,fail --reps 4"
    run(study, out="reference.h5", code=3)
    assert "4 of 8 runs are not ok" in drove(f"merge {run_shards(study, 2, code=3)} --out out.h5", code=3).stderr
    assert notes() == notes("reference.h5")
    drove(f"run {ENDLESS} --reps 2 --shard 0/2 --out a.h5 --time-limit 1", code=75)
    drove(f"run {ENDLESS} --reps 2 --shard 1/2 --out b.h5 --timeout 0.01", code=3)
    assert not show("a.h5")["finished"]
    assert "leaves 1 pending" in drove("merge a.h5 b.h5 --out out.h5 --overwrite", code=3).stderr


def test_a_shard_takes_about_its_share_of_the_disk():
    study = f"sir {size(2)} --steps 500 --vary infection_rate=0.1:0.5:0.1 --reps 400"
    drove(f"run {study} --out whole.h5")
    drove(f"run {study} --out part.h5 --shard 3/10")
    assert 0.1 < Path("part.h5").stat().st_blocks / Path("whole.h5").stat().st_blocks < 0.16


def test_what_does_not_belong_together_is_refused_and_nothing_is_written():
    run_shards(STUDY, 2)
    shutil.copy("s0.h5", "copy.h5")
    drove(f"run {STUDY} --shard 1/3 --out third.h5")
    drove(f"run {STUDY} --seed 1 --shard 1/2 --out other.h5")
    before = files_here()
    for line, message in [
        ("merge s0.h5 s1.h5 copy.h5 --out out.h5", "s0.h5 and copy.h5 are both shard 0/2"),
        ("merge s0.h5 third.h5 --out out.h5", "third.h5 is one of 3 shards, but s0.h5 is one of 2"),
        ("merge s0.h5 other.h5 --out out.h5", "where it has 'root = 1', that has 'root = 0'"),
        ("merge s0.h5 s1.h5 --out s1.h5 --overwrite", "one of the shards"),
        ("merge s0.h5 s1.h5 --out copy.h5", "use --overwrite"),
        ("merge s0.h5 s7.h5 --out out.h5", "cannot read s7.h5"),
        (f"run {STUDY} --shard 1/2 --out s0.h5 --resume", "holds shard 0/2; give that --shard"),
        (f"run {STUDY} --out s0.h5 --resume", "holds shard 0/2"),
        (f"run {STUDY.replace('29', '30')} --shard 0/2 --out s0.h5 --resume", "cannot grow"),
        (f"run {STUDY} --shard 2/2 --out out.h5", "I is from 0 to N - 1"),
    ]:
        assert message in errors(drove(line, code=2))[0]
    assert files_here() == before
