"""Credentials in the settings of a pack's servers and hooks: refused in a bundle, and blanked in what is shown."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from harnessc.checks.check import Defect, errors, quoted
from harnessc.checks.literals import Literal, blanked, literals
from harnessc.diagnostics.violations import dotted
from harnessc_ir import Asset, Hook, Location, McpServer, Pack, Permission
from harnessc_ir.nodes.assets import COMMAND_KEYS
from harnessc_runtime.lib.labelled import words_of

_TYPED = ("command", "args", "env", "cwd", "url", "headers", "description")


def literal_credential(pack: Pack) -> Iterator[Defect]:
    """The settings of an MCP server or an `http` hook hold a credential itself, and not a reference to a variable.

    Bundles and a project's files are shared, so it is never written to one. It may stand in `env`, `headers`, `args`,
    `command`, `url` or any other key, or be the default in `${VAR:-default}`. It is known by the name or option that it
    is given under, by its place in a URL, or by its shape. Placeholders such as `YOUR_KEY_HERE`, paths and switches
    pass. Only what is selected counts, so `--without mcp:NAME` gets past it. An install at user scope may copy it.
    """
    for server in pack.mcp_servers:
        if server.enabled:
            yield from in_server(server)
    for hook, handler in pack.handlers:
        yield from _in_hooks(handler.written, handler.location, f"hook {quoted(hook.name)}")
    for asset in pack.assets:
        for field in (field for field in asset.header if field.key in COMMAND_KEYS):
            search = _in_hooks if field.key == "hooks" else _in_servers
            yield from search(field.value, field.location, f"{asset.kind} {quoted(asset.name)}")


(LITERAL_CREDENTIAL,) = errors(literal_credential)


def holds_credential(pack: Pack) -> bool:
    """Whether a file that is made from this selection has to be kept private."""
    return any(literal_credential(pack))


def in_server(server: McpServer, with_shapes: bool = True) -> Iterator[Defect]:
    """Leave out those of a known shape where a scan of the text has reported them."""
    found = [each for each in literals(_settings(server)) if with_shapes or not each.has_shape]
    return _defects(found, server.location, f"server {quoted(server.name)}", server.name)


def _settings(server: McpServer) -> dict[str, Any]:
    return {key: getattr(server, key) for key in _TYPED} | dict(server.extra)


def _in_servers(servers: Any, location: Location, owner: str) -> Iterator[Defect]:
    """A header has a mapping of servers, or a list of such mappings and of names."""
    for group in servers if isinstance(servers, list) else [servers]:
        for name, settings in group.items() if isinstance(group, Mapping) else ():
            yield from _defects(literals(settings), location, f"server {quoted(name)} of {owner}", name)


def _in_hooks(data: Any, location: Location, owner: str) -> Iterator[Defect]:
    if isinstance(data, Mapping) and data.get("type") == "http":
        found = literals({key: data.get(key) for key in ("url", "headers")})
        for defect in _defects(found, location, owner, "hook"):
            yield defect._replace(help=f"{defect.help}; a hook must also list it under 'allowedEnvVars'")
    elif isinstance(data, Mapping | list):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from _in_hooks(item, location, owner)


def _defects(found: Iterable[Literal], location: Location, owner: str, name: str) -> Iterator[Defect]:
    for place, literal in {literal.place: literal for literal in found}.items():
        message = f"{owner} has a credential written out in {quoted(dotted(place))}"
        hint = f"write ${{{_variable(name, literal)}}} in its place, and set that variable in the environment"
        yield Defect(location, message, hint)


def _variable(owner: str, literal: Literal) -> str:
    if literal.name.isupper() and literal.name.isidentifier():
        return literal.name
    what, whose = words_of(literal.name).removeprefix("x_").replace("authorization", "token"), words_of(owner)
    name = (what if what.startswith(f"{whose}_") else f"{whose}_{what}").upper()
    return name if name.isascii() and name.isidentifier() else "MCP_TOKEN"


def without_credentials(pack: Pack) -> Pack:
    """The pack as it may be shown. A hook's command is blanked too, though it stops no build."""
    return replace(
        pack.map_assets(_blanked_asset),
        hooks=tuple(map(_blanked_hook, pack.hooks)),
        mcp_servers=tuple(map(_blanked_server, pack.mcp_servers)),
        settings=tuple(replace(each, value=blanked({each.key: each.value})[each.key]) for each in pack.settings),
        permissions=tuple(map(_blanked_permission, pack.permissions)),
    )


def blanked_source(asset: Asset, text: str) -> str:
    """The asset's file, with each header key that holds a credential written anew: YAML can spell one in many ways."""
    lines = text.split("\n")
    for field in sorted(asset.header, key=lambda field: field.location):
        if field.key in COMMAND_KEYS and field.location.path == asset.location.path and any(literals(field.value)):
            first = field.location.line - 1
            indent = len(lines[first]) - len(lines[first].lstrip())
            is_inside = re.compile(rf"\s*(?:#|$)| {{{indent}}}(?:\s|-(?!--)|[\]}}])").match
            end = next((at for at in range(first + 1, len(lines)) if not is_inside(lines[at])), len(lines))
            written = f"{' ' * indent}{field.key}: {json.dumps(blanked(field.value), ensure_ascii=False)}"
            lines[first:end] = [written, *[""] * (end - first - 1)]  # Losses point at lines.
    return "\n".join(lines)


def _blanked_asset(asset: Asset) -> Asset:
    header = tuple(replace(f, value=blanked(f.value)) if f.key in COMMAND_KEYS else f for f in asset.header)
    return replace(asset, header=header)


def _blanked_hook(hook: Hook) -> Hook:
    handlers = (
        replace(each, **blanked({"command": each.command, "args": each.args}), written=blanked(each.written))
        for each in hook.handlers
    )
    return replace(hook, handlers=tuple(handlers))


def _blanked_permission(permission: Permission) -> Permission:
    return replace(permission, grant=replace(permission.grant, scope=blanked(permission.grant.scope)))


def _blanked_server(server: McpServer) -> McpServer:
    settings = blanked(_settings(server))
    return replace(server, **{key: settings[key] for key in _TYPED}, extra={key: settings[key] for key in server.extra})
