"""Takes out of a pack all that would make a harness run the pack's own code."""

from dataclasses import replace
from typing import TypeVar

from harnessc_ir import Asset, Pack, PartKind

# Header keys under which an agent, a skill or a command starts programs of its own.
PROGRAM_KEYS = frozenset(["hooks", "mcpServers", "mcp_servers", "mcp-servers"])

A = TypeVar("A", bound=Asset)


def disarmed(pack: Pack) -> Pack:
    hooks = (replace(hook, handlers=tuple(h for h in hook.handlers if h.builtin)) for hook in pack.hooks)
    return replace(
        pack,
        agents=tuple(map(_inert, pack.agents)),
        skills=tuple(map(_inert, pack.skills)),
        commands=tuple(map(_inert, pack.commands)),
        rules=tuple(map(_inert, pack.rules)),
        hooks=tuple(hook for hook in hooks if hook.handlers),
        mcp_servers=(),
    )


def _inert(asset: A) -> A:
    body = (
        replace(part, kind=PartKind.TEXT, text="(not run)", value="") if part.kind is PartKind.SHELL else part
        for part in asset.body
    )
    return replace(asset, body=tuple(body), header=tuple(f for f in asset.header if f.key not in PROGRAM_KEYS))
