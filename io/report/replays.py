"""The report of a replay file: an animation, the states at a few ticks, and how they change."""

import math
import os
from collections.abc import Iterator

import numpy as np

from . import chart, network, series, words
from .chart import BLUE, GREY, Animation, Chart
from .estimates import drawable
from .hdf import File
from .report import Report, Section
from .scenes import CELL_COLOURS, HEADING, Scene, class_colours
from .states import Field, States

MAX_FIELDS, MAX_STATS, SNAPSHOTS = 3, 8, 4  # the first two unless they are asked for


def _height(scene: Scene, inches: float) -> float:
    return 0.75 + inches * float(np.clip(scene.aspect(), 0.25, 1.3))


def _title(scene: Scene) -> str:
    drawn = "Cells" if scene.places is None else "Nodes" if scene.states.is_network else "Agents"
    return f"{drawn} by {scene.field.name}".removesuffix(" by ")


def _about(field: Field) -> str:
    return f"{field.name}: {field.about.rstrip('.')}." if field.about else ""


def snapshots(scene: Scene) -> Chart:
    count = 1 if scene.places is None and scene.field.is_still() else len(scene.states.frames)
    chosen = np.unique(np.linspace(0, count - 1, SNAPSHOTS).round().astype(int)).tolist()
    inches = {1: 3.4, 2: 2.2, 3: 3.3}.get(len(chosen), 2.45)
    name = f"states-{scene.field.name}"
    figure = Chart(name, _title(scene), len(chosen), height=_height(scene, inches), share_y=True)
    figure.caption = _about(scene.field)
    figure.notes += ["It is the same in every frame"] * (count < len(scene.states.frames))
    scene.prepare(figure)
    for panel, at in zip(figure.panels, chosen, strict=True):
        scene.draw(panel, at, inches)
    return figure


def animation(scene: Scene) -> Animation:
    states = scene.states
    figure = Chart("animation", _title(scene), height=_height(scene, 3.9))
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
    total = states.width * states.height if is_of_cells else states.agents
    figure = Chart(f"course-{field.name}", f"{field.name} over time")
    panel = figure.panels[0]
    if len(field.classes):
        for value, colour in zip(field.classes, class_colours(field), strict=True):
            colour = GREY if colour == CELL_COLOURS[0] else colour
            panel.plot(states.ticks, (rows == value).sum(axis=1) * (total / rows.shape[1]), color=colour)
            figure.keys.append((chart.swatch(colour), field.show(value)))
        figure.key_title = field.name
        figure.label_y(noun)
    else:
        panel.plot(states.ticks, np.nanmean(rows, axis=1), color=BLUE)
        panel.fill_between(states.ticks, *series.percentiles(rows.T, series.BAND), color=BLUE, alpha=0.22, lw=0)
        figure.keys = [(chart.swatch(BLUE), "mean"), (chart.patch(BLUE, 0.22), f"90% of the {noun}")]
        figure.label_y(field.name)
    figure.notes += [f"Estimated from {rows.shape[1]:,} of {total:,} {noun}"] * (rows.shape[1] < total)
    figure.note_sample(len(states.frames), states.total_frames, "ticks")
    chart.number_axis(panel.xaxis, is_integer=True)
    panel.set_xlabel("tick")
    return figure


def _stat(states: States, name: str) -> Chart:
    count = states.total_frames
    step = math.ceil(count / series.MAX_TICKS)
    places = np.unique(np.append(np.arange(0, count, step), count - 1))
    figure = Chart(
        f"series-{name}", f"{name} over time", height=2.6, caption=states.file.attribute(name, "description")
    )
    ticks, values = states.file.take("tick", places), drawable(states.file.take(name, places))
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


def _member_scenes(states: States, paths: list[str], are_asked: bool) -> Iterator[Scene]:
    if "x" in states.members and "y" in states.members:
        places = np.array([states.field(axis).frames for axis in "xy"])
        places += 0.5 * (states.file.is_integer("x") and bool(states.cells))
    else:
        still = network.lay_out(len(states.nodes), states.edges(len(states.frames) - 1))
        places = np.repeat(still[:, None], len(states.frames), axis=1)
    underlay = next(map(states.field, _telling(states, states.cells)), None)
    fields = [states.field(path) for path in paths]
    if not are_asked and {"vx", "vy"} <= set(states.members) and not len(fields[0].classes):
        angles = np.degrees(np.arctan2(states.field("vy").frames, states.field("vx").frames))
        fields = [Field(HEADING, "the direction of vx and vy", angles, np.zeros(0))]
    for field in fields or [Field("", "", places[0] * 0, np.zeros(0))]:
        yield Scene(states, field, places, underlay)


def _scenes(states: States, asked: list[str]) -> Iterator[Scene]:
    """One at a time, since each holds all its frames."""
    members = [path for path in states.members if path in asked]
    cells = [path for path in states.cells if path.removeprefix("layers/") in asked]
    if not asked:
        members = _telling(states, [path for path in states.members if path not in ("x", "y", "id")])[:1]
        cells = _telling(states, states.cells)[:MAX_FIELDS]
    if states.agents and (members or not asked):
        yield from _member_scenes(states, members, bool(asked))
    for path in cells:
        yield Scene(states, states.field(path))


def report(file: File, asked: list[str]) -> Report:
    states = States(file)
    names = states.stats + states.members + [path.removeprefix("layers/") for path in states.cells]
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
                section.pictures.append(course(states, states.field(field.name, False) if states.is_network else field))
        section.pictures.append(snapshots(scene))
    stats = [name for name in states.stats if name in asked] if asked else states.stats[:MAX_STATS]
    section.pictures += [_stat(states, name) for name in stats]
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
