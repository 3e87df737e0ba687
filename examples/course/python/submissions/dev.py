"""Keeps to the left, and fails once the first column is full."""


def get_move(board: list[list[int]]) -> int:
    free = [column for column in range(1) if board[0][column] == 0]
    return free[0]
