"""The files that a model opens to read, whose contents its results depend on."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

# The system's, and those of installed packages. The model's own modules are listed by themselves.
NOT_DATA = re.compile(r"^/(proc|sys|dev|etc|usr|run|var/(cache|lib))/|/((site|dist)-packages|__pycache__)/|\.py$")


class DataFiles:
    """Create it in the spec's folder, before the model is imported."""

    def __init__(self) -> None:
        self._home = os.getcwd()
        self._opened: dict[str, bool] = {}  # whether for writing
        # A hook cannot be removed and slows every run, so Drove asks for it only in the worker that it first meets.
        if os.environ.pop("DROVE_LIST_DATA", None):
            sys.addaudithook(self._hear)

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(details[0], (str, bytes, os.PathLike)):
            path = os.path.abspath(os.fsdecode(details[0]))
            self._opened[path] = self._opened.get(path, False) or bool(details[2] & (os.O_WRONLY | os.O_RDWR))

    def names(self, run_folder: str | None = None) -> list[str]:
        """Relative to the spec. Left out are the run's own folder, and hidden files such as caches and settings."""
        others = (os.path.dirname(os.__file__), os.environ.get("TMPDIR"), run_folder)
        folders = tuple(os.path.realpath(folder) + os.sep for folder in others if folder)
        names = [
            os.path.relpath(path, self._home) if os.path.commonpath([path, self._home]) != os.sep else path
            for path, is_written in self._opened.items()
            if not (is_written or os.path.realpath(path).startswith(folders) or NOT_DATA.search(path))
        ]
        return [name for name in names if not re.search(r"(^|/)\.[^.]", name)]
