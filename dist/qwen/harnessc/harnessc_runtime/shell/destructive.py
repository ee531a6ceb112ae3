"""Which shell commands destroy something that is hard to get back."""

from __future__ import annotations

import re

from harnessc_runtime import shell
from harnessc_runtime.shell import Git, Options, ShellCommand

_SQL_CLIENTS = "psql postgres mysql mariadb sqlite sqlite3 sqlcmd isql pgcli mycli duckdb bq"
_SQL = r"(?i)\b(?:drop\s+(?:table|database|schema)|delete\s+from|truncate(?!\s*\())\b"
_SEARCHES = ("git", "grep", "egrep", "fgrep", "rg")
_POWERSHELL = (
    r"(?i)\b(?:clear-content|clear-disk|format-volume|invoke-expression|iex)\b|\]::delete\(|\.delete\("
    r"|(?<!git )\b(?:remove-item|ri|rm|del|erase|rd|rmdir)\s[^;|\n]{0,500}?(?:(?<=\s)(?:-r|-fo|/s\b|@\w)|\*)"
)
_SHARED_BRANCHES = ("main", "master", "develop", "trunk")
_FORCE = ("-f", "--force")

# The options that make a git subcommand destructive, and those of its options that take a value.
_GIT_OPTIONS = {
    "branch": (("-D",), ""),
    "checkout": (_FORCE, "-b -B --orphan"),
    "clean": (_FORCE, "-e"),
    "commit": (("--amend",), "-m -F --message"),
    "push": ((*_FORCE, "--mirror", "-d", "--delete"), "-o"),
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
    commands = [each for command in script.commands for each in shell.reached(command)]
    names = {command.name for command in commands}
    if (powershell or names & {"pwsh", "powershell"}) and re.search(_POWERSHELL, _without_phrases(line, powershell)):
        return "a PowerShell deletion or dynamic command"
    if names.intersection(_SQL_CLIENTS.split()) and re.search(_SQL, _possible_sql(commands)):
        return "SQL that deletes data"
    return next(filter(None, map(_describe, commands)), "")


def _without_phrases(line: str, powershell: bool) -> str:
    """Quoted text is data, unless it is the script that another PowerShell is given."""
    is_direct = powershell and not re.search(r"(?i)pwsh|powershell|\bcmd\b", line)
    return re.sub(r"""'[^'*]*'|"[^"*$]*\"""", "''", line) if is_direct else line


def _possible_sql(commands: list[ShellCommand]) -> str:
    """A client's SQL may come as an argument, a here-document, a variable or through a pipe, but not from a search."""
    sources = [each for each in commands if each.name not in _SEARCHES]
    lines = (" ".join([*each.prefix, *each.argv, *(redirect.body for redirect in each.redirects)]) for each in sources)
    return ";".join(lines)


def _describe(command: ShellCommand) -> str:
    name, options = command.name, Options(command.args)
    if git := shell.git(command):
        return f"git {git.subcommand}" if _git_destroys(git) else ""
    if name in ("rm", "rmdir", "unlink") and (runner := command.wrappers & shell.FED_WITH_FILES):
        return f"{name} through {min(runner)}"
    if name == "rimraf" or (name == "rm" and options.has_abbreviated("-r", "-R", "--recursive")):
        return "a recursive rm"
    if name == "find" and "-delete" in command.args:
        return "find -delete"
    if name == "dd" and any(arg.startswith(("if=", "of=")) for arg in command.args):
        return "dd"
    bare = [word.lower() for word in command.argv if not word.quoted and name not in (*_SEARCHES, "echo")]
    # As an argument, `truncate` alone is far more often a search term or a test's name.
    phrases = {("drop", "table"), ("delete", "from"), ("truncate", "table")}
    return "a command that deletes data" if name == "truncate" or phrases.intersection(zip(bare, bare[1:])) else ""


def _git_destroys(git: Git) -> bool:
    flags, valued = _GIT_OPTIONS.get(git.subcommand, ((), ""))
    options = Options(git.args, valued)
    if git.subcommand in ("clean", "push", "rm") and options.has("-n", "--dry-run"):
        return False
    if options.has("--help") or (git.subcommand == "rm" and options.has("--cached")):
        return False
    if options.has_abbreviated(*flags):
        return True
    if git.subcommand == "checkout":
        # A second operand is a path, whose changes are lost.
        return bool(options.after_dashes or options.operands[1:] or {".", "./"}.intersection(options.operands))
    if git.subcommand == "worktree":
        return options.operands[:1] == ["remove"] and options.has(*_FORCE)
    if git.subcommand == "branch":
        return options.has("-d", "--delete") and options.has(*_FORCE)
    if git.subcommand == "restore":
        return not options.has("-S", "--staged") or options.has("-W", "--worktree")
    if git.subcommand == "push":
        branches = [ref.rpartition(":")[2].removeprefix("refs/heads/") for ref in options.operands[1:]]
        is_leased = options.has("--force-with-lease") and any(branch in _SHARED_BRANCHES for branch in branches)
        return is_leased or any(ref.startswith(("+", ":")) for ref in options.operands)
    return any(verb in _GIT_VERBS.get(git.subcommand, ()) for verb in options.operands[:1])
