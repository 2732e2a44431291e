"""The parameters and starts that the NumPy and the Mesa models share. They are Drove's defaults."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DENSITY = 0.3

VISUAL_RANGE, PROTECTED_RANGE = 50.0, 8.0
SEPARATION, ALIGNMENT, COHESION = 0.05, 0.05, 0.0005
MIN_SPEED, MAX_SPEED = 3.0, 15.0

CUT, REWARD, MOMENTUM, RANDOM_ACTION, EVAPORATION, FAINTEST = 0.9, 1.0, 0.8, 0.1, 0.999, 1e-14
NEST, FOOD = 0.875, 0.125  # along both sides
WAYS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]  # in the order that an ant scans them
CUTS = [CUT ** math.sqrt(2) if dx and dy else CUT for dx, dy in WAYS]


@dataclass(frozen=True)
class Setting:
    size: int  # the side of a grid, or the number of agents
    world_side: int = 0
    infection_rate: float = 0.3
    recovery_rate: float = 0.05
    initial_infected_pct: float = 0.01
    initial: str = ""  # a file to start from


def first_life(setting: Setting, rng: np.random.Generator) -> Array:
    if setting.initial:
        return np.genfromtxt(setting.initial, dtype=np.uint8, delimiter=1).astype(bool)
    return rng.random((setting.size, setting.size), np.float32) < DENSITY


def first_infected(setting: Setting, rng: np.random.Generator) -> Array:
    return rng.random((setting.size, setting.size), np.float32) < setting.initial_infected_pct


def first_boids(setting: Setting, rng: np.random.Generator) -> Array:
    """A row of x, y, vx and vy for each."""
    if setting.world_side < 2 * VISUAL_RANGE:
        raise SystemExit("the world of boids must be at least 100 wide, so that none is seen twice")
    if setting.initial:
        return np.loadtxt(setting.initial, delimiter=",", skiprows=1, ndmin=2)
    heading, speed = rng.uniform(0, 2 * np.pi, setting.size), (MIN_SPEED + MAX_SPEED) / 2
    places = rng.uniform(0, setting.world_side, (setting.size, 2))
    return np.column_stack([places, speed * np.cos(heading), speed * np.sin(heading)])


def open_cells(side: int) -> Array:
    """Where an ant may step, by x and then y."""
    is_open = np.ones((side, side), bool)
    scale = 0.407 * 200 / side
    for across, down in [(0.5, 0.725), (0.45, 0.275)]:
        x, y = np.arange(side)[:, None] - across * side, np.arange(side) - down * side
        is_open &= (scale * (x + y)) ** 2 / 36 + (scale * (x - y)) ** 2 / 1024 > 1
    return is_open
