"""The harness's own settings files: its manifests, its servers and its hooks."""

from collections.abc import Iterator, Mapping
from typing import Any

from harnessc_targets.emit.documents import json_file
from harnessc_targets.emit.hook_wiring import hook_entries, wire
from harnessc_targets.emit.manifests import filled_manifests, manifest_files
from harnessc_targets.emit.mcp import name_in, server_entries
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Quirks, Settings
from harnessc_targets.spec.hooks import HookFile
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.mcp import McpFormat
from harnessc_targets.spec.outputs import Fragment, Output


def settings_files(plan: Plan, quirks: Quirks) -> Iterator[Output]:
    target = plan.target
    is_bundle = plan.layout.scope is Scope.BUNDLE
    hook_file = target.hooks.file if target.hooks else None
    servers = yield from server_entries(plan, quirks)
    policies = [agent for agent in plan.pack.agents if quirks.needs_policy(plan, agent)]
    wiring = quirks.rewire((yield from wire(plan, policies)))
    settings = Settings(
        filled_manifests(plan) if is_bundle else {},
        servers,
        hook_entries(plan, hook_file, wiring) if hook_file else {},
        wiring,
    )
    own = list(quirks.finish(plan, settings))  # Its part of a shared file follows the tables'.
    if is_bundle:
        yield from manifest_files(plan, settings.manifests)
    if target.mcp and settings.servers:
        yield from _servers(plan, target.mcp, settings.servers)
    if hook_file and settings.hooks:
        yield _hooks(plan, hook_file, settings.hooks)
    yield from own


def _servers(plan: Plan, table: McpFormat, entries: Mapping[str, Any]) -> Iterator[Fragment]:
    """One fragment each, so that a fault in it points at that server's own file."""
    container = table.files[plan.layout.scope].container
    sources = {name_in(plan, server): server.location.path for server in reversed(plan.pack.mcp_servers)}
    schema = "" if plan.layout.mirrors else table.schema  # The source's own keys pass through.
    for name, entry in entries.items():
        yield Fragment(plan.layout.mcp, {**table.frame, container: {name: entry}}, sources[name], schema)


def _hooks(plan: Plan, file: HookFile, entries: Mapping[str, Any]) -> Output:
    data, hooks = {**file.frame, "hooks": entries}, plan.pack.hooks
    source = hooks[0].location.path if hooks and plan.target.hooks and plan.target.hooks.runs_foreign else ""
    if file.is_shared:
        return Fragment(plan.layout.hooks, data, source, "hooks")
    return json_file(plan.layout.hooks, data, "hooks", source)
