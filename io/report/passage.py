"""First-passage times that some runs never have: the share that do, and a median that allows for the others."""

import numpy as np

from . import words
from .estimates import Quantity, bare, survey
from .report import Section
from .results import Results
from .sweeps import Columns, Part, figures_of


def _quantity(results: Results, path: str, name: str, about: str) -> Quantity:
    return Quantity(name, lambda rows: bare(np.arange(rows.start, rows.stop), results.file.floats(path, rows)), about)


def section(results: Results, parts: list[Part], columns: Columns) -> Section:
    made = Section("Runs that never get there")
    timed = [name for name in columns.reducers if results.has_summary and results.file.has(f"summary/{name}:reached")]
    for name, part in ((name, part) for name in timed for part in parts):
        about = "Of the runs that went to their end."
        shares = survey(results, part.spans, _quantity(results, f"summary/{name}:reached", f"Share with {name}", about))
        least = shares.extremes.mean[0] if shares.known else 1
        if least == 1:
            continue
        about = "Runs that never get there count as later than all others. With half of those or more, there is none."
        medians = survey(results, part.spans, _quantity(results, f"summary/{name}:median", f"Median of {name}", about))
        where = f"{part.title}: " * bool(part.title)
        made.findings.append(
            f"{where}As few as {words.percent(least)} of a config's runs have a value of {name}, and its mean is over "
            "those alone."
        )
        if part.size() == 1 and medians.known:
            made.findings.append(f"Allowing for the others, its median is {medians.extremes.show(0)}.")
        for found in (shares, medians) if part.size() > 1 else ():
            made.pictures += figures_of(part, found, in_full=False) if found.known else []
    return made
