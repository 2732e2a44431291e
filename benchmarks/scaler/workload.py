"""The study that is timed: what a run of it costs, and how to run it with any number of replicates."""

import csv
import os
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scaler.commands import Refusal, call, exported, failure_of, json_of, output_of
from scaler.folder import Folder
from scaler.plan import Workload

OURS = ["--out", "--threads", "--shard", "--resume", "--retry-failed", "--overwrite", "--time-limit", "--progress"]
PROBE_S = 1
REPLICATES = re.compile(r"^replicates = \d+$", re.MULTILINE)
SCRIPT = re.compile(r'^model = "(?=[^/].*\.(py|R):)', re.MULTILINE)


@dataclass(frozen=True)
class Probe:
    workload: Workload
    replicates: int  # as the study was given
    decides_its_runs: bool


def is_spec(study: list[str]) -> bool:
    return study[0].endswith(".toml")


def without(option: str, words: list[str]) -> list[str]:
    """Leaves out its value too."""
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if option not in (before, word.partition("=")[0])]


def check_study(drove: str, study: list[str]) -> None:
    if study[0].startswith("-"):
        raise Refusal("after --, give the spec or model first, and then Drove's options")
    for word in study:
        if word.partition("=")[0] in OURS:
            raise Refusal(f"{word} cannot be given to Drove, since the benchmark decides that for each point")
    if (done := call([drove, "plan", *study])).returncode:
        raise Refusal(done.stderr.strip().replace("drove: error: ", ""))


def study_words(workload: Workload, folder: Folder, replicates: int) -> list[str]:
    """A spec's replicates cannot be set from outside, so there is a copy for each number."""
    if workload.spec is None:
        return [*workload.words, "--reps", str(replicates)]
    spec = folder.study / f"{replicates}reps.toml"
    if not spec.exists():
        spec.write_text(REPLICATES.sub(f"replicates = {replicates}", workload.spec, count=1))
    return [str(spec), *workload.words]


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def link_neighbours(home: Path, folder: Folder) -> None:
    """A results file has no copy of the modules and data that a script or program finds beside its spec."""
    for entry in home.iterdir():
        link = folder.study / entry.name
        if not link.exists() and not re.fullmatch(r"\d+reps\.toml", entry.name) and entry != folder.path:
            link.symlink_to(entry)


def unpack(drove: str, results: Path, original: Path, folder: Folder) -> str:
    """Copies the spec with its model and inputs, so that jobs in a queue do not see later edits. Returns its text."""
    output_of([drove, "show", str(results), "--unpack", str(folder.study)])
    spec, home = (folder.study / "spec.toml").read_text(), original.resolve().parent
    for name in re.findall(r'^(\w+) = "input\.\1"', spec, re.MULTILINE):
        copy = folder.study / f"input.{name}"
        if not copy.exists():  # A results file has only the hash of a large input.
            given = re.search(rf"""^[^#\n]*?\b{name}["']?\s*=\s*(["'])(.*?)\1""", original.read_text(), re.MULTILINE)
            if not given:
                raise Refusal(f'cannot find the input {name} in {original}; write it as {name} = "FILE"')
            copy.symlink_to(home / given[2])
    if re.search(r"^\[(worker|command)\]$", spec, re.MULTILINE):
        link_neighbours(home, folder)
    quoted = escaped(str(home).replace("{", "{{").replace("}", "}}"))
    spec = SCRIPT.sub(lambda found: found[0] + escaped(f"{home}/"), spec, count=1)
    return re.sub(r"\{\{|\{spec_dir\}", lambda found: "{{" if found[0] == "{{" else quoted, spec)


def run_briefly(drove: str, study: list[str], results: Path, is_ready_made: bool) -> Any:
    """On one core of this machine. Returns what `drove show` says of it. A ready-made study is known to end soon."""
    how = ["--backend", "cpu", "--threads", "1", "--quiet", "--overwrite"]
    how += [] if is_ready_made else ["--time-limit", str(PROBE_S)]
    done = call([drove, "run", *without("--device", study), *how, "--out", str(results)])
    if done.returncode not in (0, 3, 75):
        raise failure_of(done)
    return json_of([drove, "show", str(results), "--json", "--rows", "1"])


def numbers_in_a_run(drove: str, study: list[str], results: Path) -> tuple[int, int]:
    """Those of its reducers, and of its series."""
    kept = re.search(r"keeps +([\d,]+) reducers?, and (?:series of ([\d,]+))?", output_of([drove, "plan", *study]))
    assert kept, "drove plan says what a study keeps"
    reducers, ticks = (int((number or "0").replace(",", "")) for number in kept.groups())
    if not ticks:
        return reducers, 0
    with exported(drove, results, "series") as lines:
        headings = next(csv.reader(lines))
    return reducers, ticks * len(headings[headings.index("tick") + 1 :])


def probe(drove: str, study: list[str], name: str | None, folder: Folder, for_length: bool) -> Probe:
    """With `for_length`, a study that ends too soon to be timed is run again with more replicates."""
    results, is_ready_made = folder.results("probe"), name is not None
    shown = first = run_briefly(drove, study, results, is_ready_made)
    reducers, samples = numbers_in_a_run(drove, study, results)
    workload = Workload(
        name=name,
        title=shlex.join(study),
        words=study[1:] if is_spec(study) else without("--reps", study),
        spec=unpack(drove, results, Path(study[0]), folder) if is_spec(study) else None,
        folder=os.getcwd(),
        configs=shown["configs"],
        has_series=samples > 0,
        run_bytes=8 * (reducers + samples),
        run_s=None,
    )
    decides_its_runs = "search" in shown or "adaptive" in shown
    # The runs' own times leave out a worker's imports, but also most of the cost of a tiny run.
    clock = "busy_s" if is_ready_made else "wall_s"
    while for_length and not decides_its_runs and shown["finished"] and shown["ranks"][0][clock] < PROBE_S / 2:
        shown = run_briefly(drove, study_words(workload, folder, 8 * shown["replicates"]), results, is_ready_made)
    results.unlink()
    run_s = shown["ranks"][0][clock] / shown["done"] if shown["done"] else None
    return Probe(replace(workload, run_s=run_s), first["replicates"], decides_its_runs)
