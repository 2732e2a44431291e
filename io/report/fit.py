"""The model against the observed data: the best config's runs, or those of a posterior's particles."""

import numpy as np

from . import chart, posterior, residuals, searches, series
from .chart import BLUE, INK, MAX_VECTOR_POINTS, Chart
from .estimates import drawable, of_reducer, sample_of, survey
from .hdf import Floats, Integers
from .posterior import Particles
from .report import Section
from .responses import MAX_POINTS
from .results import Results
from .series import MAX_RUNS
from .sweeps import MAX_STATS, Columns


def _draws(results: Results, cloud: Particles) -> dict[int, Integers]:
    """The replicates to draw of each config, which come up in proportion to its weight."""
    marks = (np.arange(MAX_RUNS) + 0.5) / MAX_RUNS * cloud.weights.sum()
    configs, counts = np.unique(cloud.configs[np.searchsorted(np.cumsum(cloud.weights), marks)], return_counts=True)
    runs = {config: series.runs_of(results, config).replicates for config in configs.tolist()}
    return {c: np.resize(runs[c], count) for c, count in zip(runs, counts.tolist(), strict=True) if len(runs[c])}


def _at_ticks(rows: Floats, sampled: Floats, ticks: Floats) -> Floats:
    """Each run's values at the ticks, or NaN where the series lacks one."""
    places = np.minimum(np.searchsorted(sampled, ticks), len(sampled) - 1)
    return np.where(sampled[places] == ticks, rows[:, places], np.nan)


def _charts(results: Results, stat: str, runs: dict[int, Integers], is_posterior: bool) -> list[Chart]:
    ticks, data = results.file.floats("observed/tick"), drawable(results.file.floats(f"observed/{stat}"))
    shown = series.window(results, int(ticks.max()), covering=True)
    rows = np.concatenate([shown.read(results, stat, config, replicates) for config, replicates in runs.items()])
    is_change, distinct = stat in results.spec.changes(), np.unique(ticks)
    label = f"change in {stat}" if is_change else stat
    figure = Chart(f"fit-{stat}", f"The {label} against the data" if is_change else f"{stat} against the data")
    panel, modelled = figure.panels[0], _at_ticks(rows, shown.ticks, distinct)
    if is_change:
        modelled = np.diff(modelled, prepend=np.nan)
        series.draw_runs(panel, distinct[1:], modelled[:, 1:], BLUE)
    else:
        series.draw_runs(panel, shown.ticks, rows, BLUE)
    known = np.flatnonzero(np.isfinite(data))
    if shown.places.step == 1 and not np.isin(ticks[known], shown.ticks).all():
        panel.lines[0].set(linestyle=":", marker="s" if len(shown.ticks) <= MAX_VECTOR_POINTS else "", markersize=4)
        figure.notes.append("The series lacks some observed ticks, which the distance does use; lower series_every")
    drawn = known[sample_of(known, MAX_POINTS)]
    is_dense = len(drawn) > MAX_VECTOR_POINTS
    panel.plot(ticks[drawn], data[drawn], "o", color=INK, markersize=2 if is_dense else 4, rasterized=is_dense)
    if results.spec.distance() == "normal" and not is_dense:
        panel.errorbar(
            ticks[drawn], data[drawn], results.file.floats(f"observed/{stat}:sd")[drawn], fmt="none", color=INK
        )
        figure.notes.append("Bars are one sd each way")
    model = "posterior mean" if is_posterior else "the best config"
    figure.keys = [(chart.swatch(INK, "o", ""), "observed"), (chart.swatch(BLUE), model)]
    figure.keys += [(chart.patch(BLUE, 0.22), "90% of its runs")] * (len(rows) > 1)
    if is_posterior:
        figure.notes.append(f"{len(rows)} runs, drawn from the particles by weight")
        figure.caption = (
            "The band is the model's, without the error of an observation."
            if results.file.has("search/power")
            else "These runs were accepted for lying near the data. New runs at the same values may vary more."
        )
    else:
        config = next(iter(runs))
        named = results.file.whole("search/original_config", config) if results.is_search else config
        figure.notes.append(f"Config {named}: {results.describe(config, results.factors)}".removesuffix(": "))
        figure.note_sample(len(rows), sum(series.runs_of(results, each).total for each in runs), "replicates")
    figure.note_sample(len(drawn), len(known), "observations")
    shown.note(figure)
    chart.number_axis(panel.xaxis, is_integer=True)
    panel.set_xlabel("tick")
    figure.label_y(label)
    mean = modelled.mean(axis=0)[np.searchsorted(distinct, ticks)]
    return [figure, *residuals.draw(stat, ticks, *residuals.of(results, stat, data, mean))]


def section(results: Results, columns: Columns) -> Section:
    found, cloud = Section("The fit"), posterior.particles(results)
    stats = [name for name in results.file.datasets("observed") if name != "tick" and ":" not in name]
    if not stats:
        return found
    if cloud:
        runs = _draws(results, cloud)
    else:
        is_sought = results.is_search and results.file.text("search/objective_column") == "distance"
        if is_sought:
            runs = searches.best_runs(results)
        else:
            nearest = survey(results, [range(results.configs)], of_reducer(results, "distance")).extremes
            best = nearest.ids[:1].tolist()
            where = "".join(
                f", at {results.describe(config, results.factors, 12)} (config {config})" for config in best
            )
            found.findings += (
                [f"The least distance is {nearest.show(0)}{where * (results.configs > 1)}."] if best else []
            )
            runs = {config: series.runs_of(results, config).replicates for config in best}
        runs = {config: replicates for config, replicates in runs.items() if len(replicates)}
    if not results.series:
        found.remarks.append("The file keeps no series, so the fit cannot be drawn; set series_every above 0.")
    elif runs:
        asked = [stat for stat in stats if stat in columns.stats] if columns.are_asked else []
        for stat in asked or stats[:MAX_STATS]:
            found.pictures += _charts(results, stat, runs, bool(cloud))
    return found
