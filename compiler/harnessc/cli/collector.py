"""Python's cycle collector, which the commands that handle a whole pack switch off."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Such a run makes many objects and hardly a cycle, so looking for cycles would only take time, at exit too."""
    gc.disable()
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.freeze()  # With `unfreeze`, this makes all objects old. Else the first collection would look at each.
        gc.unfreeze()
        gc.enable()
