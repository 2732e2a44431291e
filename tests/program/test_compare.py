"""The comparison with peers: that they share Drove's rules, that it notices when they do not, and what it reports."""

import csv
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, DROVE, FULL, ROOT, execute, wait_until_gone

PLAIN_C = BUILD / "plain_c"
SMALLEST = "life:32 sir:32 command" + (" sir-alive:32 boids:500 ants:500 tiny" if FULL else "")
# The number of each peer's checks, and the cases that it is timed on.
ON_ONE_CORE = (8, ["life", "sir", "sir-alive", "boids", "ants"]) if FULL else (3, ["life", "sir"])
PARTS = {
    "c": ON_ONE_CORE,
    "numpy": ON_ONE_CORE,
    "mesa": ON_ONE_CORE,
    "bgolly": (2, ["life"]),
    "batch_run": (1, ["tiny"]),
    "parallel": (1, ["command"]),
}


def compare(line, code=0, env=None, folder=ROOT / "benchmarks"):
    """Returns what it printed, and the rows of its CSV."""
    brief = f"--drove {DROVE} --rounds 1 --seconds 0 --patience 600 --check-runs {400 if FULL else 40} --csv out.csv"
    done = execute([sys.executable, "-B", str(folder / "compare.py"), *shlex.split(f"{brief} {line}")], code, env)
    return done, list(csv.DictReader(Path("out.csv").read_text().splitlines())) if code != 2 else []


def script(name, *lines):
    Path(name).write_text("\n".join(["#!/bin/sh", *lines, ""]))
    Path(name).chmod(0o755)
    return Path(name).resolve()


@pytest.fixture(scope="module")
def everyone(tmp_path_factory):
    peers = [peer for peer in PARTS if FULL or peer not in ["mesa", "batch_run"]]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("everyone"))
        return compare(f"--cases {SMALLEST} --peers {' '.join(peers)}")


@pytest.mark.parametrize("peer", PARTS)
def test_a_peer_agrees_with_drove_and_is_timed(peer, everyone):
    done, rows = everyone
    rows = [row for row in rows if row["contender"] == peer]
    if not rows or not rows[0]["case"]:
        pytest.skip(rows[0]["skip"] if rows else "Mesa is tested by tests/run.sh --full")
    checks, cases = PARTS[peer]
    assert len(re.findall(rf"  {peer}  .*  agrees$", done.stdout, re.MULTILINE)) == checks
    assert [row["case"] for row in rows] == cases
    assert all(float(row["rate"]) > 0 and float(row["ratio"]) > 0 for row in rows)


def test_runs_are_cut_short_only_where_every_tick_costs_the_same(everyone):
    short = {(row["case"], row["contender"]) for row in everyone[1] if row["ticks"] != row["steps"]}
    assert ("life", "c") in short
    assert short <= {("life", "c"), ("life", "numpy"), ("life", "mesa")}


SLIPS = [
    ("life", "torus.h", "row[side] = row[0];", "row[side] = 0;"),
    ("boids", "boids.c", "COHESION 0.0005F", "COHESION 0.0006F"),
    ("ants", "ants.c", "RANDOM_ACTION 0.1", "RANDOM_ACTION 0.2"),
]


@pytest.mark.parametrize(("case", "file", "right", "wrong"), SLIPS if FULL else SLIPS[:1])
def test_a_peer_with_a_wrong_rule_is_reported_and_timed_only_on_the_others(case, file, right, wrong):
    folder = shutil.copytree(ROOT / "benchmarks", Path("benchmarks"))
    path = folder / "peers/plain_c" / file
    path.write_text(path.read_text().replace(right, wrong))
    done, rows = compare("--cases life:32 boids:500 ants:500 --peers c", code=1, folder=folder)
    assert set(re.findall(r"c disagrees with Drove on (\w+)", done.stderr)) == {case}
    for row in rows[1::2]:
        assert bool(row["skip"]) == (not row["rate"]) == (row["case"] == case)
    assert len(rows) == 6


SEQUENTIAL_UNITS = {"schelling": "updates/s", "predation": "runs/s", "flocking": "updates/s", "queue": "events/s"}


@pytest.mark.parametrize("peer", ["c", "mesa"] if FULL else ["c"])
def test_a_peer_of_the_sequential_models_agrees_with_drove_and_is_timed(peer):
    done, rows = compare(f"--cases schelling:500 predation flocking:100 queue --peers {peer}")
    if not rows[0]["case"]:
        pytest.skip(rows[0]["skip"])
    units = {case: unit for case, unit in SEQUENTIAL_UNITS.items() if peer == "c" or case != "queue"}
    assert len(re.findall(rf"  {peer}  .*  agrees$", done.stdout, re.MULTILINE)) == len(units)
    assert {row["case"]: row["unit"] for row in rows if row["ratio"]} == units


def test_every_stat_of_a_sequential_model_is_checked():
    folder = shutil.copytree(ROOT / "benchmarks", Path("benchmarks"))
    Path("jobs").symlink_to(ROOT / "jobs")
    path = folder / "peers/plain_c/sequential/queue.c"
    path.write_text(path.read_text().replace("total_wait += now", "total_wait += 1 + now"))
    done, (_, theirs) = compare("--cases queue --peers c", code=1, folder=folder)
    assert re.search(r"c disagrees with Drove on queue, .*: Wait 0\.\d+ against", done.stderr)
    assert theirs["skip"] == "it did not pass the check of its rules"


def test_outside_programs_that_are_wrong_or_broken_fail_the_command_and_spare_the_rest():
    script("sound", f'exec {PLAIN_C} "$@"')
    script("wrong", f'exec {PLAIN_C} "$@" recovery_rate=0.06')
    script("mute", "echo hello")
    script("lasting", f'[ $3 = 200 ] && exec {PLAIN_C} "$@" recovery_rate=0.001', f'exec {PLAIN_C} "$@"')
    script("crashing", "[ $3 = 200 ] && echo no memory >&2 && exit 3", f'exec {PLAIN_C} "$@"')
    names = ["wrong", "mute", "lasting", "crashing", "sound"]
    done, rows = compare("--cases sir:32 --peers " + " ".join(f"--baseline ./{name}" for name in names), code=1)
    assert re.search(r"wrong disagrees with Drove on sir, .*: \d+\.?\d* against", done.stderr)
    assert re.search(r"mute disagrees .* printed 'hello'", done.stderr)
    assert re.search(r"lasting failed on sir, .* ends infected, and not 0% to 1%", done.stderr)
    assert re.search(r"crashing failed on sir, .* status 3: no memory", done.stderr)
    assert [row["contender"] for row in rows if row["rate"]] == ["drove", "sound"]


def test_one_epidemic_stays_alive_and_the_other_burns_out_at_every_size():
    sizes = "" if FULL else ":64"
    _, rows = compare(f"--cases sir{sizes} sir-alive{sizes} --peers")
    assert len(rows) == (6 if FULL else 2)
    for row in rows:
        infected = float(row["statistic"]) / int(row["size"]) ** 2
        assert infected > 0.7 if row["case"] == "sir-alive" else infected < 0.001


def test_contenders_take_turns_on_one_core_and_ratios_are_by_round():
    log = Path("log").resolve()
    note = f"echo $(basename $0) $(grep Cpus_allowed_list /proc/self/status | cut -f2) >>{log}"
    script("drove", f'case "$*" in run*--steps=200*) {note};; esac', f'exec {DROVE} "$@"')
    # It claims 2, 4 and 6 updates a second in its three turns.
    script("other", f'[ $3 = 200 ] || exec {PLAIN_C} "$@"', note, f"echo $(wc -l <{log}) 0")
    _, (ours, theirs) = compare("--cases sir:32 --peers --baseline ./other --drove ./drove --rounds 3")
    names, cores = zip(*map(str.split, log.read_text().splitlines()), strict=True)
    assert names == ("drove", "other") * 3
    assert len(set(cores)) == 1
    assert cores[0].isdecimal()
    assert (float(theirs["rate"]), theirs["rounds"]) == (4, "3")
    low, middle, high = (float(theirs[key]) for key in ["ratio_min", "ratio", "ratio_max"])
    assert low < middle < high
    assert any(
        ratio * rate == pytest.approx(float(ours["rate"])) for ratio in [low, middle, high] for rate in [2, 4, 6]
    )


def test_a_peer_that_is_too_slow_is_ended_and_skipped():
    script("slow", f'[ $3 = 200 ] || exec {PLAIN_C} "$@"', "sleep 1000 &", "echo $! >>sleepers", "wait")
    _, rows = compare("--cases sir:32,64 --peers --baseline ./slow --patience 0.2")
    assert [row["skip"] for row in rows if row["contender"] == "slow"] == [
        "too slow at this size: stopped after 0.3 s",
        "too slow at this size: a run is expected to take over 0.2 s",
    ]
    wait_until_gone(Path("sleepers").read_text().split() if Path("sleepers").exists() else [])


def test_missing_peers_are_skips_that_say_how_to_install_them():
    script("drove", f'PATH=/usr/bin:/bin exec {DROVE} "$@"')
    script("parallel", "echo 'parallel [OPTIONS] command -- arguments'")
    bare = script("python", f'exec {sys.executable} -S "$@"')
    env = {"PATH": str(Path.cwd()), "CC": "", "PYTHONPATH": ""}
    done, rows = compare(f"--cases life:32 --drove ./drove --python {bare}", env=env)
    assert [row["contender"] for row in rows if row["rate"]] == ["drove"]
    assert {row["contender"] for row in rows if " install " in row["skip"]} == set(PARTS)
    assert done.stdout.count("skipped: ") == len(PARTS)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("--cases flu", "there is no case 'flu'"),
        ("--cases boids:10", "from 500"),
        ("--rounds 0", "--rounds must be"),
        ("--baseline ./absent", "there is no program ./absent"),
    ],
)
def test_bad_options_are_refused(line, complaint):
    assert complaint in compare(line, code=2)[0].stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("boids 10 1 1", "usage"),
        ("sir 8 0 1", "whole numbers"),
        ("sir 8 1 1 recovery_rate=2", "from 0 to 1"),
        ("boids 10 1 1 99", "at least 100"),
        ("game_of_life 8 1 1 initial=short", "a 0 or a 1"),
        ("boids 10 1 1 100 initial=short", "a row of x,y,vx,vy"),
    ],
)
def test_the_plain_c_baseline_refuses_bad_input(line, complaint):
    Path("short").write_text("0101\n")
    assert complaint in execute([str(PLAIN_C), *line.split()], code=2).stderr
