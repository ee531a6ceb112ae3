"""MCP servers. Codex expands no `${VAR}` anywhere: it forwards variables by name, and hides all others."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from harnessc_ir import Grade, McpServer, ValueKind, ValuePart
from harnessc_ir.nodes.values import parts_of, respelt
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting

_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def server(plan: Plan, source: McpServer) -> Emitting[Adapted[McpServer] | None]:
    values = yield from (_local if source.transport == "stdio" else _remote)(plan, source)
    return None if values is None else Adapted(source, {key: value or None for key, value in values.items()})


def _is_text(value: str) -> bool:
    return all(part.kind is ValueKind.TEXT for part in parts_of(value))


def _local(plan: Plan, server: McpServer) -> Emitting[dict[str, Any]]:
    literal = {key: value for key, value in server.env.items() if _is_text(value)}
    computed = {key: value for key, value in server.env.items() if key not in literal and value != f"${{{key}}}"}
    for key in [key for key in computed if not _VARIABLE.fullmatch(key)]:
        del computed[key]
        yield plan.loss(server, "env", Grade.DROPPED, f"Codex cannot give '{key}' another variable's value")
    kinds = {part.kind for part in server.parts}
    names = {part.name for part in server.parts if part.kind in (ValueKind.VARIABLE, ValueKind.PLUGIN_DATA)}
    entry: dict[str, Any] = {"env": literal}
    if computed or not all(map(_is_text, (server.command, *server.args, server.cwd))):
        entry |= {"command": "sh", "args": ["-c", _script(plan, server, computed)], "cwd": None}
        message = "Codex expands no variables here, so the server starts through `sh`, which does"
        yield plan.loss(server, "command", Grade.APPROXIMATED, message)
    if ValueKind.PACK_ROOT in kinds and plan.layout.scope is Scope.BUNDLE:
        entry["cwd"] = "."
        message = "a Codex plugin can find its own files only by starting there, so the server does not see the project"
        yield plan.loss(server, "cwd", Grade.APPROXIMATED, message)
    elif ValueKind.PACK_ROOT in kinds and plan.layout.home:
        names.add(plan.layout.home.variable)
    if ValueKind.PROJECT_DIR in kinds:
        message = "Codex has nothing like '${CLAUDE_PROJECT_DIR}', so it is the folder that the server starts in"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    return entry | {"env_vars": sorted(names)}


def _script(plan: Plan, server: McpServer, variables: dict[str, str]) -> str:
    """Expands every word before it changes the folder or a variable, as each could alter what a later word means."""
    base = "$PWD" if plan.layout.scope is Scope.BUNDLE else plan.layout.root
    places = {ValueKind.PACK_ROOT: f'"{base}"{shlex.quote("/" + plan.carried)}', ValueKind.PROJECT_DIR: '"$PWD"'}
    words = " ".join(_shell_word(word, places) for word in (server.command, *server.args))
    exports = " ".join(f"{key}={_shell_word(value, places)}" for key, value in variables.items())
    steps = [
        f"set -- {_shell_word(server.cwd, places) + ' ' if server.cwd else ''}{words}",
        f"export {exports}" if exports else "",
        'cd -- "$1" && shift' if server.cwd else "",
        'exec "$@"',
    ]
    return " && ".join(filter(None, steps))


def _shell_word(value: str, places: Mapping[ValueKind, str]) -> str:
    """One word for `sh` in which the references are live and all else is text. `places` spells some of them."""

    def spelt(part: ValuePart) -> str:
        if part.kind is ValueKind.TEXT:
            return shlex.quote(part.text)
        default = "" if part.default is None else ":-" + re.sub(r'[`"\\]', r"\\\g<0>", part.default)
        return places.get(part.kind, f'"${{{part.name}{default}}}"')

    return "".join(map(spelt, parts_of(value))) or "''"


def _remote(plan: Plan, server: McpServer) -> Emitting[dict[str, Any] | None]:
    url = respelt(server.url, lambda part: part.default or part.text)
    if not _is_text(url):
        yield plan.loss(
            server, "kind", Grade.DROPPED, "Codex cannot expand a variable in a URL, so the server is left out"
        )
        return None
    if url != server.url:
        yield plan.loss(server, "url", Grade.APPROXIMATED, "Codex expands no variable in a URL, so its default is used")
    if server.env:
        yield plan.loss(server, "env", Grade.DROPPED, "Codex refuses 'env' on a remote server")
    entry: dict[str, Any] = {"url": url, "http_headers": {}, "env_http_headers": {}}
    for header, value in server.headers.items():
        is_bearer = header.lower() == "authorization" and value.lower().startswith("bearer ")
        parts = parts_of(value[len("bearer ") :] if is_bearer else value)
        whole = parts[0] if len(parts) == 1 else None
        if _is_text(value):
            entry["http_headers"][header] = value
        elif not whole:
            message = f"Codex cannot put a variable inside other text, so the header '{header}' is not sent"
            yield plan.loss(server, "headers", Grade.DROPPED, message)
        elif is_bearer:
            entry["bearer_token_env_var"] = whole.name
        else:
            entry["env_http_headers"][header] = whole.name
        if whole and whole.default:
            yield plan.loss(server, "headers", Grade.APPROXIMATED, f"Codex has no default for '{whole.name}'")
    return entry
