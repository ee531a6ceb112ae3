"""The files of a Codex plugin and its overlay, or of a `.codex` folder."""

from collections.abc import Iterator

from harnessc_ir import Agent, Grade, Kind, Loss
from harnessc_targets.codex.servers import servers
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.documents import finished_header, json_file, present, shared_json, toml_file
from harnessc_targets.emit.hook_wiring import HookSupport, wire
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.tool_lists import SHELL_TOOLS, WRITING_TOOLS, edit_creates, granted, mcp_parts
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Output

_EVENTS = "SessionStart UserPromptSubmit PreToolUse PostToolUse PreCompact Stop SessionEnd SubagentStart SubagentStop"
_HOUSEKEEPING = (
    "clockcurr_time clocksleep collaborationlist_agents collaborationsend_message collaborationwait_agent "
    "list_agent_models tool_search update_plan wait"
)
HOOKS = HookSupport(
    events={event: event for event in _EVENTS.split()},
    caveats={"PostToolUse": "also sends this for a command that failed, and gives no exit code"},
    longest={"SessionEnd": 3},
    matcher="|".join,
    free_tools=tuple(_HOUSEKEEPING.split()),
)

_EFFORTS = ("low", "medium", "high", "xhigh", "max")


def emit(plan: Plan) -> Iterator[Output]:
    for agent in plan.pack.agents:
        yield from _role(plan, agent)
    yield from servers(plan)
    yield from _hooks(plan)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _manifests(plan)


def _manifests(plan: Plan) -> Iterator[Output]:
    pack = plan.pack
    plugin = present({"name": pack.name, "version": pack.version, "description": pack.description})
    yield json_file(".codex-plugin/plugin.json", plugin, "plugin")
    entry = {"name": pack.name, "source": {"source": "local", "path": "./"}}
    yield json_file(".agents/plugins/marketplace.json", {"name": pack.name, "plugins": [entry]}, "marketplace")


def _role(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    effort = agent.get("effort") if agent.get("effort") in _EFFORTS else None
    changing = WRITING_TOOLS | SHELL_TOOLS
    may_change = any(grant.tool in changing for grant in granted(agent, ["Write", "Edit", "Bash"]))
    header = {
        "name": placement.name,
        "description": placement.description,
        "model": (yield from model_id(plan, agent)),
        "model_reasoning_effort": effort,
        # This states the intent only: Codex accepts it, and still gives the child its parent's sandbox.
        "sandbox_mode": None if may_change else "read-only",
    }
    carried = ["tools", "disallowedTools", *(["effort"] if effort else [])]
    role = yield from finished_header(plan, agent, header, carried)
    body = (yield from body_text(plan, agent)).lstrip("\n")
    # A role whose instructions are blank is ignored.
    role["developer_instructions"] = body if body.strip() else placement.description
    yield toml_file(placement.path, role, Kind.AGENT, agent.location.path)
    if agent.restricted:
        yield from _tool_losses(plan, agent)


def _tool_losses(plan: Plan, agent: Agent) -> Iterator[Loss]:
    field = "disallowedTools" if agent.tools is None else "tools"
    message = "a Codex role has no tool list, so a hook enforces it, once the user has trusted the hooks"
    yield plan.loss(agent, field, Grade.BY_HOOK, message)
    grants = granted(agent, list(plan.target.tools))
    for grant in grants:
        if grant.tool not in plan.target.tools and not mcp_parts(grant.tool):
            yield plan.loss(agent, "tools", Grade.DROPPED, f"Codex has no tool like '{grant.tool}'", grant.location)
    if not any(grant.tool == "WebSearch" for grant in grants):
        written = agent.field(field)
        message = "Codex searches the web on OpenAI's side, where no role or hook can withhold that from the agent"
        yield plan.loss(agent, "web-search", Grade.WIDENED, message, written.location if written else None)
    if not any(grant.tool == "Write" and not grant.scope for grant in agent.disallowed_tools):
        yield from edit_creates(plan, agent)


def _hooks(plan: Plan) -> Iterator[Output]:
    groups = {}
    for each in (yield from wire(plan, [agent for agent in plan.pack.agents if agent.restricted])):
        handler = {"type": "command", "command": each.command, "timeout": each.timeout}
        groups[each.event] = [present({"matcher": each.matcher, "hooks": [handler]})]
    if groups:
        yield shared_json(plan, plan.layout.hooks, {"hooks": groups}, "hooks")
