"""Agents in a box and grids with slices, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from draws import CELL, Draws, stage_stream
from harness import ROOT, drove, full_only, replayed, world
from reports import Drawn
from sequential_models import write_model

VICSEK = ROOT / "jobs/examples/models/vicsek_3d.c"


@pytest.mark.parametrize(("count", "sides"), [(900, (7, 5, 9)), (60, (1.5, 9, 2.5)), (700, (12, 3, 1))])
def test_agents_sense_just_those_within_the_radius_of_a_periodic_box(count, sides):
    """Without noise, a direction is the mean of those nearby."""
    _, states = replayed(f"{VICSEK} {world(count, *sides[:2])} --set world_depth={sides[2]} --set noise=0 --steps 1")
    places, ways = (np.stack([states[f"{v}{axis}"] for axis in "xyz"], axis=-1) for v in ("", "v"))
    apart = abs(places[0][:, None] - places[0])
    distances = np.linalg.norm(np.minimum(apart, sides - apart), axis=2)
    is_clear = (abs(distances - 1) > 1e-5).all(axis=1)
    sums = (distances < 1) @ ways[0]
    assert np.allclose(ways[1][is_clear], (sums / np.linalg.norm(sums, axis=1)[:, None])[is_clear], atol=1e-4)
    assert is_clear.mean() > 0.99
    assert np.allclose(places[1], (places[0] + 0.5 * ways[1]) % sides, atol=1e-5)


def test_a_listed_z_must_be_inside_the_box():
    Path("agents.csv").write_text("x,y,z,vx\n1,1,1,1\n1,1,8,1\n")
    Path("box.toml").write_text(f'model = "{VICSEK}"\n[inputs]\ninitial = "agents.csv"\n')
    assert "z = 8, which must be at least 0 and below world_depth" in drove("plan box.toml", code=2).stderr


def near(values, dx, dy, dz, is_torus):
    padded = np.pad(values, 2, "wrap" if is_torus else "constant")
    return np.roll(padded, (-dz, -dy, -dx), (0, 1, 2))[2:-2, 2:-2, 2:-2]


def sizes(width, height, depth):
    return f"--set grid_width={width} --set grid_height={height} --set grid_depth={depth}"


@pytest.mark.parametrize("sides", [(19, 4, 3), (2, 1, 5), (3, 6, 1)])
@pytest.mark.parametrize(
    ("boundary", "reach"), [("TORUS", 2), ("BOUNDED", 2), pytest.param("TORUS", 1, marks=full_only)]
)
def test_cells_look_across_slices(boundary, reach, sides):
    is_built_in = (boundary, reach) == ("TORUS", 2)
    model = "crystal" if is_built_in else write_model("crystal", f"BOUNDARY {boundary}; REACH {reach}")
    results, states = replayed(f"{model} {sizes(*sides)} --steps 3 --act lift@1")
    z, y, x = np.indices(sides[::-1])
    values, is_torus = x + 10 * y + 100 * z, boundary == "TORUS"
    offsets = [(1, 0, -reach), (-reach, reach, 1), (0, -1, 0)]
    for tick in range(1, 4):
        for turn in range(2):
            around = sum((at + 1) * near(values, *offset, is_torus) for at, offset in enumerate(offsets))
            values = (values + around + near(0 * values + 1, -1, 1, reach, is_torus) + turn) % 10007
        draws = [Draws(results["seed"].item(), cell, tick, stage_stream(2) + CELL) for cell in range(values.size)]
        values += np.reshape([each.integer(0, 256) for each in draws], values.shape) + z * (tick == 1)
        assert np.array_equal(states["value"][tick], values)
    assert results["Total:final"].item() == values.sum()


def test_a_raster_has_the_slices_one_below_another():
    values = np.arange(24).reshape(2, 3, 4) * 3 + 5
    np.savetxt("values.csv", values.reshape(6, 4), "%d", ",")
    spec = 'model = "crystal"\nrun.steps = 1\ninputs.value = "values.csv"\n[set]\ngrid_width = 4\ngrid_height = 3\n'
    Path("block.toml").write_text(spec + "grid_depth = 2\n")
    assert np.array_equal(replayed("block.toml")[1]["value"][0], values)
    Path("block.toml").write_text(spec + "grid_depth = 3\n")
    assert "4 by 6 cells, which does not fill a grid of 4 by 9" in drove("plan block.toml", code=2).stderr


def test_a_picture_shows_the_middle_slice_and_its_course_is_of_all():
    values = replayed(f"crystal {sizes(4, 3, 5)} --steps 3")[1]["value"]
    drawn = Drawn("states.h5", "value")
    assert np.array_equal(drawn.image("states-value", 3), values[3, 2])
    assert "The slice at z = 2" in drawn.notes("states-value")
    assert np.allclose(drawn.line("course-value")[1], values.mean(axis=(1, 2, 3)))


def test_a_grid_whose_cells_cannot_be_numbered_is_refused():
    assert "too large" in drove(f"plan crystal {sizes(2000, 2000, 2000)}", code=2).stderr
