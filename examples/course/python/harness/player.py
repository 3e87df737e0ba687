"""The starter for the Connect Four assignment. Improve get_move, and hand in this file."""

import random


def get_move(board: list[list[int]]) -> int:
    """Returns the column, from 0 to 6, in which to drop your disc.

    board[row][column] is 1 for your disc, -1 for your opponent's, and 0 if it is empty.
    Row 0 is the top row, and row 5 the bottom one. You may print, and you may import numpy.
    """
    return random.choice([column for column in range(7) if board[0][column] == 0])
