"""MCP servers. Codex expands no `${VAR}` anywhere: it forwards variables by name, and hides all others."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Grade, McpServer
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.mcp import PROJECT_REFERENCE, REFERENCE, ROOT_REFERENCE, server_placed, strings
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Fragment, Output

_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def servers(plan: Plan) -> Iterator[Output]:
    key = "mcpServers" if plan.layout.scope is Scope.BUNDLE else "mcp_servers"
    for server in plan.pack.mcp_servers:
        entry = yield from (_local if server.transport == "stdio" else _remote)(plan, server)
        if entry is None:
            continue
        name = re.sub(r"[^\w-]", "_", server.name, flags=re.ASCII)
        if name != server.name:
            yield plan.loss(server, "name", Grade.APPROXIMATED, f"Codex would refuse it, so it is called '{name}'")
        entry["tool_timeout_sec"] = server.timeout and server.timeout / 1000
        kept = {field: value for field, value in present(entry).items() if value not in ([], {})}
        yield Fragment(plan.layout.mcp, {key: {name: kept}}, server.location.path, "mcp")
        yield from server_placed(plan, server, plan.layout.mcp, ("cwd", "timeout"))


def _local(plan: Plan, server: McpServer) -> Emitting[dict[str, Any]]:
    literal = {key: value for key, value in server.env.items() if not REFERENCE.search(value)}
    computed = {key: value for key, value in server.env.items() if key not in literal and value != f"${{{key}}}"}
    for key in [key for key in computed if not _VARIABLE.fullmatch(key)]:
        del computed[key]
        yield plan.loss(server, "env", Grade.DROPPED, f"Codex cannot give '{key}' another variable's value")
    names = {match["name"] for text in strings(server) for match in REFERENCE.finditer(text)}
    entry: dict[str, Any] = {"command": server.command, "args": list(server.args), "env": literal, "cwd": server.cwd}
    words = [server.command, *server.args]
    if computed or any(map(REFERENCE.search, (*words, server.cwd))):
        entry |= {"command": "sh", "args": ["-c", _script(plan, server, computed)], "cwd": None}
        message = "Codex expands no variables here, so the server starts through `sh`, which does"
        yield plan.loss(server, "command", Grade.APPROXIMATED, message)
    if "CLAUDE_PLUGIN_ROOT" in names and plan.layout.scope is Scope.BUNDLE:
        entry["cwd"] = "."
        message = "a Codex plugin can find its own files only by starting there, so the server does not see the project"
        yield plan.loss(server, "cwd", Grade.APPROXIMATED, message)
    elif "CLAUDE_PLUGIN_ROOT" in names and plan.layout.home:
        names.add(plan.layout.home.variable)
    if "CLAUDE_PROJECT_DIR" in names:
        message = f"Codex has nothing like '{PROJECT_REFERENCE}', so it is the folder that the server starts in"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    return entry | {"env_vars": sorted(names - {"CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR"})}


def _script(plan: Plan, server: McpServer, variables: dict[str, str]) -> str:
    """Expands every word before it changes the folder or a variable, as each could alter what a later word means."""
    base = "$PWD" if plan.layout.scope is Scope.BUNDLE else plan.layout.root
    places = {ROOT_REFERENCE: f'"{base}"{shlex.quote("/" + plan.carried)}', PROJECT_REFERENCE: '"$PWD"'}
    words = " ".join(shell_word(word, places) for word in (server.command, *server.args))
    exports = " ".join(f"{key}={shell_word(value, places)}" for key, value in variables.items())
    steps = [
        f"set -- {shell_word(server.cwd, places) + ' ' if server.cwd else ''}{words}",
        f"export {exports}" if exports else "",
        'cd -- "$1" && shift' if server.cwd else "",
        'exec "$@"',
    ]
    return " && ".join(filter(None, steps))


def shell_word(text: str, places: dict[str, str]) -> str:
    """One word for `sh` in which the references are live and all else is text. `places` spells some of them."""
    pieces, done = [], 0
    for match in REFERENCE.finditer(text):
        default = "" if match["default"] is None else ":-" + re.sub(r'[`"\\]', r"\\\g<0>", match["default"])
        pieces += [_literal(text[done : match.start()]), places.get(match[0], f'"${{{match["name"]}{default}}}"')]
        done = match.end()
    return "".join([*pieces, _literal(text[done:])]) or "''"


def _literal(text: str) -> str:
    return text and shlex.quote(text)


def _remote(plan: Plan, server: McpServer) -> Emitting[dict[str, Any] | None]:
    url = REFERENCE.sub(lambda match: match["default"] or match[0], server.url)
    if server.transport != "http" or REFERENCE.search(url):
        cause = (
            "expand a variable in a URL" if server.transport == "http" else f"speak '{server.transport}' to a server"
        )
        yield plan.loss(server, "kind", Grade.DROPPED, f"Codex cannot {cause}, so the server is left out")
        return None
    if url != server.url:
        yield plan.loss(server, "url", Grade.APPROXIMATED, "Codex expands no variable in a URL, so its default is used")
    if server.env:
        yield plan.loss(server, "env", Grade.DROPPED, "Codex refuses 'env' on a remote server")
    entry: dict[str, Any] = {"url": url, "http_headers": {}, "env_http_headers": {}}
    for header, value in server.headers.items():
        is_bearer = header.lower() == "authorization" and value.lower().startswith("bearer ")
        whole = REFERENCE.fullmatch(value[len("bearer ") :] if is_bearer else value)
        if not REFERENCE.search(value):
            entry["http_headers"][header] = value
        elif not whole:
            message = f"Codex cannot put a variable inside other text, so the header '{header}' is not sent"
            yield plan.loss(server, "headers", Grade.DROPPED, message)
        elif is_bearer:
            entry["bearer_token_env_var"] = whole["name"]
        else:
            entry["env_http_headers"][header] = whole["name"]
        if whole and whole["default"]:
            yield plan.loss(server, "headers", Grade.APPROXIMATED, f"Codex has no default for '{whole['name']}'")
    return entry
