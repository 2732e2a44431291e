"""The sections of a sweep: which figures suit each block's design, and what they say in words."""

import math
from dataclasses import dataclass

import numpy as np

from . import chart, responses, series, vectors, words
from .chart import Chart
from .estimates import Survey, of_reducer, replicates_used, run_values, survey
from .hdf import Integers
from .report import Section, Table
from .responses import level_count
from .results import Factor, Results
from .series import Line, Lines

MAX_BLOCKS = 4  # that each get a section
MAX_REDUCERS, MAX_STATS = 4, 4  # unless they are asked for
MAX_LINES, MAX_FACETS, MAX_PANELS = 6, 4, 8
MAX_CURVE_POINTS = 2000
MAX_COMPARED = 12
MAX_TABLE_ROWS = 100


@dataclass(frozen=True)
class Part:
    """Configs that are drawn together."""

    title: str
    spans: list[range]
    design: str  # empty for those of several blocks

    def size(self) -> int:
        return sum(map(len, self.spans))


@dataclass(frozen=True)
class Columns:
    reducers: list[str]
    stats: list[str]
    are_asked: bool
    vectors: list[str]  # reducers and series that are drawn whole


def parts_of(results: Results) -> list[Part]:
    blocks, designs = results.blocks(), results.spec.designs() or ["factorial"]
    if len(blocks) == 1:
        return [Part("", blocks, designs[0])]
    parts = [Part(f"Block {at} ({designs[at]})", [b], designs[at]) for at, b in enumerate(blocks) if len(b) > 1]
    if len(parts) > MAX_BLOCKS or not parts:
        return [Part(f"All {len(blocks)} blocks", [range(results.configs)], "")]
    if lone := [at for at, block in enumerate(blocks) if len(block) == 1]:
        title = f"Block{'s' * (len(lone) > 1)} {words.listing([str(at) for at in lone])}"
        parts.append(Part(title, [blocks[at] for at in lone], ""))
    return parts


def is_grid(part: Part, found: Survey) -> bool:
    """Whether each combination of levels stands once. A table can be a grid, and a list can repeat a level."""
    if not found.is_whole:
        return part.design == "factorial"
    if not part.design and len(found.kept) <= MAX_COMPARED:
        return False
    if part.design in ("lhs", "random", "sobol", "saltelli", "morris", "radial") or not found.values:
        return False
    combinations = math.prod(level_count(found, factor) for factor in found.values)
    return combinations == len(found.kept) == len(np.unique(np.array(list(found.values.values())), axis=1).T)


def _of_grid(found: Survey, ranked: list[Factor], in_full: bool) -> list[Chart]:
    # Numbers make a better axis than labels, and many levels than few.
    x, *others = sorted(ranked, key=lambda f: (bool(f.labels) and level_count(found, f) <= 6, -level_count(found, f)))
    second, third = [*others, None, None][:2]
    if len(others) > 2 or level_count(found, third) > MAX_FACETS:
        effects = responses.main_effects(found, ranked[:MAX_PANELS])
        return [effects, responses.heat_map(found, ranked[0], ranked[1])] if in_full else [effects]
    lines = level_count(found, second)
    if second and (lines > MAX_LINES or level_count(found, x) > MAX_CURVE_POINTS or not found.is_whole):
        return [responses.heat_map(found, x, second, third)]
    if level_count(found, x) > MAX_CURVE_POINTS or not found.is_whole:
        return [responses.scatter(found, [x])]
    figures = [responses.curves(found, x, second, third)]
    if second and in_full and lines >= 4:
        figures.append(responses.heat_map(found, x, second, third))
    return figures


def figures_of(part: Part, found: Survey, in_full: bool) -> list[Chart]:
    """The first reducer, and any that is asked for, is drawn in full. The others get one figure."""
    grid = is_grid(part, found)
    ranked = list(responses.influence(found, grid))
    if grid and ranked:
        return _of_grid(found, ranked, in_full)
    if part.design == "oat" and found.is_whole and ranked:
        return [responses.one_at_a_time(found, ranked[:MAX_PANELS])]
    if len(found.kept) <= MAX_COMPARED and (part.design in ("", "zip", "factorial") or not ranked):
        return [responses.comparison(found)]
    if not ranked:
        return []
    figures = [responses.scatter(found, ranked[: MAX_PANELS if in_full else 2])]
    if in_full and len(ranked) > 1 and found.known > 2:
        figures.append(responses.plane(found, ranked[0], ranked[1]))
    return figures


def _runs_behind(results: Results, reducer: str, config: int) -> str:
    """Nothing, unless some of the config's runs that were made gave no value."""
    rows = slice(config, config + 1)
    used = sum(int(np.isfinite(values).sum()) for values in run_values(results, reducer, rows))
    made = replicates_used(results).read(rows).mean[0]
    return f"; {used:,} of {made:,.0f} runs have a value" if used < made else ""


def _finding(results: Results, part: Part, found: Survey) -> str:
    name, ends = found.quantity.name, found.extremes
    if not found.known:
        return f"{name} has no value in any run."
    if found.is_flat:
        where = "in the one config that has a value" if found.known == 1 else "in every config that has a value"
        return f"{name} is {ends.show(0)} {'in every config' if found.known == part.size() else where}."
    grid = is_grid(part, found)
    shares = responses.influence(found, grid)
    factors = list(found.values) if len(shares) <= 4 else list(shares)
    low, high = (results.describe(config, factors, 4) or f"config {config}" for config in ends.ids.tolist())
    low_runs, high_runs = (_runs_behind(results, name, config) for config in ends.ids.tolist())
    finding = f"{name} goes from {ends.show(0)} (at {low}{low_runs}) to {ends.show(1)} (at {high}{high_runs})."
    if found.known < part.size():
        finding += f" It has no value in {part.size() - found.known:,} of {part.size():,} configs."
    if grid and len(shares) > 1 and found.is_whole and found.known == part.size():
        factor, share = next(iter(shares.items()))
        finding += f" {factor.name} alone accounts for {words.percent(round(share, 12))} of its variance."
    return finding


def table_of(found: list[Survey], results: Results) -> Table:
    """All the configs if they are few, or else both ends of the first reducer."""
    lead = found[0]
    ids, title = lead.kept.ids, "The numbers"
    if len(ids) > MAX_TABLE_ROWS or not lead.is_whole:
        known = lead.kept.known()
        order = known.ids[np.argsort(-known.mean, kind="stable")]
        ids = np.concatenate([order[:10], order[10:][-10:]])
        title = f"The highest and lowest by {lead.quantity.name}" + ", in a sample" * (len(known) < lead.known)
    columns = [[str(config) for config in ids]]
    columns += [[factor.show(value, 6) for value in results.file.take(factor.name, ids)] for factor in lead.values]
    for one in found:
        if one.is_whole:
            columns.append([one.kept.show(place) for place in np.searchsorted(one.kept.ids, ids).tolist()])
        else:
            columns.append([one.quantity.read(slice(config, config + 1)).show(0) for config in ids.tolist()])
    headings = ["config", *(factor.name for factor in lead.values), *(one.quantity.name for one in found)]
    return Table(title, headings, [list(row) for row in zip(*columns, strict=True)], is_folded=True)


def _evenly(count: int, most: int) -> list[int]:
    return sorted(set(np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()))


def _telling_slice(found: Survey, places: Integers, held: list[Factor]) -> Integers:
    """Of the sets of configs that agree in these factors, the one that fits best, or else that spreads furthest."""
    keys = np.array([np.zeros(len(places)), *(found.values[factor][places] for factor in held)])
    slices = np.unique(keys, axis=1, return_inverse=True)[1].reshape(-1)
    low, high = np.full(slices.max() + 1, np.inf), np.full(slices.max() + 1, -np.inf)
    np.fmin.at(low, slices, found.kept.mean[places])
    np.fmax.at(high, slices, found.kept.mean[places])
    return places[np.flatnonzero(slices == (low.argmin() if found.quantity.is_distance else (high - low).argmax()))]


def _lines(results: Results, part: Part, found: Survey) -> Lines:
    """Along the factor that matters most in a grid, and otherwise across the range of the first reducer."""
    kept, grid = found.kept, is_grid(part, found)
    ranked = list(responses.influence(found, grid))
    usable = np.flatnonzero(np.isfinite(kept.mean)) if found.known else np.arange(len(kept))
    if not len(usable):
        return Lines([])
    if grid and found.is_whole and (len(ranked) == 1 or len(usable) > MAX_LINES):
        usable = _telling_slice(found, usable, ranked[1:])
        usable = usable[np.argsort(found.values[ranked[0]][usable], kind="stable")]
        chosen = usable[_evenly(len(usable), MAX_LINES)]
        labels = [ranked[0].show(value) for value in found.values[ranked[0]][chosen]]
        colours, key_title = chart.colours_of(ranked[0], len(chosen)), ranked[0].title
        notes = [f"At {results.describe(int(kept.ids[usable[0]]), ranked[1:], 4)}"] * (len(ranked) > 1)
        levels = level_count(found, ranked[0])
        notes += [f"{len(chosen)} of {levels:,} levels"] * (len(chosen) < levels)
    else:
        chosen, colours, notes = usable, list(chart.DISTINCT), []
        if len(usable) > MAX_LINES:
            chosen = usable[np.argsort(kept.mean[usable], kind="stable")][_evenly(len(usable), 5)]
            colours, notes = chart.ordered_colours(5), [f"5 of {found.known or part.size():,} configs"]
            notes[0] += f", from low {found.quantity.name} to high" * (not found.is_flat)
        named = ranked[:3]
        labels = [" / ".join(factor.show(found.values[factor][place], 3) for factor in named) for place in chosen]
        key_title = " / ".join(factor.name for factor in named)
        if len(named) < len(ranked) or len(set(labels)) < len(labels):
            labels = [f"{kept.ids[place]}: {label}".strip(": ") for place, label in zip(chosen, labels, strict=True)]
            key_title = f"config: {key_title}".strip(": ")
    lines = [Line(int(kept.ids[p]), label, colour) for p, label, colour in zip(chosen, labels, colours, strict=False)]
    return Lines(lines, key_title, ". ".join(notes))


def _one_config(results: Results, part: Part, columns: Columns) -> list[Section]:
    config = part.spans[0].start
    names = dict.fromkeys([*filter(results.is_scalar, results.reducers), *columns.reducers])
    found = {name: of_reducer(results, name).read(slice(config, config + 1)) for name in names}
    lines = Lines([Line(config, "", chart.BLUE)])
    shown = columns.reducers if columns.are_asked else columns.reducers[:MAX_REDUCERS]
    section = Section(part.title or "Results")
    known = [f"{name} is {found[name].show(0)}" for name in shown if len(found[name].known())]
    section.findings = [words.listing(known, len(known)) + "."] * bool(known)
    if part.title and results.factors:
        section.remarks.append(f"At {results.describe(config, results.factors, 12)}.")
    section.pictures += series.over_time(results, series.alone(columns.stats), lines)
    spreads = (responses.histogram(results, name, config) for name in shown if results.replicates >= 8)
    section.pictures += filter(None, spreads)
    heading = "mean ± 95% interval" if results.replicates > 1 else "value"
    rows = [[name, value.show(0)] for name, value in found.items()]
    section.tables += [Table("Every reducer", ["reducer", heading], rows, bool(section.pictures))] * bool(rows)
    return [section, *vectors.sections(results, columns.vectors, lines)]


def _surveys(results: Results, part: Part, columns: Columns) -> list[Survey]:
    """If nothing that leads the file differs between configs, some other reducer may."""
    found = [survey(results, part.spans, of_reducer(results, name)) for name in columns.reducers]
    for name in filter(results.is_scalar, results.reducers):
        if columns.are_asked or not all(one.is_flat for one in found):
            break
        if (
            name not in columns.reducers
            and not (other := survey(results, part.spans, of_reducer(results, name))).is_flat
        ):
            found.append(other)
    return sorted(found, key=lambda one: one.is_flat)


def sections_of(results: Results, part: Part, columns: Columns) -> list[Section]:
    """One of several parts draws only its first reducer and series, unless more are asked for."""
    if part.size() == 1:
        return _one_config(results, part, columns)
    found = _surveys(results, part, columns)
    section = Section(part.title or "Results", [_finding(results, part, one) for one in found])
    for at, one in enumerate(found):
        if one.known and (columns.are_asked or not (one.is_flat or (part.title and at))):
            section.pictures += figures_of(part, one, in_full=at == 0 or columns.are_asked)
    lead = found[0] if found and found[0].known else survey(results, part.spans, replicates_used(results))
    if found and found[0].known:
        section.tables.append(table_of(found, results))
    lines = _lines(results, part, lead) if columns.stats or columns.vectors else Lines([])
    over_time = series.over_time(results, series.alone(columns.stats), lines)
    along_axes = vectors.sections(results, columns.vectors, lines)
    if part.title:
        section.pictures += over_time if columns.are_asked else over_time[:1]
        section.pictures += [picture for one in along_axes for picture in one.pictures]
        return [section]
    return [section, Section("Over time", pictures=list(over_time)), *along_axes]
