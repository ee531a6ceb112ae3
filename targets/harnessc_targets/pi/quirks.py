"""Pi's prompts, and the extension that gives it agents, rules, hooks and servers."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Command, Kind, Part, PartKind, with_inner
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.emit.tool_lists import native_names, scope_loss
from harnessc_targets.families.shim import own_context, shim
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output


def prompt(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    """Pi throws away the arguments to a prompt that has no placeholder, where Claude Code appends them."""
    yield from ()
    if any(part.kind in (PartKind.ARGUMENTS, PartKind.ARGUMENT) for part in command.body):
        return Adapted(command)
    gap = "\n" if command.body and command.body[-1].text.endswith("\n") else "\n\n"
    ending = ((PartKind.TEXT, gap), (PartKind.ARGUMENTS, "$ARGUMENTS"), (PartKind.TEXT, "\n"))
    appended = (Part(kind, text, command.location) for kind, text in ending)
    return Adapted(replace(command, body=(*command.body, *appended)))


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    for grant in agent.disallowed_tools if agent.tools is None else ():
        if grant.scope and native_names(plan, grant.tool):
            yield scope_loss(plan, agent, grant, "disallowedTools")
    denied = [name for tool in agent.denied_tools for name in native_names(plan, tool)]
    return Adapted(agent, {"disallowedTools": denied or None})


def _has_scopes(plan: Plan, agent: Agent) -> bool:
    return any(native_names(plan, grant.tool) for grant in agent.scoped_grants)


def _extension(plan: Plan, settings: Settings) -> Iterator[Output]:
    pack, layout = plan.pack, plan.layout
    servers, settings.servers = settings.servers, {}
    names_root = layout.scope is Scope.BUNDLE and _names_root(plan)
    if not (settings.wiring or pack.agents or servers or own_context(plan) or names_root):
        return
    agents = [plan.placement(agent).path for agent in pack.agents]
    data = {"rootName": layout.text_root if names_root else "", "agents": agents, "servers": servers}
    yield from shim(plan, settings.wiring, "pi/templates", ["extension.mjs", "hooks.mjs", "agents.mjs"], data)
    if package := settings.manifests.get("manifest"):
        package["pi"] = {"extensions": [f"./{posixpath.dirname(layout.hooks)}"], **package["pi"]}


def _names_root(plan: Plan) -> bool:
    assets = (*plan.pack.agents, *plan.pack.commands)
    return any(part.kind is PartKind.PACK_ROOT and part.value for asset in assets for part in with_inner(asset.body))


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.COMMAND: prompt}, needs_policy=_has_scopes, finish=_extension)
