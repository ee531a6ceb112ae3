"""Claude Code's settings. Of most we keep only whether they are set: they may hold secrets, and the IR is exported."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.fields import tool_grant
from harnessc.read.syntax.document import Document, parse_json
from harnessc.read.tree import Tree
from harnessc_ir import Effect, Field, McpServer, Permission
from harnessc_runtime.lib import globs

_PLUGIN_FILE = "settings.json"


def _names(value: Any) -> list[str]:
    return [name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)]


def _switches(value: Any) -> Any:
    return {key: bool(item) for key, item in value.items()} if isinstance(value, dict) else bool(value)


def _hides_a_skill(value: Any) -> bool:
    return isinstance(value, dict) and any(state in ("off", "user-invocable-only") for state in value.values())


def _is_list(value: Any) -> bool:
    """An empty list of what is allowed is set too: it allows nothing."""
    return isinstance(value, list)


_KEPT: Mapping[str, Callable[[Any], Any]] = {
    "disabledMcpjsonServers": _names,
    "sandbox": _switches,
    "skillOverrides": _hides_a_skill,
    **dict.fromkeys(
        ["allowedMcpServers", "allowedHttpHookUrls", "httpHookAllowedEnvVars", "availableModels"], _is_list
    ),
}


def project_settings(settings: Document) -> Iterator[Field]:
    for key, value in settings.data.items():
        if key == "permissions" and isinstance(value, dict):
            yield from (
                Field(f"{key}.{name}", item, settings.locate(key, name)) for name, item in value.items() if item
            )
        elif key not in ("hooks", "$schema"):
            yield Field(key, _KEPT.get(key, bool)(value), settings.locate(key))


def permissions(settings: Document) -> Iterator[Permission]:
    lists = settings.data.get("permissions")
    for effect in Effect if isinstance(lists, dict) else ():
        entries = lists.get(effect)
        for index, written in enumerate(entries if isinstance(entries, list) else [entries]):
            if isinstance(written, str) and written.strip():
                location = settings.locate("permissions", effect.value, index)
                yield Permission(effect, tool_grant(written.strip(), location), location)


def default_agents(tree: Tree, manifests: Iterable[Document]) -> Iterator[Field]:
    """The one restriction among the settings that Claude Code takes from a plugin."""
    documents = [manifest.below("settings") for manifest in manifests if "settings" in manifest.data]
    with suppress(PackError):  # Claude Code passes over a file that it cannot parse.
        documents += [parse_json(tree.text(_PLUGIN_FILE), _PLUGIN_FILE)] if tree.exists(_PLUGIN_FILE) else []
    for settings in documents:
        if isinstance(settings.data, dict) and isinstance(name := settings.data.get("agent"), str) and name:
            yield Field("agent", True, settings.locate("agent"))


def switched(servers: Iterable[McpServer], settings: Mapping[str, Any]) -> list[McpServer]:
    """A server that the settings keep from starting is off, so a bundle has it only if it is asked for by name."""
    return [server if _may_start(server, settings) else replace(server, enabled=False) for server in servers]


def _may_start(server: McpServer, settings: Mapping[str, Any]) -> bool:
    denied, allowed = (_entries(settings.get(key)) for key in ("deniedMcpServers", "allowedMcpServers"))
    if server.name in _names(settings.get("disabledMcpjsonServers")) or any(_is(server, entry) for entry in denied):
        return False
    # Once the list names any server of this sort by its command or address, a name alone no longer admits one.
    exact = [entry for entry in allowed if ("serverUrl" if server.url else "serverCommand") in entry]
    return not _is_list(settings.get("allowedMcpServers")) or any(_is(server, entry) for entry in exact or allowed)


def _entries(value: Any) -> Sequence[Mapping[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _is(server: McpServer, entry: Mapping[str, Any]) -> bool:
    return (
        entry.get("serverName") == server.name
        or entry.get("serverCommand") == [server.command, *server.args]
        or bool(server.url and globs.matches_text(str(entry.get("serverUrl", "")), server.url))
    )
