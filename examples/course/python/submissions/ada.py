"""Looks two moves ahead, and scores a board by its lines of four cells."""

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.int64]

# Each line of four, as indices into the flattened board.
LINES = np.array(
    [
        [(row + step * down) * 7 + column + step * right for step in range(4)]
        for row in range(6)
        for column in range(7)
        for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
        if row + 3 * down < 6 and 0 <= column + 3 * right < 7
    ]
)
WORTH = np.array([0, 1, 4, 16, 10_000])


def score(grid: Grid) -> int:
    lines = grid.ravel()[LINES]
    mine, theirs = (lines == 1).sum(axis=1), (lines == -1).sum(axis=1)
    return int(2 * WORTH[mine[theirs == 0]].sum() - WORTH[theirs[mine == 0]].sum())


def after(grid: Grid, disc: int) -> dict[int, Grid]:
    """The board after each move, by its column."""
    boards = {}
    for column in np.flatnonzero(grid[0] == 0):
        board = grid.copy()
        board[np.flatnonzero(grid[:, column] == 0)[-1], column] = disc
        boards[int(column)] = board
    return boards


def get_move(board: list[list[int]]) -> int:
    worst = {
        column: min(map(score, after(grid, -1).values()), default=0)
        for column, grid in after(np.array(board), 1).items()
    }
    return max(worst, key=lambda column: worst[column])
