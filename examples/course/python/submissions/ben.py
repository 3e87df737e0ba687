"""Plays as near to the middle as it can."""


def get_move(board: list[list[int]]) -> int:
    free = [column for column in [3, 2, 4, 1, 5, 0, 6] if board[0][column] == 0]
    print("free columns:", free)
    return free[0]
