"""What a run's note and its log say of an exception."""

from __future__ import annotations

import os
import sys
import traceback


class ModelError(Exception):
    """The model is not as Drove needs it. The message says all, so it has no traceback."""


def report(error: BaseException) -> str:
    """Print the traceback from the model's first frame on, and return a line for the note."""
    if isinstance(error, ModelError):
        return str(error)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(("drove_worker", "importlib")):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    words = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
    words += f" in {sys.executable}" if isinstance(error, ModuleNotFoundError) else ""
    stack = traceback.extract_tb(frames)
    own = [frame for frame in stack if os.path.dirname(frame.filename) == os.path.dirname(stack[0].filename)]
    return f"{os.path.basename(own[-1].filename)}, line {own[-1].lineno}: {words}" if own else words
