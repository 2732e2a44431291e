"""Boids on a torus. Those of one bin meet those of the 3 by 3 around it as a matrix, and its products give the sums."""

import numpy as np

from peers import rules
from peers.rules import Array, Setting


class Boids:
    def __init__(self, setting: Setting, seed: int) -> None:
        self.side = setting.world_side
        self.bins = int(self.side / rules.VISUAL_RANGE)  # along a side
        self.boids = rules.first_boids(setting, np.random.default_rng(seed)).astype(np.float32)
        self.history: list[tuple[float, ...]] = []
        self.measure()

    def sort_into_bins(self) -> list[int]:
        """Gives the start of each bin, and then the end."""
        along = np.minimum((self.boids[:, :2] * (self.bins / self.side)).astype(np.intp), self.bins - 1)
        bins = along[:, 1] * self.bins + along[:, 0]
        self.boids = self.boids[np.argsort(bins)]
        return [0, *np.bincount(bins, minlength=self.bins**2).cumsum().tolist()]

    def around(self, rows: Array, starts: list[int], column: int, row: int) -> Array:
        """The rows of a bin's 3 by 3, with those from across an edge moved beside it."""
        parts = []
        for dx, dy in rules.WAYS:
            (laps_x, x), (laps_y, y) = divmod(column + dx, self.bins), divmod(row + dy, self.bins)
            part = rows[starts[y * self.bins + x] : starts[y * self.bins + x + 1]]
            if laps_x or laps_y:
                part = part + np.array([laps_x * self.side, laps_y * self.side, 0, 0, 0], np.float32)
            parts.append(part)
        return np.concatenate(parts)

    def sense(self) -> tuple[Array, Array]:
        """Sums over others of dx, dy, vx, vy and 1, within the visual range and within the protected one."""
        starts = self.sort_into_bins()
        rows = np.column_stack([self.boids, np.ones(len(self.boids), np.float32)])
        seen, crowd = np.empty_like(rows), np.empty_like(rows)
        for at in np.flatnonzero(np.diff(starts)).tolist():
            members = slice(starts[at], starts[at + 1])
            mine, others = rows[members].copy(), self.around(rows, starts, at % self.bins, at // self.bins)
            origin = mine[0, :2].copy()  # small coordinates keep the sums precise
            mine[:, :2] -= origin
            others[:, :2] -= origin
            squared = np.square(others[:, 0].copy() - mine[:, :1])
            squared += np.square(others[:, 1].copy() - mine[:, 1:2])
            for sums, reach in [(seen, rules.VISUAL_RANGE), (crowd, rules.PROTECTED_RANGE)]:
                total = (squared < reach**2).astype(np.float32) @ others - mine
                total[:, :2] -= total[:, 4:] * mine[:, :2]
                sums[members] = total
        return seen, crowd

    def step(self) -> None:
        seen, crowd = self.sense()
        place, velocity, count = self.boids[:, :2], self.boids[:, 2:], seen[:, 4:]
        pull = rules.ALIGNMENT * (seen[:, 2:4] - count * velocity) + rules.COHESION * seen[:, :2]
        velocity += np.where(count > 0, pull / np.maximum(count, 1), 0) - rules.SEPARATION * crowd[:, :2]
        velocity[~velocity.any(axis=1), 0] = rules.MIN_SPEED
        speed = np.hypot(velocity[:, :1], velocity[:, 1:])
        velocity *= np.clip(speed, rules.MIN_SPEED, rules.MAX_SPEED) / speed
        place += velocity
        place %= self.side
        self.measure()

    def measure(self) -> None:
        vx, vy = self.boids[:, 2], self.boids[:, 3]
        self.history.append((float(np.hypot(vx, vy).mean()), vx.mean(), vy.mean(), np.hypot(vx.mean(), vy.mean())))

    def series(self) -> list[float]:
        return [stats[0] for stats in self.history]
