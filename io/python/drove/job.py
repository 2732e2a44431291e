"""Starting the program drove."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import xarray

from . import results
from .errors import DroveError, RunsNotOkWarning, Stopped
from .spec import to_toml

SOME_RUNS_NOT_OK, STOPPED = 3, 75
ERROR = "drove: error: "


def _program() -> str:
    name = os.environ.get("DROVE") or "drove"
    found = shutil.which(name)
    if not found:
        raise DroveError(f"cannot find the program {name}; put it on the PATH, or set DROVE to where it is", 1)
    return found


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _spell(value: Any) -> str:
    if _is_list(value):
        return ",".join(map(_spell, value))
    value = value.item() if hasattr(value, "item") else value
    return str(value).lower() if isinstance(value, bool) else str(value)


def _option_values(given: Any) -> list[Any]:
    """One for each time that the option is given."""
    if isinstance(given, Mapping):
        return [f"{name}={_spell(value)}" for name, value in given.items()]
    return list(given) if _is_list(given) else [given]


def _option_words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, given in options.items():
        for value in _option_values(given):
            if value is not None and value is not False:
                words += ["--" + name.replace("_", "-")] + ([] if value is True else [str(value)])
    return words


def _follow(words: list[str]) -> tuple[int, list[str]]:
    """Its messages go through sys.stderr, where a notebook shows them. Returns its exit code and its last lines."""
    # So that a worker's python3 is this Python, with its packages.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    lines: list[str] = []
    with subprocess.Popen(
        words,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        env={**os.environ, "PATH": path},
    ) as job:
        assert job.stderr is not None
        try:
            for line in job.stderr:
                sys.stderr.write(line)
                lines = [*lines[-49:], line.rstrip()]
        except KeyboardInterrupt:
            # It saves the runs that have finished.
            job.terminate()
            sys.stderr.write(job.stderr.read())
            job.wait()
            raise
    return job.returncode, lines


def _message(code: int, lines: list[str]) -> str:
    first = next((at for at, line in enumerate(lines) if line.startswith(ERROR)), max(len(lines) - 3, 0))
    return "\n".join(lines[first:]).removeprefix(ERROR) or f"drove ended with exit code {code}"


def _clear_scratch(target: Path) -> None:
    """Kept files and the logs of failed runs cannot be held in memory, so they stay."""
    target.unlink(missing_ok=True)
    runs = target.with_name(target.name + ".runs")
    if runs.exists():
        sys.stderr.write(f"drove: the runs' kept files and logs are in {runs}; give out= to choose where\n")
    else:
        shutil.rmtree(target.parent, ignore_errors=True)


def run(
    spec: Mapping[str, Any] | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    launcher: str | Sequence[str] = (),
    **options: Any,
) -> xarray.Dataset:
    """Run a study, and return its results as open() gives them.

    `spec` is a spec's path, or a dict with the same keys. Paths in a dict are relative to the current folder, and its
    model may be a function or a Mesa class. With no `out`, the results are kept only in memory.
    `launcher` goes before the program, such as "mpirun -np 4". The other keywords are options of `drove run`, such as
    resume=True or time_limit="1h".
    """
    if "drove_worker" in sys.modules:
        raise DroveError('a worker imports this file, so call drove.run() only under if __name__ == "__main__":')
    with ExitStack() as stack:
        if isinstance(spec, Mapping):
            file = stack.enter_context(tempfile.NamedTemporaryFile("wb", dir=".", prefix=".drove-", suffix=".toml"))
            file.write(to_toml(spec).encode())
            file.flush()
            spec = Path(file.name).name
        target = Path(tempfile.mkdtemp(prefix="drove-"), "results.h5") if out is None else Path(out).expanduser()
        if out is None:
            stack.callback(_clear_scratch, target)
        words = [*(shlex.split(launcher) if isinstance(launcher, str) else launcher), _program()]
        code, lines = _follow(
            [*words, "run", str(Path(spec).expanduser()), "--out", str(target), *_option_words(options)]
        )
        if code not in (0, SOME_RUNS_NOT_OK):
            raise (Stopped if code == STOPPED else DroveError)(_message(code, lines), code)
        found = results.open(target)
        if out is None:
            found.load().close()
        if code == SOME_RUNS_NOT_OK:
            warnings.warn("some runs are not ok: see their status, and the group execution", RunsNotOkWarning, 2)
        return found
