"""An existing program as the model."""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ROOT,
    done_so_far,
    drove,
    errors,
    export,
    files_here,
    notes,
    read,
    run,
    running,
    wait_until,
    wait_until_gone,
)

HANG = 'setsid sleep 9999 & echo $! > "$1/new"; sleep 9999 & echo $! $$ >> "$1/new"; mv "$1/new" "$1/pids"; wait'


@pytest.fixture(autouse=True)
def own_scratch(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(scratch))
    yield
    assert not list(scratch.glob("drove-*"))


def spec(cases, rest="", command="", argv=()):
    """Config n runs the nth piece of shell, with the spec's folder as $1."""
    Path("sim.sh").write_text("case $2 in\n" + "".join(f"{at}) {case};;\n" for at, case in enumerate(cases)) + "esac\n")
    words = json.dumps(["sh", "{spec_dir}/sim.sh", "{spec_dir}", "{n}", *argv])
    Path("spec.toml").write_text(
        f'model = "command"\n[command]\nargv = {words}\nstats = ["A", "B b"]\n{command}\n'
        f'[command.params.n]\ntype = "int"\ndefault = 0\n{rest}\n'
        f'[[block]]\nfactors = [{{ param = "n", values = {list(range(len(cases)))} }}]\n'
    )
    return "spec.toml"


def printing(text):
    return f"printf '{text}'"


def test_the_example_is_the_same_on_any_layout(monkeypatch):
    # A version manager's python3 may take far longer to start than the example takes to run.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    example = ROOT / "jobs/examples/command/outbreak.toml"
    found = run(str(example), ranks=3)
    run(f"{example} --threads 2", out="alone.h5")
    drove("diff out.h5 alone.h5")
    assert (np.diff(found["summary/Total:final:mean"]) > 0).all()


def test_placeholders_are_filled_and_no_shell_reads_them():
    params = (
        '[command.params.rate]\ntype = "real"\ndefault = 0.30000000000000004\n'
        '[command.params.on]\ntype = "bool"\ndefault = true\n'
        '[command.params.many]\ntype = "int"\ndefault = 2000000000\n'
        '[command.params.way]\ntype = "choice"\ndefault = "$(b) *"\nchoices = ["a", "$(b) *"]\n'
        "[run]\nsteps = 7\nwarmup = 2\nreplicates = 2"
    )
    argv = ["{config}-{replicate}", "{rate}", "{on}", "{many}", "{way}", "{steps}", "{{{seed}}}", "{seed32}"]
    found = run(spec(['printf "%s\\n" "$@" > "$1/$3"; ' + printing("A,B b\\n1,2\\n")] * 2, params, argv=argv), ranks=2)
    seed = int(found["seed"][1, 1])
    expected = ["1", "1-1", "0.30000000000000004", "true", "2000000000", "$(b) *", "9", f"{{{seed}}}"]
    assert Path("1-1").read_text().splitlines() == [os.getcwd(), *expected, str(1 + seed % (2**31 - 1))]


def test_rows_at_sampled_ticks_are_samples_and_so_is_the_last():
    cases = [
        "echo A,B b; for i in 0 1 2 3 4 5 6; do echo $i,0; done",
        "echo A,B b; for i in 0 1 2 3; do echo $i,0 > /dev/stdout; done",
        printing("other;B B;Tick;A\\r\\nx;0;1;1\\r\\nx;0;4;4,5\\r\\nx;0;5;5\\r\\n"),
        printing('"A","B b"\\n0,0\\n1,1\\n99,2\\n3,3\\n'),
    ]
    found = run(spec(cases, '[run]\nsteps = 6\nstop = { condition = "A > 50" }\n[measure]\nstats_every = 2'))
    nan = np.nan
    np.testing.assert_equal(found["A"][:, 0], [[0, 2, 4, 6], [0, 2, nan, nan], [nan, nan, 4.5, nan], [0, 99, nan, nan]])
    assert list(found["ticks"].ravel()) == [6, 3, 5, 2]
    assert list(found["A:final"].ravel()) == [6, 3, 5, 99]
    assert list(found["stop_reason"].ravel()) == [1, 1, 1, 2]


def test_an_early_end_holds_only_where_the_spec_says_so():
    cases = [printing("Step,A,B b\\n0,0,0\\n2,4,0\\n3,8,0\\n")]
    rest = "[run]\nsteps = 6\n[measure]\nstats_every = 2\n"
    data = '[observed]\nmatch = { A = "a" }\ntable_text = "tick,a\\n2,4\\n6,7"'
    found = run(spec(cases, rest))
    assert (found["ticks"], found["A:final"], found["A:mean"]) == (3, 8, 4)
    assert [row["A"] for row in export("out.h5", "series")] == ["0", "4"]
    found = run(spec(cases, rest + data), code=3)
    assert np.isnan(found["distance"])
    assert "ends_early" in notes()[0]
    found = run(spec(cases, rest + data, "ends_early = true"))
    assert (found["ticks"], found["A:final"], found["A:mean"], found["distance"]) == (3, 8, 5, 1)
    assert list(found["A"].flat) == [0, 4, 8, 8]
    assert [row["A"] for row in export("out.h5", "series")] == ["0", "4", "8", "8"]


def test_a_negative_number_is_not_taken_for_an_option():
    values = [-1e-5, -1.2345678901234567e-7, -5e-324, -1.5e22, -0.25, 1e-5]
    script = (
        "import argparse; p = argparse.ArgumentParser(); p.add_argument('--x'); print('A'); print(p.parse_args().x)"
    )
    Path("spec.toml").write_text(f"""model = "command"
        block = [{{ factors = [{{ param = "x", values = {values} }}] }}]
        [command]
        argv = ["{sys.executable}", "-S", "-c", "{script}", "--x", "{{x}}"]
        stats = ["A"]
        params.x = {{ type = "real", default = 0 }}""")
    assert list(run("spec.toml")["A:final"].flat) == values


def test_a_program_with_no_time_keeps_no_series_and_one_with_time_does():
    for ranks, rows, length in [(0, "1,2", None), (2, "1,2\\n3,4", 1001)]:
        line = spec([printing(f"A,B b\\n{rows}")] * 3)
        first = run(line, ranks=ranks)
        Path(line).write_text(Path(line).read_text() + "[run]\nreplicates = 2")
        assert "resuming with 3 to do" in drove(f"run {line} --out out.h5 --resume").stderr
        for found in [first, read("out.h5")]:
            assert (found["status"] == 1).all()
            assert (found["A"].shape[2] if "A" in found else None) == length
    assert found["A"][2, 1, :2].tolist() == [1, 3]


def test_names_from_other_tools_work_everywhere():
    Path("design.csv").write_text("wind.speed,grass?,dose mg/kg\n1,true,2\n2,false,3\n")
    Path("spec.toml").write_text(r"""model = "command"
        set = { initial-number = 7, "dose mg/kg" = 5 }
        run = { steps = 2, stop = "count sheep with [age >= 2] > 100" }
        measure.reducers = [{ column = "speed m/s", kinds = ["first>=2"] }]
        observed = { match = { "speed m/s" = "v" }, table_text = "tick,v\n1,1" }
        [command]
        argv = ["printf", "t,speed m/s,count sheep with [age >= 2],ok?\n0,0,%s,%s\n1,%s,%s,1\n2,0,0,1",
                "{initial-number}", "{grass?}", "{wind.speed}", "{dose mg/kg}"]
        stats = ["speed m/s", "count sheep with [age >= 2]", "ok?"]
        params.initial-number = { type = "int", default = 1 }
        params."wind.speed" = { type = "real", default = 1 }
        params."grass?" = { type = "bool", default = true }
        params."dose mg/kg" = { type = "real", default = 1 }
        [[block]]
        design = "table"
        file = "design.csv"
        [[block]]
        design = "oat"
        factors = [{ param = "dose mg/kg", values = [1, 200] }, { param = "wind.speed", values = [1, 3] }]""")
    found = run("spec.toml", ranks=2)
    assert found["dose mg|kg"][:2].tolist() == [2, 3]
    assert found["speed m|s"][1, 0].tolist() == [0, 2, 0]
    assert found["distance"][:2, 0].tolist() == [0, 1]
    assert (found["stop_reason"][:, 0] == 2).tolist() == (found["dose mg|kg"] == 200).tolist()
    row = export("out.h5")[1]
    assert [row[name] for name in ["dose mg/kg", "grass?", "speed m/s:first>=2", "ok?:min"]] == ["3", "false", "1", "0"]
    assert "speed m/s" in export("out.h5", "series")[0]
    assert "dose mg/kg" in drove("show out.h5 --column 'speed m/s:max'").stdout
    drove("plot out.h5 --out report.html --column 'speed m/s:max'")
    assert "dose mg/kg" in Path("report.html").read_text()
    drove("show out.h5 --unpack again")
    run("again/spec.toml", out="again.h5")
    drove("diff out.h5 again.h5")


def test_each_failure_has_its_note_and_spoils_no_other_run():
    cases = {
        "seq 1000 >&2; echo the cause >&2; exit 3": r"exit code 3: ...",
        "kill -SEGV $$": "signal 11",
        "echo oops >&2": "no CSV: oops",
        "seq 1000; echo ERROR: lost atoms; seq 1000 >&2; exit 1": "999 1000; output: ...",
        printing("A,B b\\n1,2,3\\n"): "more cells than the header",
        "echo A,B b": "no row",
        printing("A,C\\n1,2\\n"): "no column B b",
        printing("A,B b\\n1,x\\n"): "output:2: 'x' is not a number",
        printing("A,B b\\n1,1\\n2,2\\n3,3\\n"): "past the last",
        printing("tick,A,B b\\n1,1,1\\n1,2,2\\n"): "ticks must",
        "head -c 999 /dev/zero": "not text",
        printing("A,B b\\n1,NA\\n-inf,\\n"): "was not finite at tick 0",
    }
    found = run(spec([*cases, printing("A,B b\\n1,2\\n")], "[run]\nsteps = 1"), code=3)
    assert list(found["status"].ravel()) == [3] * 11 + [2, 1]
    said = notes()
    for at, text in enumerate(cases.values()):
        assert text in said[at]
    assert said[0].endswith("1000 the cause")
    assert said[3].endswith("1000 ERROR: lost atoms")


def test_programs_that_write_one_name_each_get_their_own_folder():
    case = 'test -z "$(ls -A)" && echo A,B b > out.csv && sleep 0.05 && echo $2,0 >> out.csv; mkdir -m 500 x; echo hi'
    found = run(spec([case] * 16, command='output = "out.csv"') + " --threads 4", ranks=2)
    assert list(found["A:final"].ravel()) == list(range(16))
    assert files_here() == ["out.h5", "sim.sh", "spec.toml"]


def test_a_program_inherits_nothing_of_the_jobs():
    case = 'env > "$1/env"; ls /proc/self/fd > "$1/fds"; exec 2> "$1/signals"; echo A,B b; echo 1,2; '
    run(spec([case + "exec grep -E '^Sig(Blk|Ign)' /proc/self/status >&2"]), ranks=1, env={"MINE": "kept"})
    names = [line.split("=")[0] for line in Path("env").read_text().splitlines()]
    assert "MINE" in names
    assert not [name for name in names if name.startswith(("OMPI_COMM", "OMPI_MCA_ess", "PMIX_", "POCL_SIGFPE"))]
    assert Path("fds").read_text().split() == ["0", "1", "2", "3"]
    # The C library keeps signals 32 and 33 for itself.
    assert [int(line.split()[1], 16) & 0x7FFFFFFF for line in Path("signals").read_text().splitlines()] == [0, 0]


def test_a_program_that_exits_cleanly_at_the_jobs_signal_has_not_finished():
    case = (
        'trap "exit 0" TERM; printf "A,B b\\n1,2\\n"; echo $PPID $$ > "$1/new"; mv "$1/new" "$1/pids"; sleep 99 & wait'
    )
    with running(f"run {spec([case])} --out out.h5") as job:
        wait_until(job, Path("pids").exists)
        for process in Path("pids").read_text().split():
            os.kill(int(process), signal.SIGTERM)
        job.send_signal(signal.SIGTERM)
        assert job.wait() == 75
    assert read("out.h5")["status"] == 0


def test_a_program_that_gets_the_jobs_signal_first_has_not_failed():
    with running(f"run {spec(['echo $$ > $1/new; mv $1/new $1/pid; exec sleep 99'])} --out out.h5") as job:
        wait_until(job, Path("pid").exists)
        program = int(Path("pid").read_text())
        os.kill(program, signal.SIGTERM)
        wait_until_gone([program])
        job.send_signal(signal.SIGTERM)
        assert job.wait() == 75
    assert read("out.h5")["status"] == 0


def test_a_timeout_ends_a_program_and_all_its_children():
    found = run(spec([f"echo stuck >&2; {HANG}", printing("A,B b\\n1,2\\n")]) + " --timeout 2 --threads 1", code=3)
    assert notes() == {0: "timed out at tick 0 of 1000: stuck"}
    assert list(found["status"].ravel()) == [5, 1]
    wait_until_gone(map(int, Path("pids").read_text().split()))


@pytest.mark.parametrize("stop", ["job", "kill", "every process"])
def test_a_stop_ends_them_too_and_leaves_the_run_pending(stop):
    line = spec([printing("A,B b\\n1,2\\n"), HANG.replace("$! $$", "$! $$ $PPID")])
    with running(f"run {line} --threads 1 --save-every 0.1 --out out.h5") as job:
        wait_until(job, lambda: done_so_far() == 1 and Path("pids").exists())
        started = [int(word) for word in Path("pids").read_text().split()]
        for process in reversed(started[2:]) if stop == "every process" else []:
            os.kill(process, signal.SIGTERM)
        job.send_signal(signal.SIGKILL if stop == "kill" else signal.SIGTERM)
        assert job.wait() == (-signal.SIGKILL if stop == "kill" else 75)
    wait_until_gone(started)
    assert list(read("out.h5")["status"].ravel()) == [1, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"{n}"', '"{m}"', "spec.toml:3: unknown placeholder 'm'"),
        ('"{n}"', '"{ n}"', "write {{ for a brace"),
        ('"sh"', '"sh -e"', "there is no shell"),
        ('"sh"', '"./sim.sh"', "as {spec_dir}/./sim.sh"),
        ('["A", "B b"]', '["A", "A"]', "names must differ"),
        ('["A", "B b"]', '"A"', "a list of 1 to 256"),
        ('stats = ["A", "B b"]', 'stats = ["A"]\noutput = "../x"', "inside the run's own folder"),
        ("params.n]", "params.seed]", "no placeholder's name"),
        ("params.n]", "params.n.x]", 'needs quotes, as in "n.x"'),
        ("params.n]", 'params."n:x"]', "cannot be a parameter"),
        ('"B b"]', '"summary/done"]', "cannot use the name"),
        ('"B b"]', '"B b"]\ndepends = ["lib/*.py"]', "depends names lib/*.py, but there is no such file"),
        ('"B b"]', '"B b"]\ntime = false\ntick_length = 2', "tick_length needs a time column"),
        ("default = 0", "default = 0\nmin = 1", "must be from 1"),
        ("default = 0", "default = 0\nchoices = []", "unknown key 'choices'"),
        ('type = "int"', 'type = "integer"', "unknown"),
        ('"command"', '"sir"', "[command] needs"),
    ],
)
def test_a_bad_table_is_refused(old, new, message):
    path = Path(spec(["true"]))
    path.write_text(path.read_text().replace(old, new))
    assert message in errors(drove("run spec.toml --out out.h5", code=2))[0]
    assert files_here() == ["sim.sh", "spec.toml"]
