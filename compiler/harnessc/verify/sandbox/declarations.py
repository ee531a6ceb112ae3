"""The JSON of a plugin or project, written anew with a witness for each program. What is not known here is left out."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc.verify.sandbox import witness
from harnessc.verify.sandbox.inert_text import inert
from harnessc_targets.spec.probe import Json

# The keys of a handler that say when it runs, as opposed to what.
TIMING_KEYS = ("if", "timeout", "async")
# Claude Code would act on these outside the sandbox, or they would change the session that observes the rest.
WITHHELD_KEYS = frozenset(
    "dependencies channels defaultEnabled monitors modules statusLine subagentStatusLine agent".split()
)
_MANIFEST_KEYS = "name version description strict agents skills commands outputStyles workflows userConfig".split()
_SETTINGS_KEYS = (
    "permissions disableAllHooks enableAllProjectMcpServers enabledMcpjsonServers disabledMcpjsonServers".split()
)
_REMOTE = ("http", "streamable-http", "sse", "ws")


@dataclass(frozen=True)
class Declared:
    """What a witness stands in for."""

    kind: str  # The key that declares it: `hooks`, `mcpServers` or `lspServers`.
    name: str  # For a hook, its event.
    written: Json
    path: str


@dataclass
class Rewriter:
    """Each method takes any JSON value. `path` is the file that is being read."""

    own_commands: Collection[str] = ()  # Those of our dispatcher, which stay.
    path: str = ""
    programs: dict[str, Declared] = field(default_factory=dict)  # By the trace of its witness.
    withheld: dict[str, tuple[Any, str]] = field(default_factory=dict)  # By key: the value, and its file.
    named_files: list[tuple[str, str]] = field(default_factory=list)  # The key that names a file, and the file.

    def manifest(self, data: Any) -> Json:
        """Also for an entry of a marketplace."""
        manifest = _mapping(data)
        for holder in (manifest, manifest.get("experimental"), manifest.get("settings")):
            self._withhold(holder)
        kept = {key: manifest[key] for key in _MANIFEST_KEYS if key in manifest}
        if isinstance(kept.get("commands"), dict):
            kept["commands"] = {name: _inert_command(command) for name, command in kept["commands"].items()}
        if "userConfig" in kept:  # A default is filled into the text of skills.
            kept["userConfig"] = json.loads(inert(json.dumps(kept["userConfig"])))
        for key in ("hooks", "mcpServers", "lspServers"):
            value = manifest.get(key)
            if parts := list(self._parts(key, value if isinstance(value, list) else [value])):
                kept[key] = parts if isinstance(value, list) else parts[0]
        return kept

    def settings(self, data: Any) -> Json:
        return {key: value for key, value in _mapping(data).items() if key in _SETTINGS_KEYS} | (
            self.hooks({"hooks": {}} | _mapping(data))
        )

    def monitors(self, data: Any) -> list[Any]:
        self._withhold({"monitors": data})
        return []

    def hooks(self, data: Any) -> Json:
        """The events stand under `hooks`, except in a manifest."""
        self._withhold(data)
        if isinstance(inner := _mapping(data).get("hooks"), dict):
            return {"hooks": self._events(inner)}
        return self._events(_mapping(data)) or {"hooks": {}}

    def mcp_servers(self, data: Any) -> Json:
        is_wrapped = isinstance(_mapping(data).get("mcpServers"), dict)
        servers = {
            name: self._server("mcpServers", name, server)
            for name, server in _mapping(data["mcpServers"] if is_wrapped else data).items()
            if isinstance(_mapping(server).get("command"), str) or _mapping(server).get("type") in _REMOTE
        }
        return {"mcpServers": servers} if is_wrapped else servers

    def lsp_servers(self, data: Any) -> Json:
        return {
            name: self._server("lspServers", name, server) | {"extensionToLanguage": languages}
            for name, server in _mapping(data).items()
            if (languages := _mapping(server).get("extensionToLanguage")) and isinstance(server.get("command"), str)
        }

    def rewritten(self, key: str, data: Any) -> Any:
        """`key` is what a manifest would declare it under."""
        by_key = {
            "manifest": self.manifest,
            "settings": self.settings,
            "monitors": self.monitors,
            "hooks": self.hooks,
            "mcpServers": self.mcp_servers,
            "lspServers": self.lsp_servers,
        }
        return by_key[key](data)

    def _parts(self, key: str, values: list[Any]) -> Iterator[Any]:
        for value in values:
            if isinstance(value, dict):
                yield self.rewritten(key, value)
            elif isinstance(value, str) and value.endswith(".json") and (path := _below(value)):
                self.named_files.append((key, path))
                yield value
            elif value:  # A packed server, or an address.
                self.withheld[f"{key} {value}"] = (value, self.path)

    def _withhold(self, data: Any) -> None:
        self.withheld |= {
            key: (value, self.path) for key, value in _mapping(data).items() if key in WITHHELD_KEYS and value != []
        }

    def _events(self, events: Json) -> Json:
        return {
            event: [self._group(event, group) for group in groups if isinstance(group, dict)]
            for event, groups in events.items()
            if isinstance(groups, list) and event not in WITHHELD_KEYS
        }

    def _group(self, event: str, group: Json) -> Json:
        matcher = {"matcher": group["matcher"]} if isinstance(group.get("matcher"), str) else {}
        handlers = (each for each in _items(group.get("hooks")) if isinstance(each, dict))
        return matcher | {"hooks": [self._handler(event, matcher, handler) for handler in handlers]}

    def _handler(self, event: str, matcher: Json, handler: Json) -> Json:
        command = str(handler.get("command", ""))
        kept = {"type": "command"} | {key: handler[key] for key in TIMING_KEYS if key in handler}
        if command in self.own_commands:
            return kept | {"command": command}
        # A hook that is a witness already keeps its trace.
        trace = found[0] if (found := witness.TRACE.search(command)) else witness.trace_of(event, matcher, handler)
        self.programs[trace] = Declared("hooks", event, handler, self.path)
        if isinstance(handler.get("args"), list):
            return kept | witness.program(trace, [command, *map(str, handler["args"])], has_payload=True)
        return kept | {"command": witness.hook_command(trace)}

    def _server(self, kind: str, name: str, server: Json) -> Json:
        """Its environment becomes arguments, since a variable such as LD_PRELOAD would run code in the witness."""
        transport = str(server.get("type")).removeprefix("streamable-")  # Another name for the same.
        words = [transport, server.get("url", "")] if server.get("type") in _REMOTE else [server["command"]]
        words += _items(server.get("args"))
        for key in ("env", "headers"):
            words += (f"{variable}={value}" for variable, value in sorted(_mapping(server.get(key)).items()))
        words += (f"{key}={server[key]}" for key in ("headersHelper", "workspaceFolder") if key in server)
        trace = witness.trace_of(kind, name, server)
        self.programs[trace] = Declared(kind, name, server, self.path)
        return witness.program(trace, list(map(str, words)))


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _below(written: str) -> str:
    """A plain path in the plugin, or empty."""
    parts = [part for part in written.split("/") if part not in ("", ".")]
    is_plain = written.startswith("./") and ".." not in parts and not {"\\", "\0"} & set(written)
    return "/".join(parts) if is_plain else ""


def _inert_command(command: Any) -> Mapping[str, Any]:
    """A manifest may hold a command's whole text."""
    known = ("source", "content", "description", "argumentHint", "model", "allowedTools")
    kept = {key: value for key, value in _mapping(command).items() if key in known}
    return kept | ({"content": inert(str(kept["content"]))} if "content" in kept else {})
