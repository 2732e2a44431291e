"""Ants over two trails. The world is flat and has a blocked border, so a step is an offset and needs no bounds."""

import numpy as np

from peers import rules
from peers.rules import Array, Setting


class Ants:
    def __init__(self, setting: Setting, seed: int) -> None:
        side, pitch = setting.world_side, setting.world_side + 2
        self.rng = np.random.default_rng(seed)
        self.is_open = np.pad(rules.open_cells(side), 1).ravel()
        self.ways = np.array([dx * pitch + dy for dx, dy in rules.WAYS])
        self.cuts = np.array(rules.CUTS, np.float32)[:, None]
        self.nest, self.food = ((int(share * side) + 1) * (pitch + 1) for share in (rules.NEST, rules.FOOD))
        self.trails = np.zeros(2 * self.is_open.size, np.float32)  # home, and then food
        self.cell = np.full(setting.size, self.nest)
        self.last_step: Array = np.zeros(setting.size, np.intp)
        self.is_laden = np.zeros(setting.size, bool)
        self.reward: Array = np.full(setting.size, rules.REWARD, np.float32)
        self.deliveries = 0
        self.history = [(0.0, 0, 0)]

    def follow_trail(self) -> tuple[Array, Array]:
        """The step of each ant, and the strength that it finds there."""
        count = self.cell.size
        followed = self.cell + ~self.is_laden * self.is_open.size
        best, counter = np.full(count, -1, np.float32), np.zeros(count, np.float32)
        step = np.zeros(count, np.intp)
        for offset in self.ways[self.ways != 0]:
            is_open, strength = self.is_open.take(self.cell + offset), self.trails.take(followed + offset)
            is_better = is_open & (strength > best)
            wins_tie = is_open & (strength == best) & (self.rng.random(count, np.float32) * counter < 1)
            np.putmask(step, is_better | wins_tie, offset)
            np.putmask(best, is_better, strength)
            np.putmask(counter, is_better, 2)
            counter += is_open
        return step, best

    def step(self) -> None:
        laid = self.cell + self.is_laden * self.is_open.size
        deposits = (self.trails.take(laid + self.ways[:, None]) * self.cuts).max(axis=0) + self.reward
        step, best = self.follow_trail()
        roll = self.rng.random(step.size, np.float32)
        is_lost = (best == 0) & (self.last_step != 0)
        wander = self.ways.take(self.rng.integers(9, size=step.size)) * (roll < rules.RANDOM_ACTION)
        whim = np.where(is_lost, self.last_step * (roll < rules.MOMENTUM), wander)
        self.last_step = np.where((whim != 0) & self.is_open.take(self.cell + whim), whim, step)
        self.cell += self.last_step
        has_arrived = self.cell == np.where(self.is_laden, self.nest, self.food)
        self.deliveries += int(np.count_nonzero(has_arrived & self.is_laden))
        self.is_laden ^= has_arrived
        self.reward = has_arrived * np.float32(rules.REWARD)
        np.maximum.at(self.trails, laid, deposits)
        self.trails *= np.float32(rules.EVAPORATION)
        self.trails *= self.trails >= rules.FAINTEST
        self.history.append((float(self.trails.sum()), int(np.count_nonzero(self.is_laden)), self.deliveries))

    def series(self) -> list[float]:
        return [stats[0] for stats in self.history]
