"""A chain-binomial epidemic, as a plain function that knows nothing of Drove."""

import random


def simulate(rate: float = 0.3, size: int = 500, *, seed: int, steps: int) -> dict[str, list[int] | int]:
    generator = random.Random(seed)
    susceptible, infected = size - 5, 5
    cases = [infected]
    for _ in range(steps):
        risk = 1 - (1 - rate / size) ** infected
        new = sum(generator.random() < risk for _ in range(susceptible))
        recovered = sum(generator.random() < 0.1 for _ in range(infected))
        susceptible, infected = susceptible - new, infected + new - recovered
        cases.append(infected)
    return {"Cases": cases, "Total": size - susceptible}
