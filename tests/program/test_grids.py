"""The grid kind, against the same rules in NumPy."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from draws import ACTIONS, CELL, INITIAL, STEP, Draws, digest_term
from harness import FULL, ROOT, drove, errors, notes, replayed, run, size


def test_gray_scott_is_the_same_scheme_in_numpy():
    results, states = replayed(f"gray_scott {size(70, 45)} --steps 400 --set feed=0.04", every=400)
    u, v = (states[field][0].astype(np.float32) for field in "uv")
    feed, kill, diffusion_u, diffusion_v, one, four = np.float32([0.04, 0.06, 0.16, 0.08, 1, 4])

    def spread(a):
        return np.roll(a, 1, 1) + np.roll(a, -1, 1) + np.roll(a, 1, 0) + np.roll(a, -1, 0) - four * a

    for _ in range(400):
        reaction = u * v * v
        u, v = (
            u + (diffusion_u * spread(u) - reaction + feed * (one - u)),
            v + (diffusion_v * spread(v) + reaction - (feed + kill) * v),
        )
    assert v.max() > 0.2
    assert (states["u"][1] == u).all()
    assert (states["v"][1] == v).all()
    assert results["Mean V:final"][0, 0] == pytest.approx(v.mean(dtype=float), rel=1e-12)


def follow_moss(seed, height, is_torus, rain_from):
    rows, columns = height.shape

    def near(plane, dx, dy):
        return np.pad(plane, 3, "wrap" if is_torus else "constant")[3 + dy : 3 + dy + rows, 3 + dx : 3 + dx + columns]

    def each(tick, stream, draw):
        return np.reshape([draw(Draws(seed, at, tick, stream + CELL)) for at in range(height.size)], height.shape)

    y, x = np.indices(height.shape)
    kind, wet = (x + 2 * y + height.astype(int)) % 251, np.zeros(height.shape)
    level = each(0, INITIAL, lambda draws: draws.integer(0, 1000))
    for tick in range(1, 8):
        far = 3 * near(level, -3, 2) + 5 * near(level, 3, -3) + near(kind, 0, 1) + near(kind * 0 + 1, 2, -1)
        level = (far + rain_from[max(start for start in rain_from if start <= tick)] + level.sum() % 7) % 1000
        wet = near(wet, 1, 0) / 2 + each(tick, STEP, lambda draws: draws.uniform(1))
        if tick == 3:
            level += each(tick, ACTIONS, lambda draws: draws.integer(0, 10))
    return level, kind, wet


@pytest.mark.parametrize("boundary", ["TORUS", "BOUNDED"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (21, 37)])
def test_wide_stencils_rasters_tables_and_last_stats_follow_the_rule(boundary, shape):
    Path("mine.c").write_text((ROOT / "tests/models/moss.c").read_text().replace("TORUS", boundary))
    height = np.random.default_rng(1).integers(0, 400, shape) / 4
    np.savetxt("height.csv", height, "%.2f", ",")
    Path("weather.csv").write_text("Tick,Rain\n5,40\n2,9\n")
    study = "--steps 7 --stats-every 5 --act stir@3 --input height=height.csv --input table=weather.csv"
    results, states = replayed(f"{'moss' if boundary == 'TORUS' else 'mine.c'} {study}")
    level, kind, wet = follow_moss(results["seed"][0, 0], height, boundary == "TORUS", {0: 2, 2: 9, 5: 40})
    for name, expected in {"level": level, "kind": kind, "wet": wet, "height": height}.items():
        assert (states[name][-1] == expected).all(), name
    assert results["Level"][0, 0, -1] == level.sum()
    cells = enumerate(zip(level.flat, kind.flat, wet.flat, height.flat, strict=True))
    digest = digest_term(1, shape[1] << 32) + sum(digest_term(3, at, *fields) for at, fields in cells)
    assert int(results["digest"][0, 0]) == digest % 2**64


def test_inputs_reach_every_rank_and_a_changed_one_is_not_resumed():
    Path("first.txt").write_text("5 6 7\n8 9 10\n")
    Path("wet.csv").write_text("0.5;0,25\n")
    study = "moss --steps 0 --reps 9 --input wet=wet.csv --input initial=first.txt"
    assert "pad = true to start the rest as 0" in errors(drove(f"plan {study}", code=2))[0]
    study += " --input wet.pad=true"
    results = run(study, ranks=3)
    assert len(np.unique(results["execution/rank"])) > 1
    assert (results["Level:final"] == 45).all()
    assert (results["Wet:final"] == 0.75).all()
    Path("wet.csv").write_text("0.5,0.25\n")
    assert "already holds" in drove(f"run {study} --out out.h5 --resume").stderr
    Path("wet.csv").write_text("0.5,0.26\n")
    assert "holds a different study" in errors(drove(f"run {study} --out out.h5 --resume", code=2))[0]
    assert "raise grid_width and grid_height" in errors(drove(f"plan {study} {size(2)}", code=2))[0]
    assert "give the same field" in errors(drove(f"plan {study} --input level=first.txt", code=2))[0]


@pytest.mark.parametrize("layout", ["--backend cpu", "--backend opencl", f"--backend opencl {size(130)}"])
def test_a_rule_fails_its_own_run_at_its_tick_and_a_refusal_is_a_note(layout):
    study = "moss --steps 9 --stats-every 2 --act sulk@1 --zip --vary fault=none,fail,overreach,fail,fail"
    results = run(f"{study} --vary fault_tick=5,5,4,0,9 {layout}", code=3)
    assert list(results["status"].flat) == [1, 3, 3, 3, 3]
    assert list(results["ticks"].flat) == [9, 5, 4, 0, 9]
    assert list(np.isfinite(results["Level"][:, 0]).sum(axis=1)) == [6, 3, 2, 0, 5]
    assert (results["digest"][1:] == 0).all()
    said = notes()
    assert said[0] == "an action at tick 1 was refused: not now"
    assert said[1] == "failed at tick 5: the moss has died"
    assert said[2].startswith("failed at tick 4: NEAR looked further")


VOTERS = """#define ABOUT "Each cell copies a neighbour, by way of local arrays"
#define BOUNDARY TORUS
#define FIELDS FIELD(int, vote, "")
#define STATS STAT(votes, "Votes", "")
#include "drove/grid.h"
RULE int clamp(int local) { return local & 3; }
RULE void initial_cell(const Params *p, Cell *cell, Run *run) { cell->vote = draw_integer(run, 0, 100); }
RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    int around[4] = {NEAR(run, vote, -1, 0), NEAR(run, vote, 1, 0), NEAR(run, vote, 0, -1), NEAR(run, vote, 0, 1)};
    around[clamp(cell->vote)] += 1;
    cell->vote = around[clamp(cell->vote / 4)];
}
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums) { sums->votes = cell->vote; }
"""


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_lanes_do_not_share_a_rules_local_array(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    Path("voters.c").write_text(VOTERS)
    results = run(f"voters.c {size(70, 9)} --steps 1", env={"DROVE_CC": compiler})
    _, states = replayed(
        f"voters.c {size(70, 9)} --steps 1 --backend {'opencl' if FULL and compiler == 'cc' else 'cpu'}"
    )
    votes = states["vote"][0]
    around = [np.roll(votes, shift, axis) for axis in (1, 0) for shift in (1, -1)]
    expected = np.choose(votes // 4 % 4, around) + (votes // 4 % 4 == votes % 4)
    assert (states["vote"][1] == expected).all()
    assert results["Votes:final"] == expected.sum()
