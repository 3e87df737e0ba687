"""Mixes up rows and columns, and so crashes."""


def get_move(board: list[list[int]]) -> int:
    for column in reversed(range(7)):
        if board[column][0] == 0:
            return column
    return 0
