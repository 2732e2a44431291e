"""Placing the nodes of a network."""

import numpy as np

from .estimates import scrambled
from .hdf import Floats, Integers

ROUNDS = 80


def neighbourhood(edges: Integers, nodes: int, most: int) -> Integers:
    """All the nodes if they are few, or else those nearest to node 0, since a random few would share no edges."""
    if nodes <= most:
        return np.arange(nodes)
    chosen = np.zeros(1, np.int64)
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


def lay_out(count: int, edges: Integers) -> Floats:
    """Fruchterman and Reingold's forces, with a pull that keeps loose parts in view. Gives x and y by node."""
    if count == 0:
        return np.zeros((2, 0))
    places, spacing = _unfolded(count, edges).astype(np.float32), 1 / count**0.5
    for at in range(ROUNDS):
        apart = places[:, :, None] - places[:, None, :]
        force = (apart * (spacing**2 / (apart[0] ** 2 + apart[1] ** 2 + 1e-9))).sum(axis=2) - places
        along = places[:, edges[0]] - places[:, edges[1]]
        pull = along * np.hypot(*along) / spacing
        for side in range(2):
            force[side] += np.bincount(edges[1], pull[side], count) - np.bincount(edges[0], pull[side], count)
        step = 0.12 * (1 - at / ROUNDS) ** 2 + 0.002
        places += force * np.minimum(1, step / (np.hypot(*force) + 1e-12))
    return places.astype(np.float64)
