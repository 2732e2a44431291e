"""Clusters by flood fill, to compare with Drove's union-find."""

import itertools

import numpy as np


def flood(items, neighbours_of):
    """The clusters among `items`, as sets."""
    left, clusters = set(items), []
    while left:
        frontier = [left.pop()]
        cluster = set(frontier)
        while frontier:
            found = left & set(neighbours_of(frontier.pop()))
            left -= found
            cluster |= found
            frontier += found
        clusters.append(cluster)
    return clusters


def count_and_largest(clusters):
    return [len(clusters), max(map(len, clusters), default=0)]


def offsets_of(cell, neighbours):
    if neighbours == 6 and len(cell) == 2:
        slant = 1 if cell[0] % 2 else -1
        return [(0, 1), (0, -1), (1, 0), (-1, 0), (1, slant), (-1, slant)]
    around = itertools.product([-1, 0, 1], repeat=len(cell))
    return [offset for offset in around if neighbours in (8, 26) or sum(map(abs, offset)) == 1]


def of_cells(values, neighbours, is_torus, by_value=False):
    """The count, the largest, and whether one spans each axis from x on. `values` has x as its last index."""
    members = [tuple(cell) for cell in np.argwhere(np.ones_like(values) if by_value else values).tolist()]

    def find(wraps):
        def neighbours_of(cell):
            for offset in offsets_of(cell, neighbours):
                moved = tuple(a + b for a, b in zip(cell, offset, strict=True))
                other = tuple(at % side for at, side in zip(moved, values.shape, strict=True))
                if (wraps or other == moved) and (not by_value or values[other] == values[cell]):
                    yield other

        return flood(members, neighbours_of)

    bounded = find(False)
    spans = [
        any({0, side - 1} <= {cell[axis] for cell in cluster} for cluster in bounded)
        for axis, side in enumerate(values.shape)
    ]
    return count_and_largest(find(True) if is_torus else bounded) + spans[::-1]


def of_network(nodes, edges):
    linked = {node: [] for node in nodes}
    for a, b in edges:
        if a in linked and b in linked:
            linked[a].append(b)
            linked[b].append(a)
    return count_and_largest(flood(nodes, linked.get))


def gini(values):
    return np.abs(values[:, None] - values).mean() / (2 * values.mean())


def histogram(values, first, step, length):
    return np.histogram(values, [-np.inf, *(first + step * np.arange(1, length)), np.inf])[0].tolist()
