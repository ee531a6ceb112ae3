"""What an install makes a harness start or call by itself: hooks and servers, in the words of the pack's author."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.checks.literals import blanked
from harnessc.write.claims import entry_digest
from harnessc_ir import Kind, Location
from harnessc_runtime.lib.secrets import REDACTED, redact
from harnessc_targets.emit.hook_manifest import hooks_of

_BREAK = r"[;|`\n]|&&|[$<>]\("  # Where a shell starts another command.
_QUOTED_OR_BREAK = rf"""(?s)(?P<quoted>'[^']*'|"(?:[^"$`\\]|\\.|\$(?!\())*")|\\.|(?P<break>{_BREAK}|&)"""


@dataclass(frozen=True)
class Launch:
    kind: Kind  # HOOK or MCP.
    name: str  # A hook's event and matcher, or a server's name.
    command: str  # Or the URL. It may hold a credential, so only `shown` is for output.
    location: Location
    path: str  # The installed file that has it.
    entry: str = ""  # A server's key in that file.

    @property
    def digest(self) -> str:
        return entry_digest([self.kind, self.name, self.command])

    @property
    def shown(self) -> str:
        """Each command of a line is blanked by itself, so that none can pass for the rest of a credential."""
        if re.fullmatch(r"https?://[^\s;|`(]+", self.command):
            return redact(self.command)
        starts = [0, *_command_starts(self.command)]
        pieces = (self.command[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        return "".join(redact(head := piece.rstrip(";|`\n&$<>(")) + piece[len(head) :] for piece in pieces)


def _command_starts(line: str) -> Iterator[int]:
    """A quoted word is one value, unless it has an assignment in it, as a script for `sh -c` may."""
    for match in re.finditer(_QUOTED_OR_BREAK, line):
        if match["break"]:
            yield match.end()
        elif match["quoted"] and not line.endswith("=", 0, match.start()) and "=" in match[0]:
            yield from (inner.end() for inner in re.compile(_BREAK).finditer(line, *match.span()))


def launches_of(bundle: Bundle) -> Iterator[Launch]:
    """Only what this harness gets."""
    pack, placed = bundle.plan.pack, {(each.kind, each.asset): each for each in bundle.placements}
    unrun = {loss.location for loss in bundle.losses if loss.kind is Kind.HOOK and loss.field in ("type", "shell")}
    for hook in hooks_of(pack):
        for handler in hook.handlers if (Kind.HOOK, hook.name) in placed else ():
            written = handler.written or {"command": f"harnessc-hook {handler.builtin}"}
            for command in _commands(written) if handler.location not in unrun else ():
                name = f"{hook.event} {hook.matcher}".strip()
                yield Launch(Kind.HOOK, name, command, handler.location, placed[Kind.HOOK, hook.name].path)
    for server in pack.mcp_servers:
        if placement := placed.get((Kind.MCP, server.name)):
            written = {"command": server.command, "args": server.args, "env": server.env, "url": server.url}
            for command in _commands({**server.extra, **written}):
                yield Launch(Kind.MCP, server.name, command, server.location, placement.path, placement.name)
    for asset in pack.assets:
        file = bundle.files.get(bundle.plan.placement(asset).path)
        for field in asset.header if file else ():
            kind = Kind.HOOK if field.key == "hooks" else Kind.MCP if field.key.startswith("mcp") else None
            if file and kind and field.key in (file.data or {}):
                for words, command in _nested(field.value, ()):
                    name = f"{' '.join(words)} in {asset.kind} '{asset.name}'"
                    yield Launch(kind, name, command, field.location, file.path)


def _nested(value: Any, words: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """The commands at any depth of a header's value, each with the keys and the matcher that lead to it."""
    if isinstance(value, list):
        for item in value:
            yield from _nested(item, words)
    elif isinstance(value, dict):
        words = (*words, str(value["matcher"])) if value.get("matcher") else words
        yield from ((words, command) for command in _commands(value))
        for key, item in value.items():
            yield from _nested(item, words if key == "hooks" else (*words, str(key))) if key != "env" else ()


def _commands(written: Mapping[str, Any]) -> Iterator[str]:
    """A server's variables are part of its command, since one such as NODE_OPTIONS decides what runs."""
    command, args, env = (written.get(key) for key in ("command", "args", "env"))
    if command and isinstance(command, str | list):
        variables = blanked(env).items() if isinstance(env, Mapping) else ()
        start = [f"{name}={word}" for name, value in variables for word in _quoted([value])]
        words = _quoted(args) if isinstance(args, list | tuple) else []
        yield " ".join([*start, *([command] if isinstance(command, str) else _quoted(command)), *words])
    yield from (text for key in ("url", "headersHelper") if isinstance(text := written.get(key), str) and text)


def _quoted(words: Iterable[Any]) -> list[str]:
    return [word if word == REDACTED else shlex.quote(str(word)) for word in words]
