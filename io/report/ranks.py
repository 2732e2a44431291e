"""Each rank's use over time, from the ledger."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import Normalize

from . import chart, words
from .chart import BLUE, GREY, ORANGE, Chart
from .hdf import Floats, pieces
from .report import Section
from .responses import SHADES
from .results import Results

MAX_LANES = 8  # ranks that each get a lane and a line
MAX_BANDS = 256  # rows of the map that stands in for more
UNITS = (("h", 7200, 3600), ("min", 300, 60), ("s", 0, 1))


@dataclass(frozen=True)
class Ledger:
    """By band of neighbouring ranks, and by window. Jobs follow each other with no gap."""

    ranks: int
    ranks_per_band: int
    edges_s: Floats
    job_starts_s: Floats
    wall_s: Floats
    idle_s: Floats
    runs: Floats
    commit_s: float

    def unit(self) -> tuple[str, int]:
        return next((name, seconds) for name, least, seconds in UNITS if self.edges_s[-1] >= least)

    def busy(self) -> Floats:
        return np.clip(1 - self.idle_s / self.wall_s, 0, 1)


def read(results: Results) -> Ledger | None:
    def column(name: str, rows: slice) -> Floats:
        return np.maximum(np.nan_to_num(results.file.floats(f"execution/ledger_{name}", rows), posinf=0), 0)

    used = range(min(results.file.whole("execution/ledger_rows_used"), results.file.shape("execution/ledger_rank")[0]))
    ranks, leads = 0, np.zeros((3, 0))
    for rows in pieces(used):
        rank = column("rank", rows)
        ranks = max(ranks, int(rank.max()) + 1)
        leads = np.hstack([leads, [column(name, rows)[rank == 0] for name in ("job", "wall_ms", "commit_ms")]])
    jobs, lengths_ms, commits_ms = leads
    if not lengths_ms.sum() > 0:
        return None
    per_band = math.ceil(ranks / MAX_BANDS)
    sums, windows_before = np.zeros((3, math.ceil(ranks / per_band), len(jobs))), 0
    for rows in pieces(used):
        of_rank = column("rank", rows).astype(np.int64)
        window = windows_before + np.cumsum(of_rank == 0) - 1
        windows_before = int(window[-1]) + 1
        for total, name in zip(sums, ("wall_ms", "idle_ms", "mass"), strict=True):
            np.add.at(total.reshape(-1), of_rank // per_band * len(jobs) + window, column(name, rows))
    edges = np.append(0, np.cumsum(lengths_ms)) / 1e3
    starts = edges[1:-1][np.diff(jobs) != 0]
    return Ledger(ranks, per_band, edges, starts, sums[0] / 1e3, sums[1] / 1e3, sums[2], commits_ms.sum() / 1e3)


def _time_axis(figure: Chart, ledger: Ledger) -> Floats:
    name, seconds = ledger.unit()
    panel = figure.panels[0]
    panel.set_xlabel(f"time ({name})")
    panel.set_xlim(0, ledger.edges_s[-1] / seconds)
    for start in ledger.job_starts_s if len(ledger.job_starts_s) <= 30 else []:
        panel.axvline(start / seconds, color=GREY, linewidth=0.9, linestyle="--")
    if len(ledger.job_starts_s):
        figure.notes.append(f"{len(ledger.job_starts_s) + 1} jobs, end to end")
    return ledger.edges_s / seconds


def _use(ledger: Ledger) -> Chart:
    figure = Chart("rank-use", "Each rank's use", height=min(1.5 + 0.4 * ledger.ranks, 3.2))
    figure.caption = (
        "The share of each window, from one commit to the next, in which a rank's lanes and devices had a run."
    )
    panel, edges, busy = figure.panels[0], _time_axis(figure, ledger), ledger.busy()
    panel.grid(False)
    if ledger.ranks <= MAX_LANES:
        for rank, shares in enumerate(busy):
            floor, level = rank + 0.42, rank + 0.42 - 0.84 * np.append(shares, shares[-1])
            panel.fill_between(edges, floor, level, step="post", color=BLUE, linewidth=0)
            panel.fill_between(edges, level, rank - 0.42, step="post", color=ORANGE, linewidth=0)
        figure.keys = [(chart.patch(BLUE), "busy"), (chart.patch(ORANGE), "idle")]
    else:
        bands = np.arange(len(busy) + 1) * ledger.ranks_per_band - 0.5
        mesh = panel.pcolormesh(edges, bands, 100 * busy, cmap=SHADES, norm=Normalize(0, 100), rasterized=True)
        figure.colour_bar(mesh, "% busy")
        figure.notes += [f"A row is the mean of {ledger.ranks_per_band} ranks"] * (ledger.ranks_per_band > 1)
    chart.number_axis(panel.yaxis, is_integer=True, ticks=MAX_LANES)
    panel.set_ylim(ledger.ranks - 0.5, -0.5)
    figure.label_y("rank")
    return figure


def _progress(ledger: Ledger) -> Chart:
    figure = Chart("rank-runs", "Runs saved", height=min(1.5 + 0.4 * ledger.ranks, 3.2))
    panel, edges = figure.panels[0], _time_axis(figure, ledger)
    by_rank = 1 < ledger.ranks <= MAX_LANES
    for rank, runs in enumerate(ledger.runs if by_rank else [ledger.runs.sum(axis=0)]):
        panel.plot(edges, np.append(0, np.cumsum(runs)), color=chart.DISTINCT[rank])
        figure.keys += [(chart.swatch(chart.DISTINCT[rank]), str(rank))] * by_rank
    chart.number_axis(panel.yaxis, is_integer=True, ticks=4)
    figure.key_title = "rank"
    figure.label_y("runs")
    return figure


def section(results: Results) -> Section:
    found, ledger = Section("Ranks"), read(results)
    if not ledger:
        return found
    name, seconds = ledger.unit()
    total = ledger.edges_s[-1]
    busy = words.percent(float(np.clip(1 - ledger.idle_s.sum() / ledger.wall_s.sum(), 0, 1)))
    found.findings.append(
        f"{words.count(ledger.ranks, 'rank')} saved {words.count(int(ledger.runs.sum()), 'run')} in "
        f"{words.number(total / seconds, 3)} {name}, and had work for {busy} of that. "
        f"Commits, during which runs go on, took {words.percent(ledger.commit_s / total)}."
    )
    has_course = len(ledger.edges_s) > 2
    found.pictures += [_use(ledger)] if has_course or ledger.ranks > 1 else []
    found.pictures += [_progress(ledger)] if has_course and (ledger.ranks > 1 or len(ledger.edges_s) > 10) else []
    if dropped := results.file.whole("execution/ledger_windows_dropped"):
        found.remarks.append(f"The ledger had no room for {words.count(dropped, 'more window')}.")
    return found
