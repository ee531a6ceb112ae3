"""The one shell parser of the runtime: a command line in, the programs that it would run out."""

from __future__ import annotations

from harnessc_runtime.shell.commands import FED_WITH_FILES, ShellCommand, git, parse
from harnessc_runtime.shell.lexer import Word
from harnessc_runtime.shell.options import Git, Options
from harnessc_runtime.shell.runners import reached

__all__ = ["FED_WITH_FILES", "Git", "Options", "ShellCommand", "Word", "git", "is_read_only", "parse", "reached"]


def is_read_only(command: str) -> bool:
    """Whether the line can only read: it writes no file and starts no program of its own choosing. Doubt is False."""
    from harnessc_runtime.shell.read_only import only_reads  # Few calls need its tables.

    return only_reads(parse(command))
