"""Calling other programs, and the two ways in which the benchmark gives up."""

import hashlib
import json
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Refusal(Exception):
    """Bad usage or input."""


class Failure(Exception):
    """A program that was called did not do its part."""


def call(words: list[str], folder: str | None = None) -> subprocess.CompletedProcess[str]:
    """If we are interrupted, it is asked to end and not killed, so that a launcher takes its ranks with it."""
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            words, cwd=folder, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, errors="replace"
        )
    except OSError as error:
        raise Failure(f"cannot start {words[0]}: {error.strerror}") from error
    try:
        printed, said = child.communicate()
    except KeyboardInterrupt:
        child.terminate()
        child.communicate()
        raise
    return subprocess.CompletedProcess(words, child.returncode, printed, said)


def failure_of(done: subprocess.CompletedProcess[str]) -> Failure:
    """A launcher buries Drove's own error under its complaints."""
    lines = [line.strip() for line in done.stderr.splitlines() if line.strip("- ")]
    errors = [line for line in lines if line.startswith(("drove: error", "stopped early"))]
    said = " ".join(errors[:1] or lines[:4]) or "no message"
    return Failure(f"{Path(done.args[0]).name} exited {done.returncode}: {said}")


def output_of(words: list[str], folder: str | None = None) -> str:
    done = call(words, folder)
    if done.returncode:
        raise failure_of(done)
    return done.stdout


def json_of(words: list[str]) -> Any:
    """Sites' launchers may print a banner before it, or after."""
    lines = output_of(words).splitlines()
    start = next((at for at, line in enumerate(lines) if line in ("{", "[")), 0)
    try:
        return json.JSONDecoder().raw_decode("\n".join(lines[start:]))[0]
    except ValueError as error:
        raise Failure(f"no JSON came from {shlex.join(words)}") from error


@contextmanager
def exported(drove: str, results: Path, table: str) -> Iterator[Iterator[str]]:
    """The lines of a table, which may be larger than memory. One that is cut short by an error is a Failure."""
    words, pipe = [drove, "export", str(results), "--table", table], subprocess.PIPE
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, errors="replace") as child:

        def lines() -> Iterator[str]:
            assert child.stdout
            assert child.stderr
            yield from child.stdout
            if child.wait():
                raise failure_of(subprocess.CompletedProcess(words, child.returncode, "", child.stderr.read()))

        yield lines()


def hash_of(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
