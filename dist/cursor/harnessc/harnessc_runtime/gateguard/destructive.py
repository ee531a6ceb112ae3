"""Which shell commands destroy something that is hard to get back."""

from __future__ import annotations

import re

from harnessc_runtime import shell
from harnessc_runtime.shell import Command, Git, Options

_SQL_CLIENTS = "psql postgres mysql mariadb sqlite sqlite3 sqlcmd isql pgcli mycli duckdb bq"
_SQL = r"(?i)\b(?:drop\s+(?:table|database|schema)|delete\s+from|truncate)\b"
_POWERSHELL = (
    r"(?i)\b(?:clear-content|clear-disk|format-volume|invoke-expression|iex)\b|\]::delete\(|\.delete\("
    r"|\b(?:remove-item|ri|rm|del|erase|rd|rmdir)\s[^;|\n]{0,500}?(?:(?<=\s)(?:-r|-fo|/s\b|@\w)|\*)"
)
_SHARED_BRANCHES = ("main", "master", "develop", "trunk")
_FORCE = ("-f", "--force")

# The options that make a git subcommand destructive, and those of its options that take a value.
_GIT_OPTIONS = {
    "branch": (("-D",), ""),
    "checkout": (_FORCE, "-b -B"),
    "clean": (_FORCE, "-e"),
    "commit": (("--amend",), "-m -F --message"),
    "push": ((*_FORCE, "--mirror"), "-o"),
    "reset": (("--hard",), ""),
    "rm": (("-r",), ""),
    "switch": ((*_FORCE, "-C", "--force-create", "--discard-changes"), "-c"),
    "update-ref": (("-d",), "-m"),
}
_GIT_VERBS = {"stash": ("drop", "clear"), "reflog": ("expire", "delete")}


def describe(line: str, powershell: bool = False) -> str:
    """A few words for the first destructive thing that the line does, or ""."""
    script = shell.parse(line)
    if script.too_complex:
        return "a command too long or too deeply nested to read"
    names = {command.name for command in script.commands}
    if (powershell or names & {"pwsh", "powershell"}) and re.search(_POWERSHELL, line):
        return "a PowerShell deletion or dynamic command"
    # A client's SQL may come as an argument, a here-document or through a pipe.
    if names.intersection(_SQL_CLIENTS.split()) and re.search(_SQL, line):
        return "SQL that deletes data"
    return next(filter(None, map(_describe, script.commands)), "")


def _describe(command: Command) -> str:
    name, options = command.name, Options(command.args)
    if git := shell.git(command):
        return f"git {git.subcommand}" if _git_destroys(git) else ""
    if name in ("rm", "rmdir", "unlink") and (runner := command.wrappers & {"find", "xargs"}):
        return f"{name} through {min(runner)}"
    if name == "rm" and options.has_abbreviated("-r", "-R", "--recursive"):
        return "a recursive rm"
    if name == "find" and "-delete" in command.args:
        return "find -delete"
    if name == "dd" and any(arg.startswith(("if=", "of=")) for arg in command.args):
        return "dd"
    bare = [word.lower() for word in command.argv if not word.quoted]
    # As an argument, `truncate` alone is far more often a search term or a test's name.
    phrases = {("drop", "table"), ("delete", "from"), ("truncate", "table")}
    return "a command that deletes data" if name == "truncate" or phrases.intersection(zip(bare, bare[1:])) else ""


def _git_destroys(git: Git) -> bool:
    flags, valued = _GIT_OPTIONS.get(git.subcommand, ((), ""))
    options = Options(git.args, valued)
    if git.subcommand in ("clean", "push", "rm") and options.has("-n", "--dry-run"):
        return False
    if options.has_abbreviated(*flags):
        return True
    if git.subcommand == "checkout":
        return options.after_dashes is not None or "." in options.operands
    if git.subcommand == "branch":
        return options.has("-d", "--delete") and options.has(*_FORCE)
    if git.subcommand == "restore":
        return not options.has("-S", "--staged") or options.has("-W", "--worktree")
    if git.subcommand == "push":
        branches = [ref.rpartition(":")[2].removeprefix("refs/heads/") for ref in options.operands[1:]]
        is_leased = options.has("--force-with-lease") and any(branch in _SHARED_BRANCHES for branch in branches)
        return is_leased or any(ref.startswith("+") for ref in options.operands)
    return any(verb in _GIT_VERBS.get(git.subcommand, ()) for verb in options.operands[:1])
