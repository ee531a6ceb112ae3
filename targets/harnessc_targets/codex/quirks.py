"""A Codex role has no tool list, and its servers and skills need care of their own."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Grade, Kind, Loss, Part, PartKind
from harnessc_targets.codex.servers import server
from harnessc_targets.codex.skills import skill_files
from harnessc_targets.emit.context import always_on_text
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks
from harnessc_targets.emit.tool_lists import edit_creates, granted, list_loss, mcp_parts, no_such_tool
from harnessc_targets.spec.outputs import Emitting


def _role(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    if agent.restricted:
        yield from _tool_losses(plan, agent)
    if plan.layout.context_key and plan.has_context:  # A role's instructions take the place of the project's.
        rules = Part(PartKind.TEXT, "\n\n" + (yield from always_on_text(plan)), agent.location)
        agent = replace(agent, body=(*agent.body, rules))
    return Adapted(agent)


def _tool_losses(plan: Plan, agent: Agent) -> Iterator[Loss]:
    message = "a Codex role has no tool list, so a hook enforces it, once the user has trusted the hooks"
    by_hook = list_loss(plan, agent, Grade.BY_HOOK, message)
    yield by_hook
    grants = granted(agent, list(plan.target.tools))
    for grant in grants:
        if grant.tool not in plan.target.tools and not mcp_parts(grant.tool):
            yield no_such_tool(plan, agent, grant)
    if not any(grant.tool == "WebSearch" for grant in grants):
        message = "Codex searches the web on OpenAI's side, where no role or hook can withhold that from the agent"
        yield plan.loss(agent, "web-search", Grade.WIDENED, message, by_hook.location)
    if "Write" not in agent.denied_tools:
        yield from edit_creates(plan, agent)


QUIRKS = Quirks(adapt={Kind.AGENT: _role, Kind.MCP: server}, skill_files=skill_files)
