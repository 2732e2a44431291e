"""Retries, the logs of failed runs, and telling real failures from an outage."""

from pathlib import Path

import pytest
from commands import shell, tree
from harness import FULL, drove, execute, full_only, notes, read, run, show

OK, FAILED = 1, 3
SEARCH = """
[search]
algorithm = "genetic"
max_evaluations = 48
batch_size = 6
validation_runs = 0
objective = { column = "A:final" }
space = [{ param = "n", range = { min = 0, max = 999 } }]
"""
# After so many starts as the file `until` says, every run fails.
OUTAGE = """echo >> "$1/starts.log"
[ -e "$1/until.log" ] && [ $(wc -l < "$1/starts.log") -gt $(cat "$1/until.log") ] && echo no licence >&2 && exit 1
"""


def test_a_retry_has_a_fresh_folder_and_leaves_no_logs():
    script = 'test -z "$(ls)" && touch mess && echo >> "$1/tries.$2"'
    script += ' && [ $(wc -l < "$1/tries.$2") -gt $2 ] && echo A && echo $2'
    found = run(shell(script, "retries = 2", configs=4), code=3)
    assert found["status"].ravel().tolist() == [OK, OK, OK, FAILED]
    assert Path("tries.3").read_text() == "\n" * 3
    assert notes()[2] == "attempt 3 succeeded, after: exit code 1"
    assert [path.name for path in Path("out.h5.runs").glob("[0-9]")] == ["3"]


def test_a_failed_run_leaves_its_logs_and_a_script_that_repeats_it():
    Path("t").write_text("n is {n}\n")
    Path("data").write_text("linked\n")
    script = """[ $2 = 0 -o -e "$1/mended" ] && echo A && echo 1 && exit
        [ $2 = 2 ] && echo slow && sleep 999
        ls; cat in data; echo "$WORDS"; seq 300000 > long.log; echo broke >&2; rm -f in; echo "n is 1" > in; exit 7"""
    keys = 'templates = { in = "t" }\nlink = ["data"]\nenv = { WORDS = "it\'s $HOME {n}" }'
    drove(f"run {shell(script, keys, configs=3)} --out out.h5 --timeout 1", code=3)
    kept = Path("out.h5.runs/1/0")
    printed = "data\nin\nn is 1\nlinked\nit's $HOME 1\n"
    assert (kept / "drove-stdout.txt").read_text() == printed
    assert (kept / "drove-stderr.txt").read_text() == "broke\n"
    assert (kept / "long.log.tail").read_text().endswith("\n300000\n")
    assert (kept / "long.log.tail").stat().st_size == 2**20
    assert Path("out.h5.runs/2/0/drove-stdout.txt").read_text() == "slow\n"
    assert show("out.h5")["notes"][0]["logs"] == str(kept)
    line = drove("show out.h5").stdout.split("To repeat one by hand: ")[1].splitlines()[0]
    assert execute(line.split(), code=7, env={"TMPDIR": str(Path.cwd())}).stdout == printed
    Path("mended").touch()
    drove("run spec.toml --out out.h5 --resume --retry-failed")
    assert tree("out.h5.runs") == []


def test_many_failures_share_one_log():
    run(shell("echo cause $2 >&2; exit 1", "stop_after_failures = 0", configs=130), ranks=2, code=3)
    folders = {int(path.parts[1]) for path in Path("out.h5.runs").glob("*/0")}
    (log,) = Path("out.h5.runs").glob("failures-*.log")
    assert len(folders) == 100
    assert {config for config in range(130) if f"cause {config}\n" in log.read_text()} == set(range(130)) - folders


@pytest.mark.parametrize(
    ("study", "works_until", "ranks"),
    [("sweep", 10, 2), ("search", 15, 2), *(pytest.param("search", at, 0, marks=full_only) for at in [0, 46])],
)
def test_an_outage_stops_the_job_and_resuming_gives_the_unbroken_result(study, works_until, ranks):
    shell(OUTAGE + "echo A; echo $2", **({"configs": 90} if study == "sweep" else {"configs": 0, "rest": SEARCH}))
    run("spec.toml", out="unbroken.h5")
    Path("starts.log").unlink()
    Path("until.log").write_text(str(works_until))
    for _ in range(2):
        said = drove("run spec.toml --out out.h5 --resume", ranks=ranks, code=75).stderr
        assert said.count("in a row failed, and so did") == 1
        assert "no licence" in said
        assert FAILED not in read("out.h5")["status"]
    assert "logs of failed runs are in out.h5.runs" in drove("show out.h5").stdout
    Path("until.log").unlink()
    drove("run spec.toml --out out.h5 --resume")
    drove("diff out.h5 unbroken.h5")
    assert tree("out.h5.runs") == []


@pytest.mark.parametrize("layout", [{}, pytest.param({"ranks": 3}, marks=full_only)], ids=["alone", "ranks"])
@pytest.mark.parametrize("fails", ["$2 -lt 60", "$2 -ge 4"], ids=["first", "last"])
def test_a_sweep_gets_through_a_region_that_truly_fails(fails, layout):
    found = run(shell(f"[ {fails} ] && exit 1; echo A; echo $2", configs=64) + " --threads 1", code=3, **layout)
    expected = [FAILED] * 60 + [OK] * 4
    assert found["status"].ravel().tolist() == (expected if "-lt" in fails else expected[::-1])


def test_a_search_that_mostly_fails_is_the_same_as_one_that_never_stops():
    script = "[ $2 -lt 850 ] && exit 1; echo A; echo $2"
    found = run(shell(script, "stop_after_failures = 0", configs=0, rest=SEARCH), out="plain.h5", code=3)
    assert (found["status"] == FAILED).sum() > 20
    for ranks in [0, 3] if FULL else [3]:
        run(shell(script, configs=0, rest=SEARCH), ranks=ranks, code=3)
        drove("diff out.h5 plain.h5")


def test_runs_that_an_outage_spoilt_are_done_again_if_it_ends_during_the_checks():
    script = (
        'echo >> "$1/starts.log"; at=$(wc -l < "$1/starts.log"); [ $at -gt 3 -a $at -le 9 ] && exit 1; echo A; echo 1'
    )
    run(shell(script, "stop_after_failures = 5", configs=20) + " --threads 1")
    assert tree("out.h5.runs") == [".failures"]


def test_a_study_that_fails_everywhere_stops_until_it_is_told_not_to():
    shell("exit 1", "stop_after_failures = 5", configs=30)
    assert "set stop_after_failures = 0" in drove("run spec.toml --out out.h5", code=75).stderr
    drove(f"run {shell('exit 1', 'stop_after_failures = 0', configs=30)} --out out.h5 --resume", code=3)
    assert (read("out.h5")["status"] == FAILED).all()


@pytest.mark.parametrize(
    ("rest", "options"),
    [
        ('[run]\nreplicates = 40\n[adaptive]\ncolumn = "A:final"\nhalf_width = 1e-9', ""),
        ("[run]\nreplicates = 40", "--policy sync"),
    ],
    ids=["adaptive", "sync"],
)
def test_an_outage_is_noticed_where_few_runs_are_given_out_at_a_time(rest, options):
    shell(OUTAGE + "echo A; echo $$", configs=2, rest=rest)
    Path("until.log").write_text("9")
    drove(f"run spec.toml --out out.h5 {options}", code=75)
    assert (read("out.h5")["status"] == FAILED).sum() < (20 if options else 1)
