"""Starting the real program, and reading what it wrote."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DROVE_BUILD", ROOT / "build"))
DROVE = BUILD / "drove"
WITH_TEST_MODELS = BUILD / "drove_with_test_models"
EXAMPLE = ROOT / "jobs/examples/sir_sweep.toml"
ENDLESS = "probe --steps 2000000000 --series-every 0"
PLAINER_LIBM = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
FULL = os.environ.get("DROVE_FULL") == "1"
PATIENCE_S = 1800 if FULL else 300
full_only = pytest.mark.skipif(not FULL, reason="only in the full run")

# Ranks talk through shared memory alone, which also spares each start a search for networks.
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
# Launchers that share a folder can remove it from under each other.
LAUNCHER_FOLDER = tempfile.TemporaryDirectory(prefix="drove-tests-", ignore_cleanup_errors=True)
MPIRUN += ["--mca", "orte_tmpdir_base", LAUNCHER_FOLDER.name]
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_odls_base_sigkill_timeout="0"
)


os.environ.setdefault("DROVE_CACHE_DIR", str(BUILD / "cache"))


def command(line, ranks=0, program=WITH_TEST_MODELS):
    launcher = [*MPIRUN, "-np", str(ranks)] if ranks else []
    return [*launcher, str(program), *shlex.split(line)]


def each_rank(*commands):
    """A job whose ranks each have a command of their own. Open MPI 5.0 crashes on its own syntax for this."""
    cases = " ".join(f"{rank}) exec {shlex.join(words)};;" for rank, words in enumerate(commands))
    return [*MPIRUN, "-np", str(len(commands)), "sh", "-c", f"case $OMPI_COMM_WORLD_RANK in {cases} esac"]


def with_environment(env, words):
    """For one rank, and not its launcher."""
    return ["env", *(f"{name}={value}" for name, value in env.items()), *words]


def execute(words, code=0, env=None):
    """Run to the end, and check the exit code unless that is None."""
    done = subprocess.run(
        words,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        check=False,
    )
    assert code is None or done.returncode == code, f"{shlex.join(map(str, words))}\n{done.stdout}\n{done.stderr}"
    return done


def drove(line, ranks=0, code=0, env=None, program=WITH_TEST_MODELS):
    # Loading PoCL is a third of a small job, and a job that asks for no device leaves it unused.
    if not FULL and not env and line.startswith("run ") and not re.search("--backend|--device", line):
        env = {"OCL_ICD_VENDORS": os.devnull}
    return execute(command(line, ranks, program), code, env)


def install(prefix, build=BUILD):
    """Naming the one component keeps the manifest of a real installation from being replaced."""
    execute(["cmake", "--install", build, "--component", "Unspecified", "--prefix", prefix.resolve()])
    return prefix.resolve()


def size(width, height=None):
    return f"--set grid_width={width} --set grid_height={height or width}"


def world(agents, width, height=None):
    return f"--set num_agents={agents} --set world_width={width} --set world_height={height or width}"


def run(line, out="out.h5", **how):
    """Run a study, and return every dataset of its file by path."""
    drove(f"run {line} --out {out} --overwrite", **how)
    return read(out)


def read(path):
    found = {}
    with h5py.File(path, "r") as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found


def replayed(line, every=1):
    """Run a study, and return its datasets and those of its first run's replay."""
    results = run(line)
    drove(f"replay out.h5 --config 0 --replicate 0 --every {every} --trust --out states.h5 --overwrite")
    return results, read("states.h5")


def show(path):
    return json.loads(drove(f"show {path} --json").stdout)


def export(path, table="runs", **how):
    return list(csv.DictReader(io.StringIO(drove(f"export {path} --table {table}", **how).stdout)))


def errors(done):
    return [line for line in done.stderr.splitlines() if line.startswith("drove: error: ")]


def files_here():
    return sorted(path.name for path in Path().iterdir())


def preload(library, **settings):
    """The environment that spoils the program with one of tests/support's libraries."""
    return {"LD_PRELOAD": str(BUILD / "tests" / f"lib{library}.so"), **{key: str(settings[key]) for key in settings}}


def spoiled(line, kind, at):
    """Run with a fault at a write of the results file; see faulty_writes.c."""
    return execute(with_environment(preload("faulty_writes", FAULT_KIND=kind, FAULT_AT=at), command(line)), code=None)


def wait_until(job, condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert job.poll() is None, job.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(line, ranks=0):
    with subprocess.Popen(command(line, ranks), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as job:
        try:
            yield job
        finally:
            job.terminate()


def done_so_far():
    return show("out.h5")["done"] if Path("out.h5").exists() else 0


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until_gone(processes):
    deadline = time.monotonic() + PATIENCE_S
    while any(map(is_alive, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def notes(path="out.h5"):
    return {int(row["run"]): row["note"] for row in export(path, "notes")}
