"""What people write for OpenCode and its forks: above all permission rules, in which the last match wins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc_ir import Kind
from harnessc_targets.families.opencode import KEYS
from harnessc_targets.families.opencode.permissions import ENV_FILES, SAFEGUARDS
from harnessc_targets.spec.backwards import AssetFolder, Backwards, ServerPlace, Uncarried
from harnessc_targets.spec.layout import Scope

_Translated = Iterator[tuple[str, str, Any] | Uncarried]
_EDITING = dict.fromkeys(["write", "patch", "multiedit", "apply_patch"], "edit")
_NOT_IN_THE_SOURCE_FORMAT = frozenset("list lsp todoread question codesearch plan_enter plan_exit".split())


@dataclass
class _Access:
    is_open: bool
    allowed: list[str] = field(default_factory=list)  # Patterns.
    denied: list[str] = field(default_factory=list)


def _rules(header: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each permission with a pattern and its action, in order. The older `tools` comes first."""
    for key, is_on in header.pop("tools").items() if isinstance(header.get("tools"), dict) else ():
        yield _EDITING.get(key, key), "*", "allow" if is_on is True else "deny"
    written = header.get("permission") or {}
    for key, actions in written.items() if isinstance(written, Mapping) else [("*", written)]:
        for pattern, action in actions.items() if isinstance(actions, Mapping) else [("*", actions)]:
            is_default = SAFEGUARDS.get(key, {}).get(pattern) == action or (key == "read" and _is_env(pattern, action))
            yield from () if is_default else [(_EDITING.get(key, key), str(pattern), str(action))]


def _is_env(pattern: str, action: Any) -> bool:
    return any(str(pattern).endswith(files) and action == usual for files, usual in ENV_FILES.items())


def _tools(key: str) -> list[str]:
    if key in KEYS.values():
        return [tool for tool, its_key in KEYS.items() if its_key == key]
    server, _, tool = key.partition("_")
    is_of_a_server = tool and "*" not in server and key not in SAFEGUARDS and key not in _NOT_IN_THE_SOURCE_FORMAT
    return [f"mcp__{server}__{tool}".removesuffix("__*")] if is_of_a_server else []


def _scope(key: str, pattern: str) -> str:
    """In a path, its `*` crosses folders."""
    if key not in ("read", "edit") or "**" in pattern:
        return pattern
    pattern = f"{pattern}*" if pattern.endswith("/*") else pattern
    return f"*{pattern}" if pattern.startswith("*/") else f"**/{pattern}" if pattern.startswith("*") else pattern


def _agent(header: dict[str, Any]) -> _Translated:
    origin = "permission" if "permission" in header else "tools"
    is_open, by_key, is_exact = True, dict[str, _Access](), True
    for key, pattern, action in list(_rules(header)):
        allows = action in ("allow", "ask")
        if key == pattern == "*":
            is_open, by_key = allows, {}
        elif pattern == "*":
            by_key[key] = _Access(allows)
        else:
            access = by_key.setdefault(key, _Access(is_open))
            (access.allowed if allows else access.denied).append(_scope(key, pattern))
        is_known = key == "*" or key in _NOT_IN_THE_SOURCE_FORMAT or (_tools(key) and key.count("_") < 2)
        is_exact &= action == "allow" or (action == "deny" and bool(is_known))
    granted, denied = list[str](), list[str]()
    for key in dict.fromkeys([*KEYS.values(), *by_key]):
        access = by_key.get(key, _Access(is_open))
        for tool in _tools(key):
            granted += [tool] if access.is_open else [f"{tool}({scope})" for scope in access.allowed]
            denied += [f"{tool}({scope})" for scope in access.denied if access.is_open or access.allowed]
            denied += [tool] if is_open and not (access.is_open or access.allowed) else []
        if access.is_open and access.denied and access.allowed:
            yield Uncarried(origin, f"what {key} allows again")
    if not is_open or any(not access.is_open and access.allowed for access in by_key.values()):
        yield origin, "tools", granted
        yield from [Uncarried(origin, "every other tool")] if is_open else ()
    if denied:
        yield origin, "disallowedTools", denied
    header.pop("permission", None)
    if not is_exact:
        yield Uncarried(origin, "what it asks about, or denies by a name of its own", is_limit=True)


def _command(header: dict[str, Any]) -> _Translated:
    """A command that names a subagent runs in it. `build` and `plan` are the two modes of a session."""
    if header.get("agent") in ("build", "plan"):
        yield from [Uncarried("agent", is_limit=True)] if header.pop("agent") == "plan" else ()
    elif header.get("agent"):
        header.setdefault("subtask", True)


def _server(entry: dict[str, Any]) -> _Translated:
    if entry.get("oauth") is False:
        del entry["oauth"]
        yield Uncarried("oauth")


def member(name: str) -> Backwards:
    folders = {Kind.SKILL: ("skills", "skill"), Kind.AGENT: ("agent",), Kind.COMMAND: ("command",)}
    configs = (f".{name}/{name}.jsonc", f"{name}.json", f"{name}.jsonc")
    return Backwards(
        folders=tuple(AssetFolder(kind, f".{name}/{each}") for kind, names in folders.items() for each in names),
        server_files={Scope.PROJECT: tuple(map(ServerPlace, configs))},
        hook_files={Scope.PROJECT: (f".{name}/plugin",)},
        uncarried={Scope.PROJECT: (f".{name}/tools", f".{name}/tool")},
        read_elsewhere=("permission", "instructions"),
        inline={"agent": (Kind.AGENT, "prompt"), "command": (Kind.COMMAND, "template")},
        off_key="disable",
        limits=frozenset(["permission", "tools", "disable"]),
        translate={Kind.AGENT: _agent, Kind.COMMAND: _command, Kind.MCP: _server},
    )
