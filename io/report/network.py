"""Placing the nodes of a network."""

import numpy as np

from .estimates import scrambled
from .hdf import Floats, Integers

ROUNDS = 80
LATER_ROUNDS = 900  # for all the frames after the first
FIRST_STEP = 0.12


def neighbourhood(edges: Integers, nodes: int, most: int, kept: Integers) -> Integers:
    """All the nodes if they are few. Else those kept, or node 0, and the nearest: a random few would share no edges."""
    if nodes <= most:
        return np.arange(nodes)
    chosen = kept if len(kept) else np.zeros(1, np.int64)
    for _ in range(40):
        reached = np.setdiff1d(edges[:, np.isin(edges, chosen).any(axis=0)], chosen)
        if not len(reached) or len(chosen) == most:
            break
        chosen = np.append(chosen, reached[: most - len(chosen)])
    return np.sort(
        np.append(chosen, np.setdiff1d(np.arange(2 * most).clip(max=nodes - 1), chosen)[: most - len(chosen)])
    )


def among(edges: Integers, nodes: Integers) -> Integers:
    """The edges that join two of these nodes, by their places among them."""
    return np.searchsorted(nodes, edges[:, np.isin(edges, nodes).all(axis=0)])


def _unfolded(count: int, edges: Integers) -> Floats:
    """A start with few crossings: each node is drawn towards its neighbours, which leaves the smoothest shapes."""
    places = (scrambled(np.arange(2 * count)) / 2.0**63).reshape(2, count)
    ends, others = np.append(edges[0], edges[1]), np.append(edges[1], edges[0])
    degrees = np.bincount(ends, minlength=count)
    smooth = places.copy()
    for _ in range(300):
        pulled = np.array([np.bincount(ends, side[others], count) for side in smooth])
        smooth = (smooth + pulled / np.maximum(degrees, 1)) / 2
        smooth -= smooth.mean(axis=1, keepdims=True)
        smooth[1] -= smooth[0] * (smooth[0] @ smooth[1]) / (smooth[0] @ smooth[0] + 1e-300)
        smooth /= np.abs(smooth).max(axis=1, keepdims=True) + 1e-300
    return np.asarray(smooth + 0.05 * places, np.float64)


def _relaxed(start: Floats, edges: Integers, rounds: int, first_step: float) -> Floats:
    """Fruchterman and Reingold's forces, with a pull that keeps loose parts in view."""
    count = start.shape[1]
    places, spacing = start.astype(np.float32), 1 / count**0.5
    for at in range(rounds):
        apart = places[:, :, None] - places[:, None, :]
        force = (apart * (spacing**2 / (apart[0] ** 2 + apart[1] ** 2 + 1e-9))).sum(axis=2) - places
        along = places[:, edges[0]] - places[:, edges[1]]
        pull = along * np.hypot(*along) / spacing
        for side in range(2):
            force[side] += np.bincount(edges[1], pull[side], count) - np.bincount(edges[0], pull[side], count)
        step = first_step * (1 - at / rounds) ** 2 + 0.002
        places += force * np.minimum(1, step / (np.hypot(*force) + 1e-12))
    return places.astype(np.float64)


def _carried(places: Floats, old_ids: Integers, ids: Integers, edges: Integers) -> Floats:
    """Each node starts where it was, and a new one beside the neighbours that have a place."""
    start = scrambled(np.array([2 * ids, 2 * ids + 1])) / 2.0**63
    is_old = np.isin(ids, old_ids)
    start[:, is_old] = places[:, np.isin(old_ids, ids)]
    ends, others = np.append(edges[0], edges[1]), np.append(edges[1], edges[0])
    is_tie = ~is_old[ends] & is_old[others]
    ties = np.bincount(ends[is_tie], minlength=len(ids))
    for side in start:
        middles = np.bincount(ends[is_tie], side[others[is_tie]], len(ids)) / np.maximum(ties, 1)
        side[ties > 0] = (middles + 0.05 * side)[ties > 0]
    return start


def lay_out(frames: list[tuple[Integers, Integers]]) -> list[Floats]:
    """From each frame's ids, in order, and edges, its x and y by node. Nodes move as far as the network changes."""
    laid: list[Floats] = []
    old_ids, old_parts = np.zeros(0, np.int64), np.zeros(0, np.int64)
    rounds = min(LATER_ROUNDS // len(frames), ROUNDS)
    for ids, edges in frames:
        parts = np.union1d(ids << 32 | ids, ids[edges.min(axis=0)] << 32 | ids[edges.max(axis=0)])
        change = len(np.setxor1d(parts, old_parts)) / max(len(parts), 1)
        if not len(ids):
            laid.append(np.zeros((2, 0)))
        elif not np.isin(ids, old_ids).any():
            laid.append(_relaxed(_unfolded(len(ids), edges), edges, rounds if len(old_ids) else ROUNDS, FIRST_STEP))
        elif change:
            step = FIRST_STEP * min(2 * change**0.5, 1)
            laid.append(_relaxed(_carried(laid[-1], old_ids, ids, edges), edges, rounds, step))
        else:
            laid.append(laid[-1])
        old_ids, old_parts = ids, parts
    return laid
