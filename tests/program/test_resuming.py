"""What --resume does again, what it adds, and what it refuses."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import ENDLESS, ROOT, drove, errors, execute, export, files_here, notes, read, run, show

FAULTS = "moss --steps 9 --vary fault=none,fail,none,none --reps 2"
SMALL = """model = "sir"
set = {{ grid_width = 24, grid_height = 24, infection_rate = 0.25 }}
run = {{ steps = 12, replicates = {} }}
seeds = {{ scheme = "independent" }}
[[block]]
design = "lhs"
samples = 3
factors = [{{ param = "infection_rate", range = {{ min = 0.1, max = 0.5 }} }}]
"""
MORE = '[[block]]\nfactors = [{ param = "recovery_rate", values = [0.1, 0.2] }]\n'


def test_timed_out_and_gpu_error_runs_are_done_again_and_failed_ones_when_asked():
    first = run(FAULTS, out="reference.h5", code=3)
    drove(f"run {FAULTS} --out out.h5", code=3)
    with h5py.File("out.h5", "r+") as file:
        file["status"][2, 0], file["status"][3, 1] = 4, 5
        file["digest"][2, 0] = file["Level"][3, 1] = 1
        file["execution/wall_ms"][...] = -1
    assert "resuming with 2 to do" in drove(f"run {FAULTS} --out out.h5 --resume", code=3, ranks=2).stderr
    assert list(np.flatnonzero(read("out.h5")["execution/wall_ms"] != -1)) == [4, 7]
    drove("diff reference.h5 out.h5")
    assert "already holds" in drove(f"run {FAULTS} --out out.h5 --resume", code=3).stderr
    for _ in range(6):
        assert "resuming with 2 to do" in drove(f"run {FAULTS} --out out.h5 --retry-failed", code=3).stderr
    assert list(np.flatnonzero(read("out.h5")["execution/wall_ms"] != -1)) == [2, 3, 4, 7]
    assert notes() == notes("reference.h5")
    assert read("out.h5")["execution/note_count"] == first["execution/note_count"] == 2
    drove("diff reference.h5 out.h5")


def test_a_run_that_is_to_be_done_again_is_pending_and_blank_meanwhile():
    assert np.isfinite(run(f"{ENDLESS} --timeout 0.01", code=3)["Clock:final"]).all()
    drove(f"run {ENDLESS} --out out.h5 --resume --time-limit 1", code=75)
    found = read("out.h5")
    assert (found["status"], found["ticks"], found["summary/done"]) == (0, 0, 0)
    assert np.isnan(found["Clock:final"]).all()
    assert notes() == {}


@pytest.mark.parametrize(("replicates", "more", "new"), [(5, "", 9), (2, MORE, 4), (3, MORE + MORE, 15)])
def test_more_replicates_or_blocks_run_only_what_is_new(replicates, more, new):
    Path("study.toml").write_text(SMALL.format(2))
    before = run("study.toml")
    Path("study.toml").write_text(SMALL.format(replicates) + more)
    assert f"resuming with {new} to do" in drove("run study.toml --out out.h5 --resume", ranks=2).stderr
    run("study.toml", out="reference.h5")
    drove("diff reference.h5 out.h5")
    assert (read("out.h5")["execution/wall_ms"][:3, :2] == before["execution/wall_ms"]).all()
    assert show("out.h5")["job_count"] == 2
    ledger = export("out.h5", "ledger")
    assert [sum(int(row["mass"]) for row in ledger if row["job"] == job) for job in "01"] == [6, new]
    assert files_here() == ["out.h5", "reference.h5", "study.toml"]


def test_notes_follow_their_runs_into_a_larger_study():
    run(FAULTS, code=3)
    drove(f"run {FAULTS.replace('--reps 2', '--reps 3')} --out out.h5 --resume", code=3)
    assert list(notes()) == [3, 4, 5]


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (
            "replicates = 2",
            "replicates = 1",
            "under [run], where it has 'replicates = 2', this one has 'replicates = 1'",
        ),
        ("steps = 12", "steps = 13", "where it has 'steps = 12', this one has 'steps = 13'"),
        ("grid_height = 24", "grid_height = 25", "under [set], where it has 'grid_height = 24'"),
        ("0.1, 0.2]", "0.1, 0.2, 0.3]", "under [[block]], where it has"),
        (MORE, "", "it sets 'infection_rate = 0.25', which this one varies"),
        (
            'factors = [{ param = "recovery',
            'factors = [{ param = "grid_width", values = [4, 5] }, { param = "recovery',
            "under [[block]]",
        ),
        ("independent", "common", "under [seeds]"),
        ('"sir"', '"sir"\naction = [{ id = "seed_outbreak", tick = 2 }]', "this one has more actions"),
    ],
)
def test_any_other_change_is_named_and_the_file_is_left_alone(old, new, change):
    Path("study.toml").write_text(SMALL.format(2) + MORE)
    run("study.toml")
    before = Path("out.h5").read_bytes()
    Path("study.toml").write_text((SMALL.format(2) + MORE).replace(old, new))
    assert change in errors(drove("run study.toml --out out.h5 --resume", code=2))[0]
    assert Path("out.h5").read_bytes() == before


def test_runs_that_always_time_out_do_not_keep_the_untried_waiting():
    study = f"run {ENDLESS} --stop 'Clock >= 0' --vary offset=-1e12,0,0 --out out.h5 --resume --threads 1"
    drove(f"{study} --timeout 0.01", code=3)
    with h5py.File("out.h5", "r+") as file:
        file["status"][1:] = file["summary/done"][()] = 0
    drove(f"{study} --time-limit 1.5", code=75)
    assert list(read("out.h5")["status"].flat) == [0, 1, 1]


def test_a_file_that_another_tool_has_changed_is_not_harmed():
    study = "run probe --steps 1 --out out.h5 --resume"
    drove(study)
    Path("out.h5").chmod(0o600)
    drove(f"{study} --reps 2")
    assert Path("out.h5").stat().st_mode & 0o777 == 0o600
    with h5py.File("out.h5", "r+") as file:
        file["mine"], file["status"][0, 0] = [[7.0, 8.0]], 5
        file["provenance/model_source"][()] = b"/* Older */" + file["provenance/model_source"][()]
    assert "holds mine, which a larger file would lose" in errors(drove(f"{study} --reps 3", code=2))[0]
    execute(["h5repack", "-f", "GZIP=1", "-m", "1", "out.h5", "small.h5"])
    assert "holds mine" in errors(drove(f"{study} --reps 2 --out small.h5", code=2))[0]
    assert "resuming with 1 to do" in drove(f"{study} --reps 2").stderr
    assert read("out.h5")["mine"].tolist() == [[7, 8]]


def unfinished_study():
    study = "probe --steps 3 --reps 4 --backend cpu"
    run(study, out="reference.h5")
    run(study, out="plain.h5")
    with h5py.File("plain.h5", "r+") as file:
        file["status"][0, 1:] = file["digest"][0, 1:] = file["summary/done"][()] = 0
    return f"run {study} --out out.h5 --resume"


def test_a_file_resumes_with_its_datasets_moved_and_in_another_byte_order():
    job = unfinished_study()
    with h5py.File("plain.h5", "r+") as file:
        del file["provenance/job_count"]
        file["provenance/job_count"] = np.array(1, ">i2")
    Path("block").write_text("A user block comes before all that HDF5 addresses.")
    execute(["h5jam", "-i", "plain.h5", "-u", "block", "-o", "out.h5"])
    drove(job, ranks=2)
    drove("diff reference.h5 out.h5")
    assert read("out.h5")["provenance/job_count"] == 2


def test_a_counter_that_has_no_place_of_its_own_is_refused():
    job = unfinished_study()
    with h5py.File(Path("plain.h5").rename("out.h5"), "r+") as file:
        del file["provenance/job_count"]
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        file.create_dataset("provenance/job_count", data=[1], dcpl=compact)
    before = Path("out.h5").read_bytes()
    assert "provenance/job_count is not contiguous" in errors(drove(job, code=1))[0]
    assert Path("out.h5").read_bytes() == before


def test_a_lock_and_a_draft_that_a_kill_left_need_no_clearing():
    Path("out.h5.lock").write_text("stale")
    Path("out.h5.partial").write_text("half a file")
    drove(f"run {FAULTS} --out out.h5 --resume", code=3)
    assert files_here() == ["out.h5"]


@pytest.mark.parametrize("model", ["probe", "walker"])
def test_a_file_from_another_version_is_added_to_only_if_a_run_still_agrees(model):
    line = f"{ROOT}/tests/models/{model}.c --steps 5 --backend cpu"
    run(f"{line} --reps 2")
    for change, replicates, code in [(0, 3, 0), (1, 4, 2)]:
        with h5py.File("out.h5", "r+") as file:
            file["provenance/version"][:, :5] = np.frombuffer(b"0.0.9", "S1")
            file["digest"][0, -1] ^= np.uint64(change)
        done = drove(f"run {line} --reps {replicates} --out out.h5 --resume", code=code)
    assert f"is from Drove 0.0.9, under which {model} gave another result at config 0, replicate 2" in done.stderr


def test_another_compiler_adds_to_a_file_only_if_a_run_still_agrees():
    Path("model.c").write_text(
        '#define ABOUT "Counts in steps that the compiler may set"\n#define STATS STAT(count, "Count", "So far")\n'
        '#include "drove/serial.h"\n#ifndef STRIDE\n#define STRIDE 1\n#endif\nstruct State { double count; };\n'
        "static void create(const Params *p, State *s, Run *run) { s->count = 0; }\n"
        "static void step(const Params *p, State *s, Run *run) { s->count += STRIDE; }\n"
        "static void measure(const Params *p, const State *s, Stats *stats) { stats->count = s->count; }\n"
        "static void destroy(State *s) {}\n"
    )
    for name, flags in {"alike": "", "unlike": "-DSTRIDE=2"}.items():
        Path(name).write_text(f'#!/bin/sh\nexec cc {flags} "$@"\n')
        Path(name).chmod(0o755)
    line = "model.c --steps 5 --backend cpu"
    run(f"{line} --reps 1", env={"DROVE_CC": str(Path("unlike").resolve())})
    assert "is from another compiler" in drove(f"run {line} --reps 2 --out out.h5 --resume", code=2).stderr
    run(f"{line} --reps 1")
    drove(f"run {line} --reps 2 --out out.h5 --resume", env={"DROVE_CC": str(Path("alike").resolve())})
    assert read("out.h5")["Count:final"].tolist() == [[5, 5]]
