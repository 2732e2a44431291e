"""Run Drove's studies, and open their results with xarray."""

from .errors import DroveError, RunsNotOkWarning, Stopped
from .job import run
from .results import open

__version__ = "0.2.0"
__all__ = ["DroveError", "RunsNotOkWarning", "Stopped", "open", "run"]
