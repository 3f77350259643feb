"""Python functions that the library calls during long work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ._ffi import CData, ffi

Progress: TypeAlias = Callable[[int, int], object]


@contextmanager
def callback(kind: str, function: Callable[..., object]) -> Iterator[CData]:
    """A C function that takes a context first, and returns false to stop the work.

    An exception stops it, and is raised in place of the library's. Python looks for signals as it
    enters a function, so Ctrl-C is such an exception, and one that no `try` inside could catch.
    """
    raised: list[BaseException] = []

    def go_on(_context: CData, *arguments: object) -> bool:
        function(*arguments)
        return True

    def keep(_kind: object, error: BaseException, _traceback: object) -> None:
        raised.append(error)

    try:
        yield ffi.callback(kind, go_on, error=False, onerror=keep)
    finally:
        if raised:
            raise raised.pop() from None


@contextmanager
def row_progress(progress: Progress | None) -> Iterator[CData]:
    with callback("sable_row_progress *", progress or (lambda _done, _total: None)) as pointer:
        yield pointer
