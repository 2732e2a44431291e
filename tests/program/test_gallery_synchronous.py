"""The gallery's synchronous models give their known results. test_gallery.py says how means are compared."""

import math

import numpy as np
from harness import DROVE, drove, read
from test_gallery import MORE, assert_mean_is, error_of, study


def around(values):
    return np.array([np.roll(values, (dy, dx), (0, 1)) for dy in (0, -1, 1) for dx in (0, -1, 1)])


def test_cooperators_settle_at_the_share_that_nowak_and_may_found():
    """Their 0.318 is itself approximate, so 0.003 is allowed. A step has no draws, so NumPy can follow a run."""
    shares = study("spatial_dilemma", f"--warmup 200 --steps 100 --reps {8 * MORE}")["Cooperators:mean"][0]
    assert_mean_is(shares, 0.318, allowance=0.003)
    drove("replay out.h5 --config 0 --replicate 0 --every 30 --trust --out states.h5", program=DROVE)
    cooperates, expected = read("states.h5")["cooperates"][:2]
    for _ in range(30):
        scores = around(cooperates).sum(axis=0) * np.where(cooperates, 1, 1.85)
        cooperates = np.take_along_axis(around(cooperates), around(scores).argmax(axis=0)[None], 0)[0]
    assert (cooperates == expected).all()


def test_particles_align_without_noise_and_are_independent_with_full_noise():
    """The mean length of the sum of N unit vectors in three dimensions is sqrt(8 N / (3 pi)), or 0.92 sqrt(N)."""
    box = " ".join(f"--set world_{side}=5" for side in ("width", "height", "depth"))
    found = study(
        "vicsek_3d", f"{box} --set num_agents=300 --vary noise=0,1 --warmup 100 --steps 100 --reps {6 * MORE}"
    )
    assert (found["Order:final"][0] > 0.999).all()
    assert_mean_is(found["Order:mean"][1], math.sqrt(8 / (3 * math.pi * 300)))


def deferred_acceptance(distances):
    """One proposal at a time. Any order gives the same matching, which is the best stable one for every proposer."""
    everyone = range(len(distances))
    left = {me: sorted(everyone[1::2], key=distances[me].__getitem__) for me in everyone[::2]}
    free, held = list(left), {}
    while free:
        me = free.pop()
        her = left[me].pop(0)
        held[her], *rejected = sorted([me, held[her]] if her in held else [me], key=distances[her].__getitem__)
        free += rejected
    return held


def test_proposals_end_in_the_stable_matching_that_is_best_for_proposers():
    found = study("matching", f"--set num_agents=60 --steps 1000 --stop 'Single <= 0' --reps {5 * MORE}")
    assert (found["Blocking:max"] == 30 * 30).all()
    assert not found["Blocking:final"].any()
    assert not found["Single:final"].any()
    drove("replay out.h5 --config 0 --replicate 0 --trust --out states.h5", program=DROVE)
    end = {name: values[-1] for name, values in read("states.h5").items()}
    distances = np.hypot(end["x"] - end["ideal_x"][:, None], end["y"] - end["ideal_y"][:, None])
    assert {her: end["partner"][her] for her in range(1, 60, 2)} == deferred_acceptance(distances)


def plain_households(rng, people, detection_chance, ticks):
    """With NumPy's own draws. Nothing is cut: an edge at work is passed over once either end has isolated. Returns the
    cases and the recovered at the end."""
    pairs = np.array(np.triu_indices(people, 1))
    home = pairs[:, pairs[0] // 4 == pairs[1] // 4]
    work = pairs[:, rng.choice(pairs.shape[1], 3 * people, replace=False)]
    is_case, is_over, stays_home = (np.zeros(people, bool) for _ in range(3))
    is_case[rng.choice(people, 10, replace=False)] = True
    for _ in range(ticks):
        is_caught = np.zeros(people, bool)
        for edges, chance in [(home, 0.1), (work[:, ~stays_home[work].any(axis=0)], 0.05)]:
            for source, target in (edges, edges[::-1]):
                is_caught[target[is_case[source] & (rng.random(len(source)) < chance)]] = True
        is_over |= is_case & (rng.random(people) < 0.2)
        stays_home |= is_case & ~is_over & (rng.random(people) < detection_chance)
        is_case = (is_case | is_caught) & ~is_over
    return is_case.sum(), is_over.sum()


def test_isolation_slows_an_outbreak_as_in_a_plain_program():
    runs, rng = 150 * MORE, np.random.default_rng(0)
    found = study("households", f"--set num_agents=200 --vary detection_chance=0,0.3 --steps 25 --reps {2 * runs}")
    for config, chance in enumerate([0, 0.3]):
        plain = np.array([plain_households(rng, 200, chance, 25) for _ in range(runs)]).T
        for stat, theirs in zip(["Infected", "Recovered"], plain, strict=True):
            ours = found[f"{stat}:final"][config]
            assert abs(ours.mean() - theirs.mean()) < 4 * math.hypot(error_of(ours), error_of(theirs)), stat
    assert found["Recovered:final"][1].mean() < 0.7 * found["Recovered:final"][0].mean()
