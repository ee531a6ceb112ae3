"""Takes out of a pack all that would make a harness run the pack's own code, and has its hooks leave a trace."""

from dataclasses import replace
from pathlib import Path

from harnessc.build.bundle import Bundle
from harnessc.link.runtime import runtime_folder
from harnessc.verify.sandbox import witness
from harnessc.verify.sandbox.declarations import TIMING_KEYS
from harnessc.verify.sandbox.disarm_files import OwnCode
from harnessc_ir import Asset, Handler, Hook, Pack, PartKind
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.emit.hook_wiring import dispatcher_command, entry_path
from harnessc_targets.emit.render import json_text
from harnessc_targets.spec.manifests import COMPONENT_KEYS

# Header keys under which an agent, a skill or a command starts programs of its own.
PROGRAM_KEYS = frozenset(["hooks", "mcpServers", "mcp_servers", "mcp-servers"])
_HARMLESS_KEYS = COMPONENT_KEYS.union(
    "name version description author homepage repository license keywords category tags interface".split()
)
_PICTURES = (".png", ".svg", ".jpg", ".jpeg", ".webp", ".ico")


def disarmed(pack: Pack) -> Pack:
    """Each hook command gives way to a witness, so the bundle keeps its registrations and its carried files."""
    hooks = (replace(hook, handlers=(*_built_in(hook), *_witnesses(hook))) for hook in pack.hooks)
    return replace(pack.map_assets(_inert), hooks=tuple(hook for hook in hooks if hook.handlers), mcp_servers=())


def witnessed(pack: Pack) -> Pack:
    """With all its code, and a witness beside each hook's commands."""
    return replace(
        pack, hooks=tuple(replace(hook, handlers=(*hook.handlers, *_witnesses(hook))) for hook in pack.hooks)
    )


def without_named_programs(bundle: Bundle) -> Bundle:
    """The author's manifest for another harness may declare programs, or name a file such as `.mcp.json`."""
    manifests = plugin.own_manifests if (plugin := bundle.plan.pack.plugin) else ()
    named = {(file.path, file.content) for own in manifests for file in own.files if not file.path.endswith(_PICTURES)}
    placed = {placement.path for placement in bundle.plan.placements.values()}
    files = {path: file for path, file in bundle.files.items() if (path, file.content) not in named or path in placed}
    for own in manifests:
        kept = {key: value for key, value in (files[own.path].data or {}).items() if key in _HARMLESS_KEYS}
        files[own.path] = files[own.path]._replace(content=json_text(kept).encode())
    return replace(bundle, files=files)


def own_code(bundle: Bundle) -> OwnCode:
    """Only what was generated counts, so a pack gains nothing by having a file at one of our paths."""
    plan = bundle.plan
    generated = {path for path, file in bundle.files.items() if not file.source}
    if not (plan.target.hooks and {entry_path(plan), manifest_path(plan.layout)} <= generated):
        return OwnCode()
    modules = (
        path for path in generated if path.startswith(f"{runtime_folder(plan.layout)}/") and path.endswith(".py")
    )
    commands = {dispatcher_command(plan, event) for event in plan.target.hooks.events}
    return OwnCode({entry_path(plan), manifest_path(plan.layout), *modules}, commands)


def has_fired(hook: Hook, home: Path) -> bool:
    return (home / witness.trace_of(hook.name)).exists()


def commands_of(hook: Hook) -> list[Handler]:
    """The handlers that are shell commands of the pack's own."""
    return [handler for handler in hook.handlers if handler.is_posix_command and not handler.builtin]


def _built_in(hook: Hook) -> list[Handler]:
    return [handler for handler in hook.handlers if handler.builtin]


def _witnesses(hook: Hook) -> list[Handler]:
    command = witness.hook_command(witness.trace_of(hook.name))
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
    header = tuple(field for field in asset.header if field.key not in PROGRAM_KEYS)
    written = asset.written_header if header == asset.header else None
    return replace(asset, body=tuple(body), header=header, written_header=written)
