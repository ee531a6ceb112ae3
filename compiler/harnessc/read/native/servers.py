"""MCP servers in a harness's spelling, as entries of the source format."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.mcp import read_servers
from harnessc.read.native.headers import setting
from harnessc.read.syntax.document import Document
from harnessc.read.tree import Tree, inside
from harnessc_ir import Field, Kind, McpServer
from harnessc_ir.nodes.values import strings_in
from harnessc_targets.spec.backwards import Uncarried, backwards_of
from harnessc_targets.spec.keys import TimeUnit
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.mcp import McpFormat
from harnessc_targets.spec.target import Target

_ROOT = "${CLAUDE_PLUGIN_ROOT}"
_PROJECT = "${CLAUDE_PROJECT_DIR:-.}"  # Claude Code does not set it for a project's own server, which starts there.
_FROM_THE_ENVIRONMENT = re.compile(r"\$?\{env:([A-Za-z_]\w*)\}")
_BARE_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)")
_ASKED_FOR = re.compile(r"\$\{input:([\w.-]+)\}")
_UNTRANSLATABLE = re.compile(r"\$\{(?:command|config):[^}]*\}|\$\{workspaceFolder\w+\}|\{file:[^}]*\}")
_COMMON_OAUTH_KEYS = frozenset(["clientId", "callbackPort"])


def native_servers(tree: Tree, target: Target, scope: Scope, servers: Document) -> Iterator[McpServer | Field]:
    """`servers` maps names to entries. A field is something that is not carried."""
    if not (isinstance(servers.data, dict) and target.mcp):
        tree.report(
            *[codes.SKIPPED_SOURCE.at(servers.locate(), "this is not a mapping of servers")] * bool(servers.data)
        )
        return
    entries = {}
    for name, written in servers.data.items():
        location = servers.locate(name)
        if not isinstance(written, dict) or written.keys() <= {"enabled"}:  # It switches one of the user's own.
            yield setting(Uncarried(name), location)
            continue
        entry, lost = _entry(target, target.mcp, dict(written))
        entry = _respelt(entry, _spellings(target, target.mcp, scope), bool(target.mcp.bare_variable))
        if found := _UNTRANSLATABLE.search("\n".join(strings_in(entry))):
            message = f"no other harness can fill in '{found[0]}', so server '{name}' is skipped"
            tree.report(codes.SKIPPED_SOURCE.at(location, message, "use a variable of the environment"))
            continue
        for asked in dict.fromkeys(_ASKED_FOR.findall("\n".join(strings_in(written)))):
            lost.append(Uncarried(f"input {asked}", f"set {_variable(asked)} instead"))
        yield from (setting(each, servers.locate(name, each.key)) for each in lost)
        entries[name] = _from_the_root(tree, entry) if scope is Scope.BUNDLE else entry
    with tree.reporting_apart() as remarks:
        yield from read_servers(tree, replace(servers, data=entries))
    tree.report(*(each for each in remarks if each.code != codes.REPAIRED_SERVER.code))


def _entry(target: Target, table: McpFormat, written: dict[str, Any]) -> tuple[dict[str, Any], list[Uncarried]]:
    translate = backwards_of(target).translate.get(Kind.MCP)
    translated = list(translate(written)) if translate else []
    entry: dict[str, Any] = {}
    for name, value in written.items():
        entry |= _keys(table, name, value)
    for _, key, value in (each for each in translated if not isinstance(each, Uncarried)):
        entry[key] = value | entry[key] if isinstance(value, dict) and isinstance(entry.get(key), dict) else value
    lost = [each for each in translated if isinstance(each, Uncarried)]
    if isinstance(entry.get("timeout"), int | float) and entry["timeout"] < 1:  # Some harnesses would refuse the file.
        del entry["timeout"]
        lost.append(Uncarried("timeout"))
    oauth = entry.get("oauth", {})
    if not (isinstance(oauth, dict) and oauth.keys() <= _COMMON_OAUTH_KEYS):  # Each harness has keys of its own there.
        del entry["oauth"]
        lost.append(Uncarried("oauth", is_limit=isinstance(oauth, dict) and bool(oauth.keys() & {"scope", "scopes"})))
    if entry.pop("headersHelper", None):  # Claude Code would run it.
        lost.append(Uncarried("headersHelper"))
    if "url" in entry and "type" not in entry and "command" not in entry:
        entry["type"] = next(
            (kind for kind, keys in table.entries.items() if any(k.name == "url" for k in keys)), "http"
        )
        entry["type"] = "http" if entry["type"] == "stdio" else entry["type"]
    return entry, lost


def _keys(table: McpFormat, name: str, value: Any) -> dict[str, Any]:
    key = next((key for keys in table.entries.values() for key in keys if key.name == name), None)
    if key is None or not key.attribute:
        return {} if key and value == key.constant else {name: value}
    if key.attribute == "transport":
        return {"type": next((ours for ours, theirs in (key.values or {}).items() if theirs == value), value)}
    if key.attribute == "argv":
        return {"command": value[0], "args": value[1:]} if value and isinstance(value, list) else {"command": value}
    if key.attribute == "timeout" and isinstance(value, int | float):
        return {"timeout": value if table.timeout_unit is TimeUnit.MILLISECONDS else value * 1_000}
    return {key.attribute: value}


def _spellings(target: Target, table: McpFormat, scope: Scope) -> dict[str, str]:
    """`.` and `${PWD}` say where a server starts, which means the same everywhere."""
    file = table.files[scope]
    folders = {file.base: _ROOT if scope is Scope.BUNDLE else _PROJECT, file.project: _PROJECT}
    named = {theirs: ours for theirs, ours in folders.items() if re.fullmatch(r"\$\{(?!PWD\})\w+\}", theirs)}
    return dict(backwards_of(target).variables) | named


def _respelt(value: Any, spellings: Mapping[str, str], has_bare_variables: bool) -> Any:
    if isinstance(value, dict):
        return {key: _respelt(item, spellings, has_bare_variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelt(item, spellings, has_bare_variables) for item in value]
    if not isinstance(value, str):
        return value
    for theirs, ours in spellings.items():
        value = value.replace(theirs, ours)
    value = _FROM_THE_ENVIRONMENT.sub(r"${\1}", value)
    value = _ASKED_FOR.sub(lambda match: f"${{{_variable(match[1])}}}", value)
    return _BARE_VARIABLE.sub(r"${\1}", value) if has_bare_variables else value


def _variable(asked: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", asked, flags=re.ASCII).upper()


def _from_the_root(tree: Tree, entry: dict[str, Any]) -> dict[str, Any]:
    """A pack's server may name its files from the folder that it starts in, which is the pack's in that harness."""
    cwd = str(entry.get("cwd") or "")
    is_relative = cwd and not cwd.startswith(("$", "/", "~"))
    folder = inside("", cwd.removeprefix(_ROOT).lstrip("/")) if is_relative or cwd.startswith(_ROOT) else None

    def rooted(word: Any) -> Any:
        is_path = isinstance(word, str) and (word.startswith("./") or (folder is not None and "." in word))
        path = inside(folder or "", word) if is_path else None
        return f"{_ROOT}/{path}" if path and tree.exists(path) else word

    changes = {"command": rooted(entry["command"])} if "command" in entry else {}
    changes |= {"args": list(map(rooted, entry["args"]))} if isinstance(entry.get("args"), list) else {}
    changes |= {"cwd": posixpath.join(_ROOT, folder).rstrip("/")} if folder is not None else {}
    if cwd == "${PWD}":
        del entry["cwd"]
    return entry | changes
