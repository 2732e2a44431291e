"""A search: its answer, its progress, and where it looked."""

import bisect
import math

import numpy as np

from . import archive, chart, criteria, posterior, responses, series, sweeps, words
from .chart import BLUE, GREY, INK, MAX_VECTOR_POINTS, RED, Chart
from .estimates import Estimates, Quantity, Survey, bare, drawable, of_reducer, sample_of, survey
from .hdf import Floats, Integers, pieces
from .report import Section, Table
from .results import Results
from .sweeps import MAX_PANELS, Columns, Part

SEARCH = "Search"
BEST_LISTED = 10
MAX_STEPS = 2000
ENDINGS = {1: "spent its budget", 2: "tried every config", 3: "converged"}
NOT_PROPOSED, VALIDATION = 0, 6  # origins
ENDS = {1: "low", 2: "high"}


def proposed(results: Results) -> Part:
    def is_past(config: int) -> bool:
        return results.file.whole("search/origin", config) in (NOT_PROPOSED, VALIDATION)

    count = bisect.bisect_left(range(results.configs), True, key=is_past)
    return Part("", [range(count)], "random")


def ranking(results: Results) -> Integers:
    """Best first."""
    best = results.file.integers("search/best")
    return best[(best >= 0) & ~np.isnan(results.file.floats("search/best_objective"))]


def _is_validated(results: Results) -> bool:
    return results.file.has("search/validated") and results.file.whole("search/validated") == 1


def best_runs(results: Results) -> dict[int, Integers]:
    """The best config's replicates, by config. They are its validation's if it has one, since its own were lucky."""
    configs = ranking(results)[:1].tolist()
    if _is_validated(results):
        first = results.file.whole("search/evaluations")
        runs = min(results.file.whole("search/best_replicates", 0), series.MAX_RUNS)
        configs = list(range(first, first + math.ceil(runs / results.replicates)))
    return {config: series.runs_of(results, config).replicates for config in configs}


def _basis(results: Results, runs: int) -> str:
    """What the best objective rests on."""
    file, aggregate = results.file, results.file.text("search/aggregate")
    if not _is_validated(results):
        pooled = f"is the {aggregate} of {runs:,} replicates, and " * (runs > 1)
        return f"That {pooled}has not been validated on fresh seeds, so with a random model it is likely too good."
    low, high = (file.number(f"search/best_objective_ci95_{end}", 0) for end in ("low", "high"))
    interval = "" if math.isnan(low) else f", with a 95% interval of {words.number(low, 6)} to {words.number(high, 6)}"
    return f"That is the {aggregate} of {words.count(runs, 'run')} on fresh seeds{interval}."


def _objective(results: Results) -> Quantity:
    def read(rows: slice) -> Estimates:
        return bare(np.arange(rows.start, rows.stop), results.file.floats("search/objective", rows))

    about = f"The {results.file.text('search/aggregate')} of each config's replicates." * (results.replicates > 1)
    return Quantity(results.file.text("search/objective_column"), read, about)


def _records(results: Results, told: int, sign: int) -> tuple[Integers, Floats]:
    """The configs that beat all before them, with their objectives."""
    ids, values, record = np.zeros(0, np.int64), np.zeros(0), np.inf
    for rows in pieces(range(told)):
        costs = sign * drawable(results.file.floats("search/objective", rows))
        so_far = np.fmin.accumulate(np.append(record, np.where(criteria.meeting(results, rows), costs, np.nan)))
        better = np.flatnonzero(so_far[1:] < so_far[:-1])
        ids, values, record = np.append(ids, rows.start + better), np.append(values, so_far[1:][better]), so_far[-1]
        if len(ids) > MAX_STEPS:
            kept = np.linspace(0, len(ids) - 1, MAX_STEPS).astype(np.int64)
            ids, values = ids[kept], values[kept]
    return ids, sign * values


def progress(results: Results, found: Survey, told: int, sign: int) -> Chart:
    name = found.quantity.name
    figure = Chart("search-progress", f"{name} as the search went on", caption=found.quantity.about)
    panel, known = figure.panels[0], found.kept.known()
    part = known.at(sample_of(known.ids, responses.MAX_POINTS))
    size, is_dense = responses.dot_size(len(part)), len(part) > MAX_VECTOR_POINTS
    meets = criteria.meeting(results, slice(0, told))[part.ids]
    for chosen, colour in [(meets, BLUE), (~meets, GREY)][: 1 + (not meets.all())]:
        dots = part.ids[chosen] + 1, part.mean[chosen]
        panel.plot(*dots, "o", color=colour, ms=size, mew=0, alpha=0.55, rasterized=is_dense)
    ids, values = _records(results, told, sign)
    panel.plot(
        np.append(ids + 1, [told][: len(ids)]), np.append(values, values[-1:]), color=RED, drawstyle="steps-post"
    )
    figure.keys = [(chart.swatch(BLUE, "o", ""), "a config"), (chart.swatch(RED), "the best so far")]
    figure.keys += [(chart.swatch(GREY, "o", ""), criteria.MISSES)] * (not meets.all())
    answer = results.file.number("search/best_objective", 0)
    if math.isfinite(answer) and [answer] != values[-1:].tolist():
        panel.axhline(answer, color=INK, linewidth=1.2, linestyle="--")
        figure.keys.append((chart.swatch(INK, line="--"), "the answer"))
        figure.caption += " Some values are luck, so the answer comes from further runs of the best config."
    if sign > 0 and chart.spans_decades(found.extremes.mean):
        chart.make_log(panel, "y", found.extremes.mean)
    figure.note_sample(len(part), found.known)
    figure.notes += [f"{told - found.known:,} more have no finite value"] * (found.known < told)
    chart.number_axis(panel.xaxis, is_integer=True, ticks=5)
    panel.set_xlabel("evaluations")
    figure.label_y(name)
    return figure


def _optimum(results: Results, columns: Columns, told: int) -> list[Section]:
    file, best = results.file, ranking(results)
    found = survey(results, [range(told)], _objective(results))
    name, section = found.quantity.name, Section(SEARCH)
    if not (len(best) and found.known):
        section.findings += criteria.unmet(results, "best") or [f"No config has a finite {name} so far."]
        return [section]
    factors, sign = results.factors_named("search/factor"), -1 if file.text("search/goal") == "maximize" else 1
    objectives, runs = file.floats("search/best_objective"), file.integers("search/best_replicates")
    section.findings.append(
        f"The {'lowest' if sign > 0 else 'highest'} {name} is {words.number(objectives[0], 6)}, "
        f"at {results.describe(int(best[0]), factors, 12)} (config {best[0]})."
    )
    section.findings.append(_basis(results, int(runs[0])))
    section.findings += criteria.verdicts(results, _is_validated(results))
    for factor_name, end in zip(file.texts("search/factor"), file.integers("search/best_at_end").tolist(), strict=True):
        if end in ENDS:
            section.findings.append(
                f"{factor_name} is at the {ENDS[end]} end of its range, so a wider one may do better."
            )
    section.pictures.append(progress(results, found, told, sign))
    at_best = {factor: file.number(factor.name, int(best[0])) for factor in found.values}
    asked = [of_reducer(results, other) for other in columns.reducers if columns.are_asked and other != name]
    for one in [found, *(survey(results, [range(told)], quantity) for quantity in asked)]:
        ranked = list(responses.influence(one, is_grid=False)) if one.known else []
        if len(ranked) > 1 and one is found:
            section.pictures.append(responses.plane(one, ranked[0], ranked[1], at_best))
        section.pictures += [responses.scatter(one, ranked[:MAX_PANELS], at_best)] if ranked else []
    rows = [
        [
            str(config),
            *(factor.show(file.number(factor.name, config), 6) for factor in factors),
            words.number(objectives[place], 6),
            f"{runs[place]:,}",
        ]
        for place, config in enumerate(best[:BEST_LISTED].tolist())
    ]
    section.tables.append(Table("The best configs", ["config", *(f.name for f in factors), name, "replicates"], rows))
    if _is_validated(results) and len(rows) > 1:
        section.remarks.append("Only the first was validated. The others have the values that ranked them.")
    return [section]


def _best_over_time(results: Results, columns: Columns) -> Section:
    fitted = [] if columns.are_asked else results.file.datasets("observed")
    stats = [stat for stat in columns.stats if stat not in fitted]
    lines = [series.Line(config, "", BLUE) for config in list(best_runs(results))[:1]]
    note = "".join(f"The best config, {config}" for config in ranking(results)[:1].tolist())
    return Section(
        "Over time", pictures=[*series.over_time(results, series.alone(stats), series.Lines(lines, note=note))]
    )


def sections(results: Results, columns: Columns) -> list[Section]:
    """The answer comes first."""
    file = results.file
    told, algorithm = min(max(file.whole("search/evaluations"), 0), results.configs), file.text("search/algorithm")
    if not told:
        return [Section(SEARCH, [f"{algorithm} has not finished its first batch."])]
    if file.has("search/particle_config"):
        made = [posterior.section(results)]
    elif file.has("search/front"):
        made = [criteria.front_section(results, told)]
    elif file.has("search/hits"):
        made = [archive.section(results, told)]
    else:
        made = [*_optimum(results, columns, told), _best_over_time(results, columns)]
    if columns.are_asked and made[0].title != SEARCH:
        made += sweeps.sections_of(results, Part("", [range(told)], "random"), columns)
    ending = ENDINGS.get(file.whole("search/ending"))
    so_far = f"{algorithm} {ending} after" if ending else f"{algorithm} is unfinished, after"
    made[0].findings.append(f"{so_far} {words.count(told, 'evaluation')}.")
    return made
