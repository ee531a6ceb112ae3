"""MCP servers by the target's table. Variables stay references; no value is ever read."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from harnessc_ir import Grade, Kind, Loss, McpServer, ValueKind, ValuePart
from harnessc_ir.nodes.mcp import in_tool_names
from harnessc_ir.nodes.values import respelt
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks
from harnessc_targets.emit.render import present
from harnessc_targets.emit.restrictions import grade, server_key_restricts
from harnessc_targets.spec.keys import Key
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.outputs import Emitting, Placement

_VARIABLES = (ValueKind.VARIABLE, ValueKind.PLUGIN_DATA)
_OPTIONAL = frozenset(["cwd", "timeout", "description", "oauth"])


def server_entries(plan: Plan, quirks: Quirks) -> Emitting[dict[str, dict[str, Any]]]:
    """By the name that each has in the harness."""
    table, title = plan.target.mcp, plan.target.title
    entries, taken = {}, dict[str, str]()
    for server in map(_in_a_project, plan.pack.mcp_servers) if plan.pack.is_project else plan.pack.mcp_servers:
        if not (table and plan.layout.mcp):
            message = table.without_a_file if table else ""
            yield plan.loss(server, "kind", Grade.DROPPED, message or f"{title} has no MCP servers here")
            continue
        name = name_in(plan, server)
        identity = name.replace("-", "_") if table.hyphen_is_underscore else name
        if server.transport not in table.entries:
            yield plan.loss(server, "kind", Grade.DROPPED, f"{title} has no '{server.transport}' transport")
        elif identity in taken:
            yield plan.loss(server, "kind", Grade.DROPPED, f"{title} cannot tell its name from '{taken[identity]}'")
        elif entry := (yield from _entry(plan, quirks, table, server)):
            entries[name], taken[identity] = entry, name
            if name != server.name:
                message = f"its name cannot stand in a tool's name, so {title} calls it '{name}'"
                yield plan.loss(server, "name", Grade.APPROXIMATED, message)
    return entries


def _in_a_project(server: McpServer) -> McpServer:
    """Only a plugin has a root variable, so in a project's own server its default is what counts."""

    def spell(part: ValuePart) -> str:
        return part.default if part.kind is ValueKind.PACK_ROOT and part.default is not None else part.text

    values = server.map_values(lambda value: respelt(value, spell))
    return replace(server, args=tuple(values.pop("args")), **values)


def name_in(plan: Plan, server: McpServer) -> str:
    """Tool lists and matchers have it as Claude Code spells it in a tool's name, so any other harness gets that."""
    return server.name if plan.target.is_source_harness else in_tool_names(server.name)


def _entry(plan: Plan, quirks: Quirks, table: McpFormat, source: McpServer) -> Emitting[dict[str, Any] | None]:
    name = source.name
    placement = Placement(Kind.MCP, name, source.location.path, Kind.MCP, name, plan.layout.mcp, source.description)
    if plan.layout.mirrors:
        yield placement
        yield from (loss for loss in _left_behind(plan, source, table.kept) if loss.grade is Grade.WIDENED)
        return _as_in_the_source(source)
    adapt = quirks.adapt.get(Kind.MCP)
    adapted = (yield from adapt(plan, source)) if adapt else Adapted(source)
    if adapted is None:
        return None
    server, file = adapted.node, table.files[plan.layout.scope]
    keys = [key for key in table.entries[server.transport] if plan.layout.scope in key.scopes]
    moves_away = bool(server.cwd) and any(key.attribute == "cwd" for key in keys)
    values = _values(table, server, _speller(plan, file, moves_away))
    entry = {key.name: adapted.values[key.name] if key.name in adapted.values else _value(key, values) for key in keys}
    entry |= {key: value for key, value in server.extra.items() if key in table.kept}
    written = {key.attribute for key in keys if values.get(key.attribute) is not None}
    yield placement
    yield from _left_behind(plan, source, (written & _OPTIONAL).union(table.kept))
    for message in _caveats(plan, table, file, source):
        yield plan.loss(source, "variable", Grade.APPROXIMATED, message)
    return present(entry)


def _as_in_the_source(server: McpServer) -> dict[str, Any]:
    known = {"type": server.transport, **server.map_values(str), "timeout": server.timeout}
    known["description"] = server.description
    return {key: value for key, value in known.items() if value} | dict(server.extra)


def _values(table: McpFormat, server: McpServer, spell: Callable[[str], str]) -> dict[str, Any]:
    """By the attributes that a key may hold."""
    spelt, oauth = server.map_values(spell), server.extra.get("oauth")
    values = {attribute: value or None for attribute, value in spelt.items()}
    if isinstance(oauth, Mapping) and oauth.keys() <= table.oauth_keys:
        values["oauth"] = {key: spell(value) if isinstance(value, str) else value for key, value in oauth.items()}
    return values | {
        "argv": [spelt["command"], *spelt["args"]],
        "transport": server.transport,
        "timeout": None if server.timeout is None else table.timeout_unit.count(server.timeout),
        "description": server.description,
    }


def _value(key: Key, values: Mapping[str, Any]) -> Any:
    value = values.get(key.attribute, key.constant)
    return value if key.values is None else key.values[value]


def _speller(plan: Plan, file: ServerFile, moves_away: bool) -> Callable[[str], str]:
    """For a server with a folder of its own, `.` would name that folder."""
    base, project = ("${PWD}" if moves_away and folder == "." else folder for folder in (file.base, file.project))
    root = base and f"{base.replace('{pack}', plan.pack.name)}/{plan.carried}"
    folders = {ValueKind.PACK_ROOT: root, ValueKind.PROJECT_DIR: project}

    def spell(part: ValuePart) -> str:
        if part.kind in folders:
            return folders[part.kind] or part.text
        has_default = part.default or (part.default == "" and not file.unset_is_empty)
        spelling = file.with_default if has_default and file.with_default else file.variable
        return spelling % {"name": part.name, "default": part.default}

    return lambda value: respelt(value, spell)


def _caveats(plan: Plan, table: McpFormat, file: ServerFile, server: McpServer) -> Iterator[str]:
    title, bare = plan.target.title, table.bare_variable
    for part in server.parts:
        if part.kind in file.caveats:
            yield file.caveats[part.kind].replace("{pack}", plan.pack.name)
        if part.kind in _VARIABLES and part.default is not None and not file.with_default:
            yield f"{title} has no default for a variable, so {part.name} must be set"
        if part.kind is ValueKind.PLUGIN_DATA and not file.sets_plugin_data:
            yield f"{title} is not known to set {part.name} for this server, so it must be set"
        if part.kind is ValueKind.TEXT and bare and bare.search(part.text):
            yield f"{title} also expands '$NAME' without braces, and has no way to keep it as text"


def _left_behind(plan: Plan, server: McpServer, kept: Collection[str]) -> Iterator[Loss]:
    optional = {"cwd": server.cwd, "timeout": server.timeout, "description": server.description, **server.extra}
    for key, value in present(optional).items():
        if key not in kept:
            restricts = server_key_restricts(plan, key, value)
            outcome = ", so the limit that it sets is not enforced" if restricts else ""
            message = f"{plan.target.title} has no '{key}' on an MCP server{outcome}"
            yield plan.loss(server, key, grade(restricts), message)
