"""The runtime's manifest for one bundle, with a loss for every part of a hook that cannot be in it."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Agent, Grade, Handler, Hook, Kind, Location, Loss, Pack, ToolGrant
from harnessc_ir.tools import READING_TOOLS, WRITING_TOOLS
from harnessc_runtime.dispatch import catalogue
from harnessc_runtime.dispatch import manifest as runtime_manifest
from harnessc_runtime.dispatch.flags import DEFAULT_PROFILES, PROFILES
from harnessc_runtime.dispatch.matchers import MATCH_ALL, MATCHED_EVENTS
from harnessc_runtime.lib.events import TOOL_EVENTS
from harnessc_targets.emit import first_touch, foreign_hooks, js_regex, permissions
from harnessc_targets.emit.hook_tools import dialect_of, native_tools
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import json_text
from harnessc_targets.emit.restrictions import grade, is_guard, unguarded_tools
from harnessc_targets.emit.tool_lists import listed_grants
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import Emitting, File, Placement
from harnessc_targets.spec.target import Feature, Support

Entries = dict[str, list[dict[str, Any]]]

_BRIDGED_KEYS = frozenset(["type", "command", "args", "timeout", "async", "if", "shell", "onFailure"])
_BUILT_IN_KEYS = frozenset(["type", "command", "args", "timeout", "async", "if"])
_HOOKIFY = "hookify"
_HOOKIFY_IDS = {"PreToolUse": "pre", "PostToolUse": "post", "UserPromptSubmit": "prompt", "Stop": "stop"}


def manifest_path(layout: Layout) -> str:
    return f"{layout.support}/{runtime_manifest.FILE}"


def setup_path(layout: Layout) -> str:
    """Where the runtime of this layout looks for the stored hook profile."""
    return "ecc/setup.json" if layout.scope is Scope.BUNDLE else f"{layout.support}/ecc/setup.json"


def manifest(plan: Plan, support: HookSupport, policies: Sequence[Agent]) -> Emitting[Entries]:
    """Writes the manifest, unless the dispatcher has nothing to do. Returns its hooks, by event."""
    layout, entries = plan.layout, permissions.hook_entries(plan)
    if policies:
        entries.setdefault("PreToolUse", []).append(_policy_entry(plan, support, policies))
    for hook in hooks_of(plan.pack):
        if found := (yield from _entries(plan, support, hook)):
            entries.setdefault(hook.event, []).extend(found)
    first_touch.register(plan, support, entries)
    paths = {"setup": setup_path(layout)}
    if layout.context_by_hook and plan.has_context:
        paths["context"] = layout.context
        # What a session starts with does not reach its subagents.
        entries |= {name: entries.get(name, []) for name in ("SessionStart", "SubagentStart") if name in support.events}
    if has_foreign := any("command" in entry for group in entries.values() for entry in group):
        paths["pack_root"] = plan.carried
    if layout.scope is Scope.PROJECT:
        paths["project"] = "."
    data: dict[str, Any] = {"version": runtime_manifest.VERSION, "harness": plan.target.harness, "pack": plan.pack.name}
    if layout.mirrors and plan.pack.plugin_name != plan.pack.name:
        data["plugin"] = plan.pack.plugin_name
    data["hooks"] = entries
    data |= {key: posixpath.relpath(f"/{path}", f"/{layout.support}") for key, path in paths.items()}
    for agent in policies:
        policy = yield from _policy(plan, support, agent)
        data.setdefault("agents", {})[plan.placement(agent).name] = policy
    data |= first_touch.manifest_keys(plan)
    data |= permissions.manifest_keys(plan)
    if plan.pack.hook_rules:
        data["hook_rules"] = rule_entries(plan.pack)
    if has_foreign:
        data |= foreign_hooks.manifest_keys(plan)
        yield from foreign_hooks.option_losses(plan)
    if entries:
        yield File(manifest_path(layout), json_text(data).encode())
    return entries


def rule_entries(pack: Pack) -> list[dict[str, str]]:
    texts = ((rule.path, rule.content.decode("utf-8-sig", "replace")) for rule in pack.hook_rules)
    return [{"name": posixpath.basename(path), "text": text.replace("\r\n", "\n")} for path, text in texts]


def hooks_of(pack: Pack) -> Iterator[Hook]:
    """The pack's hooks, and those that evaluate its hookify rules if it does not register them itself."""
    yield from pack.hooks
    covered = {hook.event for hook in pack.hooks if any(handler.builtin == _HOOKIFY for handler in hook.handlers)}
    for event, prefix in _HOOKIFY_IDS.items() if pack.hook_rules else ():
        if event not in covered:
            at = Location(pack.hook_rules[0].path)
            handler = Handler(location=at, builtin=_HOOKIFY, profiles=PROFILES)
            yield Hook(name=f"{prefix}:hookify-runtime", location=at, event=event, handlers=(handler,))


def entry_for(hook: Hook, handler: Handler) -> dict[str, Any]:
    """One handler as the dispatcher reads it."""
    matcher = js_regex.for_dispatcher(hook.matcher)
    entry: dict[str, Any] = {"id": hook.name} | ({} if matcher in MATCH_ALL else {"matcher": matcher})
    optional = {"timeout": handler.timeout, "if": handler.written.get("if")}
    if handler.builtin:
        entry |= {"builtin": handler.builtin, "profiles": list(handler.profiles or DEFAULT_PROFILES)}
    else:
        entry |= {"command": handler.command} | ({} if handler.args is None else {"args": list(handler.args)})
        optional["onFailure"] = handler.written.get("onFailure")
        optional["async"] = handler.background or bool(handler.written.get("asyncRewake"))
    return entry | {key: value for key, value in optional.items() if value}


def relocated(plan: Plan, handler: Handler) -> Handler:
    """Points a project's hook at the carried copy of its script, so that it works in any other project too."""
    return handler.from_pack_root() if plan.pack.is_project and not plan.layout.in_place else handler


def placed(hook: Hook, path: str) -> Placement:
    return Placement(Kind.HOOK, hook.name, hook.location.path, Kind.HOOK, hook.name, path, hook.description)


def _entries(plan: Plan, support: HookSupport, hook: Hook) -> Emitting[list[dict[str, Any]]]:
    title = plan.target.title
    handlers = [handler for handler in hook.handlers if handler.builtin or not support.runs_foreign]
    if not handlers:
        return []
    has_guard = any(is_guard(plan, hook, handler) for handler in handlers)
    if hook.event not in support.events:
        cause = "built-in hooks do not run on" if support.runs_foreign else f"{title} has no event like"
        yield plan.loss(hook, "event", grade(has_guard), f"{cause} '{hook.event}', so the hook never runs")
        return []
    if hook.event in TOOL_EVENTS and native_tools(plan, hook.matcher) == []:
        is_unseen = any(unguarded_tools(plan, hook, handler) for handler in handlers)
        cause = "tells no hook of its counterpart of" if is_unseen else "has no tool like"
        yield plan.loss(hook, "matcher", grade(is_unseen), f"{title} {cause} '{hook.matcher}', so the hook never runs")
        return []
    if hook.event in MATCHED_EVENTS and (obstacle := js_regex.obstacle(hook.matcher)):
        message = f"the dispatcher cannot apply the matcher '{hook.matcher}' ({obstacle}), so the hook never runs"
        yield plan.loss(hook, "matcher", grade(has_guard), message)
        return []
    entries = []
    for handler in handlers:
        if not handler.is_posix_command:
            field, sort = ("shell", "PowerShell") if handler.type == "command" else ("type", f"'{handler.type}'")
            message = f"{sort} hooks do not run in {title}"
            yield plan.loss(hook, field, grade(is_guard(plan, hook, handler)), message, handler.location)
        else:
            yield from _field_losses(plan, support, hook, handler)
            entries.append(entry_for(hook, relocated(plan, handler)))
    if entries:
        yield placed(hook, manifest_path(plan.layout))
    if entries and has_guard and hook.event in support.cannot_block:
        yield plan.loss(hook, "block", Grade.WIDENED, f"{title} {support.caveats[hook.event]}")
    elif entries and hook.event in support.caveats:
        yield plan.loss(hook, "event", Grade.APPROXIMATED, f"{title} {support.caveats[hook.event]}")
    return entries


def _field_losses(plan: Plan, support: HookSupport, hook: Hook, handler: Handler) -> Iterator[Loss]:
    title, at = plan.target.title, handler.location
    for key in handler.written:
        if key == "asyncRewake":
            message = f"the hook runs in the background, but cannot wake the model in {title}"
            yield plan.loss(hook, key, Grade.APPROXIMATED, message, at)
        elif key not in (_BUILT_IN_KEYS if handler.builtin else _BRIDGED_KEYS):
            fails_open = (key, handler.written[key]) == ("onFailure", "block") and is_guard(plan, hook, handler)
            yield plan.loss(hook, key, grade(fails_open), f"'{key}' has no effect on this hook in {title}", at)
    if not handler.builtin:
        yield from foreign_hooks.handler_losses(plan, hook, handler)
    if unseen := unguarded_tools(plan, hook, handler):
        message = f"{title} tells no hook of its counterpart of '{'|'.join(unseen)}', so the hook cannot guard that"
        yield plan.loss(hook, "unseen-tool", Grade.WIDENED, message)
    longest = support.longest.get(hook.event, 999)
    if (handler.timeout or 0) > longest and not handler.background:
        message = f"hooks on '{hook.event}' get at most {longest} s in {title}"
        yield plan.loss(hook, "timeout", Grade.APPROXIMATED, message, at)


def _policy_entry(plan: Plan, support: HookSupport, policies: Sequence[Agent]) -> dict[str, Any]:
    prefix = plan.layout.prefix if support.prefixes_agents else ""
    names = [prefix + plan.placement(agent).name for agent in policies]
    entry = {"id": f"pre:{catalogue.AGENT_POLICY}", "builtin": catalogue.AGENT_POLICY, "agents": names}
    if plan.target.support[Feature.TOOL_LISTS] is not Support.NATIVE:
        return entry
    # The harness holds the list itself, which leaves the scopes.
    scoped = {grant.tool for agent in policies for grant in agent.scoped_grants}
    if plan.target.tools.get("Write") == plan.target.tools.get("Edit", ()):  # Its list cannot tell the two apart.
        scoped |= WRITING_TOOLS
    return entry | {"matcher": "|".join(sorted(scoped | WRITING_TOOLS if scoped & WRITING_TOOLS else scoped))}


def _policy(plan: Plan, support: HookSupport, agent: Agent) -> Emitting[dict[str, Any]]:
    def pairs(grants: Sequence[ToolGrant]) -> list[list[str]]:
        return [[grant.tool, grant.scope] for grant in grants]

    policy: dict[str, Any] = {"allow": agent.tools and pairs(agent.tools), "deny": pairs(agent.disallowed_tools)}
    if support.free_tools:
        policy["free"] = list(support.free_tools)
    if "Read" in dialect_of(plan).TOOLS.values():
        return policy
    whole = READING_TOOLS if agent.tools is None else [grant.tool for grant in agent.tools if not grant.scope]
    policy["reads_by_shell"] = reads = any(tool in READING_TOOLS and tool not in agent.denied_tools for tool in whole)
    cause = f"{plan.target.title} reads files only through the shell, so"
    for field, grant in listed_grants(agent):
        if grant.tool not in READING_TOOLS:
            continue
        if reads and (grant.scope or (field, grant.tool) == ("disallowedTools", "Read")):
            yield plan.loss(agent, field, Grade.WIDENED, f"{cause} '{grant}' limits nothing", grant.location)
        elif grant.scope and field == "tools":
            yield plan.loss(agent, field, Grade.DROPPED, f"{cause} '{grant}' grants nothing", grant.location)
    return policy
