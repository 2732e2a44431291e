# mypy: allow-subclassing-any
"""Birds on a torus, one at a time. Mesa's continuous space measures the distance from a bird to all the others."""

import math

import numpy as np

from peers.mesa_models.library import ContinuousSpace, ContinuousSpaceAgent, Model
from peers.rules import Array


class Bird(ContinuousSpaceAgent):
    def __init__(self, model: "Flocking", position: Array, angle: float) -> None:
        super().__init__(model.space, model)
        self.position = position
        self.heading = np.array([math.cos(angle), math.sin(angle)])

    def step(self) -> None:
        flock = self.model
        others, distances = self.get_neighbors_in_radius(flock.vision)
        if others:
            offsets = self.space.calculate_difference_vector(self.position, agents=others)
            steering = flock.cohere * offsets.sum(axis=0)
            steering -= flock.separate * offsets[distances < flock.separation].sum(axis=0)
            steering += flock.match * np.array([other.heading for other in others]).sum(axis=0)
            velocity = self.heading + steering / len(others)
            if length := math.hypot(*velocity):
                self.heading = velocity / length
        self.position = self.position + flock.speed * self.heading


class Flocking(Model):
    def __init__(
        self,
        seed: int,
        world_width: float = 100,
        world_height: float = 100,
        num_agents: int = 200,
        vision: float = 5,
        speed: float = 1,
        cohere: float = 0.03,
        separation: float = 1,
        separate: float = 0.015,
        match: float = 0.05,
    ) -> None:
        super().__init__(rng=seed)
        self.vision, self.speed, self.separation = vision, speed, separation
        self.cohere, self.separate, self.match = cohere, separate, match
        extent = [[0, world_width], [0, world_height]]
        self.space = ContinuousSpace(extent, torus=True, random=self.random, n_agents=num_agents)
        for position in self.rng.random((num_agents, 2)) * (world_width, world_height):
            Bird(self, position, self.random.uniform(0, math.tau))

    def step(self) -> None:
        self.agents.shuffle_do("step")

    def measure(self) -> dict[str, float]:
        return {"Alignment": math.hypot(*np.array(self.agents.get("heading")).mean(axis=0))}
