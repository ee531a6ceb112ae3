"""Hermes's `config.yaml`: merged by a user install, and otherwise a file that the user merges."""

import math
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harnessc_ir import Grade, Kind, Loss, McpServer
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.hook_wiring import wire
from harnessc_targets.emit.mcp import map_strings, server_placed, user_rooted, with_root, without_defaults
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import render
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, File, Fragment, Output

BUNDLE_FOLDER = "harnessc-{pack}"  # Where the user copies the bundle, below Hermes's home.
# The config is read in every folder, so it must not run the code of whichever project happens to be the current one.
PROJECT_VARIABLE = "HARNESSC_PROJECT"

_TRANSPORTS = {"stdio": None, "http": None, "sse": "sse"}
_SUPPORT_FOLDERS = ("references/", "templates/", "assets/", "scripts/")


def emit(plan: Plan) -> Iterator[Output]:
    yield from _shadowed_skills(plan)
    scope, folder = plan.layout.scope, BUNDLE_FOLDER.format(pack=plan.pack.name)
    servers = {}
    for server in plan.pack.mcp_servers:
        if entry := (yield from _server(plan, server, folder)):
            servers[server.name] = entry
    config = present({"hooks": (yield from _hooks(plan)) or None, "mcp_servers": servers or None})
    if scope is Scope.USER:
        yield from [Fragment(plan.layout.hooks, config, schema="config")] if config else ()
        return
    base = folder if scope is Scope.BUNDLE else f"${{{PROJECT_VARIABLE}}}"
    config = {"skills": {"external_dirs": [f"{base}/{plan.layout.skills}"]}, **config}
    where = {"folder": folder} if scope is Scope.BUNDLE else {"variable": PROJECT_VARIABLE}
    text = render("hermes/templates/config.yaml.j2", config=config, **where)
    yield File(plan.layout.hooks, text.encode(), data=config, schema="config")


def _hooks(plan: Plan) -> Emitting[dict[str, list[dict[str, Any]]]]:
    hooks: dict[str, list[dict[str, Any]]] = {}
    for registration in (yield from wire(plan)):
        # Hermes starts a hook without a shell, and cannot itself fall back from HERMES_HOME to the default.
        command = f"sh -c {shlex.quote(registration.command)}"
        for event in re.findall(r"\w+_\w+", registration.event):
            entry = {"command": command, "matcher": registration.matcher, "timeout": registration.timeout}
            hooks.setdefault(event, []).append(present(entry))
    return hooks


def _server(plan: Plan, source: McpServer, folder: str) -> Emitting[dict[str, Any] | None]:
    if source.transport not in _TRANSPORTS:
        yield plan.loss(source, "kind", Grade.DROPPED, f"Hermes has no '{source.transport}' transport")
        return None
    server = yield from _located(plan, (yield from without_defaults(plan, source)), folder)
    yield from server_placed(plan, source, plan.layout.mcp, ["timeout"])
    entry = {
        "command": server.command,
        "args": list(server.args) or None,
        "env": dict(server.env) or None,
        "url": server.url,
        "transport": _TRANSPORTS[server.transport],
        "headers": dict(server.headers) or None,
        "timeout": math.ceil(server.timeout / 1_000) if server.timeout else None,
    }
    return present(entry)


def _located(plan: Plan, server: McpServer, folder: str) -> Emitting[McpServer]:
    server = map_strings(server, lambda text: text.replace("${CLAUDE_PROJECT_DIR}", "."))  # A server starts there.
    home = plan.target.layouts[Scope.USER].home
    if plan.layout.scope is Scope.PROJECT or not home:
        return with_root(server, f"${{{PROJECT_VARIABLE}}}/{plan.carried}")
    if plan.layout.scope is Scope.BUNDLE:
        home = replace(home, default=f"{home.default}/{folder}")
    return (yield from user_rooted(plan, server, home))


def _shadowed_skills(plan: Plan) -> Iterator[Loss]:
    """Hermes takes `NAME.md` anywhere below its skills for a skill, and refuses a name that two files answer to."""
    others = {
        posixpath.basename(file.path): skill.source_of(file.path)
        for skill in plan.pack.skills
        for file in skill.resources
        if not file.path.startswith(_SUPPORT_FOLDERS)
    }
    for asset in plan.pack.assets:
        placement = plan.placement(asset)
        if placement.form is Kind.SKILL and (other := others.get(f"{placement.name}.md")):
            message = f"Hermes takes {other} for a skill of the same name and opens neither; move it into references/"
            yield plan.loss(asset, "name", Grade.DROPPED, message)
