#!/usr/bin/env python3
"""Draws the pictures of docs/gallery.md again, with `drove plot`. It needs Pillow, which comes with matplotlib."""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
MODELS, IMAGES = ROOT / "jobs/examples/models", ROOT / "docs/images/gallery"
WIDEST, MOST_BYTES = 1000, 40_000


@dataclass(frozen=True)
class Picture:
    figure: str
    plot: str = ""  # options
    run: str = ""  # options for the one run that is replayed; without them the model's spec is run and plotted
    every: int = 1


PICTURES = {
    "schelling": Picture("states-type", run="--steps 21", every=7),
    "boltzmann_wealth": Picture("states-wealth", run="--steps 30 --set activation=random_picks", every=10),
    "dilemma_in_turn": Picture("states-cooperates", run="--steps 6", every=2),
    "predation": Picture("states-type", run="--steps 30", every=10),
    "flocking": Picture("states-heading-degrees", run="--steps 300", every=100),
    "sugarscape": Picture("profile-wealth-final", "--column Wealth:final"),
    "percolation": Picture("response-spans-final", "--column Spans:final"),
    "network_shapes": Picture("block-1-profile-nodes-final", "--column Nodes:final"),
    "adaptive_voter": Picture("states-opinion", "--column opinion", "--steps 90 --set num_agents=100", 30),
    "age_seir": Picture("series-infected", "--column Infected"),
    "queue": Picture("count-agents", run="--steps 60"),
    "network_outbreak": Picture("spread-recovered-final", "--column Recovered:final"),
    "spatial_dilemma": Picture(
        "states-cooperates", run="--steps 90 --set grid_width=100 --set grid_height=100", every=30
    ),
    "vicsek_3d": Picture("states-heading-degrees", run="--steps 30", every=10),
    "matching": Picture("states-blocking", "--column blocking", "--steps 6", 2),
    "households": Picture("states-health", run="--steps 30 --set num_agents=160", every=10),
}


def draw(program: Path, name: str, folder: Path) -> None:
    def drove(line: str, *paths: Path) -> None:
        subprocess.run([program, *line.split(), *paths], cwd=folder, check=True)

    picture = PICTURES[name]
    if picture.run:
        drove(f"run {picture.run} --out results.h5", MODELS / f"{name}.c")
        drove(f"replay results.h5 --every {picture.every} --out drawn.h5 --model", MODELS / f"{name}.c")
    else:
        drove("run --out drawn.h5", MODELS / f"{name}.toml")
    drove(f"plot drawn.h5 --figures . {picture.plot}")
    image = Image.open(folder / f"{picture.figure}.png").convert("RGB")
    image.thumbnail((WIDEST if image.width > WIDEST else image.width * 2 // 3, WIDEST), Image.Resampling.LANCZOS)
    target = IMAGES / f"{name}.png"
    for colours in (256, 128, 64, 32, 16):
        image.quantize(colours, Image.Quantize.FASTOCTREE).save(target, optimize=True)
        if target.stat().st_size <= MOST_BYTES:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODEL", help="all of them by default")
    parser.add_argument("--drove", type=Path, default=ROOT / "build/drove", help="the program")
    options = parser.parse_args()
    if unknown := set(options.names) - set(PICTURES):
        parser.error(f"the gallery has no {', '.join(sorted(unknown))}")
    IMAGES.mkdir(exist_ok=True)
    for name in options.names or PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            draw(options.drove.resolve(), name, Path(folder))


if __name__ == "__main__":
    main()
