"""The source's `deny` and `ask` rules: what the hook is given to hold, and what nothing can hold."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Effect, Field, Grade, Kind, Loss, Pack, Permission
from harnessc_ir.tools import READING_TOOLS, SHELL_TOOLS, TOOL_ALIASES, WRITING_TOOLS
from harnessc_runtime.dispatch import catalogue
from harnessc_targets.emit import native_rules
from harnessc_targets.emit.hook_tools import can_ask, has_tool
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Output
from harnessc_targets.spec.permissions import table_of

_RULE_LISTS = frozenset(f"permissions.{effect}" for effect in (Effect.DENY, Effect.ASK))
_FILE_TOOLS = READING_TOOLS | WRITING_TOOLS | {"MultiEdit"}
# The tools through which a call can reach what a scope of each tool names.
_REACHED_BY = {
    "Read": _FILE_TOOLS | SHELL_TOOLS,
    **dict.fromkeys(("Edit", "MultiEdit", "Write"), WRITING_TOOLS | SHELL_TOOLS | {"MultiEdit"}),
    "Bash": SHELL_TOOLS,
    "WebFetch": SHELL_TOOLS | {"WebFetch"},
}


def restricting(pack: Pack) -> list[Permission]:
    return [each for each in pack.permissions if each.effect is not Effect.ALLOW and not _is_exception(each)]


def is_carried(setting: Field) -> bool:
    return setting.key in _RULE_LISTS and isinstance(setting.value, list | str)


def exceptions(pack: Pack, rule: Permission) -> list[str]:
    """As in a gitignore file, `Read(!.env.example)` takes a path out of the rules before it."""
    later = pack.permissions[pack.permissions.index(rule) + 1 :] if rule.grant.tool in _FILE_TOOLS else ()
    alike = (each for each in later if (each.effect, each.grant.tool) == (rule.effect, rule.grant.tool))
    return [each.grant.scope[1:] for each in alike if _is_exception(each) and _is_relative(rule.grant.scope)]


def _is_exception(rule: Permission) -> bool:
    return rule.grant.tool in _FILE_TOOLS and rule.grant.scope.startswith("!")


def _is_relative(scope: str) -> bool:
    return not scope.startswith(("/", "~/"))


def held(plan: Plan) -> list[Permission]:
    """The rules about something that this harness can do."""
    rules = (rule for rule in restricting(plan.pack) if not _asks_for_itself(plan, rule))
    return [rule for rule in rules if any(has_tool(plan, tool) for tool in _tools(rule))]


def _asks_for_itself(plan: Plan, rule: Permission) -> bool:
    """A hook that cannot ask would turn the question that the team wrote for this very harness into a denial."""
    is_own = rule.effect is Effect.ASK and native_rules.is_its_own(plan, rule)
    return is_own and not can_ask(plan.target) and not native_rules.asked_command(plan, rule)


def _tools(rule: Permission) -> frozenset[str]:
    tool = rule.grant.tool
    is_wide = tool == "Edit" or rule.grant.scope not in ("", "*", "domain:*")
    own = {TOOL_ALIASES.get(tool, tool), *["LS"] * (tool == "Glob")}
    return frozenset(_REACHED_BY.get(tool, own) if is_wide else own)


def hook_entries(plan: Plan) -> dict[str, list[dict[str, Any]]]:
    if not (plan.target.hooks and (rules := held(plan))):
        return {}
    entry = hook_entry(rules)
    # A harness with no tool for reading any file may have one for images, which no matcher of ours would name.
    if "Read" in plan.target.unseen_tools and any(rule.grant.tool == "Read" for rule in rules):
        entry.pop("matcher", None)
    return {"PreToolUse": [entry]}


def manifest_keys(plan: Plan) -> dict[str, Any]:
    if not (rules := held(plan)):
        return {}
    keys: dict[str, Any] = {"permissions": rule_lists(plan.pack, rules, plan)}
    if any(native_rules.asked_command(plan, rule) and not native_rules.is_its_own(plan, rule) for rule in rules):
        table = table_of(plan.target)
        if table and Effect.ASK in table.effects:
            keys["native_rules"] = posixpath.relpath(f"/{native_rules.file_of(plan)}", f"/{plan.layout.support}")
    return keys


def hook_entry(rules: Sequence[Permission]) -> dict[str, Any]:
    entry = {"id": f"pre:{catalogue.PERMISSIONS}", "builtin": catalogue.PERMISSIONS, "onFailure": "block"}
    tools = sorted({tool for rule in rules for tool in _tools(rule)})
    is_listed = all(tool.isalnum() for tool in tools)  # A server's tools and a pattern are only known at run time.
    return entry | {"matcher": "|".join(tools)} if is_listed else entry


def rule_lists(pack: Pack, rules: Sequence[Permission], plan: Plan | None = None) -> dict[str, list[dict[str, Any]]]:
    """The manifest's `permissions`."""
    lists: dict[str, list[dict[str, Any]]] = {}
    for rule in rules:
        is_here = plan is None or plan.layout.in_place
        entry = {
            "rule": str(rule.grant),
            "file": rule.location.path if is_here else f"{rule.location.path} of {pack.name}",
            "except": exceptions(pack, rule),
            "only_reading": rule.effect is Effect.ASK and rule.grant.tool == "Read",
            "asked_as": plan and native_rules.asked_command(plan, rule),
            "as": plan and _in_its_words(plan, rule),
        }
        lists.setdefault(rule.effect.value, []).append({key: value for key, value in entry.items() if value})
    return lists


def _in_its_words(plan: Plan, rule: Permission) -> str:
    """An agent may have another name in this harness. `Plan` has no counterpart, only a nearest one."""
    if TOOL_ALIASES.get(rule.grant.tool, rule.grant.tool) != "Agent" or rule.grant.scope in ("", "Plan"):
        return ""
    own = (plan.placement(agent).name for agent in plan.pack.agents if agent.name == rule.grant.scope)
    name = next(own, plan.target.wording.agents.get(rule.grant.scope, rule.grant.scope))
    return f"Agent({name})" if name != rule.grant.scope else ""


def outputs(plan: Plan) -> Iterator[Output]:
    """Besides the hook."""
    title, rules = plan.target.title, held(plan)
    yield from native_rules.written(plan, [rule for rule in rules if not exceptions(plan.pack, rule)])
    for rule in rules:
        if gap := _gap(plan, rule):
            yield loss(plan, rule, Grade.WIDENED, f"{title} {gap}, so '{rule.grant}' does not hold there")
        elif rule.effect is Effect.ASK and not (can_ask(plan.target) or native_rules.asked_command(plan, rule)):
            yield loss(
                plan, rule, Grade.APPROXIMATED, f"a hook cannot ask in {title}, so '{rule.grant}' is denied there"
            )


def loss(plan: Plan, rule: Permission, grade: Grade, message: str) -> Loss:
    key = f"permissions.{rule.effect}"
    return Loss(plan.target.name, rule.location, Kind.SETTING, key, key, grade, message)


def _gap(plan: Plan, rule: Permission) -> str:
    target, tool, scope = plan.target, TOOL_ALIASES.get(rule.grant.tool, rule.grant.tool), rule.grant.scope
    if not target.hooks:
        return "has no hooks"
    if tool in target.unseen_tools and not (tool == "Read" and scope):
        return f"tells no hook of its counterpart of '{tool}'"
    if tool.startswith("mcp__") and tool != "mcp__*" and not target.hooks.names_servers:
        return "does not tell a hook which server a tool belongs to"
    lowered = (agent.name for agent in plan.pack.agents if plan.placement(agent).form is not Kind.AGENT)
    return "gets this agent as a skill" if tool == "Agent" and scope in lowered else ""
