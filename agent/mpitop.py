"""Marks regions of a Python program, so that mpitop shows their time by name.

    with mpitop.region("solve"):
        ...

    @mpitop.region("assemble")
    def assemble(): ...

Regions count once mpi4py's MPI has been imported. Without mpitop they do nothing.
"""
import ctypes
from contextlib import contextmanager
from typing import Callable, Iterator

__all__ = ["begin", "end", "region"]


def _marker(symbol: str) -> Callable[[bytes], None]:
    # PyDLL keeps the interpreter's lock, which takes longer to hand over than the call does.
    function = getattr(ctypes.PyDLL(None), symbol, None)
    if function is None:
        return lambda name: None
    function.argtypes = [ctypes.c_char_p]
    function.restype = None
    marker: Callable[[bytes], None] = function
    return marker


_begin = _marker("mpitop_region_begin")
_end = _marker("mpitop_region_end")


def begin(name: str) -> None:
    """Opens a region inside the thread's current one."""
    _begin(name.encode(errors="replace"))


def end(name: str) -> None:
    """Closes the innermost open region of that name, and any that are still open inside it."""
    _end(name.encode(errors="replace"))


@contextmanager
def region(name: str) -> Iterator[None]:
    """A region as a `with` block or a decorator."""
    begin(name)
    try:
        yield
    finally:
        end(name)
