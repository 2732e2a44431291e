"""The report of a replay file: an animation, the states at a few ticks, and how they change."""

import math
import os
from collections.abc import Iterator

import numpy as np

from . import chart, hexagons, network, series, words
from .chart import BLUE, GREY, Animation, Chart
from .estimates import drawable, scrambled
from .hdf import File, Floats
from .histograms import Histogram
from .report import Report, Section
from .scenes import CELL_COLOURS, HEADING, Scene, class_colours
from .states import Field, States, name_of, padded

MAX_FIELDS, MAX_STATS, SNAPSHOTS = 3, 8, 4  # the first two unless they are asked for


def _height(scene: Scene | Histogram, inches: float) -> float:
    return 0.75 + inches * float(np.clip(scene.aspect(), 0.25, 1.3))


def _about(field: Field) -> str:
    return f"{field.name}: {field.about.rstrip('.')}." if field.about else ""


def snapshots(scene: Scene | Histogram) -> Chart:
    count = 1 if scene.is_still() else len(scene.states.frames)
    chosen = np.unique(np.linspace(0, count - 1, SNAPSHOTS).round().astype(int)).tolist()
    inches = {1: 3.4, 2: 2.2, 3: 3.3}.get(len(chosen), 2.45)
    name = f"states-{scene.field.name}"
    figure = Chart(name, scene.title(), len(chosen), height=_height(scene, inches), share_y=True)
    figure.caption = _about(scene.field)
    figure.notes += ["It is the same in every frame"] * (count < len(scene.states.frames))
    scene.prepare(figure)
    for panel, at in zip(figure.panels, chosen, strict=True):
        scene.draw(panel, at, inches)
    return figure


def animation(scene: Scene | Histogram) -> Animation:
    states = scene.states
    figure = Chart("animation", scene.title(), height=_height(scene, 3.9))
    scene.prepare(figure)
    figure.note_sample(len(states.frames), states.total_frames, "ticks")
    frames = []
    for at in range(len(states.frames)):
        drawn = scene.draw(figure.panels[0], at, 3.9)
        frames.append(figure.snapshot())
        for artist in drawn:
            artist.remove()
    return Animation("animation", figure.title, _about(scene.field), frames)


def course(states: States, field: Field) -> Chart:
    """How many have each value over time, or else the mean and spread."""
    is_of_cells = field.frames.ndim == 3
    noun = "cells" if is_of_cells else "nodes" if states.is_network else "agents"
    rows = field.frames.reshape(len(states.ticks), -1)
    total = states.count_cells() if is_of_cells else states.agents
    is_sampled = rows.shape[1] < total if is_of_cells else states.agent_step > 1
    sizes = rows.shape[1] if is_of_cells else np.array([max(len(places), 1) for places in states.sample])
    scale = (total if is_of_cells else np.array(states.populations)) / sizes
    figure = Chart(f"course-{field.name}", f"{field.name} over time")
    panel = figure.panels[0]
    if len(field.classes):
        for value, colour in zip(field.classes, class_colours(field), strict=True):
            colour = GREY if colour == CELL_COLOURS[0] else colour
            panel.plot(states.ticks, (rows == value).sum(axis=1) * scale, color=colour)
            figure.keys.append((chart.swatch(colour), field.show(value)))
        figure.key_title = field.name
        figure.label_y(noun)
    else:
        panel.plot(states.ticks, np.nanmean(rows, axis=1), color=BLUE)
        panel.fill_between(states.ticks, *series.percentiles(rows.T, series.BAND), color=BLUE, alpha=0.22, lw=0)
        figure.keys = [(chart.swatch(BLUE), "mean"), (chart.patch(BLUE, 0.22), f"90% of the {noun}")]
        figure.label_y(field.name)
    figure.notes += [f"Estimated from {rows.shape[1]:,} of {total:,} {noun}"] * is_sampled
    figure.note_sample(len(states.frames), states.total_frames, "ticks")
    chart.number_axis(panel.xaxis, is_integer=True)
    panel.set_xlabel("tick")
    return figure


def _totals(states: States) -> Iterator[Chart]:
    """The numbers of agents and of edges, if they change."""
    frames = range(len(states.frames) if states.is_network else 0)
    for noun, counts in [("agents", states.populations), ("edges", [states.count_edges(at) for at in frames])]:
        if len(set(counts)) > 1:
            figure = Chart(f"count-{noun}", f"The number of {noun} over time", height=2.6)
            figure.panels[0].plot(states.ticks, counts, color=BLUE)
            chart.number_axis(figure.panels[0].xaxis, is_integer=True)
            chart.number_axis(figure.panels[0].yaxis, is_integer=True)
            figure.panels[0].set_xlabel("tick")
            figure.label_y(noun)
            figure.note_sample(len(states.frames), states.total_frames, "ticks")
            yield figure


def _stat(states: States, path: str) -> Chart:
    count, name = states.total_frames, name_of(path)
    step = math.ceil(count / series.MAX_TICKS)
    places = np.unique(np.append(np.arange(0, count, step), count - 1))
    figure = Chart(
        f"series-{name}", f"{name} over time", height=2.6, caption=states.file.attribute(path, "description")
    )
    ticks, values = states.file.take("tick", places), drawable(states.file.take(path, places))
    figure.panels[0].plot(ticks, values, "o-" if len(places) <= 30 else "-", color=BLUE, markersize=4)
    chart.number_axis(figure.panels[0].xaxis, is_integer=True)
    figure.panels[0].set_xlabel("tick")
    figure.label_y(name)
    figure.note_sample(len(places), count, "ticks")
    return figure


def _telling(states: States, paths: list[str]) -> list[str]:
    """Those that are not the same everywhere, or else the first. Layers that change lead, as do a member's states."""
    ranks = {}
    for path in paths if len(paths) > 1 else []:
        field = states.field(path)
        is_a_state = len(field.classes) and field.classes[0] >= 0
        if field.varies():
            ranks[path] = field.is_still() if path in states.cells else not is_a_state
    return sorted(ranks, key=ranks.__getitem__) or paths[:1]


def _places(states: States) -> Floats:
    """By x or y, frame and member. Agents that share cells are spread out in them, each always in the same way."""
    frames = range(len(states.frames))
    if not states.has_positions:
        laid = network.lay_out([(states.ids(at), states.edges(at)) for at in frames])
        return np.array([padded([places[side] for places in laid]) for side in range(2)])
    x, y = (states.field(axis).frames for axis in "xy")
    if states.space not in ("cells", "hexagons"):
        return np.array([x, y]) + 0.5 * (states.file.is_integer("x") and bool(states.cells))
    places = hexagons.centres(x, y) if states.space == "hexagons" else np.array([x, y]) + 0.5
    if (np.diff(np.sort(y * states.sides[0] + x)) == 0).any():
        angles = padded([scrambled(states.ids(at)) / 2.0**63 * np.pi for at in frames])
        places += 0.25 * np.array([np.cos(angles), np.sin(angles)])
    return places


def _member_scenes(states: States, paths: list[str], are_asked: bool) -> Iterator[Scene]:
    places = _places(states)
    underlay = next(map(states.field, _telling(states, states.cells)), None)
    fields = [states.field(path) for path in paths]
    if not are_asked and {"vx", "vy"} <= set(states.members) and not len(fields[0].classes):
        angles = np.degrees(np.arctan2(states.field("vy").frames, states.field("vx").frames))
        fields = [Field(HEADING, "the direction of vx and vy", angles, np.zeros(0))]
    for field in fields or [Field("", "", places[0] * 0, np.zeros(0))]:
        yield Scene(states, field, places, underlay)


def _scenes(states: States, asked: list[str]) -> Iterator[Scene | Histogram]:
    """One at a time, since each holds all its frames."""
    members = [path for path in states.members if path in asked]
    cells = [path for path in states.cells if name_of(path) in asked]
    is_nowhere = not states.has_positions and not states.is_network
    if not asked:
        own = ["id", *"xy" * states.has_positions, *"z" * (states.space == "volume")]
        members = _telling(states, [path for path in states.members if path not in own])
        members = members[: MAX_FIELDS if is_nowhere else 1] or ["z"] * (states.space == "volume")
        cells = _telling(states, states.cells)[:MAX_FIELDS]
    if is_nowhere:
        yield from (Histogram(states, states.field(path)) for path in members)
    elif states.agents and (members or not asked):
        yield from _member_scenes(states, members, bool(asked))
    for path in cells:
        yield Scene(states, states.field(path))


def report(file: File, asked: list[str]) -> Report:
    states = States(file)
    names = [name_of(path) for path in states.stats + states.members + states.cells]
    for name in asked:
        words.require(name, names, "field")
    section = Section("States")
    section.findings += [f"This config has {settings}."] if (settings := file.attribute("/", "settings")) else []
    has_course = states.total_frames > 2
    for scene in _scenes(states, asked):
        field = scene.field
        if not section.pictures and states.total_frames > 1:
            section.pictures.append(animation(scene))
            if has_course and field.name in names:
                is_partial = states.is_diagram or states.depth
                section.pictures.append(course(states, states.field(field.name, False) if is_partial else field))
        section.pictures.append(snapshots(scene))
    section.pictures += _totals(states) if has_course and not asked else []
    stats = [path for path in states.stats if name_of(path) in asked] if asked else states.stats[:MAX_STATS]
    section.pictures += [_stat(states, path) for path in stats]
    if not section.pictures:
        section.findings.append("This replay has no state to draw.")
    elif not has_course:
        section.remarks.append("'drove replay --every N' keeps the ticks between the first and the last.")
    if len(names) > 1:
        section.remarks.append(f"--column chooses among {words.listing(names, 40)}.")
    run = ", ".join(f"{name} {file.attribute('/', name)}" for name in ("config", "replicate"))
    kept = f"{words.count(states.total_frames, 'state')} up to tick {states.ticks[-1]:,.0f}"
    return Report(
        os.path.basename(file.path), f"A replay of {file.attribute('/', 'model')}, {run}: {kept}", [], [section]
    )
