"""--progress json prints nothing on standard output but an object a line, from the start to the exit code."""

import json
import subprocess
from pathlib import Path

from commands import shell
from harness import ENDLESS, command, drove, show

STUDY = "probe --steps 3 --backend cpu --out out.h5 --progress json"


def events(line, code=0, ranks=0):
    found = [json.loads(each) for each in drove(f"run {line}", ranks, code).stdout.splitlines()]
    assert [event["seconds"] for event in found] == sorted(event["seconds"] for event in found)
    assert [event["event"] == "end" for event in found] == [False] * (len(found) - 1) + [True]
    assert found[-1]["exit_code"] == code
    return found


def has(event, /, **facts):
    return facts.items() <= event.items()


def test_a_job_starts_advances_and_ends():
    first, *middle, last = events(f"{STUDY} --reps 6 --quiet", ranks=2)
    assert has(first, event="start", model="probe", out="out.h5", ranks=2, runs=6, pending=6, resumed=False)
    assert middle
    assert all(has(event, event="progress", runs=6) and event["saved"] <= event["done"] <= 6 for event in middle)
    assert has(last, state="finished", runs=6, done=6, not_ok=0, reused=0)
    assert [event["event"] for event in events(f"{STUDY} --reps 6 --resume")] == ["end"]
    Path("out.h5").rename("old.h5")
    found = events(f"{STUDY} --reps 8 --reuse old.h5")
    assert has(found[1], event="reuse", file="old.h5", reused=6)
    assert found[2]["saved"] >= 6
    assert has(found[-1], done=8, reused=6)


def test_every_way_of_ending_has_its_line():
    how = "--out out.h5 --overwrite --progress json"
    (last,) = events(f"nonesuch {how}", code=2)
    assert last["state"] == "error"
    assert "nonesuch" in last["error"]
    assert has(events(f"{ENDLESS} --backend cpu --time-limit 0.5 {how}", code=75)[-1], state="stopped")
    assert has(events(f"{shell('echo A; echo 1; exit $2', configs=2)} {how}", code=3)[-1], done=2, not_ok=1)
    assert "json" in drove("run probe --out out.h5 --progress jsn", code=2).stderr


def test_a_reader_that_goes_away_does_not_end_the_job():
    with subprocess.Popen(command(f"run {STUDY} --quiet"), stdout=subprocess.PIPE) as job:
        job.stdout.close()
    assert job.returncode == 0
    assert show("out.h5")["finished"]
