"""The frame that every figure shares: its style, heading, legend and axes."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, to_hex
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from PIL import Image

from . import words
from .hdf import Floats
from .results import Factor

MAKER = "drove plot"  # marks a figure as one that may be replaced

# Okabe and Ito's colours, which stay apart under colour blindness, as viridis does.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
DISTINCT = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#000000", "#f0e442")
INK, GREY, PALE = "#1c2127", "#5f6b7a", "#e4e7eb"
MARKERS = "osD^vPX*"

NARROW_INCHES, WIDE_INCHES, MARGIN_INCHES, LINE_INCHES = 5.6, 11.4, 0.1, 0.175
LETTERS_PER_INCH = 14.5
PNG_DPI, FRAME_DPI = 150, 110
MAX_VECTOR_POINTS = 400

# The user's matplotlibrc is set aside, and with it any LaTeX. A dollar sign in a label stays one.
matplotlib.rcdefaults()
matplotlib.rc("text", parse_math=False, color=INK)
matplotlib.rc("font", size=9.5)
matplotlib.rc("axes", edgecolor=GREY, labelcolor=INK, titlesize=9.5, axisbelow=True, grid=True, linewidth=0.7)
matplotlib.rc("axes.spines", top=False, right=False)
matplotlib.rc("grid", color=PALE, linewidth=0.6)
matplotlib.rc("xtick", color=GREY, labelcolor=INK, labelsize=9)
matplotlib.rc("ytick", color=GREY, labelcolor=INK, labelsize=9)
matplotlib.rc("legend", frameon=False, fontsize=9, title_fontsize=9, columnspacing=1.1, handletextpad=0.5)
matplotlib.rc("svg", fonttype="none", hashsalt=MAKER)


def ordered_colours(count: int) -> list[str]:
    if count <= 2:
        return list(DISTINCT[:count])
    return [to_hex(matplotlib.colormaps["viridis"](0.85 * at / (count - 1))) for at in range(count)]


def colours_of(factor: Factor, count: int) -> list[str]:
    return list(DISTINCT[:count]) if factor.labels else ordered_colours(count)


class PlainNumbers(ticker.Formatter):
    """Ticks that need no offset or mathtext to be read."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return words.number(x, 12)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        is_linear = len(values) > 1 and min(values) <= 0 and np.allclose(np.diff(values), values[1] - values[0], atol=0)
        noise = 1e-9 * (max(values) - min(values)) if is_linear else 0
        cleaned = [0 if abs(value) < noise else value for value in values]
        labels = [words.number(value, 6) for value in cleaned]
        if max(map(abs, cleaned), default=0) >= 1e9:
            labels = [words.scientific(value, 3) for value in cleaned]
        for digits in (9, 12, 15):
            if len(set(labels)) < len(labels):
                labels = [words.number(value, digits) for value in cleaned]
        return labels


def number_axis(axis: Axis, is_integer: bool = False, ticks: int = 6) -> None:
    # It takes two marks to show a scale, but asking for them around a constant integer would give fractions.
    fewest = 1 if is_integer else 2
    axis.set_major_locator(ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=is_integer, min_n_ticks=fewest))
    axis.set_major_formatter(PlainNumbers())


def log_ticks(axis: Axis, ratio: float, ticks: int = 6) -> None:
    """For an axis that spans this ratio."""
    if ratio < 5:
        number_axis(axis, ticks=ticks)
    else:
        steps = (1, 2, 5) if 3 * math.log10(ratio) <= ticks + 1 else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=ticks + 1))
        axis.set_major_formatter(PlainNumbers())
    axis.set_minor_formatter(ticker.NullFormatter())


def make_log(panel: Axes, side: str, values: Floats, ticks: int = 6) -> None:
    (panel.set_xscale if side == "x" else panel.set_yscale)("log")
    log_ticks(panel.xaxis if side == "x" else panel.yaxis, np.nanmax(values) / np.nanmin(values), ticks)


def spans_decades(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() > 0 and 100 < known.max() / known.min() < 1e100)


def is_by_ratio(factor: Factor, values: Floats) -> bool:
    """As the spec says, or because its few levels are nearer to even that way."""
    levels = np.unique(values[np.isfinite(values)])
    if factor.labels or len(levels) < 2 or levels[0] <= 0 or not levels[-1] / levels[0] < 1e100:
        return False
    if factor.is_log or not 3 <= len(levels) <= 30 or levels[-1] < 15 * levels[0]:
        return factor.is_log
    gaps, ratios = np.diff(levels), np.diff(np.log(levels))
    return bool(2 * ratios.max() / ratios.min() < gaps.max() / gaps.min())


def label_ticks(panel: Axes, side: str, places: Floats, labels: list[str], inches: float) -> None:
    """As many of the labels as have room."""
    labels = [words.fitted(label, 18) for label in labels]
    longest = max(map(len, labels))
    is_slanted = side == "x" and len(labels) * (longest + 2) > inches * 12 and not all(map(_is_number, labels))
    room = inches * (12 / (longest + 2) if side == "x" and not is_slanted else 5)
    every = math.ceil(len(labels) / max(room, 2))
    axis = panel.xaxis if side == "x" else panel.yaxis
    axis.set_ticks(places[::every], labels[::every])
    if is_slanted:
        for text in axis.get_ticklabels():
            text.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")


def _is_number(label: str) -> bool:
    return not label.strip("0123456789.,-e")


def factor_axis(panel: Axes, side: str, factor: Factor, values: Floats, inches: float) -> None:
    axis = panel.xaxis if side == "x" else panel.yaxis
    axis.set_label_text(words.fitted(factor.title, max(int(inches * 12), 14), 2))
    ticks = int(np.clip(inches * 1.5, 3, 7))
    levels = np.unique(values)
    # The axis covers every level, whether or not it has a value yet.
    panel.update_datalim([(end, end) for end in levels[[0, -1]]], updatex=side == "x", updatey=side == "y")
    if factor.labels:
        label_ticks(panel, side, levels, [factor.show(level) for level in levels], inches)
        (panel.set_xlim if side == "x" else panel.set_ylim)(levels[0] - 0.5, levels[-1] + 0.5)
    elif is_by_ratio(factor, values):
        make_log(panel, side, values, ticks)
    else:
        ends = PlainNumbers().format_ticks(list(ticker.MaxNLocator(ticks).tick_values(levels[0], levels[-1])))
        room = int(inches * 11 / (max(map(len, ends)) + 2)) if side == "x" else ticks + 1
        number_axis(axis, factor.is_integer, max(min(ticks + 1, room), 2))
    if not factor.labels and 1 < len(levels) <= 8:
        labels = [factor.show(level, 3) for level in levels]
        labels = labels if len(set(labels)) == len(labels) else [factor.show(level, 15) for level in levels]
        places = np.log(levels) if axis.get_scale() == "log" else levels
        if np.diff(places).min() / np.ptp(places) * inches * 10 >= max(map(len, labels)) + 1:
            axis.set_ticks(levels, labels)
            axis.set_minor_locator(ticker.NullLocator())


def swatch(colour: str, marker: str = "", line: Literal["-", "--", ""] = "-") -> Line2D:
    return Line2D([], [], color=colour, marker=marker, linestyle=line, markersize=5, linewidth=2)


def patch(colour: str | tuple[float, float, float, float], alpha: float = 1) -> Line2D:
    return Line2D([], [], color=colour, marker="s", linestyle="", markersize=9, alpha=alpha, markeredgewidth=0)


class Chart:
    """The heading and the legend have a strip of their own above the panels, so they never cover the data."""

    def __init__(
        self,
        name: str,
        title: str,
        panels: int = 1,
        *,
        across: int = 0,
        height: float = 0,
        share_y: bool = False,
        caption: str = "",
    ) -> None:
        self.name, self.title, self.caption = name, title, caption
        self.notes: list[str] = []  # what a reader must know even of the figure alone
        self.keys: list[tuple[Artist, str]] = []
        self.key_title = ""
        self.across = across or (panels if panels <= 4 else 3 if panels in (5, 6, 9) else 4)
        self.is_wide = self.across > 2
        self.width = WIDE_INCHES if self.is_wide else NARROW_INCHES
        self.panel_inches = (self.width - 1) / self.across
        rows = math.ceil(panels / self.across)
        self._height = rows * (height or (3.2 if rows == 1 else 2.5))
        self._is_finished = False
        self.figure = Figure(figsize=(self.width, self._height), dpi=FRAME_DPI)
        self._canvas = FigureCanvasAgg(self.figure)
        self.panels: list[Axes] = []
        grid = self.figure.add_gridspec(rows, self.across)
        for at in range(panels):
            panel = self.figure.add_subplot(grid[at], sharey=self.panels[0] if share_y and at else None)
            number_axis(panel.xaxis, ticks=5 if panels == 1 else 3)
            number_axis(panel.yaxis)
            panel.tick_params(labelleft=not share_y or at % self.across == 0)
            self.panels.append(panel)

    def label_y(self, text: str) -> None:
        for panel in self.panels[:: self.across]:
            panel.set_ylabel(words.fitted(text, 30, 2))

    def note_sample(self, drawn: int, total: int, noun: str = "configs") -> None:
        if drawn < total:
            self.notes.append(f"A sample of {drawn:,} of {total:,} {noun}")

    def colour_bar(self, colours: ScalarMappable, label: str, is_integer: bool = False) -> None:
        bar = self.figure.colorbar(colours, ax=self.panels, aspect=25, pad=0.02, fraction=0.05)
        bar.set_label(words.fitted(label, 30, 2))
        bar.ax.spines["outline"].set_visible(False)
        low, high = colours.get_clim()
        if isinstance(colours.norm, LogNorm):
            log_ticks(bar.ax.yaxis, high / low)
        else:
            number_axis(bar.ax.yaxis, is_integer)

    def _finish(self) -> None:
        if self._is_finished:
            return
        self._is_finished = True
        letters = int((self.width - 2 * MARGIN_INCHES) * LETTERS_PER_INCH)
        title = words.fitted(self.title, int(letters * 0.72), 2)
        note = words.fitted(". ".join(self.notes), letters, 5)
        labels = [words.fitted(label, letters - 8) for _, label in self.keys]
        key_title = words.fitted(self.key_title, letters)
        is_one_row = len(key_title) + sum(len(label) + 6 for label in labels) <= letters
        across = len(labels) if is_one_row else max(letters // (max(map(len, labels), default=0) + 7), 1)
        across = min(across, len(labels))
        key_rows = math.ceil(len(labels) / across) + (bool(key_title) and not is_one_row) if labels else 0

        note_top = MARGIN_INCHES + 0.21 * (title.count("\n") + 1) + 0.03
        key_top = note_top + 0.155 * (note.count("\n") + 1) * bool(note) + 0.03
        height = key_top + 0.19 * key_rows + 0.03 + self._height
        left = MARGIN_INCHES / self.width
        self.figure.set_size_inches(self.width, height)
        self.figure.text(left, 1 - MARGIN_INCHES / height, title, size=11, weight="bold", va="top")
        self.figure.text(left, 1 - note_top / height, note, size=8.5, color=GREY, va="top")
        if labels:
            keys: list[tuple[Artist, str]] = [(swatch("none"), key_title)] if key_title and is_one_row else []
            keys += [(key, label) for (key, _), label in zip(self.keys, labels, strict=True)]
            has_lead = len(keys) > len(labels)
            across += has_lead
            keys = [key for column in range(across) for key in keys[column::across]]  # a legend fills by columns
            legend = self.figure.legend(
                [key for key, _ in keys],
                ["-"] * len(keys),
                title=None if has_lead else key_title,
                ncols=across,
                loc="upper left",
                bbox_to_anchor=(left - 0.26 * has_lead / self.width, 1 - key_top / height),
                alignment="left",
                borderpad=0,
                borderaxespad=0,
                handlelength=1.6,
            )
            # Given at once, a label that starts with an underscore would be dropped.
            for text, (_, label) in zip(legend.get_texts(), keys, strict=True):
                text.set_text(label)
        area = (left / 2, 0.04 / height, 1 - 1.5 * left, (self._height - 0.04) / height)
        self.figure.set_layout_engine(ConstrainedLayoutEngine(rect=area, wspace=0.04))

    def _settle(self) -> None:
        """Lay it out once, which is most of the cost of drawing, and keep it so."""
        self._finish()
        if isinstance(engine := self.figure.get_layout_engine(), ConstrainedLayoutEngine):
            # Panels of a fixed shape move their labels as they are fitted, and need a second pass.
            for _ in range(1 + (self.panels[0].get_aspect() != "auto")):
                engine.execute(self.figure)
            self.figure.set_layout_engine("none")

    def render(self, ending: str) -> bytes:
        self._settle()
        out = io.BytesIO()
        marks: dict[str, str | None] = {"Software": MAKER} if ending == "png" else {"Creator": MAKER, "Date": None}
        self.figure.savefig(out, format=ending, dpi=PNG_DPI, metadata=marks)
        return out.getvalue()

    def snapshot(self) -> Image.Image:
        self._settle()
        out = io.BytesIO()
        self._canvas.print_raw(out)  # type: ignore[no-untyped-call]
        image = Image.frombytes("RGBA", self._canvas.get_width_height(), out.getvalue())
        return image.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


@dataclass
class Animation:
    name: str
    title: str
    caption: str
    frames: list[Image.Image]

    def frame_ms(self) -> int:
        return min(max(5000 // len(self.frames), 100), 800)

    def as_pngs(self) -> list[bytes]:
        outs = [io.BytesIO() for _ in self.frames]
        for frame, out in zip(self.frames, outs, strict=True):
            frame.save(out, "PNG")
        return [out.getvalue() for out in outs]

    def as_gif(self) -> bytes:
        out = io.BytesIO()
        first, *rest = self.frames
        first.save(out, "GIF", save_all=True, append_images=rest, duration=self.frame_ms(), loop=0, comment=MAKER)
        return out.getvalue()
