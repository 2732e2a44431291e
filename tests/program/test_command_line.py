"""Bad input, help, and what is said while a job runs."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from harness import ENDLESS, command, drove, each_rank, errors, execute, files_here, run, size


@pytest.mark.parametrize("ranks", [0, 1, 3])
@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"s.toml": "model = 'sir'\n[set]\ninfection_rat = 0.1\n"},
            "s.toml:3: unknown parameter 'infection_rat'; did you mean 'infection_rate'?",
        ),
        (
            {
                "s.toml": "model = 'sir'\n[[block]]\ndesign = 'table'\nfile = 'd.csv'",
                "d.csv": "recovery_rate\n0.1\n\n1.5\n",
            },
            "d.csv:4: recovery_rate must be from 0 to 1",
        ),
        ({"s.toml": "model = 'sir'\n[inputs]\ninitial = 'gone.txt'"}, "s.toml:3: cannot read gone.txt: No such file"),
    ],
)
def test_a_bad_file_gets_one_message_and_nothing_is_written(files, message, ranks):
    for name, text in files.items():
        Path(name).write_text(text)
    (found,) = errors(drove("run s.toml --out out.h5", ranks, code=2))
    assert message in found
    assert files_here() == sorted(files)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sir", "--out FILE.h5"),
        ("--out x.h5", "an argument is missing"),
        ("sir extra --out x.h5", "'extra' is one argument too many"),
        ("sir --out", "--out needs a value"),
        ("sri --out x.h5", "did you mean 'sir'?"),
        ("gone.toml --out x.h5", "cannot read gone.toml"),
        ("mine.c --out x.h5", "cannot read mine.c"),
        ("sir --out x.h5 --step 5", "did you mean '--steps'?"),
        ("sir --out x.h5 --json", "does not take --json"),
        ("sir --out x.h5 --zip=1", "takes no value"),
        ("sir --out x.h5 --steps ten", "--steps ten: steps must be a whole number"),
        ("sir --out x.h5 --set infection_rate", "--set ID=VALUE"),
        ("sir --out x.h5 --steps 1 --steps 2", "clashes with --steps 1"),
        ("sir --out x.h5 --zip --sample lhs:3", "clashes with --zip"),
        ("sir --out x.h5 --vary infection_rate=0.1:0.7:0", "the step of infection_rate"),
        ("sir --out x.h5 --vary infection_rate=0.1:0.7:nan", "the step of infection_rate"),
        ("sir --out x.h5 --vary infection_rate=0.1:0.7:-0.1", "the step of infection_rate"),
        ("sir --out x.h5 --vary infection_rate=0.1,,0.2", "infection_rate must be a finite number"),
        ("sir --out x.h5 --vary action.seed_outbreak=1,2", "first list it"),
        ("sir --out x.h5 --act vaccinate@3", "unknown action 'vaccinate'"),
        ("sir --out x.h5 --input start=x", "did you mean 'initial'?"),
        ("sir --out x.h5 --input initial=.", "Is a directory"),
        ("sir --out x.h5 --input initial=/dev/zero", "not a text file"),
        ("sir --out x.h5 --threads 0", "--threads 0: this needs"),
        ("sir --out x.h5 --backend cuda", "unknown back end"),
        ("sir --out x.h5 --backend opencl --device 99", "no such OpenCL device"),
        ("sir --out x.h5 --timeout soon", "this needs a time"),
        ("sir --out x.h5 --resume --overwrite", "choose one"),
        ("sir --out nowhere/x.h5", "its folder does not exist"),
        ("sir --out . --overwrite", "not a regular file"),
    ],
)
def test_bad_options_are_named(line, message):
    done = drove(f"run {line}", code=2)
    assert done.stderr.count("\n") == 1
    assert message in done.stderr
    assert files_here() == []


@pytest.mark.parametrize("line", ["run sir --out x.h5 --bogus", "plan sri", "rnu sir"])
def test_bad_usage_is_reported_once_on_many_ranks(line):
    assert len(errors(drove(line, ranks=3, code=2))) == 1


@pytest.mark.parametrize(
    ("extra", "message"), [("--threads none", "on rank 1: --threads none"), ("--seed 1", "differs from rank 0's")]
)
def test_a_mistake_on_one_rank_ends_them_all(extra, message):
    line = "run sir --out x.h5"
    (found,) = errors(execute(each_rank(command(line), command(f"{line} {extra}")), code=2))
    assert message in found
    assert files_here() == []


def test_a_namesake_on_another_nodes_disk_is_refused():
    Path("local").mkdir()
    run("probe --reps 9 --seed 1", out="local/out.h5")
    before = Path("local/out.h5").read_bytes()
    words = command("run probe --reps 9 --out out.h5")
    (found,) = errors(execute(each_rank(words, ["env", "--chdir=local", *words]), code=2))
    assert "on rank 1: out.h5 is not the file that rank 0 sees" in found
    assert Path("local/out.h5").read_bytes() == before
    assert files_here() == ["local"]


def test_shaping_options_are_refused_beside_a_spec():
    Path("s.toml").write_text("model = 'probe'")
    assert "belongs in s.toml" in drove("run s.toml --out x.h5 --reps 2", code=2).stderr
    assert "which this study reads" in drove("run s.toml --out s.toml --overwrite", code=2).stderr


@pytest.mark.parametrize("ranks", [0, 2])
def test_results_are_replaced_only_with_overwrite(ranks):
    run("probe --steps 1")
    before = Path("out.h5").read_bytes()
    assert "out.h5 exists" in drove("run probe --steps 2 --out out.h5", ranks, code=2).stderr
    assert (
        "has 'steps = 1', this one has 'steps = 2'"
        in drove("run probe --steps 2 --out out.h5 --resume", ranks, code=2).stderr
    )
    drove("run probe --steps x --out out.h5 --overwrite", ranks, code=2)
    assert Path("out.h5").read_bytes() == before
    assert run("probe --steps 2", ranks=ranks)["ticks"].item() == 2
    assert files_here() == ["out.h5"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_saved_on_windows_read_the_same(encoding):
    Path("in").mkdir()
    Path("in/s.toml").write_text(
        "# café\nmodel = 'probe'\n[[block]]\ndesign = 'table'\nfile = 'd.csv'\n", encoding, newline="\r\n"
    )
    Path("in/d.csv").write_text("bias;ticket\n0,25;1\n0,5;2\n", encoding, newline="\r\n")
    assert list(run("in/s.toml")["bias"]) == [0.25, 0.5]


def peak_kib(line):
    """The peak memory of the program alone: a child of this process would start with Python's."""
    return int(execute(["/usr/bin/time", "-f", "%M", *command(line)]).stderr.split()[-1])


def test_plan_handles_a_hundred_million_runs_and_writes_nothing():
    study = "plan sir --vary infection_rate=0.0001:1:0.0001 --series-every 0"
    huge = f"{study} --vary recovery_rate=0.0001:1:0.0001"
    assert "100,000,000 runs" in drove(f"{huge} --out x.h5").stdout
    assert peak_kib(huge) < 1.2 * peak_kib(study)
    assert files_here() == []


def test_plan_predicts_the_size_of_the_file():
    study = f"sir {size(8)} --steps 200 --reps 300 --vary infection_rate=0:1:0.1"
    predicted = float(re.search(r"file size +([\d.]+) MiB", drove(f"plan {study}").stdout)[1])
    run(study)
    assert Path("out.h5").stat().st_size / 2**20 == pytest.approx(predicted, rel=0.02)


def test_too_little_disk_is_found_before_any_run():
    assert "needs 4.3 PiB" in drove("run sir --reps 2000000000 --steps 100000 --out x.h5", code=1).stderr
    assert files_here() == []


def test_help_and_version():
    assert re.fullmatch(r"drove \d+\.\d+\.\d+\n", drove("--version").stdout)
    assert "mpirun -np 2 --bind-to none drove run" in drove("--help").stdout
    assert "Usage" in drove("", code=2).stderr
    for name in ["run", "plan", "models", "show", "export", "plot", "diff"]:
        assert f"drove {name} " in drove(f"{name} --help").stdout.split("Examples:")[1]


def test_help_names_every_table_and_reducers_that_work():
    tables = re.search(r"valid: (.*)\)", drove("export x.h5 --table nothing", code=2).stderr)[1].split(", ")
    assert "snapshots" in tables
    assert set(tables) <= set(re.findall(r"\w+", drove("export --help").stdout))
    kinds = re.search(r"add one of (.*?);", drove("run --help").stdout)[1].split(", ")
    assert "argmax" in kinds
    drove("plan sir " + " ".join(f"--reduce Infected:{kind}" for kind in kinds))


def test_limits_cap_the_runs_at_once_and_quiet_is_quiet():
    line = "run sir --steps 1 --out x.h5 --overwrite --threads 4"
    assert "3 runs at a time" in drove(f"{line} --concurrent 3").stderr
    assert "2 runs at a time" in drove(f"{line} --memory 1M --no-pin").stderr
    assert "opencl: 2 tracks" in drove(f"{line} --backend opencl --gpu-memory 1200K").stderr
    assert "opencl: 2 tracks" in drove(f"{line} --backend opencl --memory 24K").stderr
    assert drove(f"{line} --quiet").stderr == ""


@pytest.mark.parametrize("ranks", [0, 2])
def test_only_a_terminal_gets_a_redrawn_line(ranks):
    words = command(f"run {ENDLESS} --reps 999 --threads 1 --timeout 20ms --time-limit 2 --out x.h5 --overwrite", ranks)
    screen, terminal = pty.openpty()
    subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        check=False,
    )
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert re.search(r"\r[\d,]+/999 runs \(\d+%\), [\d.]+ runs/s, .* left, \d+ failed", shown)
    assert b"\r" not in subprocess.run(words, capture_output=True, check=False).stderr
