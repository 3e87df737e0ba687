"""Plays Connect Four with the function get_move(board) of a student's player.py.

    matchfarm check --game connect-four --harness harness --requirements requirements.txt player.py
"""

import importlib
import operator
import os
import sys
from collections.abc import Callable, Iterable
from typing import TextIO

ROWS, COLUMNS = 6, 7
MINE, THEIRS = 1, -1

Board = list[list[int]]


def take_streams() -> tuple[TextIO, TextIO]:
    """Keeps standard input and output for the protocol.

    Whatever the student's code prints then goes to standard error, and input() finds nothing.
    """
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def empty_board() -> Board:
    return [[0] * COLUMNS for _ in range(ROWS)]


def drop(board: Board, move: str, disc: int) -> None:
    column = ord(move) - ord("a")
    row = max(row for row in range(ROWS) if board[row][column] == 0)
    board[row][column] = disc


def ask(get_move: Callable[[Board], int], board: Board) -> str:
    # The student gets a copy, and so may try moves on it.
    answer = get_move([row[:] for row in board])
    free = [column for column in range(COLUMNS) if board[0][column] == 0]
    # This accepts numpy's integers too.
    if not hasattr(answer, "__index__") or operator.index(answer) not in free:
        sys.exit(f"error: get_move returned {answer!r}, but the free columns are {free}")
    return chr(ord("a") + operator.index(answer))


def replies(requests: Iterable[str], get_move: Callable[[Board], int]) -> Iterable[str]:
    board = empty_board()
    opening: list[str] = []
    for line in requests:
        word, *values = line.split() or [""]
        if word == "com":
            yield "com ok setup"
        elif word == "game":
            yield "game ok" if values == ["connect-four"] else "game must be connect-four"
        elif word == "board":
            yield "board ok" if values == [str(COLUMNS)] else f"board must be {COLUMNS}"
        elif word in ("hello", "player"):
            yield f"{word} ok"
        elif word == "name":
            yield "name player"
        elif word == "new":
            board, opening = empty_board(), []
        elif word == "setup":
            opening = values
        elif word == "move":
            unseen, opening = opening + [move for move in values if move != "start"], []
            # The last of these moves is the opponent's, and the sides alternate before it.
            for number, move in enumerate(unseen):
                drop(board, move, THEIRS if (len(unseen) - number) % 2 else MINE)
            move = ask(get_move, board)
            drop(board, move, MINE)
            yield f"move {move}"
        elif word == "quit":
            return


def main() -> None:
    requests, answers = take_streams()
    # An exception is left uncaught, so that its traceback ends at the student's own line.
    player = importlib.import_module("player")
    if not hasattr(player, "get_move"):
        sys.exit("error: player.py defines no function get_move(board)")
    for reply in replies(requests, player.get_move):
        print(reply, file=answers, flush=True)


if __name__ == "__main__":
    main()
