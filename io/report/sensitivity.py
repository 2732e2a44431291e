"""Which factors matter: Sobol's indices, Morris's effects, or the swings of one factor at a time."""

from dataclasses import dataclass

import numpy as np

from . import chart, vectors, words
from .chart import BLUE, INK, ORANGE, Chart
from .estimates import drawable
from .hdf import Floats, Integers, pieces
from .report import Section, Table
from .results import Results
from .sweeps import Columns

MAX_BARS, MAX_PAIRS = 20, 10  # factors, and pairs of them


@dataclass(frozen=True)
class Analysis:
    indices: dict[str, str]  # with their meanings; the first ranks the factors
    axis: str
    finding: str


ANALYSES = (
    Analysis(
        {"ST": "ST: alone or with others", "S1": "S1: alone"},
        "share of the variance of {}",
        "which has a part in {} of its variance and causes {} alone",
    ),
    Analysis(
        {"mu_star": "mu_star: mean size", "sigma": "sigma: spread"},
        "effect on {} over a factor's range",
        "whose effects have a mean size of {} and a spread of {}",
    ),
    Analysis({"swing": ""}, "{}", "which alone moves it by {}"),
)


def _read(results: Results, reducer: str, index: str) -> Floats:
    return drawable(results.file.floats(f"sensitivity/{reducer}:{index}"))


def _bars(results: Results, reducer: str, analysis: Analysis, names: list[str], order: Integers) -> Chart:
    shown, rows = order[:MAX_BARS], np.arange(min(len(order), MAX_BARS))
    figure = Chart(f"sensitivity-{reducer}", f"What {reducer} depends on", height=max(0.9 + 0.42 * len(rows), 2))
    panel = figure.panels[0]
    if "swing" in analysis.indices:
        low, high = (_read(results, reducer, end)[shown] for end in ("low", "high"))
        panel.barh(rows, high - low, 0.6, low, color=BLUE)
        panel.use_sticky_edges = False
        figure.caption = "From the lowest to the highest value that each factor gives while the others stay put."
        base = results.file.number(f"summary/{reducer}:mean", results.file.whole("sensitivity/first_config"))
        if np.isfinite(drawable(np.array(base))):
            panel.axvline(base, color=INK, linewidth=1.2)
            figure.keys = [(chart.swatch(INK), "the base point")]
    else:
        for (index, meaning), colour, shift in zip(
            analysis.indices.items(), (BLUE, ORANGE), (-0.19, 0.19), strict=True
        ):
            panel.barh(rows + shift, _read(results, reducer, index)[shown], 0.36, color=colour)
            low, high = (_read(results, reducer, f"{index}_ci95_{end}")[shown] for end in ("low", "high"))
            panel.hlines(rows + shift, low, high, color=INK, linewidth=1.1)
            figure.keys.append((chart.patch(colour), meaning))
        figure.caption = "The black lines are 95% intervals."
    panel.set_yticks(rows, [words.fitted(names[at], 26) for at in shown])
    panel.set_ylim(len(rows) - 0.5, -0.5)
    panel.grid(False, axis="y")
    panel.set_xlabel(words.fitted(analysis.axis.format(reducer), 44, 2))
    figure.notes += [f"The {len(shown)} of {len(order)} factors that matter most"] * (len(shown) < len(order))
    return figure


def _pairs(results: Results, reducer: str, names: list[str]) -> Chart:
    first, second = np.triu_indices(len(names), 1)
    value, low, high = (_read(results, reducer, f"S2{end}")[first, second] for end in ("", "_ci95_low", "_ci95_high"))
    shown = np.argsort(-value, kind="stable")[:MAX_PAIRS]
    rows, caption = np.arange(len(shown)), "The black lines are 95% intervals."
    height = max(0.9 + 0.36 * len(rows), 2)
    figure = Chart(f"interactions-{reducer}", f"Interactions in {reducer}", height=height, caption=caption)
    panel = figure.panels[0]
    panel.barh(rows, value[shown], 0.6, color=BLUE)
    panel.hlines(rows, low[shown], high[shown], color=INK, linewidth=1.1)
    panel.set_yticks(rows, [words.fitted(f"{names[first[at]]} with {names[second[at]]}", 26, 2) for at in shown])
    panel.set_ylim(len(rows) - 0.5, -0.5)
    panel.grid(False, axis="y")
    panel.set_xlabel("S2: share of the variance that they cause only together")
    figure.notes += [f"The largest {len(shown)} of {len(value)} pairs"] * (len(shown) < len(value))
    return figure


def _over_time(results: Results, stat: str, names: list[str]) -> Chart | None:
    analysis = next((a for a in ANALYSES if results.file.has(f"sensitivity/{stat}:{next(iter(a.indices))}")), None)
    index = next(iter(analysis.indices)) if analysis else ""
    if not analysis or not np.isfinite(values := _read(results, stat, index)).any():
        return None
    shown = np.argsort(-np.nansum(values, axis=1), kind="stable")[: len(chart.DISTINCT) - 1]
    caption = "There is a gap where the stat is the same in every run, or where some runs have ended."
    figure = Chart(f"sensitivity-over-time-{stat}", f"What {stat} depends on, over time", caption=caption)
    for at, colour in zip(shown, chart.DISTINCT, strict=False):
        figure.panels[0].plot(results.file.floats("sensitivity/tick"), values[at], color=colour)
        figure.keys.append((chart.swatch(colour), names[at]))
    figure.panels[0].set_xlabel("tick")
    figure.label_y(f"{index} of {stat}")
    figure.notes += [f"The {len(shown)} of {len(names)} factors that matter most"] * (len(shown) < len(names))
    return figure


def section(results: Results, columns: Columns) -> Section:
    file, found = results.file, Section("Sensitivity")
    if not file.has("sensitivity/factor"):
        return found
    if not results.has_summary:
        found.remarks.append("The indices are worked out once the whole study is done.")
        return found
    names = file.texts("sensitivity/factor")
    for reducer in columns.reducers:
        analysis = next((a for a in ANALYSES if all(file.has(f"sensitivity/{reducer}:{i}") for i in a.indices)), None)
        if not analysis:
            raise file.damaged(f"it has no sensitivity indices of {reducer}")
        values = [_read(results, reducer, index) for index in analysis.indices]
        order = np.argsort(-values[0], kind="stable")
        if not values[0][order[0]] > 0:
            found.findings.append(f"No factor moves {reducer}, or too few of its runs have a value.")
            continue
        top = [
            f"{max(v[order[0]], 0):.0%}" if "ST" in analysis.indices else words.number(v[order[0]], 3) for v in values
        ]
        found.findings.append(f"{reducer} depends most on {names[order[0]]}, {analysis.finding.format(*top)}.")
        figure = _bars(results, reducer, analysis, names, order)
        total = file.shape("sensitivity/row")[0]
        rows = pieces(range(total))
        if lacking := sum(int(file.integers(f"sensitivity/{reducer}:left_out", piece).sum()) for piece in rows):
            figure.notes.append(f"{lacking:,} of the design's {total:,} rows lack a value, and are left out")
        found.pictures.append(figure)
        found.pictures += [_pairs(results, reducer, names)] if file.has(f"sensitivity/{reducer}:S2") else []
        cells = [[names[at], *(words.number(value[at]) for value in values)] for at in order]
        found.tables.append(Table(f"The indices of {reducer}", ["factor", *analysis.indices], cells, is_folded=True))
    found.pictures += filter(None, (_over_time(results, stat, names) for stat in columns.stats))
    for reducer in columns.vectors:
        leading = (next(iter(analysis.indices)) for analysis in ANALYSES)
        indices = [index for index in leading if ":" in reducer and file.has(f"sensitivity/{reducer}:{index}")]
        found.pictures += [vectors.sensitivity(results, reducer, index) for index in indices]
    return found
