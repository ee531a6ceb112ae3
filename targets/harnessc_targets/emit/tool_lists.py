"""An agent's tool list in a harness's own names. A mapping never grants more than the source did without a loss."""

from collections.abc import Iterator, Sequence

from harnessc_ir import Agent, Grade, Loss, ToolGrant
from harnessc_ir.tools import SHELL_TOOLS
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Emitting
from harnessc_targets.spec.target import Feature, Support


def mcp_parts(tool: str) -> tuple[str, str] | None:
    """The server and tool of `mcp__server__tool`; the tool is `*` when the whole server is meant."""
    if not tool.startswith("mcp__"):
        return None
    server, _, name = tool.removeprefix("mcp__").partition("__")
    return server, name or "*"


def granted(agent: Agent, everything: Sequence[str]) -> list[ToolGrant]:
    """The agent's list, or else `everything`, without the tools that it disallows outright."""
    denied = set(agent.denied_tools)
    servers = (parts[0] for tool in denied if (parts := mcp_parts(tool)) and parts[1] == "*")
    whole_servers = tuple("mcp__" if server == "*" else f"mcp__{server}__" for server in servers)
    grants = [ToolGrant(tool, "", agent.location) for tool in everything] if agent.tools is None else agent.tools
    return [grant for grant in grants if grant.tool not in denied and not grant.tool.startswith(whole_servers)]


def listed_grants(agent: Agent) -> Iterator[tuple[str, ToolGrant]]:
    """The entries of both its lists, each with the field of a loss about it."""
    yield from (("tools", grant) for grant in agent.tools or ())
    yield from (("disallowedTools", grant) for grant in agent.disallowed_tools)


def list_loss(plan: Plan, agent: Agent, grade: Grade, message: str) -> Loss:
    """A loss about the list that decides which tools it has."""
    return plan.loss(agent, "disallowedTools" if agent.tools is None else "tools", grade, message)


def no_such_tool(plan: Plan, agent: Agent, grant: ToolGrant) -> Loss:
    message = f"{plan.target.title} has no tool like '{grant.tool}'"
    return plan.loss(agent, "tools", Grade.DROPPED, message, grant.location)


def native_names(plan: Plan, tool: str) -> list[str]:
    parts = mcp_parts(tool)
    return [name for name in ([plan.target.mcp_tool(*parts)] if parts else plan.target.tools.get(tool, ())) if name]


def allowlist(plan: Plan, agent: Agent) -> Emitting[list[str] | None]:
    """For a harness that takes a plain list of tool names. None means every tool."""
    if not agent.restricted:
        return None
    title, names = plan.target.title, []
    if agent.tools is None:
        message = f"{title} has no list of denied tools, so the agent gets its other built-in tools and no MCP tools"
        yield plan.loss(agent, "disallowedTools", Grade.APPROXIMATED, message)
    grants = granted(agent, list(plan.target.tools))
    unscoped = {grant.tool for grant in grants if not grant.scope}
    for grant in grants:
        native = native_names(plan, grant.tool)
        if not native:
            yield no_such_tool(plan, agent, grant)
        elif grant.tool not in unscoped:
            loss = scope_loss(plan, agent, grant)
            yield loss
            native = [] if loss.grade is Grade.DROPPED else native
        names += native
    for grant in agent.disallowed_tools:
        if grant.scope and any(grant.tool == kept.tool for kept in grants):
            yield scope_loss(plan, agent, grant, "disallowedTools")
    return list(dict.fromkeys(names))


def denials_within_servers(plan: Plan, agent: Agent) -> Iterator[Loss]:
    """For a harness with no list of denied tools, which can grant a server only whole or tool by tool."""
    whole = {parts[0] for grant in granted(agent, ()) if (parts := mcp_parts(grant.tool)) and parts[1] == "*"}
    for grant in agent.disallowed_tools:
        if not grant.scope and (parts := mcp_parts(grant.tool)) and parts[0] in whole:
            message = f"{plan.target.title} cannot take '{grant}' out of a server that the agent has whole"
            yield plan.loss(agent, "disallowedTools", Grade.WIDENED, message, grant.location)


def edit_creates(plan: Plan, agent: Agent) -> Iterator[Loss]:
    """For a harness in which the tool that edits files also creates them."""
    tools = {grant.tool for grant in granted(agent, ["Write", "Edit"])}
    if "Edit" in tools and "Write" not in tools:
        message = f"what edits files in {plan.target.title} also creates them, so the agent gets 'Write' with 'Edit'"
        yield plan.loss(agent, "write", Grade.WIDENED, message, agent.locate("tools", "disallowed_tools"))


def scope_loss(plan: Plan, agent: Agent, grant: ToolGrant, field: str = "tools") -> Loss:
    """What becomes of a scope that the harness's own tool list cannot express."""
    cannot = f"{plan.target.title} cannot express '{grant}'"
    if plan.target.support[Feature.TOOL_SCOPES] is Support.BY_HOOK:
        grade, outcome = Grade.BY_HOOK, "a hook enforces it"
    elif grant.tool in SHELL_TOOLS and field == "tools":
        grade, outcome = Grade.DROPPED, "the agent gets no shell rather than all of it"
    else:
        grade, outcome = Grade.WIDENED, f"the agent gets all of '{grant.tool}'"
    return plan.loss(agent, field, grade, f"{cannot}, so {outcome}", grant.location)
