"""The posterior of an SMC search: each factor's, each pair's, and the generations that led to it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from . import chart, words
from .chart import BLUE, MAX_VECTOR_POINTS, RED, Chart
from .estimates import drawable, sample_of
from .hdf import Floats, Integers
from .report import Section, Table
from .responses import spread_out
from .results import Factor, Results

MAX_PAIRED = 6
MAX_DOTS = 2000
SOUND_ESS = 100  # as in 'drove show'
PARTS = ("median", "ci95_low", "ci95_high", "mean", "sd")


@dataclass(frozen=True)
class Particles:
    configs: Integers
    weights: Floats


def particles(results: Results) -> Particles | None:
    """There are none until a generation is complete."""
    if not results.file.has("search/particle_config") or results.file.whole("search/generations") < 1:
        return None
    configs, weights = results.file.integers("search/particle_config"), results.file.floats("search/particle_weight")
    is_used = (configs >= 0) & (weights > 0)
    return Particles(configs[is_used], weights[is_used]) if is_used.any() else None


def _marginal(panel: Axes, factor: Factor, values: Floats, weights: Floats) -> None:
    levels, which = np.unique(values, return_inverse=True)
    bins = int(np.clip(2 * (weights.sum() ** 2 / (weights**2).sum()) ** (1 / 3), 6, 40))
    if len(levels) <= bins or factor.labels or np.ptp(levels) < 1e-12 * abs(levels[0]):
        panel.vlines(levels, 0, np.bincount(which, weights), color=BLUE, linewidth=5)
    else:
        edges = (np.geomspace if chart.is_by_ratio(factor, values) else np.linspace)(levels[0], levels[-1], bins + 1)
        if factor.is_integer and not factor.is_log:
            width = np.ceil((np.ptp(levels) + 1) / bins)
            edges = np.arange(levels[0] - 0.5, levels[-1] + width, width)
        panel.stairs(np.histogram(values, edges, weights=weights)[0], edges, fill=True, color=BLUE, alpha=0.75)
    panel.set_ylim(bottom=0)
    panel.set_yticks([])
    panel.spines["left"].set_visible(False)


def pairs(results: Results, cloud: Particles, summary: dict[str, Floats]) -> Chart:
    every = results.factors_named("search/factor")
    factors = every[:MAX_PAIRED]
    count = len(factors)
    figure = Chart("posterior", "The posterior", count**2, across=count, height={1: 3.2, 2: 1.9}.get(count, 1.8))
    values = [results.file.take(factor.name, cloud.configs) for factor in factors]
    drawn = sample_of(cloud.configs, MAX_DOTS)
    areas = np.clip(200 / len(drawn) ** 0.5 * cloud.weights[drawn] / cloud.weights.mean(), 0.5, 120)
    for at, panel in enumerate(figure.panels):
        row, column = divmod(at, count)
        if column > row:
            panel.set_visible(False)
            continue
        if row == column:
            _marginal(panel, factors[row], values[row], cloud.weights)
            for part in [] if factors[row].labels else PARTS[:3]:
                panel.axvline(summary[part][row], color=RED, linewidth=1.2, linestyle="-" if part == "median" else "--")
        else:
            x, y = (spread_out(factors[one], values[one], cloud.configs)[drawn] for one in (column, row))
            dots = panel.scatter(x, y, areas, BLUE, alpha=0.45, linewidths=0)
            dots.set_rasterized(len(drawn) > MAX_VECTOR_POINTS)
            chart.factor_axis(panel, "y", factors[row], values[row], 1.7)
        chart.factor_axis(panel, "x", factors[column], values[column], figure.panel_inches)
        panel.tick_params(labelleft=column == 0, labelbottom=row == count - 1)
        panel.xaxis.label.set_visible(row == count - 1)
        panel.yaxis.label.set_visible(column == 0)
    figure.keys = [(chart.swatch(RED), "median"), (chart.swatch(RED, line="--"), "95% interval")]
    figure.caption = "Each factor alone" + ", and each pair, where a particle's area is its weight" * (count > 1) + "."
    figure.notes += [f"The first {count} of {len(every)} factors"] * (count < len(every))
    figure.note_sample(len(drawn) if count > 1 else len(cloud.configs), len(cloud.configs), "particles in the pairs")
    return figure


def _powers(results: Results, done: slice) -> list[Chart]:
    powers = results.file.floats("search/power", done)
    if len(powers) < 2 or not powers.min() > 0:
        return []
    figure = Chart("search-progress", "The power of the likelihood in each generation")
    panel = figure.panels[0]
    panel.plot(np.cumsum(results.file.floats("search/proposals", done)), powers, "o-", color=BLUE, markersize=4)
    if powers.max() > 10 * powers.min():
        chart.make_log(panel, "y", powers)
    panel.set_xlim(left=0)
    panel.set_xlabel("evaluations")
    figure.label_y("power")
    figure.caption = "The power 0 gives the prior, and 1 the posterior."
    return [figure]


def generations(results: Results) -> list[Chart]:
    done = slice(0, max(results.file.whole("search/generations"), 0))
    if results.file.has("search/power"):
        return _powers(results, done)
    tolerances = drawable(results.file.floats("search/tolerance", done))
    if np.isfinite(tolerances).sum() < 2:
        return []
    figure = Chart("search-progress", "The tolerance of each generation")
    panel = figure.panels[0]
    panel.plot(np.cumsum(results.file.floats("search/proposals", done)), tolerances, "o-", color=BLUE, markersize=4)
    if np.nanmin(tolerances) > 0 and np.nanmax(tolerances) > 10 * np.nanmin(tolerances):
        chart.make_log(panel, "y", tolerances)
    panel.set_xlim(left=0)
    panel.set_xlabel("evaluations")
    figure.label_y(f"tolerance of {results.file.text('search/objective_column')}")
    figure.caption = "While this still falls, a larger budget may narrow the posterior."
    return [figure]


def section(results: Results) -> Section:
    file, cloud = results.file, particles(results)
    is_tempered = file.has("search/power")
    if not cloud and is_tempered:
        unfinished = Section("Posterior", ["There is no posterior, since the likelihood's power has not reached 1."])
        unfinished.pictures += generations(results)
        return unfinished
    if not cloud:
        return Section(
            "Posterior", ["There is no posterior yet. It takes several times the population in evaluations."]
        )
    factors = results.factors_named("search/factor")
    places = [file.texts("search/factor").index(factor.name) for factor in factors]
    summary = {part: file.floats(f"search/posterior_{part}")[places] for part in PARTS}
    found, rows = Section("Posterior"), []
    for at, factor in enumerate(factors):
        median, low, high = (factor.show(summary[part][at], 4) for part in PARTS[:3])
        if factor.labels:
            levels, which = np.unique(file.take(factor.name, cloud.configs), return_inverse=True)
            shares = np.bincount(which, cloud.weights)
            likeliest = factor.show(levels[shares.argmax()])
            found.findings.append(
                f"{factor.name} is {likeliest} with {words.percent(round(shares.max(), 9))} of the weight."
            )
        else:
            found.findings.append(f"{factor.name} has the median {median}, and the 95% interval {low} to {high}.")
            rows.append([factor.name, median, low, high, *(words.number(summary[part][at]) for part in PARTS[3:])])
    found.findings[MAX_PAIRED:] = []
    within = "" if is_tempered else f" within a distance of {words.number(file.number('search/posterior_tolerance'))}"
    found.findings.append(
        f"It rests on {words.count(len(cloud.configs), 'particle')}{within}, which count for "
        f"{words.number(file.number('search/posterior_ess'), 3)} independent ones."
    )
    if file.whole("search/generations") == 1 and not is_tempered:
        found.findings.insert(
            0, "The only generation is from the prior, so this is little more; raise max_evaluations."
        )
    if file.number("search/posterior_ess") < SOUND_ESS:
        found.findings.append("That is too small a sample to trust its intervals; raise the population.")
    found.pictures += ([pairs(results, cloud, summary)] if factors else []) + generations(results)
    headings = ["factor", "median", "2.5%", "97.5%", "mean", "sd"]
    found.tables += [Table("The numbers", headings, rows, is_folded=len(factors) <= MAX_PAIRED)] * bool(rows)
    return found
