"""What is timed: families of workloads, each at several sizes."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

Params = tuple[tuple[str, float], ...]

STATISTICS = {
    "game_of_life": "Alive",
    "sir": "Infected",
    "boids": "Average Speed",
    "ants": "Total Pheromone",
    "command": "y",
    "schelling": "Alike",
    "predation": "Sheep",
    "flocking": "Alignment",
    "queue": "Waited",
}
# The models whose agents act one at a time, or that run by events, with the parameter that a workload's size sets.
SEQUENTIAL = {"schelling": "num_agents", "predation": "num_sheep", "flocking": "num_agents", "queue": "servers"}
# Stats that are checked as well. Too many runs end with nobody unhappy for the mean of Unhappy to be near normal.
OTHER_STATISTICS = {"predation": ["Wolves", "Grass"], "queue": ["Wait"]}
# The trivial program of the model `command`. It is given the run's number, and prints that as CSV.
COMMAND = ["printf", "y\\n%s\\n"]


@dataclass(frozen=True)
class Workload:
    model: str
    size: int  # the side of a grid, or the number of agents, sheep or servers
    steps: int
    world_side: int = 0  # for agents
    params: Params = ()  # those that are not at their defaults
    is_batch: bool = False  # many trivial runs on all cores, and not runs on one
    initial: Path | None = None

    @property
    def is_sequential(self) -> bool:
        return self.model in SEQUENTIAL

    @property
    def settings(self) -> dict[str, float]:
        """Its size and parameters, by Drove's names."""
        if not (self.world_side or self.is_sequential):
            return {"grid_width": self.size, "grid_height": self.size, **dict(self.params)}
        world = {"world_width": self.world_side, "world_height": self.world_side} if self.world_side else {}
        return {SEQUENTIAL.get(self.model, "num_agents"): self.size, **world, **dict(self.params)}

    @property
    def unit(self) -> str:
        """What its rate counts. The number of animals changes, so their updates are not known."""
        if self.is_batch or self.model == "predation":
            return "runs"
        return "events" if self.model == "queue" else "updates"

    @property
    def members(self) -> int:
        if self.model == "queue":  # the events that a tick has on average
            return round(2 * dict(self.params)["arrival_rate"])
        return self.size if self.world_side else self.size**2

    @property
    def updates(self) -> int:
        return self.members * max(self.steps, 1)

    def resized(self, size: int) -> "Workload":
        """Agents keep their density."""
        return replace(self, size=size, world_side=round(self.world_side * math.sqrt(size / self.size)))

    def __str__(self) -> str:
        if self.model == "command":
            return COMMAND[0]
        if self.model == "queue":
            return f"M/M/{self.size}, {self.steps:,} ticks"
        extent = f"{self.size:,} in {self.world_side}²" if self.world_side else f"{self.size}²"
        return f"{extent}, {self.steps:,} ticks"


@dataclass(frozen=True)
class Family:
    work: Workload
    sizes: tuple[int, ...]
    allowed: range
    infected: tuple[float, float] | None = None  # the least and most of the grid, at the last tick


@dataclass(frozen=True)
class Case:
    family: str
    work: Workload

    def fault_in(self, statistic: float) -> str:
        """Says so if an epidemic did not take the course that its family is named for."""
        bounds, share = FAMILIES[self.family].infected, statistic / self.work.members
        if bounds is None or bounds[0] <= share <= bounds[1]:
            return ""
        return f"{share:.1%} of the grid ends infected, and not {bounds[0]:.0%} to {bounds[1]:.0%}"

    def __str__(self) -> str:
        return f"{self.family}, {self.work}"


SIDES, COUNTS = (64, 1024, 4096), (10**3, 10**4, 10**5, 10**6)
ANY_SIDE, ANY_COUNT = range(32, 16385), range(500, 10**7 + 1)
SLOW_EPIDEMIC = (("infection_rate", 0.01), ("recovery_rate", 0.001))
MANY_SEEDS = (("initial_infected_pct", 0.1),)
# The large cases of ABMFrameworksComparison.
SCHELLING = Workload("schelling", 8000, 20, 100, (("reach", 2), ("min_alike", 8)))
FAST_BREEDING = (("sheep_breeding", 0.4), ("wolf_breeding", 0.2), ("regrowth_time", 10))
PREDATION = Workload("predation", 1000, 100, 100, (("num_wolves", 500), *FAST_BREEDING))
FLOCKING = Workload("flocking", 400, 100, 150, (("vision", 15),))
QUEUE = Workload("queue", 3, 100_000, params=(("arrival_rate", 2), ("service_rate", 1)))

FAMILIES = {
    "life": Family(Workload("game_of_life", 1024, 200), SIDES, ANY_SIDE),
    "sir": Family(Workload("sir", 1024, 200), SIDES, ANY_SIDE, infected=(0, 0.01)),
    "sir-alive": Family(Workload("sir", 1024, 200, params=SLOW_EPIDEMIC), SIDES, ANY_SIDE, infected=(0.1, 1)),
    "boids": Family(Workload("boids", 10_000, 10, 450), COUNTS, ANY_COUNT),
    "ants": Family(Workload("ants", 2000, 100, 200), COUNTS, ANY_COUNT),
    "ants-long": Family(Workload("ants", 2000, 2000, 200), (2000,), ANY_COUNT),
    "schelling": Family(SCHELLING, (8000,), ANY_COUNT),
    "schelling-scaling": Family(replace(SCHELLING, steps=5), (10**4, 10**6), ANY_COUNT),
    "predation": Family(PREDATION, (1000,), range(1000, 1001)),
    "flocking": Family(FLOCKING, (400,), range(100, 10**7 + 1)),
    "flocking-scaling": Family(replace(FLOCKING, steps=3), (10**4, 10**6), ANY_COUNT),
    "queue": Family(QUEUE, (3,), range(3, 1001)),
    "tiny": Family(Workload("sir", 8, 5, params=MANY_SEEDS, is_batch=True), (8,), range(3, 65)),
    "command": Family(Workload("command", 1, 0, is_batch=True), (1,), range(1, 2)),
}
GROUPS = {"all": list(FAMILIES), "reference": ["life:64,1024", "sir:64,1024", "boids:10000", "ants-long"]}


def cases_named(names: list[str]) -> list[Case]:
    """From names such as `all`, `sir` or `sir:64,1024`. Within a family, smaller sizes come first."""
    chosen: dict[str, set[int]] = {}
    for name in [member for given in names for member in GROUPS.get(given, [given])]:
        family, colon, listed = name.partition(":")
        if family not in FAMILIES:
            raise ValueError(f"there is no case '{name}': choose from {', '.join([*GROUPS, *FAMILIES])}")
        allowed, sizes = FAMILIES[family].allowed, listed.split(",")
        if colon and not all(size.isdecimal() and int(size) in allowed for size in sizes):
            raise ValueError(f"the sizes in '{name}' must be whole numbers from {allowed[0]} to {allowed[-1]}")
        chosen.setdefault(family, set()).update(map(int, sizes) if colon else FAMILIES[family].sizes)
    return [Case(name, FAMILIES[name].work.resized(size)) for name, sizes in chosen.items() for size in sorted(sizes)]
