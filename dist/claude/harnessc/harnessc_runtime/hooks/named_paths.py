"""The files and folders that a shell command names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice

from harnessc_runtime.hooks.inputs import command_line, text
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event
from harnessc_runtime.shell import parse
from harnessc_runtime.shell.folders import located, path_in

_ONLY_PRINT = ("echo", "printf")
_MOST_WORDS = 500
_MOST_MATCHES = 50


def named_paths(event: Event, call: Call) -> Iterator[str]:
    """Absolute. A word counts if it names something that exists, since most words are no paths."""
    return islice(_named(event, call), _MOST_WORDS)


def _named(event: Event, call: Call) -> Iterator[str]:
    start = os.path.join(event.cwd, text(event.input, "workdir"))
    for command, folder in located(parse(command_line(event)), os.path.normpath(start), call.env):
        yield folder
        for redirect in command.redirects:
            if not redirect.operator.startswith("<<") and not redirect.operator.endswith("&"):
                yield path_in(folder, redirect.target, call.env)
        for word in () if command.name in _ONLY_PRINT else command.argv[:_MOST_WORDS]:
            # As in `--file=a.py` and `a.py::test_b`.
            name = (word.partition("=")[2] if word.startswith("-") else word).partition("::")[0]
            if not (name and (path := path_in(folder, name, call.env))):
                continue
            if os.path.lexists(path):
                yield path
            elif word.globs:
                yield from _expanded(folder, name)


def _expanded(folder: str, word: str) -> Iterator[str]:
    from glob import escape, iglob

    from harnessc_runtime.lib.globs import BraceLimit, expand_braces

    try:
        patterns = expand_braces(word)
    except BraceLimit:
        return
    for pattern in patterns:
        yield from map(os.path.normpath, islice(iglob(os.path.join(escape(folder), pattern)), _MOST_MATCHES))
