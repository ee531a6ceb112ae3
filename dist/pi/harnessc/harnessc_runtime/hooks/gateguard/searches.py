"""A recorded call as the searches that it made: what each looked for, where, and through which filters."""

from __future__ import annotations

import os
from collections.abc import Iterator

from harnessc_runtime import shell
from harnessc_runtime.hooks.gateguard import journal
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import SHELL_TOOLS
from harnessc_runtime.shell import folders
from harnessc_runtime.shell.search_programs import FILTERS, READERS, Search


def of(entry: dict[str, Any], moved: bool) -> list[Search]:
    """`moved` says that an earlier command may have left the shell in another folder."""
    given, tool = entry["input"], entry["tool"].lower()
    if tool in SHELL_TOOLS:
        return list(_in_shell(given.get("command", ""), "" if moved else entry["cwd"]))
    pattern = given.get("pattern", "")
    search = Search([], [given["path"]] if given.get("path") else [], depth=1 if tool == "ls" else None)
    search.base = entry["cwd"]
    if tool == "grep":
        search.terms = [pattern]
        search.keep(
            [
                glob
                for part in given.get("glob", "").split()
                for glob in ([part] if "{" in part else part.split(","))
                if glob
            ]
        )
        search.keep_types(given.get("type", "").split())
    elif tool == "glob":
        search.roots = [os.path.join(given.get("path", ""), pattern if "/" in pattern else "**/" + pattern)]
    return [search] if tool in ("grep", "glob", "ls") else []


def changes_folder(entry: dict[str, Any]) -> bool:
    start = str(entry["cwd"])
    steps = folders.located(shell.parse(entry["input"].get("command", "")), start, os.environ)
    return [start, *(folder for command, folder in steps if not command.subshell)][-1] != start


def _in_shell(line: str, start: str) -> Iterator[Search]:
    script = shell.parse(line)
    has_document = any(redirect.operator.startswith("<<") for each in script.commands for redirect in each.redirects)
    if len(line) > journal.MAX_INPUT or script.substitutes or has_document or script.too_complex or not script.closed:
        return
    for command, base in folders.located(script, start, os.environ):
        git = shell.git(command)
        name, args = (f"git {git.subcommand}", git.args) if git else (command.name, command.args)
        # After `||` it may never have run, and under `xargs` or `find` its files are unknown.
        if name not in READERS or command.joiner == "||" or command.wrappers & shell.FED_WITH_FILES:
            continue
        search = READERS[name](args)
        is_fed = command.piped or any(redirect.operator == "<" for redirect in command.redirects)
        search.reads_stdin |= search.roots == ["-"] or (is_fed and not search.roots and name in FILTERS)
        search.doubtful |= any(arg.expands for arg in args)
        search.base = os.path.join(base, *git.globals.values("-C")) if git and base else base
        yield search
