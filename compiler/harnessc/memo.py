"""Pure steps, remembered by the hash of their input, so that a build after an edit repeats only those that changed."""

import marshal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from hashlib import blake2b
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
Steps = dict[bytes, Any]

_WITHOUT_REFERENCES = 2  # Later versions of marshal's format depend on which equal objects are the same object.
_STORES: ContextVar[tuple[Mapping[bytes, Any], Steps] | None] = ContextVar("stores", default=None)


def remembered(step: Callable[P, T]) -> Callable[P, T]:
    """For a function of plain data (text, numbers, tuples, lists, dicts) whose result nobody changes.

    Only positional arguments are hashed, so a keyword argument must be one that cannot change the result.
    """

    @wraps(step)
    def recalled(*args: P.args, **kwargs: P.kwargs) -> T:
        if (stores := _STORES.get()) is None:
            return step(*args, **kwargs)
        earlier, used = stores
        call: Any = (step.__module__, step.__name__, args)
        key = blake2b(marshal.dumps(call, _WITHOUT_REFERENCES), digest_size=16).digest()
        if key not in used:
            used[key] = earlier[key] if key in earlier else step(*args, **kwargs)
        return cast(T, used[key])

    return recalled


@contextmanager
def remembering(earlier: Mapping[bytes, Any]) -> Iterator[Steps]:
    """Gives the steps that are used meanwhile, for the next run. What is no longer used is thereby forgotten."""
    used: Steps = {}
    token = _STORES.set((earlier, used))
    try:
        yield used
    finally:
        _STORES.reset(token)
