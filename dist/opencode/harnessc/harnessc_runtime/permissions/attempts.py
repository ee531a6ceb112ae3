"""All that one tool call would do, and which restricting rules catch some part of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from harnessc_runtime.lib import Any, globs
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import CHANGE, PATH_KEYS, READ, SHELL_TOOLS, WRITE, Event
from harnessc_runtime.permissions import scopes
from harnessc_runtime.shell import commands, spellings

# What a path rule for each tool restricts. As in Claude Code, what is denied to `Read` cannot be written either.
_RESTRICTED = {"Read": (READ, WRITE), **dict.fromkeys(("Edit", "MultiEdit", "Write"), (WRITE, CHANGE))}
_CONTENT_KEYS = ("command", "url", "domain", *PATH_KEYS)  # A rule cannot name these as it does other parameters.
_SHELL_PARAMETERS = ("run_in_background", "dangerouslyDisableSandbox")  # In `Bash(timeout:*)`, it is a program.
_LONGEST_PATH = 4096


class Attempt:
    """Raises ValueError where a rule concerns a part of the call that cannot be understood."""

    def __init__(self, event: Event, call: Call) -> None:
        self._event, self._call = event, call
        self._is_shell = event.tool.lower() in SHELL_TOOLS

    def caught_by(self, rules: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
        for rule in rules:
            tool, scope = scopes.parts(rule.get("as", rule["rule"]))
            if self.is_caught(tool, scope, rule.get("except", ()), rule.get("only_reading", False)):
                yield dict(rule)

    def is_caught(self, tool: str, scope: str, exceptions: Iterable[str] = (), only_reading: bool = False) -> bool:
        is_named = self._is_named(tool)
        if scope in ("", "*") or (tool, scope) == ("WebFetch", "domain:*"):
            return is_named
        if is_named and self._has_parameter(scope):
            return True
        if tool in scopes.READING_TOOLS + scopes.WRITING_TOOLS:
            uses = (READ,) if only_reading else _RESTRICTED.get(tool, (READ, WRITE) if is_named else ())
            paths = (place for use, place in self._files if use in uses) if uses else ()
            return any(self._is_at(scope, at) and not any(self._is_at(each, at) for each in exceptions) for at in paths)
        if tool == "WebFetch":
            return any(scopes.host_in(scope, host) for host in self._hosts)
        if self._is_shell and (is_named or tool == "Bash"):
            return self._line.runs(scope)
        return is_named and scopes.covers(scope, self._event, self._call) is True

    def plainly_starts_with(self, words: str) -> bool:
        """Whether the call is one command that every harness's own rule for these first words would see."""
        return (
            self._event.tool == "Bash" and self._line.is_plain and spellings.command_in(f"{words} *", self._line.text)
        )

    def _is_named(self, tool: str) -> bool:
        names = (self._event.tool, *self._event.aliases)
        if "*" in tool and not tool.startswith("mcp__"):
            return any(globs.matches_text(tool, name) for name in names)
        writes = tool == "Edit" and self._event.tool in scopes.WRITING_TOOLS
        return writes or any(scopes.names_tool(tool, name, self._call) for name in names)

    def _has_parameter(self, scope: str) -> bool:
        key, colon, wanted = (part.strip() for part in scope.partition(":"))
        value = self._event.input.get(key)
        if not colon or key in _CONTENT_KEYS or (self._is_shell and key not in _SHELL_PARAMETERS):
            return False
        spelt = str(value).lower() if isinstance(value, bool) else str(value)
        return isinstance(value, (str, int, float)) and globs.matches_text(wanted, spelt)

    def _is_at(self, scope: str, place: tuple[str, bool]) -> bool:
        path, is_real = place
        return scopes.path_restricted(scope, path, self._call, is_real)

    @cached_property
    def _line(self) -> spellings.Line:
        text = self._event.input.get("command", "")
        if not isinstance(text, str):
            raise ValueError("its command is not text")
        line = spellings.Line(commands.as_posix(text, self._event.tool), self._call.project)
        if line.script.too_complex:
            raise ValueError("it is too long or nests too deep, so split it into simpler commands")
        return line

    @cached_property
    def _files(self) -> list[tuple[str, tuple[str, bool]]]:
        """Each use of a path, both where it lies and where its links lead."""
        named = dict.fromkeys((use, path) for use, path in self._named_files() if len(path) < _LONGEST_PATH)
        found = [(use, (os.path.normpath(path), False)) for use, path in named]
        return found + [(use, (os.path.realpath(path), True)) for use, path in named]

    def _named_files(self) -> Iterator[tuple[str, str]]:
        event, env = self._event, self._call.env
        if self._is_shell:
            from harnessc_runtime.shell import files

            yield from files.used(self._line.script, event.cwd, env)
        elif event.tool in scopes.WRITING_TOOLS:
            yield CHANGE if event.input.get("deleted") else WRITE, scopes.path_of(event, env)
        elif event.tool in scopes.READING_TOOLS:
            yield READ, (path := scopes.path_of(event, env))
            if event.tool == "Grep" and isinstance(glob := event.input.get("glob"), str):
                from harnessc_runtime.shell import files

                yield from ((READ, each) for each in files.singled_out(path, [glob]))

    @cached_property
    def _hosts(self) -> list[str]:
        if not self._is_shell and self._event.tool != "WebFetch":
            return []
        from harnessc_runtime.shell import hosts

        if self._is_shell:
            return list(hosts.contacted(self._line.script))
        given = self._event.input
        # Some harnesses take a list of addresses, and one takes a prompt that holds them.
        return [hosts.host_of(str(given["url"]))] if given.get("url") else hosts.mentioned(str(list(given.values())))
