"""The output folder, which is all that passes between the command, its jobs and the next command."""

import fcntl
import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scaler.commands import Refusal
from scaler.plan import Plan, Trial, plan_from

MARK = ".drove-scaling"
PARTS = ["trials", "results", "study"]
FILES = ["plan.json", "scaling.txt", "scaling.csv", "trials.csv", "strong.png", "weak.png"]


def save(path: Path, value: Any) -> None:
    """A kill leaves all of it or none."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_text(json.dumps(value, indent=1) + "\n")
    partial.replace(path)


def load(path: Path) -> Any:
    return json.loads(path.read_text()) if path.exists() else None


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def study(self) -> Path:
        return self.path / "study"

    @property
    def notes(self) -> Path:
        return self.path / "trials"

    def note(self, name: str, suffix: str) -> Path:
        """A trial has a `json` once it is measured, and may have a `log`, a `job` and a `failed`."""
        return self.notes / f"{name}.{suffix}"

    def results(self, name: str) -> Path:
        return self.path / "results" / f"{name}.h5"

    def reference(self, replicates: int) -> Path:
        """The first results file of this size, with which the others are compared."""
        return self.results(f"reference-{replicates}reps")

    def is_measured(self, trial: Trial) -> bool:
        return self.note(trial.name, "json").exists()

    def claim(self) -> None:
        """Only a new or empty folder becomes ours. The lock lasts as long as this process."""
        mark = self.path / MARK
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not mark.exists() and any(self.path.iterdir()):
                raise Refusal(f"{self.path} holds other files; give --out a new or empty folder")
            descriptor = os.open(mark, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise Refusal(f"cannot use {self.path} for --out: {error.strerror}") from error
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"another command is at work in {self.path}; --report shows how far it is") from None
        except OSError:
            pass  # Some parallel file systems have no locks.

    def clear(self) -> None:
        for name in FILES:
            (self.path / name).unlink(missing_ok=True)
        for name in PARTS:
            if (self.path / name).exists():
                shutil.rmtree(self.path / name)
        for name in ["trials", "results"]:
            (self.path / name).mkdir()

    def drop_results(self) -> None:
        for path in (self.path / "results").glob("reference-*reps.h5"):
            path.unlink(missing_ok=True)

    def save_plan(self, plan: Plan) -> None:
        save(self.path / "plan.json", asdict(plan))

    def load_plan(self) -> Plan | None:
        try:
            saved = load(self.path / "plan.json") if (self.path / MARK).exists() else None
            return plan_from(saved) if saved else None
        except (ValueError, TypeError, KeyError) as error:
            raise Refusal(f"{self.path} has a plan.json that is damaged or of another version; remove it") from error
