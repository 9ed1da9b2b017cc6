"""Sets the pace of Python's garbage collector: start-up wants few collections, and the loop short ones."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY, _OFTEN = 600_000, 700  # new objects between collections


def collect_rarely() -> None:
    """Imports and compiled kernels live until the end, so searching them for garbage only costs time."""
    gc.set_threshold(_RARELY)
    atexit.register(gc.freeze)


@contextmanager
def short_collections() -> Iterator[None]:
    """A collection of all that start-up built would take most of a cycle."""
    before = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_OFTEN)
    try:
        yield
    finally:
        gc.set_threshold(*before)
        gc.unfreeze()
