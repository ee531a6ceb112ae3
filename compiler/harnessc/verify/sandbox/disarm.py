"""Takes out of a pack all that would make a harness run the pack's own code, and has its hooks leave a trace."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from harnessc_ir import Asset, Handler, Hook, Pack, PartKind

# Header keys under which an agent, a skill or a command starts programs of its own.
PROGRAM_KEYS = frozenset(["hooks", "mcpServers", "mcp_servers", "mcp-servers"])
# The keys of a handler that say when it runs, as opposed to what.
TIMING_KEYS = ("if", "timeout", "async")


def disarmed(pack: Pack) -> Pack:
    """Each hook command gives way to a witness, so the bundle keeps its registrations and its carried files."""
    hooks = (replace(hook, handlers=(*_built_in(hook), *_witnesses(hook))) for hook in pack.hooks)
    return replace(pack.map_assets(_inert), hooks=tuple(hook for hook in hooks if hook.handlers), mcp_servers=())


def witnessed(pack: Pack) -> Pack:
    """With all its code, and a witness beside each hook's commands."""
    return replace(
        pack, hooks=tuple(replace(hook, handlers=(*hook.handlers, *_witnesses(hook))) for hook in pack.hooks)
    )


def has_fired(hook: Hook, home: Path) -> bool:
    return (home / _trace(hook)).exists()


def commands_of(hook: Hook) -> list[Handler]:
    """The handlers that are shell commands of the pack's own."""
    return [handler for handler in hook.handlers if handler.is_posix_command and not handler.builtin]


def _built_in(hook: Hook) -> list[Handler]:
    return [handler for handler in hook.handlers if handler.builtin]


def _trace(hook: Hook) -> str:
    return f"harnessc-fired-{sha256(hook.name.encode()).hexdigest()[:16]}"


def _witnesses(hook: Hook) -> list[Handler]:
    command = f'cat >/dev/null; : >>"$HOME/{_trace(hook)}"'
    return [
        replace(
            handler, command=command, args=None, written={"type": "command", "command": command, **_timing(handler)}
        )
        for handler in commands_of(hook)[:1]
    ]


def _timing(handler: Handler) -> dict[str, object]:
    return {key: value for key, value in handler.written.items() if key in TIMING_KEYS}


def _inert(asset: Asset) -> Asset:
    body = (
        replace(part, kind=PartKind.TEXT, text="(not run)", value="") if part.kind is PartKind.SHELL else part
        for part in asset.body
    )
    header = tuple(f for f in asset.header if f.key not in PROGRAM_KEYS)
    written = asset.written_header if header == asset.header else None
    return replace(asset, body=tuple(body), header=header, written_header=written)
