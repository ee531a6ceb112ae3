"""What people write for Copilot, in the CLI and in VS Code, and the Agent Plugins format that it loads as its own."""

from collections.abc import Iterator
from typing import Any

from harnessc_ir import Kind
from harnessc_targets.spec.assets import AssetFile, kept
from harnessc_targets.spec.backwards import AssetFolder, Backwards, ServerPlace, Uncarried
from harnessc_targets.spec.keys import same
from harnessc_targets.spec.layout import Scope

_PROMPT = AssetFile(keys=same("name description model"), kept=kept("argument-hint"), implied=("explicit_only",))
# The names of VS Code's tools and tool sets, old and new.
_TOOLS = {
    ("Read",): "read readFile read/readFile",
    ("Read", "Grep", "Glob"): "codebase search/codebase",
    ("Grep", "Glob"): "search",
    ("Grep",): "textSearch search/textSearch rg",
    ("Glob",): "fileSearch search/fileSearch listDirectory search/listDirectory",
    ("Write", "Edit"): "edit editFiles edit/editFiles apply_patch",
    ("Write",): "createFile edit/createFile",
    ("Bash",): "execute shell terminal runCommands runInTerminal execute/runInTerminal runCommands/runInTerminal",
    ("WebFetch", "WebSearch"): "web",
    ("WebFetch",): "fetch web/fetch",
    ("Agent",): "agent custom-agent runSubagent agent/runSubagent",
    ("TodoWrite",): "todo todos",
}
_TOOL_SETS = "read|search|edit|execute|web|agent|vscode|browser|runCommands|runTasks"


def _prompt(header: dict[str, Any]) -> Iterator[Uncarried]:
    """It runs in the mode `agent`, which has every tool, unless it names another."""
    for key in ("mode", "agent"):
        if header.pop(key, "agent") != "agent":
            yield Uncarried(key, is_limit=True)
    if header.pop("tools", None) is not None:
        yield Uncarried("tools", is_limit=True)


def _server(entry: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    if entry.get("type") == "local":
        yield "type", "type", "stdio"
    if entry.get("tools") == ["*"]:
        del entry["tools"]


BACKWARDS = Backwards(
    folders=(
        AssetFolder(Kind.COMMAND, ".github/prompts", (".prompt.md",), _PROMPT, is_loaded=False),
        AssetFolder(Kind.AGENT, ".github/chatmodes", (".chatmode.md",), is_loaded=False),
    ),
    suffixes={Kind.AGENT: (".md",)},
    server_files={
        # The first is no longer loaded once an install has made `.mcp.json`.
        Scope.PROJECT: (
            ServerPlace(".github/mcp.json", is_loaded=False),
            ServerPlace(".vscode/mcp.json", "servers", is_loaded=False),
        ),
        Scope.BUNDLE: (ServerPlace("mcp.json"),),
    },
    hook_files={Scope.BUNDLE: ("hooks.json",)},
    read_elsewhere=("inputs",),
    limits=frozenset(["preToolUse", "permissionRequest", "disable-model-invocation"]),
    manifests={"plugin.json": r"agent-plugins\.org/"},
    manifest_keys={"skills": Kind.SKILL, "agents": Kind.AGENT},
    tools={name: tools for tools, names in _TOOLS.items() for name in names.split()},
    mcp_tool=rf"(?!(?:{_TOOL_SETS})/)(?P<server>[\w.-]+)/(?P<tool>[\w*.-]+)",
    variables={
        "${workspaceFolder}": "${CLAUDE_PROJECT_DIR:-.}",
        "${userHome}": "${HOME}",
        "${PLUGIN_DATA}": "${CLAUDE_PLUGIN_DATA}",
    },
    translate={Kind.COMMAND: _prompt, Kind.MCP: _server},
)
