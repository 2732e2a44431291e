"""Adaptive replicates: where each config stops, and that no layout, shard or kill moves that point."""

import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FULL, drove, errors, export, notes, read, run, show, spoiled
from scipy import stats

STUDY = """model = "knobs"
set = {{ x0 = 2, fail_chance = 0.1 }}
run = {{ steps = 1, replicates = {replicates} }}
seeds = {{ scheme = "independent" }}
{adaptive}
[[block]]
factors = [{{ param = "noise", range = {{ min = 0, max = 1.8, step = 0.1 }} }}]
"""
RULE = 'adaptive = { column = "Reading:final", half_width = 0.3, min_replicates = 4, rarest_chance = 1 }'
JOB = "run study.toml --out out.h5 --resume"
EAGER = "--threads 64 --no-pin"


def write(adaptive=RULE, replicates=80):
    Path("study.toml").write_text(STUDY.format(adaptive=adaptive, replicates=replicates))


def half_width(values):
    if len(set(values)) == 1:
        return 0
    skewness = abs(stats.skew(values))
    widening = 1 + 2 * (skewness + max(0, skewness - 4)) / np.sqrt(len(values))
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) * widening


def stopping_point(values, widest):
    for count in range(1, len(values) + 1):
        usable = values[:count][np.isfinite(values[:count])]
        if len(usable) >= (4 if len(set(usable)) > 1 else 6) and half_width(usable) <= widest(usable.mean()):
            return count
    return None


@pytest.mark.parametrize(
    ("key", "widest"), [("half_width = 0.3", lambda _: 0.3), ("relative_half_width = 0.2", lambda mean: 0.2 * mean)]
)
def test_a_config_stops_at_the_first_narrow_interval_and_the_rest_is_blank(key, widest):
    write("")
    every = run("study.toml", out="every.h5", code=3)
    write(RULE.replace("half_width = 0.3", key))
    found = run(f"study.toml {EAGER}", code=3)
    stops = [stopping_point(row, widest) for row in np.where(every["status"] == 1, every["Reading:final"], np.nan)]
    met, stops = sum(map(bool, stops)), [stop or 80 for stop in stops]
    needed = np.arange(80) < np.array(stops)[:, None]
    assert min(stops) < 8 < 80 == max(stops)
    np.testing.assert_array_equal(found["status"], np.where(needed, every["status"], 6))
    for name, blank in [("Reading:final", np.nan), ("digest", 0), ("seed", 0), ("ticks", 0), ("stop_reason", 0)]:
        np.testing.assert_array_equal(found[name], np.where(needed, every[name], blank))
    assert np.isnan(found["Reading"][~needed]).all()
    assert found["execution/ledger_mass"].sum() > needed.sum(), "some that were not needed had run"
    assert sorted(notes()) == list(np.flatnonzero(found["status"] == 3))
    np.testing.assert_array_equal(found["summary/Reading:final:count"], (found["status"] == 1).sum(axis=1))
    assert len({row["run"] for row in export("out.h5", "series")}) == (found["status"] == 1).sum()
    widths = [
        half_width(row[np.isfinite(row)]) for row in np.where(found["status"] == 1, found["Reading:final"], np.nan)
    ]
    np.testing.assert_allclose(found["summary/Reading:final:ci95_high"] - found["summary/Reading:final:mean"], widths)
    told = show("out.h5")
    assert told["finished"]
    assert told["adaptive"]["fewest_replicates"] == min(stops)
    assert told["adaptive"]["configs_met"] == met
    assert "ran out of replicates" in drove("show out.h5").stdout


def test_by_default_a_config_has_time_to_show_a_rare_outcome():
    write('adaptive = { column = "Reading:final", half_width = 10 }', replicates=400)
    assert "at least 150 replicates" in drove("plan study.toml").stdout
    assert list(run("study.toml", code=3)["summary/Reading:final:count"]) == [300] + [150] * 18


def test_ranks_shards_and_growing_give_the_same_file():
    write()
    run("study.toml --threads 1", out="reference.h5", code=3)
    run("study.toml --policy sync", ranks=3, code=3)
    drove("diff reference.h5 out.h5")
    for index in range(2):
        owned = run(f"study.toml --shard {index}/2", out=f"s{index}.h5", code=3)["status"] != 0
        assert (owned.all(axis=1) == owned.any(axis=1)).all()
        assert owned.all(axis=1).sum() == 10 - index
    drove("merge s0.h5 s1.h5 --out out.h5 --overwrite", code=3)
    drove("diff reference.h5 out.h5")
    write(replicates=12)
    run("study.toml", code=3)
    write()
    drove(JOB, code=3)
    drove("diff reference.h5 out.h5")


@pytest.mark.parametrize(("kind", "code"), [("kill", -signal.SIGKILL), ("full", 1)])
def test_any_write_may_be_the_last_and_no_status_is_ever_untrue(kind, code):
    write("", replicates=24)
    every = run("study.toml", out="every.h5", code=3)
    write(replicates=24)
    run("study.toml", out="reference.h5", code=3)
    drove(f"{JOB} --time-limit 1ns", code=75)
    start = Path("out.h5").read_bytes()
    for at in range(1, 100_000, 17 if FULL else 397):
        Path("out.h5").write_bytes(start)
        if (done := spoiled(f"{JOB} {EAGER}", kind, at)).returncode == 3:
            break
        assert (done.returncode, len(errors(done))) == (code, code == 1), done.stderr
        found = read("out.h5")
        assert (found["digest"] == every["digest"])[found["status"] == 1].all()
        assert (found["seed"] == 0)[found["status"] == 6].all()
        drove(JOB, code=3)
        drove("diff reference.h5 out.h5")
    assert at > 500


def test_runs_that_were_not_needed_are_done_if_reruns_call_for_them():
    write()
    reference = run("study.toml", out="reference.h5", code=3)
    drove(JOB, code=3)
    with h5py.File("out.h5", "r+") as file:
        file["status"][15, :8], file["status"][15, 8:] = 5, 6
    assert (reference["status"][15, 8:] != 6).sum() > 10
    drove(JOB, code=3)
    drove("diff reference.h5 out.h5")


def test_a_shard_that_was_killed_before_its_verdicts_is_not_finished():
    write(replicates=9)
    run("study.toml", out="reference.h5", code=3)
    for index in range(2):
        drove(f"run study.toml --shard {index}/2 --out s{index}.h5", code=3)
    with h5py.File("s0.h5", "r+") as file:
        spared = tuple(np.argwhere(file["status"][...] == 6)[0])
        file["status"][spared], file["digest"][spared], file["execution/replicates_settled"][()] = 1, 7, 0
    assert not show("s0.h5")["finished"]
    assert "finish the shards" in drove("merge s0.h5 s1.h5 --out out.h5", code=3).stderr
    drove(JOB, code=3)
    drove("diff reference.h5 out.h5")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("half_width = 0.3", "half_width = 0", "needs a half_width above 0"),
        ("half_width = 0.3", "relative_half_width = 5", "relative_half_width must be at most 1"),
        ("min_replicates = 4", "min_replicates = 81", "must be at least min_replicates"),
        ("rarest_chance = 1", "rarest_chance = 0", "rarest_chance must be at least"),
        ("Reading:final", "Readin:final", "did you mean 'Reading'"),
    ],
)
def test_a_bad_rule_is_refused(old, new, said):
    write(RULE.replace(old, new))
    assert said in drove("plan study.toml", code=2).stderr
