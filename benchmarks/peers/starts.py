"""Seeded starts that several contenders can be given."""

import math
import random
from pathlib import Path

# A random byte becomes a living cell with the chance 77/256, which is the nearest to Life's default density of 0.3.
CELL_OF_BYTE = b"1" * 77 + b"0" * 179


def soup(side: int, seed: int) -> list[bytes]:
    """Rows of the digits 0 and 1."""
    draws = random.Random(seed)
    return [draws.randbytes(side).translate(CELL_OF_BYTE) for _ in range(side)]


def write_soup(path: Path, side: int) -> None:
    path.write_bytes(b"\n".join(soup(side, 0)) + b"\n")


def write_flock(path: Path, count: int, side: int) -> None:
    """Its speeds run from below the least that is allowed to above the most."""
    draws = random.Random(0)
    rows = ["x,y,vx,vy"]
    for _ in range(count):
        speed, heading = draws.uniform(1, 20), draws.uniform(0, math.tau)
        boid = [draws.uniform(0, side), draws.uniform(0, side), speed * math.cos(heading), speed * math.sin(heading)]
        rows.append(",".join(f"{value:.4f}" for value in boid))
    path.write_text("\n".join(rows) + "\n")
