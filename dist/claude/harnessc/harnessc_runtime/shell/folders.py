"""The folder that each command of a line runs in."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from harnessc_runtime.lib import state
from harnessc_runtime.shell.commands import Script, ShellCommand
from harnessc_runtime.shell.options import Options

MOVES = ("cd", "pushd", "popd", "set-location", "sl")
_LONGEST = 4096


def located(script: Script, start: str, env: Mapping[str, str]) -> Iterator[tuple[ShellCommand, str]]:
    """Each command with the folder that it leaves its shell in, which is "" where that cannot be known."""
    shells: dict[tuple[int, ...], tuple[str, str]] = {(): (start, "")}  # The folder of each, and the one before it.
    for command in script.commands:
        subshell = command.subshell
        while subshell not in shells:
            subshell = subshell[:-1]
        folder, previous = shells[subshell]
        if command.name in MOVES:
            operands = Options(command.args).operands
            if command.name == "popd" or operands == ["-"]:
                moved = previous
            elif len(operands) != 1 or operands[0].expands or operands[0].globs:
                moved = ""
            else:
                moved = path_in(folder, operands[0], env)
            shells[command.subshell] = moved, "" if command.name == "popd" else folder
            folder = moved
        yield command, folder


def path_in(folder: str, word: str, env: Mapping[str, str]) -> str:
    """The absolute path that a word names there, or ""."""
    path = os.path.join(folder, state.expand_home(word, env))
    return os.path.normpath(path) if os.path.isabs(path) and len(path) < _LONGEST else ""
