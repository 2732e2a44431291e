# mypy: allow-subclassing-any
"""Boids on a torus. Mesa's continuous space finds a boid's neighbours by measuring the distance to all others."""

import math

import numpy as np

from peers import rules
from peers.mesa_models.library import ContinuousSpace, ContinuousSpaceAgent, DataCollector, Model
from peers.rules import Array, Setting


class Boid(ContinuousSpaceAgent):
    def __init__(self, model: "Flock", position: Array, velocity: Array) -> None:
        super().__init__(model.space, model)
        self.position = position
        self.velocity = self.next_velocity = velocity

    def decide(self) -> None:
        others, distances = self.get_neighbors_in_radius(math.nextafter(rules.VISUAL_RANGE, 0))
        velocity = self.velocity.copy()
        if others:
            offsets = self.space.calculate_difference_vector(self.position, agents=others)
            velocity -= rules.SEPARATION * offsets[distances < rules.PROTECTED_RANGE].sum(axis=0)
            velocity += rules.ALIGNMENT * (np.array([other.velocity for other in others]).mean(axis=0) - self.velocity)
            velocity += rules.COHESION * offsets.mean(axis=0)
        if not velocity.any():
            velocity[0] = rules.MIN_SPEED
        speed = math.hypot(*velocity)
        self.next_velocity = velocity * (min(max(speed, rules.MIN_SPEED), rules.MAX_SPEED) / speed)

    def advance(self) -> None:
        self.velocity = self.next_velocity
        self.position = self.position + self.velocity


class Flock(Model):
    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(rng=seed)
        extent = [0, setting.world_side]
        self.space = ContinuousSpace([extent, extent], torus=True, random=self.random, n_agents=setting.size)
        for row in rules.first_boids(setting, self.rng):
            Boid(self, row[:2], row[2:])
        self.datacollector = DataCollector({name: name for name in ["speed", "vx", "vy", "drift"]})
        self.measure()

    def step(self) -> None:
        self.agents.do("decide")
        self.agents.do("advance")
        self.measure()

    def measure(self) -> None:
        velocities = np.array(self.agents.get("velocity"))
        self.speed = float(np.linalg.norm(velocities, axis=1).mean())
        self.vx, self.vy = velocities.mean(axis=0)
        self.drift = math.hypot(self.vx, self.vy)
        self.datacollector.collect(self)

    def series(self) -> list[float]:
        return list(self.datacollector.model_vars["speed"])
