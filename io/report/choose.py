"""The report of a results file: which columns lead it, and which sections it has."""

import os

import numpy as np

from . import chart, differences, failures, fit, passage, ranks, searches, sensitivity, sweeps, vectors, words
from .estimates import replicates_used, survey
from .report import Report, Section, Table
from .results import NON_FINITE, NOT_NEEDED, NOT_OK, OK, PENDING, Results
from .series import MAX_RUNS, Line, Lines
from .sweeps import MAX_REDUCERS, MAX_STATS, Columns, Part

# Where a study names the reducers that it is about.
STUDIED = ("search/objective_column", "search/x_column", "search/y_column", "adaptive/column")


def _largest_element(results: Results, reducer: str) -> str:
    """Going by the first runs of the first config that the file holds."""
    config = results.own_configs[0].start if results.own_configs else 0
    sizes = np.nan_to_num(np.abs(results.file.floats(reducer, config, slice(0, MAX_RUNS)))).sum(axis=0)
    return results.elements(reducer)[int(sizes.argmax())]


def _columns(results: Results, reducers: list[str], stats: list[str], are_asked: bool) -> Columns:
    """Configs are compared by single numbers, so where there are none, one element stands for its vector."""
    whole = [name for name in reducers + stats if name in results.vectors]
    numbers = [name for name in reducers if name not in whole]
    numbers = numbers or [_largest_element(results, name) for name in reducers[:1]]
    return Columns(numbers, [stat for stat in stats if stat in results.series], are_asked, whole)


def choose_columns(results: Results, asked: list[str]) -> Columns:
    """A reducer brings its stat's series. A stat brings a reducer only if none is named."""
    of_vectors = [name for name in results.vectors if ":" in name]
    known = [*filter(results.is_scalar, results.reducers), *of_vectors]
    asked = [results.spelled(name) for name in asked]
    whole = [*known, *results.vectors, *map(results.stat_of, of_vectors)]
    choices = list(dict.fromkeys(whole + results.reducers + results.stats()))
    for name in asked:
        words.require(name, choices, "reducer or stat")
    if asked:
        reducers = [name for name in asked if name in results.reducers or name in of_vectors]
        stats = list(dict.fromkeys(results.stat_of(name) if name in reducers else name for name in asked))
        for stat in [] if reducers else stats:
            mine = [name for name in of_vectors + results.reducers if results.stat_of(name) == stat]
            reducers += [name for name in results.featured if name in mine] or mine[:1]
        return _columns(results, reducers, stats, True)
    file = results.file
    leading = [file.text(path).removesuffix(":difference") for path in STUDIED if file.has(path)]
    leading += ["distance"] * file.has("observed")
    reducers = [name for name in leading if name in results.reducers] + (results.featured or known)
    reducers = list(dict.fromkeys(reducers))[:MAX_REDUCERS]
    series = [*filter(results.is_scalar, results.series), *(name for name in results.vectors if name not in of_vectors)]
    stats = list(dict.fromkeys([*file.datasets("observed"), *map(results.stat_of, reducers), *series]))
    stats = [stat for stat in stats if stat in results.series or stat in results.vectors]
    return _columns(results, reducers, stats[:MAX_STATS], False)


def _warnings(results: Results) -> list[str]:
    counts, found = results.statuses, []
    needed, bad = int(counts.sum() - counts[NOT_NEEDED]), int(counts[NOT_OK.start : NOT_OK.stop].sum())
    if results.shards > 1:
        found.append(f"This is shard {results.shard} of {results.shards}. 'drove merge' joins the shards of a study.")
    if counts[PENDING]:
        found.append(
            f"Unfinished: {counts[PENDING]:,} of {words.count(needed, 'run')} are pending, and are left out. "
            "'drove run --resume' carries on."
        )
    if bad:
        found.append(
            f"{bad:,} of {words.count(needed, 'run')} are not ok, and the results leave out "
            f"{'what they lack' if counts[NON_FINITE] else 'those runs'}. See Failures."
        )
    return found


def _replicates(results: Results, parts: list[Part]) -> Section:
    spared, most = int(results.statuses[NOT_NEEDED]), int(results.statuses.sum())
    column = results.file.text("adaptive/column")
    section = Section(
        "Replicates", [f"Judged by {column}, {spared:,} of at most {words.count(most, 'run')} were not needed."]
    )
    for part in parts:
        used = survey(results, part.spans, replicates_used(results))
        for figure in [] if used.is_flat else sweeps.figures_of(part, used, in_full=False):
            figure.name = "replicates"
            figure.notes[:0] = [part.title] * bool(part.title)
            section.pictures.append(figure)
    return section


def _study(results: Results) -> Section:
    file, section = results.file, Section("The study")
    if len(names := [*filter(results.is_scalar, results.reducers + results.series), *results.vectors]) > 1:
        section.remarks.append(f"--column chooses among {words.listing(names, 40)}.")
    if not results.series:
        section.remarks.append("The file keeps no series.")
    rows = [
        [one.name, "by config" if file.shape(one.name) else one.show(file.number(one.name), 15), one.about]
        for one in results.parameters
    ]
    section.tables += [Table("Parameters", ["name", "value", "meaning"], rows, is_folded=True)] * bool(rows)
    facts = ["started", "version", "hosts", "devices", "command"]
    jobs = range(min(file.whole("provenance/job_count"), file.shape("provenance/started")[0]))
    rows = [[file.text(f"provenance/{fact}", job) for fact in facts] for job in jobs]
    section.tables += [Table("Jobs", facts, rows, is_folded=True)] * bool(rows)
    spec, most = results.spec.text, 100_000
    section.listings["Spec"] = spec[:most] + "\n… and more, in provenance/spec" * (len(spec) > most)
    return section


def _search(results: Results, columns: Columns) -> list[Section]:
    """The fit stands beside the answer."""
    sections, fitted = searches.sections(results, columns), fit.section(results, columns)
    sections[0].findings += fitted.findings
    sections[0].pictures[1:1] = fitted.pictures
    sections[0].remarks += fitted.remarks
    best = [Line(config, "", chart.BLUE) for config in searches.best_runs(results)][:1] if columns.vectors else []
    return sections + vectors.sections(results, columns.vectors, Lines(best, note="The best config"))


def _sweep(results: Results, parts: list[Part], columns: Columns) -> list[Section]:
    sections = [sensitivity.section(results, columns), fit.section(results, columns)]
    for part in parts:
        made = sweeps.sections_of(results, part, columns)
        for picture in made[0].pictures if len(parts) > 1 else []:
            picture.name = f"{part.title.partition(' (')[0]}-{picture.name}"
        sections += made
    if results.file.has("adaptive/column"):
        sections.insert(3 if len(parts) == 1 else len(sections), _replicates(results, parts))
    return [differences.section(results, parts, columns), *sections, passage.section(results, parts, columns)]


def report(results: Results, asked: list[str]) -> Report:
    columns, warnings = choose_columns(results, asked), _warnings(results)
    parts = [searches.proposed(results)] if results.is_search else sweeps.parts_of(results)
    sections = []
    if results.statuses[OK:NOT_NEEDED].any():
        sections = _search(results, columns) if results.is_search else _sweep(results, parts, columns)
    trouble = failures.section(results, parts)
    sections.insert(len(sections) if results.statuses[OK] else 0, trouble)
    sections += [ranks.section(results), _study(results)]
    size = f"{words.count(results.configs, 'config')} × {words.count(results.replicates, 'replicate')}"  # noqa: RUF001
    subtitle = f"{results.model}, {size}: {words.count(int(results.statuses[OK]), 'run')} ok"
    return Report(os.path.basename(results.file.path), subtitle, warnings, sections)
