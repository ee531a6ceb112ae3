"""Variable references in an MCP server's settings. They stay references; no value is ever read."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from harnessc_ir import Grade, Kind, McpServer, PartKind
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.restrictions import grade, server_key_restricts
from harnessc_targets.spec.layout import Home, Scope
from harnessc_targets.spec.outputs import Emitting, Output, Placement
from harnessc_targets.spec.target import Syntax

REFERENCE = re.compile(r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^${}]*))?\}")
ROOT_REFERENCE = "${CLAUDE_PLUGIN_ROOT}"
PROJECT_REFERENCE = "${CLAUDE_PROJECT_DIR}"


def strings(server: McpServer) -> list[str]:
    return [server.command, *server.args, *server.env.values(), server.cwd, server.url, *server.headers.values()]


def map_strings(server: McpServer, change: Callable[[str], str]) -> McpServer:
    return replace(
        server,
        command=change(server.command),
        args=tuple(map(change, server.args)),
        env={key: change(value) for key, value in server.env.items()},
        cwd=change(server.cwd),
        url=change(server.url),
        headers={key: change(value) for key, value in server.headers.items()},
    )


def with_root(server: McpServer, carried: str) -> McpServer:
    """Points the root variable at the carried pack, given as the harness would name that folder."""
    return map_strings(server, lambda text: text.replace(ROOT_REFERENCE, carried))


def server_placed(plan: Plan, server: McpServer, path: str, kept: Collection[str] = ()) -> Iterator[Output]:
    """Records that the server is in the file at `path`, and which of its optional keys are not."""
    yield Placement(Kind.MCP, server.name, server.location.path, Kind.MCP, server.name, path, server.description)
    optional = {"cwd": server.cwd, "timeout": server.timeout, "description": server.description, **server.extra}
    for key, value in optional.items():
        if value not in ("", None) and key not in kept:
            restricts = server_key_restricts(plan, key, value)
            outcome = ", so the limit that it sets is not enforced" if restricts else ""
            message = f"{plan.target.title} has no '{key}' on an MCP server{outcome}"
            yield plan.loss(server, key, grade(restricts), message)
    sets_data = PartKind.VARIABLE in plan.target.syntax.get(Kind.SKILL, Syntax()).as_written
    written = next(each for each in plan.pack.mcp_servers if each.name == server.name)
    if any("${CLAUDE_PLUGIN_DATA" in text for text in strings(written)) and not (
        sets_data and plan.layout.scope is Scope.BUNDLE
    ):
        message = f"{plan.target.title} is not known to set CLAUDE_PLUGIN_DATA for this server, so it must be set"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)


def user_rooted(plan: Plan, server: McpServer, home: Home) -> Emitting[McpServer]:
    """`with_root` below a harness's home folder, for settings in which a variable cannot fall back on another."""
    rooted = with_root(server, f"${{HOME}}/{home.default}/{plan.carried}")
    if rooted != server:
        message = f"its files are looked for in ~/{home.default}, even where {home.variable} names another folder"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    return rooted


def without_defaults(plan: Plan, server: McpServer) -> Emitting[McpServer]:
    """For a harness that expands `${NAME}` but would pass on `${NAME:-default}` as text."""
    found = (match for text in strings(server) for match in REFERENCE.finditer(text))
    for name in sorted({match["name"] for match in found if match["default"] is not None}):
        message = f"{plan.target.title} has no default for a variable, so {name} must be set"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    return map_strings(server, lambda text: REFERENCE.sub(r"${\g<name>}", text))
