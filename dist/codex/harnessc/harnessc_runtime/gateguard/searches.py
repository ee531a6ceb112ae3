"""A recorded call as the searches that it made: what each looked for, where, and through which filters."""

from __future__ import annotations

import os

from harnessc_runtime import shell
from harnessc_runtime.gateguard import journal
from harnessc_runtime.gateguard.search_programs import FILTERS, READERS, Search
from harnessc_runtime.hooks import inputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from harnessc_runtime.shell import Command


def of(entry: dict[str, Any], moved: bool) -> list[Search]:
    """`moved` says that an earlier command may have left the shell in another folder."""
    given, tool = entry["input"], entry["tool"].lower()
    if tool in inputs.SHELL_TOOLS:
        return list(_in_shell(given.get("command", ""), None if moved else entry["cwd"]))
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
    moves = [each for each in shell.parse(entry["input"].get("command", "")).commands if _is_move(each)]
    return any(not each.nested and _destination(each, entry["cwd"]) != entry["cwd"] for each in moves)


def _is_move(command: Command) -> bool:
    return command.name in ("cd", "pushd", "popd", "set-location", "sl")


def _destination(command: Command, base: str | None) -> str | None:
    path = command.args[0] if len(command.args) == 1 else None
    if path is None or path.expands or path.globs or path.startswith(("~", "-")):
        return None
    return inputs.resolve(path, base or "") if base or os.path.isabs(path) else None


def _in_shell(line: str, base: str | None) -> Iterator[Search]:
    script = shell.parse(line)
    has_document = any(redirect.operator.startswith("<<") for each in script.commands for redirect in each.redirects)
    if len(line) > journal.MAX_INPUT or script.substitutes or has_document or script.too_complex or not script.closed:
        return
    in_subshell = False
    for command in script.commands:
        if in_subshell and not command.nested:
            base, in_subshell = None, False
        if _is_move(command):
            base, in_subshell = _destination(command, base), command.nested
        git = shell.git(command)
        name, args = (f"git {git.subcommand}", git.args) if git else (command.name, command.args)
        # After `||` it may never have run, and under `xargs` or `find` its files are unknown.
        if name not in READERS or command.joiner == "||" or command.wrappers & {"xargs", "find"}:
            continue
        search = READERS[name](args)
        is_fed = command.piped or any(redirect.operator == "<" for redirect in command.redirects)
        search.reads_stdin |= search.roots == ["-"] or (is_fed and not search.roots and name in FILTERS)
        search.doubtful |= any(arg.expands for arg in args)
        search.base = os.path.join(base, *git.globals.values("-C")) if git and base else base
        yield search
