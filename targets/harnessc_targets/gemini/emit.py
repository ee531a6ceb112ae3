"""The files of a Gemini CLI extension, or of a `.gemini` folder."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Command, Grade, Kind, Loss, PartKind, with_inner
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.documents import finished_header, markdown, toml_file
from harnessc_targets.emit.hook_wiring import Wiring, wire
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.tool_lists import allowlist, denials_within_servers
from harnessc_targets.families import gemini_settings
from harnessc_targets.families.gemini_commands import injectable
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Output

_LONGEST_TOOL_NAME = 63
_POINTERS = (PartKind.LINK, PartKind.FILE)


def emit(plan: Plan) -> Iterator[Output]:
    if plan.layout.scope is Scope.BUNDLE:
        yield gemini_settings.manifest(plan)
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for command in plan.pack.commands:
        yield from _command(plan, command)
    if plan.layout.scope is not Scope.PROJECT:
        yield from _unreadable_links(plan)
    for server in plan.pack.mcp_servers:
        remote = {"type": server.transport, "url": server.url} if server.transport in ("http", "sse") else None
        yield from gemini_settings.server(plan, server, remote)
    yield from gemini_settings.hook_groups(plan, _adjusted((yield from wire(plan))), ticks_per_second=1_000)


def _adjusted(wiring: Wiring) -> Wiring:
    by_event = {registration.event: registration for registration in wiring}
    if "PreCompress" in by_event:  # It also fires, as "auto", before every request, when nothing is compressed.
        by_event["PreCompress"] = replace(by_event["PreCompress"], matcher="manual")
    if "SessionStart" in by_event:  # The dialect holds its context until the first prompt.
        by_event.setdefault("BeforeAgent", replace(by_event["SessionStart"], event="BeforeAgent"))
    return list(by_event.values())


def _unreadable_links(plan: Plan) -> Iterator[Loss]:
    """Outside the workspace, Gemini's file tools reach only the folder of a skill that has been activated."""
    message = "the linked file is outside the workspace, where Gemini CLI lets only the shell read it"
    for asset in plan.pack.assets:
        placement = plan.placement(asset)
        own = posixpath.dirname(placement.path) + "/" if placement.form is Kind.SKILL else placement.path
        for part in asset.body:
            if part.kind in _POINTERS and part.value and not f"{plan.destination(part.value)}/".startswith(own):
                yield plan.loss(asset, "link", Grade.APPROXIMATED, message, part.location)


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    header = {
        "name": placement.name,
        "description": placement.description,
        "tools": (yield from allowlist(plan, agent, _mcp_tool)),
        "model": (yield from model_id(plan, agent)),
        "max_turns": agent.get("maxTurns"),
    }
    yield from denials_within_servers(plan, agent)
    yield from markdown(plan, agent, header, carried=("tools", "disallowedTools", "maxTurns"))


def _mcp_tool(server: str, tool: str) -> str | None:
    """Gemini rejects the whole agent for one name that it cannot split into a server and a tool."""
    server, name = (re.sub(r"[^\w.:-]", "_", text, flags=re.ASCII) for text in (server, tool))
    if tool == "*":
        return f"mcp_{server}_*" if server and "_" not in server else None
    if "*" in tool or server[:1] in ("", "_") or not name.strip("_"):
        return None
    whole = f"mcp_{server}_{name}"
    return whole if len(whole) <= _LONGEST_TOOL_NAME else f"{whole[:30]}...{whole[-30:]}"


def _command(plan: Plan, command: Command) -> Iterator[Output]:
    placement = plan.placement(command)
    if plan.layout.scope is Scope.BUNDLE:
        installed = f"{plan.target.layouts[Scope.USER].text_root}/extensions/{plan.pack.name}"
        plan = replace(plan, layout=replace(plan.layout, text_root=installed))
        for part in (part for part in with_inner(command.body) if part.kind is PartKind.PACK_ROOT and part.value):
            message = "a command has no name for the extension's root, so the path assumes an install and not a link"
            yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
    # Only a person can start a command here.
    data = yield from finished_header(
        plan, command, {"description": placement.description}, ["disable-model-invocation"]
    )
    data["prompt"] = yield from body_text(plan, (yield from injectable(plan, command)))
    yield toml_file(placement.path, data, Kind.COMMAND, command.location.path)
