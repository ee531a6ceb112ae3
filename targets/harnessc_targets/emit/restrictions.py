"""What in a source is a restriction. Leaving one behind is `widened`; leaving anything else behind is `dropped`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from harnessc_ir import Agent, Asset, Field, Grade, Handler, Hook, Invocable
from harnessc_ir.nodes.assets import ATTRIBUTES
from harnessc_runtime.dispatch.catalogue import GUARDS
from harnessc_runtime.dispatch.matchers import MATCH_ALL, matches_tool, plain_names
from harnessc_targets.emit.hook_tools import has_tool
from harnessc_targets.emit.js_regex import for_dispatcher
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import is_withheld
from harnessc_targets.spec.backwards import LIMIT

_LIMITING_MODES = ("plan", "dontAsk")

# The events at which a hook can refuse something before it happens. To block a stop only makes the model go on, and
# compaction, worktrees and the task list are Claude Code's own housekeeping.
_TOOL_GATES = ("PreToolUse", "PermissionRequest")
_OTHER_GATES = (
    "UserPromptSubmit UserPromptExpansion PreSkillShellCommand PreModelSwitch ConfigChange Elicitation "
    "ElicitationResult"
).split()

Test = Callable[[Plan, Any], object]  # Whether a key's value restricts anything that this target could do.


def _is_set(plan: Plan, value: Any) -> bool:
    return bool(value)


def _is_set_for_claude(plan: Plan, value: Any) -> bool:
    return bool(value) and plan.target.is_source_harness


def _is_limiting_mode(plan: Plan, mode: Any) -> bool:
    return mode in _LIMITING_MODES


def _sandboxes(plan: Plan, switches: Any) -> bool:
    """Without `enabled`, its limits hold for whoever switches the sandbox on."""
    if not isinstance(switches, Mapping):
        return bool(switches)
    return bool(switches.get("enabled", switches.get("filesystem") or switches.get("network")))


def _starts_one_of(plan: Plan, servers: Any) -> bool:
    reads_them_itself = plan.layout.in_place and ".mcp.json" in plan.layout.reads_too
    return bool(servers) and (reads_them_itself or any(server.name in servers for server in plan.pack.mcp_servers))


def _names_a_tool(plan: Plan, grants: Any) -> bool:
    if not isinstance(grants, list):
        return bool(grants)
    return any(has_tool(plan, str(grant).partition("(")[0]) for grant in grants)


def _holds_a_guard(plan: Plan, events: Any) -> bool:
    """A header's hooks are as written: nothing has checked their shape."""
    return any(
        _guards(plan, event, str(group.get("matcher") or ""), handler)
        for event, groups in (events.items() if isinstance(events, Mapping) else ())
        for group in _mappings(groups)
        for handler in _mappings(group.get("hooks", group))
    )


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    return (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, Mapping))


def _withholds(plan: Plan, rules: Any) -> bool:
    return any(_withholds(plan, rule) for rule in rules.values()) if isinstance(rules, Mapping) else rules != "allow"


def _lists_only_some(plan: Plan, tools: Any) -> bool:
    return tools not in ("*", ["*"])


def _pins_scopes(plan: Plan, oauth: Any) -> bool:
    return isinstance(oauth, Mapping) and bool(oauth.get("scopes") or oauth.get("scope"))


_SETTINGS: Mapping[str, Test] = {
    "permissions.deny": _is_set,  # These two are lost only if they are not lists of rules.
    "permissions.ask": _is_set,
    "permissions.defaultMode": _is_limiting_mode,
    "permissions.disableBypassPermissionsMode": _is_set,
    "sandbox": _sandboxes,
    "agent": _is_set,  # The whole session runs as this agent.
    "modules": _is_set,  # A hook module may refuse a call.
    "availableModels": _is_set,
    "skillOverrides": _is_set,
    "disableAllHooks": _is_set,
    "disableSkillShellExecution": _is_set,
    "disabledMcpjsonServers": _starts_one_of,
    "allowedMcpServers": _is_set,
    "deniedMcpServers": _is_set,
    # These limit what no other harness has.
    **dict.fromkeys(
        "permissions.disableAutoMode disableAutoMode disableBundledSkills disableClaudeAiConnectors "
        "disableRemoteControl disableWorkflows allowedHttpHookUrls httpHookAllowedEnvVars".split(),
        _is_set_for_claude,
    ),
}
_HEADER_KEYS: Mapping[str, Test] = {
    "disallowedTools": _names_a_tool,
    "disallowed-tools": _names_a_tool,
    "disable-model-invocation": _is_set,
    "hooks": _holds_a_guard,
}
_AGENT_KEYS: Mapping[str, Test] = {
    "permissionMode": _is_limiting_mode,
    "isolation": _is_set,
    "maxTurns": _is_set,
    "permission": _withholds,  # OpenCode's.
}
# Whether these restrict depends on the rest of the agent.
_AGENT_LIMITS: Mapping[str, Callable[[Agent, Any], object]] = {
    "tools": lambda agent, value: agent.tools is not None,
    "readonly": lambda agent, value: value and agent.may_change,  # Cursor's.
}
# Several harnesses read `.mcp.json`, and each has its own spelling of a tool filter.
_SERVER_KEYS: Mapping[str, Test] = {
    **dict.fromkeys(["tools", "includeTools", "allowedTools", "enabledTools", "enabled_tools"], _lists_only_some),
    **dict.fromkeys(["excludeTools", "disabledTools", "disabled_tools"], _is_set),
    "oauth": _pins_scopes,
}


def grade(restricts: bool) -> Grade:
    return Grade.WIDENED if restricts else Grade.DROPPED


def setting_restricts(plan: Plan, field: Field) -> bool:
    return field.value == LIMIT or _look_up(_SETTINGS, plan, field.key, field.value)


def server_key_restricts(plan: Plan, key: str, value: Any) -> bool:
    return _look_up(_SERVER_KEYS, plan, key, value)


def header_key_restricts(plan: Plan, asset: Asset, field: Field) -> bool:
    if isinstance(asset, Invocable) and ATTRIBUTES.get(field.key) == "agent":
        return asset.context == "fork" and _is_confined(plan, asset.agent)
    if not isinstance(asset, Agent):
        return _look_up(_HEADER_KEYS, plan, field.key, field.value)
    if not field.target and is_withheld(plan.pack, asset, field):  # It had no effect in the source.
        return False
    if field.key in _AGENT_LIMITS:
        return bool(_AGENT_LIMITS[field.key](asset, field.value))
    return _look_up({**_HEADER_KEYS, **_AGENT_KEYS}, plan, field.key, field.value)


def _look_up(table: Mapping[str, Test], plan: Plan, key: str, value: Any) -> bool:
    return key in table and bool(table[key](plan, value))


def _is_confined(plan: Plan, written: str) -> bool:
    """Of the agents that are not in this bundle, only one is known to have no limit."""
    for agent in plan.pack.agents:
        if agent.name == written:
            return agent.restricted or any(header_key_restricts(plan, agent, field) for field in agent.header)
    return written != "general-purpose"


def is_guard(plan: Plan, hook: Hook, handler: Handler) -> bool:
    """Whether the handler can refuse, in the source, something that this harness can do."""
    can_refuse = not handler.builtin or handler.builtin in GUARDS
    return can_refuse and _guards(plan, hook.event, hook.matcher, handler.written)


def _guards(plan: Plan, event: str, matcher: str, handler: Mapping[str, Any]) -> bool:
    if handler.get("async") or handler.get("asyncRewake"):  # Nothing waits for its answer.
        return False
    if event not in _TOOL_GATES:
        return event in _OTHER_GATES and not handler.get("if")  # Without a tool call, `if` never holds.
    names = plain_names(_narrowed(matcher, handler))
    return names is None or any(has_tool(plan, name) for name in names)


def _narrowed(matcher: str, handler: Mapping[str, Any]) -> str:
    """An `if` names the one tool that the handler is for."""
    return str(handler.get("if") or "").partition("(")[0].strip() or matcher


def unguarded_tools(plan: Plan, hook: Hook, handler: Handler) -> list[str]:
    """What a guard singles out, and the harness does without telling a hook."""
    matcher = _narrowed(hook.matcher, handler.written)
    if hook.event not in _TOOL_GATES or matcher in MATCH_ALL or not is_guard(plan, hook, handler):
        return []
    both = for_dispatcher(matcher), for_dispatcher(hook.matcher)
    return [tool for tool in plan.target.unseen_tools if all(matches_tool(each, tool) for each in both)]
