"""Points as a table to read, and as CSV."""

import csv
import io
from contextlib import redirect_stdout
from dataclasses import asdict, astuple, fields
from pathlib import Path

from timing import print_table

from scaler.figures import COLUMNS, USUAL_COLUMNS, Column, Point, Spread
from scaler.plan import Layout, Trial
from scaler.trials import Reading


def names_in(record: type) -> list[str]:
    return [field.name for field in fields(record)]


def cell(point: Point, column: Column) -> str:
    spread = point.figures.get(column.name)
    if not spread:
        return "-"
    median, low, high = (format(value, column.form) for value in astuple(spread))
    return f"{median} ({low}-{high})" if column.shows_range and point.rounds > 1 else median


def as_text(points: list[Point], rounds: int) -> str:
    has_checkpoints = any(point.rounds and point.figures["checkpoints"].max for point in points)
    columns = COLUMNS if has_checkpoints else USUAL_COLUMNS
    rows = [["layout", "nodes", "runs", *(column.heading for column in columns), ""]]
    for point in points:
        labels = ["oversubscribed"] if point.oversubscribed else []
        labels += [f"{point.rounds} of {rounds} rounds"] if point.rounds < rounds else []
        what = [point.layout.name, str(point.layout.nodes), f"{point.runs:,}"]
        rows.append([*what, *(cell(point, column) for column in columns), ", ".join(labels)])
    with redirect_stdout(io.StringIO()) as text:
        print_table(rows)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def write_points(path: Path, points: list[Point]) -> None:
    figures = [column.name + end for column in COLUMNS for end in ["", "_min", "_max"]]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["kind", *names_in(Layout), "workers", "runs", "rounds", "oversubscribed", *figures])
        for point in points:
            spreads: list[Spread | None] = [point.figures.get(column.name) for column in COLUMNS]
            values = [value for spread in spreads for value in (astuple(spread) if spread else ["", "", ""])]
            what = [point.kind, *astuple(point.layout), point.layout.workers, point.runs, point.rounds]
            writer.writerow([*what, point.oversubscribed, *values])


def write_trials(path: Path, readings: dict[Trial, Reading]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*names_in(Layout), "replicates", "round", *names_in(Reading)])
        writer.writeheader()
        for trial, reading in readings.items():
            what = {**asdict(trial.layout), "replicates": trial.replicates, "round": trial.round}
            writer.writerow({**what, **asdict(reading)})
