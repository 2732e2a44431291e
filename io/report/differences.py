"""How each config differs from its baseline."""

import numpy as np

from . import words
from .chart import GREY
from .estimates import Estimates, Quantity, Survey, drawable, survey
from .report import Section
from .results import Results
from .sweeps import Columns, Part, figures_of, table_of

BASELINE = "compare/baseline:config"


def _of_reducer(results: Results, reducer: str) -> Quantity:
    def read(rows: slice) -> Estimates:
        parts = (
            results.file.floats(f"compare/{reducer}:{part}", rows) for part in ("difference", "ci95_low", "ci95_high")
        )
        return Estimates(np.arange(rows.start, rows.stop), *map(drawable, parts))

    how = "of runs paired by their seeds" if results.file.whole("compare/baseline:is_paired") else "by Welch's method"
    return Quantity(f"Difference in {reducer}", read, f"Each config minus its baseline, with the 95% interval {how}.")


def _finding(results: Results, reducer: str, found: Survey) -> str:
    kept = found.kept.known()
    compared = kept.at(np.flatnonzero(results.file.take(BASELINE, kept.ids) != kept.ids))
    if not len(compared):
        return f"No config has a value of {reducer} to compare."
    place = int(np.abs(compared.mean).argmax())
    where = results.describe(int(compared.ids[place]), list(found.values), 4)
    finding = f"{reducer} differs from its baseline by as much as {compared.show(place)} (at {where})."
    if np.isfinite(compared.low).any():
        clear = int(((compared.low > 0) | (compared.high < 0)).sum())
        sample = "" if found.is_whole else " that were sampled"
        finding += f" The interval leaves out 0 in {clear:,} of {words.count(len(compared), 'config')}{sample}."
    return finding


def section(results: Results, parts: list[Part], columns: Columns) -> Section:
    made = Section("Against the baseline")
    if not results.file.has(BASELINE):
        return made
    if not results.has_summary:
        made.remarks.append("The differences are worked out once the whole study is done.")
        return made
    whole = parts[0] if len(parts) == 1 else Part("", [range(results.configs)], "")
    surveys = [survey(results, whole.spans, _of_reducer(results, name)) for name in columns.reducers]
    for reducer, found in zip(columns.reducers, surveys, strict=True):
        made.findings.append(_finding(results, reducer, found))
        for figure in figures_of(whole, found, in_full=False) if found.known and not found.is_flat else []:
            for panel in figure.panels if not figure.name.startswith("heat-map") else []:
                draw = panel.axvline if figure.name.startswith("configs") else panel.axhline
                draw(0, color=GREY, linewidth=0.8, zorder=1)
            figure.name = f"difference-{reducer}"
            made.pictures.append(figure)
    made.tables += [table_of(surveys, results)] if surveys and surveys[0].known else []
    return made
