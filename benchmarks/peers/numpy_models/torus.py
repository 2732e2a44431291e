"""Counting neighbours on a square torus, in bytes and without allocating."""

import numpy as np

from peers.rules import Array


class BlockCounter:
    def __init__(self, side: int) -> None:
        self.bordered = np.zeros((side + 2, side + 2), np.uint8)
        self.columns = np.zeros((side, side + 2), np.uint8)
        self.blocks = np.zeros((side, side), np.uint8)

    def count(self, cells: Array) -> Array:
        """How many are true in each cell's 3 by 3 block. The next call overwrites the answer."""
        bordered, columns, blocks = self.bordered, self.columns, self.blocks
        bordered[1:-1, 1:-1] = cells.view(np.uint8)
        bordered[:, 0], bordered[:, -1] = bordered[:, -2], bordered[:, 1]
        bordered[0], bordered[-1] = bordered[-2], bordered[1]
        np.add(bordered[:-2], bordered[1:-1], out=columns)
        columns += bordered[2:]
        np.add(columns[:, :-2], columns[:, 1:-1], out=blocks)
        blocks += columns[:, 2:]
        return blocks
