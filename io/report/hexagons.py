"""Where hexagonal cells are drawn. A column and a row are each one unit, and odd rows lie half a cell to the right."""

import numpy as np

from .hdf import Floats

ROW_HEIGHT = 3**0.5 / 2  # as a share of a cell's width
CORNERS = np.array([(0, -2), (1.5, -1), (1.5, 1), (0, 2), (-1.5, 1), (-1.5, -1)]) / 3


def bounds(width: float, height: float) -> tuple[float, float, float, float]:
    """Left, right, top and bottom."""
    return 0, width + 0.5, -1 / 6, height + 1 / 6


def centres(x: Floats, y: Floats) -> Floats:
    return np.array([x + 0.5 + y % 2 / 2, y + 0.5])


def outlines(width: int, height: int) -> Floats:
    """By cell, row by row, and then corner and x or y."""
    y, x = np.indices((height, width), np.float64).reshape(2, -1)
    return np.asarray(centres(x, y).T[:, None] + CORNERS, np.float64)


def as_bricks(cells: Floats) -> Floats:
    """An image with two pixels for each cell."""
    image = np.full((len(cells), 2 * cells.shape[1] + 1), np.nan)
    image[0::2, :-1] = cells[0::2].repeat(2, axis=1)
    image[1::2, 1:] = cells[1::2].repeat(2, axis=1)
    return image
