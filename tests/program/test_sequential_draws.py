"""In a sequential model: that draws are uniform, whose turn comes when, and what a turn's random numbers depend on."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from harness import FULL
from sequential_models import assert_same, only_in_full, run_soundly, write_model


def is_likely(chi_square, outcomes):
    """By Wilson and Hilferty's cube root, within 4.5 standard deviations. With few outcomes, none is too even."""
    variance = 2 / (9 * (outcomes - 1))
    return abs((chi_square / (outcomes - 1)) ** (1 / 3) - 1 + variance) < 4.5 * variance**0.5


# How many outcomes each draw has in the model's scene.
OUTCOMES = {"agent": 11, "typed_agent": 5, "near": 4, "typed_near": 2, "nearest": 2, "in_cell": 3, "cell": 49}
OUTCOMES |= {"empty_cell": 43, "cell_near": 24, "corner_cell_near": 8, "empty_cell_near": 6, "linked": 6}
OUTCOMES |= {"edge_of": 6, "edge": 10, "shuffle": 24, "place": 49}
SPACES = {
    "SPACE CELLS; BOUNDARY BOUNDED": {},
    "SPACE CELLS; BOUNDARY TORUS; NEIGHBOURS 4": {"cell_near": 12, "corner_cell_near": 12, "empty_cell_near": 2},
    "SPACE HEXAGONS; BOUNDARY BOUNDED": {"cell_near": 18, "corner_cell_near": 6, "empty_cell_near": 4},
    "SPACE PLANE; BOUNDARY TORUS; IN_PLANE": {"corner_cell_near": 24},
}


@pytest.mark.parametrize("space", list(SPACES)[: 4 if FULL else 1])
def test_each_draw_is_uniform(space):
    results = run_soundly(f"{write_model('lottery', space)} --vary draw={','.join(OUTCOMES)} --steps 400 --backend cpu")
    seen = dict(zip(OUTCOMES, results["Seen:final"].flat, strict=True))
    assert seen == OUTCOMES | SPACES[space]
    chi_squares = zip(OUTCOMES, results["Chi square:final"].flat, strict=True)
    assert [(draw, value) for draw, value in chi_squares if not is_likely(value, seen[draw])] == []


def turns(options):
    return run_soundly(f"{write_model('turns')} {options} --backend cpu")


def orders(series):
    return [str(int(order)) for order in series.ravel()]


def assert_uniform(found, possible):
    counts, expected = Counter(found), len(found) / len(possible)
    assert set(counts) == set(possible)
    assert is_likely(sum((count - expected) ** 2 / expected for count in counts.values()), len(possible))


@pytest.mark.parametrize(
    ("activation", "possible"),
    [("", permutations), ("--set activation=random_picks", lambda ids: product(ids, repeat=len(ids)))],
    ids=["shuffled", "random_picks"],
)
def test_every_order_of_turns_is_as_likely_in_each_stage(activation, possible):
    results = turns(f"{activation} --warmup 1 --steps 6000")
    for stat, ids in {"Mixed": "1234", "Red": "123", "Cells": "1234", "Last": "1234"}.items():
        assert_uniform(orders(results[stat]), ["".join(order) for order in possible(ids)])
    firsts = [mixed[0] + last[0] for mixed, last in zip(orders(results["Mixed"]), orders(results["Last"]), strict=True)]
    assert_uniform(firsts, ["".join(pair) for pair in product("1234", repeat=2)])


def test_in_order_goes_by_id_and_row_by_row():
    results = turns("--set activation=in_order --warmup 1 --steps 5")
    assert [set(orders(results[stat])) for stat in ["Mixed", "Red", "Cells"]] == [{"1234"}, {"123"}, {"1234"}]


def test_the_removed_have_no_turn_and_newborns_wait_for_the_next_stage_or_a_pick():
    results = turns("--vary activation=shuffled,in_order,random_picks --set upheaval=true --steps 1 --reps 60")
    newborn_picks = 0
    for config in range(3):
        for mixed, last in zip(*(orders(results[f"{stat}:final"][config]) for stat in ["Mixed", "Last"]), strict=True):
            living = set("12345") - {str(int(mixed[0]) % 4 + 1)}
            if config < 2:
                assert (sorted(mixed), sorted(last)) == (sorted(living - {"5"}), sorted(living))
            else:
                assert len(mixed) == len(last) == 4
                assert set(mixed + last) <= living
                newborn_picks += "5" in mixed
    assert newborn_picks > 10


def test_a_turns_draws_depend_on_nobody_else():
    varied = "--vary activation=shuffled,in_order --vary num_blue=1,4 --vary noise=0,3 --vary delay=0.25,1"
    results = turns(f"{varied} --warmup 2 --steps 200 --reps 2")
    stats = ["Draw", "Again", "Later", "Cell draw", "Own event", "Shared event"]
    draws = np.stack([results[stat].reshape(16, -1) for stat in stats], axis=1)
    assert (draws == draws[0]).all()
    assert len(np.unique(draws[0])) == draws[0].size
    assert np.abs(np.corrcoef(draws[0]) - np.eye(len(stats))).max() < 0.2


@only_in_full
def test_a_device_takes_the_same_turns_and_draws():
    assert_same(f"{write_model('turns')} --vary activation=all --vary upheaval=0,1 --reps 3", "--backend opencl")
