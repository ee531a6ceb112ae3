"""A case-insensitive search with someone else's regex, which cannot stall a call."""

from __future__ import annotations

import os
import re
import signal

SECONDS = 0.025  # Of processor time, so that a busy machine does not turn into false timeouts.
HAS_TIMER = hasattr(signal, "setitimer")
_SHORT = 1000
_LONGEST_WITHOUT_TIMER = 10_000


def search(pattern: str, text: str) -> bool | None:
    """Whether it matches, or None if there was no answer in time."""
    regex = re.compile(pattern, re.IGNORECASE)
    if not HAS_TIMER:
        return bool(regex.search(text)) if len(text) <= _LONGEST_WITHOUT_TIMER else None
    if len(text) > _SHORT:
        return _in_child(regex, text)
    previous = signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        found = bool(regex.search(text))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return None
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    return found


def _interrupt(*_: object) -> None:
    raise TimeoutError


def _in_child(regex: re.Pattern[str], text: str) -> bool | None:
    """`re` looks for signals only between steps, and one step may scan the whole text. A child can simply be killed."""
    child = os.fork()
    if child == 0:
        code = 2
        try:
            signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            code = 0 if regex.search(text) else 1
        finally:
            os._exit(code)
    return {0: True, 1: False}.get(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
