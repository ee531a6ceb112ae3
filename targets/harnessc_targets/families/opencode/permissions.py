"""An agent's tool list as OpenCode's permission rules, in which the default is to allow and the last match wins."""

import re
from collections.abc import Iterator, Sequence

from harnessc_ir import Agent, Grade, Loss, ToolGrant
from harnessc_ir.nodes.mcp import in_tool_names
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.tool_lists import granted, list_loss, mcp_parts, no_such_tool, scope_loss
from harnessc_targets.families.opencode import KEYS
from harnessc_targets.spec.outputs import Emitting

Rules = dict[str, dict[str, str]]  # A permission to the action for each pattern.

# `"*": deny` and `read: allow` each override one of OpenCode's own safeguards, so those are stated again.
ENV_FILES = {"*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
SAFEGUARDS = {"external_directory": {"*": "ask"}, "doom_loop": {"*": "ask"}}
# Its `*` crosses folders, so these are the only path scopes that mean the same in both languages.
_EXACT_PATH = re.compile(r"(?:\*\*/)?\*(?:\.\w+)+|(?:\*\*/)?[^*?\\]+(?:/\*\*)?")


def permission(plan: Plan, agent: Agent) -> Emitting[dict[str, str | dict[str, str]]]:
    rules: Rules = {} if agent.tools is None else {"*": {"*": "deny"}}
    for grant in sorted(granted(agent, ()), key=lambda grant: not grant.scope):
        if key := _key(grant.tool):
            rules[key] = _allowing(rules.get(key, {"*": "deny"}), key, _patterns(plan, grant))
        else:
            yield no_such_tool(plan, agent, grant)
    if agent.tools is not None:
        rules |= {key: {"*": "deny"} for key in _overreach(plan, rules)}
    for key, patterns in _denials(plan, agent):
        if key in rules or agent.tools is None or "*" in patterns:
            kept = {} if "*" in patterns else rules.get(key, {})
            rules.pop(key, None)
            rules[key] = {p: action for p, action in kept.items() if p not in patterns} | dict.fromkeys(
                patterns, "deny"
            )
    if agent.tools:
        rules |= SAFEGUARDS
    yield from list(hook_losses(plan, agent)) or _editing_loss(plan, agent)
    return {key: actions["*"] if list(actions) == ["*"] else actions for key, actions in rules.items()}


def hook_losses(plan: Plan, agent: Agent) -> Iterator[Loss]:
    """One for each limit that the rules can only approximate, and which the agent policy hook must then enforce."""
    grants = granted(agent, list(KEYS))
    whole = {grant.tool for grant in grants if not grant.scope}
    for grant in grants:
        if grant.tool not in whole and _key(grant.tool):
            yield from _scope_losses(plan, agent, grant, "tools")
    for grant in agent.disallowed_tools:
        if grant.scope and any(_key(kept.tool) == _key(grant.tool) != "" for kept in grants):
            yield from _scope_losses(plan, agent, grant, "disallowedTools")
    if _lacks(grants, "Edit", "Write"):
        message = (
            f"{plan.target.title} has one permission for editing and writing, so a hook keeps the agent from writing"
        )
        yield list_loss(plan, agent, Grade.BY_HOOK, message)


def _scope_losses(plan: Plan, agent: Agent, grant: ToolGrant, field: str) -> Iterator[Loss]:
    if not _is_exact(grant):
        yield scope_loss(plan, agent, grant, field)
    elif _key(grant.tool) == "edit":
        message = f"{plan.target.title} does not check where a patch moves a file to, so a hook also enforces '{grant}'"
        yield plan.loss(agent, field, Grade.BY_HOOK, message, grant.location)


def _editing_loss(plan: Plan, agent: Agent) -> Iterator[Loss]:
    if _lacks(granted(agent, list(KEYS)), "Write", "Edit"):
        title = plan.target.title
        message = f"{title} has one permission for writing and editing, so the agent can edit what it may overwrite"
        yield list_loss(plan, agent, Grade.APPROXIMATED, message)


def _lacks(grants: Sequence[ToolGrant], has: str, other: str) -> bool:
    scopes = {tool: {grant.scope for grant in grants if grant.tool == tool} for tool in (has, other)}
    return "" not in scopes[other] and bool(scopes[has] - scopes[other])


def _allowing(actions: dict[str, str], key: str, patterns: Sequence[str]) -> dict[str, str]:
    if "*" in patterns:
        return {"*": "allow"} | (ENV_FILES if key == "read" else {})
    if actions["*"] == "allow":
        return actions
    folders = [pattern[:-1] for pattern in patterns if key == "read" and pattern.endswith("/*")]
    env_files = {folder + files: action for folder in folders for files, action in ENV_FILES.items()}
    return actions | dict.fromkeys(patterns, "allow") | env_files


def _denials(plan: Plan, agent: Agent) -> Iterator[tuple[str, list[str]]]:
    remaining = {_key(grant.tool) for grant in granted(agent, list(KEYS))}
    for grant in agent.disallowed_tools:
        key = _key(grant.tool)
        if key and grant.scope and _is_exact(grant):
            yield key, _patterns(plan, grant)
        elif key and not grant.scope and key not in remaining:
            yield key, ["*"]


def _overreach(plan: Plan, rules: Rules) -> list[str]:
    """`git_*`, for the server `git`, would also match the tools of a server called `git_admin`."""
    whole = tuple(key[:-1] for key in rules if key.endswith("_*"))
    others = (_key(f"mcp__{in_tool_names(server.name)}") for server in plan.pack.mcp_servers)
    return [key for key in others if key.startswith(whole) and not any(k.startswith(key[:-1]) for k in rules)]


def _key(tool: str) -> str:
    parts = mcp_parts(tool)
    return re.sub(r"[^A-Za-z0-9_*-]", "_", "_".join(parts)) if parts else KEYS.get(tool, "")


def _is_exact(grant: ToolGrant) -> bool:
    if _key(grant.tool) in ("read", "edit"):
        return not grant.scope.startswith(("//", "~")) and bool(_EXACT_PATH.fullmatch(grant.scope))
    # A pattern for the shell is matched against a command's text, its redirections included.
    return grant.tool in ("Agent", "Skill") and bool(re.fullmatch(r"[\w:, -]+", grant.scope))


def _patterns(plan: Plan, grant: ToolGrant) -> list[str]:
    """Patterns that match at least all that the scope does."""
    key, scope = _key(grant.tool), grant.scope
    if scope and key in ("task", "skill"):
        return [name.strip().removeprefix(f"{plan.pack.name}:") for name in scope.split(",")]
    if scope and key == "bash":
        return [re.sub(r":\*$", " *", scope)]
    if not scope or key not in ("read", "edit") or scope.startswith(("//", "~")):
        return ["*"]
    anywhere = scope.startswith("**/") or "/" not in scope.rstrip("/")
    path = re.sub(r"\*\*/?", "*", re.sub(r"^(?:\./|/|\*\*/)", "", scope).rstrip("/"))
    paths = [path, f"*/{path}"] if anywhere and not path.startswith("*") else [path]
    return paths if path.endswith("*") else [*paths, *(f"{each}/*" for each in paths)]
