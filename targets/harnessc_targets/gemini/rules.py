"""Gemini CLI's policies. The highest priority wins, so an `ask_user` of ours could undo a denial of the user's."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Effect
from harnessc_targets.gemini.dialect import TOOLS
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File, Fragment, Output
from harnessc_targets.spec.permissions import GRANTS, NativeRule, NativeRules, Shape

_SHELL = "run_shell_command"
_EFFECTS = {"deny": Effect.DENY, "ask_user": Effect.ASK}
_UNDERSTOOD = {"toolName", "commandPrefix", "mcpName", "decision", "priority", "denyMessage", "deny_message"}
_ABOVE_YOLO = 999


def _write(path: str, scope: Scope, rules: Sequence[NativeRule]) -> Iterator[Output]:
    ending = f'decision = "deny"\npriority = {_ABOVE_YOLO}\ndenyMessage = '
    tables = (f"[[rule]]\n{rule.text}\n{ending}{json.dumps(rule.reason, ensure_ascii=False)}\n" for rule in rules)
    yield File(path, "\n".join(tables).encode())
    if scope is Scope.PROJECT:  # It reads no project's policies unless told to, and then no longer reads the user's.
        yield Fragment(".gemini/settings.json", {"policyPaths": ["~/.gemini/policies", path]})


def _read(data: Any) -> Iterator[tuple[Effect | None, str]]:
    policies = (
        [policy for policy in data.get("rule", ()) if isinstance(policy, dict)]
        if isinstance(data.get("rule"), list)
        else []
    )
    for number, policy in enumerate(policies, 1):
        if effect := _EFFECTS.get(str(policy.get("decision"))):
            found = _in_source_format(policy) if not any(_may_override(other, policy) for other in policies) else []
            yield from ((effect if found else None, each) for each in found or [f"rule {number}"])
        else:
            yield GRANTS


def _may_override(other: dict[str, Any], policy: dict[str, Any]) -> bool:
    """The source format has no exceptions to a restriction."""
    first, second = (each.get("priority", 0) for each in (other, policy))
    is_higher = not (isinstance(first, int) and isinstance(second, int)) or first > second
    starts = [_texts(each.get("commandPrefix", "")) for each in (other, policy)]
    overlaps = any(a.startswith(b) or b.startswith(a) for a in starts[0] for b in starts[1])
    tools = [set(_texts(each.get("toolName", "*"))) for each in (other, policy)]
    is_alike = bool(tools[0] & tools[1]) or any("*" in name for name in tools[0] | tools[1])
    return other.get("decision") == "allow" and is_higher and overlaps and is_alike


def _in_source_format(policy: dict[str, Any]) -> list[str]:
    names, prefixes = _texts(policy.get("toolName", "*")), _texts(policy.get("commandPrefix", []))
    if policy.keys() - _UNDERSTOOD or any("*" in prefix for prefix in prefixes):
        return []
    if "mcpName" in policy:
        return [f"mcp__{policy['mcpName']}__{name}" for name in names]
    if prefixes:
        return [f"Bash({prefix.strip()} *)" for prefix in prefixes]
    return [TOOLS[name] for name in names] if all(name in TOOLS for name in names) else []


def _texts(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]


RULES = NativeRules(
    files={
        Scope.BUNDLE: "policies/harnessc.toml",
        Scope.PROJECT: ".gemini/harnessc/{pack}/policy.toml",
        Scope.USER: "policies/harnessc-{pack}.toml",
    },
    spellings={
        **dict.fromkeys((Shape.PROGRAM, Shape.PREFIX), (f'toolName = "{_SHELL}"\ncommandPrefix = "{{}}"',)),
        Shape.SERVER: ('mcpName = "{}"\ntoolName = "*"',),
        Shape.SERVER_TOOL: ('mcpName = "{}"\ntoolName = "{}"',),
    },
    write=_write,
    sources=(".gemini/policies/*.toml",),
    reads_its_sources=False,
    read=_read,
)
