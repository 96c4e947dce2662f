"""The line that shows how far a long call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = bool | Callable[[float], object]


@contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[float], object] | None]:
    if not isinstance(progress, bool):
        if not callable(progress):
            raise TypeError("progress must be True, False or a function of the share that is done")
        yield progress
        return
    start = time.monotonic()
    due = start + 2

    def show(share: float) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due and share > 0:
            due = now + 0.5
            left = (now - start) * (1 - share) / share
            print(f"\r{share:4.0%}  {left:6.0f} s left", end="", file=sys.stderr, flush=True)

    try:
        yield show if progress else None
    finally:
        if due > start + 2:
            print("\r" + " " * 20, end="\r", file=sys.stderr, flush=True)
