"""The calls of pywin32 that Gomocup's Python template makes.

matchfarm supplies this file under the name of each such module that a brain imports.
"""

from __future__ import annotations

import os
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

INFINITE = -1
WAIT_OBJECT_0 = 0
WAIT_TIMEOUT = 258
STD_INPUT_HANDLE = -10
STD_OUTPUT_HANDLE = -11

error = OSError


class _Event:
    def __init__(self, stays_set: bool, is_set: bool) -> None:
        self.changed = threading.Condition()
        self.stays_set = stays_set
        self.is_set = is_set

    def change(self, is_set: bool) -> None:
        with self.changed:
            self.is_set = is_set
            self.changed.notify_all()


class _Console:
    def GetConsoleMode(self) -> int:
        """A brain has no console."""
        return 0


def GetStdHandle(which: int) -> _Console:
    return _Console()


def GetTickCount() -> int:
    return int(time.monotonic() * 1000)


def Sleep(milliseconds: int) -> None:
    time.sleep(milliseconds / 1000)


def CreateEvent(security: object, manual_reset: int, is_set: int, name: object) -> _Event:
    return _Event(bool(manual_reset), bool(is_set))


def SetEvent(event: _Event) -> None:
    event.change(True)


def ResetEvent(event: _Event) -> None:
    event.change(False)


def WaitForSingleObject(event: _Event, milliseconds: int) -> int:
    timeout = None if milliseconds in (INFINITE, 0xFFFFFFFF) else milliseconds / 1000
    with event.changed:
        if not event.changed.wait_for(lambda: event.is_set, timeout):
            return WAIT_TIMEOUT
        event.is_set = event.stays_set
        return WAIT_OBJECT_0


def beginthreadex(
    security: object, stack: int, routine: Callable[..., object], arguments: tuple[Any, ...], flags: int
) -> tuple[_Event, int]:
    """Returns an event that is set when the thread ends, and the thread's ID."""
    ended = _Event(stays_set=True, is_set=False)

    def run() -> None:
        try:
            routine(*arguments)
        except Exception:  # noqa: BLE001
            # Otherwise the brain would lose on time, and its author would not be told why.
            traceback.print_exc()
            os._exit(1)
        ended.change(True)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return ended, thread.ident or 0


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(
        f"{__name__}.{name} exists only on Windows; remove it, or submit a 64-bit .exe for Wine"
    )
