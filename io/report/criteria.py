"""A search's Pareto front, and its requirements."""

import itertools

import numpy as np
from numpy.typing import NDArray

from . import chart, responses, words
from .chart import BLUE, GREY, MAX_VECTOR_POINTS, RED, Chart
from .estimates import drawable, sample_of
from .hdf import Floats, Integers
from .report import Section, Table
from .results import Factor, Results
from .sweeps import MAX_PANELS

LISTED = 20
MISSES = "misses a requirement"
LUCK = (
    "The front has not been validated on fresh seeds. With a random model, luck helped to put these configs on it, so "
    "their values are likely too good."
)


def meeting(results: Results, rows: slice) -> NDArray[np.bool_]:
    """Whether each of some configs meets the requirements."""
    if not results.file.has("search/miss"):
        return np.ones(rows.stop - rows.start, bool)
    return np.asarray(results.file.floats("search/miss", rows) == 0)


def verdicts(results: Results, is_validated: bool) -> list[str]:
    """How the best config fares, or else the nearest."""
    file, lines = results.file, []
    for at, name in enumerate(file.texts("search/requirement") if file.has("search/miss") else []):
        value, low, high = (file.number(f"search/best_required{part}", at) for part in ("", "_ci95_low", "_ci95_high"))
        verdict = "is met" if file.whole("search/best_meets", at) else "is NOT met"
        interval = f", with a 95% interval of {words.number(low, 6)} to {words.number(high, 6)}" if low < high else ""
        lines.append(f"{name} {verdict}{' in those runs' * is_validated}, at {words.number(value, 6)}{interval}.")
    return lines


def unmet(results: Results, answer: str) -> list[str]:
    """Nothing, unless no config meets the requirements."""
    nearest = results.file.whole("search/nearest") if results.file.has("search/miss") else -1
    if nearest < 0:
        return []
    where = results.describe(nearest, results.factors_named("search/factor"), 12)
    return [
        f"No config meets the requirements, so there is no {answer}. The nearest is at {where} (config {nearest}).",
        *verdicts(results, is_validated=False),
    ]


def _trade_offs(results: Results, values: Floats, front: Integers) -> Chart:
    names, maximizes = results.file.texts("search/criterion"), results.file.integers("search/maximizes")
    labels = [
        f"{words.fitted(name, 30)}\n({'higher' if up else 'lower'} is better)"
        for name, up in zip(names, maximizes, strict=True)
    ]
    pairs = list(itertools.combinations(range(len(names)), 2))
    figure = Chart("pareto-front", "The Pareto front", len(pairs[:MAX_PANELS]), caption=LUCK)
    others = np.setdiff1d(np.arange(len(values)), front)
    some = others[sample_of(others, responses.MAX_POINTS)]
    meets = meeting(results, slice(0, len(values)))[some]
    groups = [(some[~meets], GREY, MISSES), (some[meets], BLUE, "dominated"), (front, RED, "on the front")]
    size = responses.dot_size(len(some))
    for panel, (across, up) in zip(figure.panels, pairs, strict=False):
        for ids, colour, _ in groups:
            ms, alpha = (size + 1.5, 1.0) if ids is front else (size, 0.35)
            dots = values[ids, across], values[ids, up]
            panel.plot(*dots, "o", color=colour, ms=ms, mew=0, alpha=alpha, rasterized=len(ids) > MAX_VECTOR_POINTS)
        chart.number_axis(panel.xaxis, ticks=5)
        panel.set_xlabel(labels[across])
        panel.set_ylabel(labels[up])
    figure.keys = [(chart.swatch(colour, "o", ""), label) for ids, colour, label in reversed(groups) if len(ids)]
    figure.note_sample(len(some), len(others), "other configs")
    figure.note_sample(len(figure.panels), len(pairs), "pairs of objectives")
    return figure


def _settings(results: Results, factors: list[Factor], first: Floats, front: Integers) -> Chart:
    figure = Chart("front-settings", "The settings along the front", len(factors))
    for panel, factor in zip(figure.panels, factors, strict=True):
        settings = results.file.floats(factor.name)[front]
        panel.plot(first, settings, "o", color=RED, ms=3, mew=0, rasterized=len(front) > MAX_VECTOR_POINTS)
        if len(levels := np.unique(settings)) <= MAX_PANELS:
            panel.set_yticks(levels, [factor.show(level) for level in levels])
        panel.set_xlabel(words.fitted(results.file.text("search/criterion", 0), 30, 2))
        panel.set_ylabel(words.fitted(factor.title, 30, 2))
    return figure


def front_section(results: Results, told: int) -> Section:
    file, section = results.file, Section("Trade-offs")
    front = file.integers("search/front")
    front = front[(front >= 0) & (front < told)]
    if not len(front):
        section.findings += unmet(results, "Pareto front") or ["No config has a finite value of every objective."]
        return section
    names, factors = file.texts("search/criterion"), results.factors_named("search/factor")
    values = drawable(file.floats("search/objectives", slice(0, told)))
    section.findings += [f"The Pareto front of {words.listing(names)} has {words.count(len(front), 'config')}.", LUCK]
    section.pictures.append(_trade_offs(results, values, front))
    if varying := [factor for factor in factors if file.shape(factor.name)][:MAX_PANELS]:
        section.pictures.append(_settings(results, varying, values[front, 0], front))
    rows = [
        [
            str(config),
            *(factor.show(file.number(factor.name, config), 6) for factor in factors),
            *(words.number(value, 6) for value in values[config]),
        ]
        for config in front[np.linspace(0, len(front) - 1, min(len(front), LISTED)).astype(np.int64)].tolist()
    ]
    section.tables.append(Table("Configs along the front", ["config", *(f.name for f in factors), *names], rows))
    return section
