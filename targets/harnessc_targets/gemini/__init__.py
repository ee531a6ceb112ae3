"""Gemini CLI. The bundle is an extension, the one form with a root variable and no approval for its agents."""

import re
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_targets.families import gemini_commands, gemini_tables
from harnessc_targets.spec.assets import AssetFile, FileFormat, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import Key, TimeUnit, same
from harnessc_targets.spec.layout import FileList, Home, Scope
from harnessc_targets.spec.target import (
    Feature,
    Listing,
    Naming,
    Support,
    Syntax,
    Target,
    Trap,
    Wording,
    built_in_agents,
    native_except,
)

_HOME = Home(variable="GEMINI_CLI_HOME", below=".gemini", default=".gemini")
_EXTENSION, _PROJECT, _USER = gemini_tables.layouts("gemini", _HOME, "${GEMINI_CLI_HOME:-$HOME}/.gemini")
LAYOUTS = {
    Scope.BUNDLE: replace(_EXTENSION, root="${extensionPath}", text_root="${extensionPath}"),
    Scope.PROJECT: replace(
        _PROJECT,
        context=f"{_PROJECT.support}/context.md",  # Copilot reads GEMINI.md too.
        # The first name is also that of the file in which Gemini keeps what it is asked to remember.
        context_list=FileList(file=_PROJECT.hooks, keys=("context", "fileName"), first=("GEMINI.md",)),
    ),
    Scope.USER: replace(_USER, context="GEMINI.md"),
}

HOOKS = HookSupport(
    events={
        "SessionStart": "SessionStart",
        "UserPromptSubmit": "BeforeAgent",
        "PreToolUse": "BeforeTool",
        "PostToolUse": "AfterTool",
        "PostToolUseFailure": "AfterTool",
        "PreCompact": "PreCompress",
        "Stop": "AfterAgent",
        "SessionEnd": "SessionEnd",
    },
    file=gemini_tables.hook_file(TimeUnit.MILLISECONDS),
    caveats={
        "PreToolUse": "cannot add context before a tool call, so it is shown to the user instead",
        "PostToolUseFailure": "passes on a hook's context after a failed shell command, but not after other failures",
        "PreCompact": "reports only the compaction that a user asks for",
    },
)

_SLASH_COMMANDS = frozenset(
    "about agents auth background bashes bg bug bug-memory chat clear commands compact compress copy corgi dir "
    "directory docs editor exit export-session extensions footer gemma help hooks ide init mcp memory model new oncall "
    "permissions plan policies privacy profile quit restore resume rewind settings setup-github shells shortcuts "
    "skills stats statusline summarize tasks terminal-setup theme tools upgrade usage vim voice".split()
)
_EXTENSION_VARIABLE = Trap(
    re.compile(r"\$\{(extensionPath|workspacePath|pathSeparator|/)\}"),
    r"${ \1 }",
    "would put a path in place of this variable",
)
_IMPORT = gemini_commands.import_trap("[A-Za-z./]", "would try to import a word that starts with '@'")
_ROOT = {PartKind.PACK_ROOT: ""}

FILES = {
    Kind.AGENT: AssetFile(
        keys=(*same("name description tools model"), Key("max_turns", "max_turns")), implied=("disallowed_tools",)
    ),
    Kind.SKILL: skill_file(),
    # Only a person can start a command here.
    Kind.COMMAND: AssetFile(
        keys=same("description"), implied=("explicit_only",), format=FileFormat.TOML, body_key="prompt"
    ),
}

MCP = gemini_tables.mcp(
    _HOME, dict.fromkeys(["http", "sse"], (Key("type", "transport"), Key("url", "url"))), has_defaults=True
)

_LONGEST_TOOL_NAME = 63


def _mcp_tool(server: str, tool: str) -> str | None:
    """Gemini rejects the whole agent for one name that it cannot split into a server and a tool."""
    server, name = (re.sub(r"[^\w.:-]", "_", text, flags=re.ASCII) for text in (server, tool))
    if tool == "*":
        return f"mcp_{server}_*" if server and "_" not in server else None
    if "*" in tool or server[:1] in ("", "_") or not name.strip("_"):
        return None
    whole = f"mcp_{server}_{name}"
    return whole if len(whole) <= _LONGEST_TOOL_NAME else f"{whole[:30]}...{whole[-30:]}"


TARGET = Target(
    name="gemini",
    harness="gemini",
    title="Gemini CLI",
    proved_with="0.72.0",
    load="gemini extensions install {bundle}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=gemini_tables.manifests(_EXTENSION),
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    native_rules=f"{__name__}.rules",
    support=native_except(
        {
            Feature.TOOL_SCOPES: Support.ABSENT,
            Feature.AGENT_MODELS: Support.APPROXIMATED,
            Feature.EXPLICIT_SKILLS: Support.ABSENT,
        }
    ),
    notes={
        Feature.TOOL_SCOPES: "A hook is not told which agent is calling.",
        Feature.AGENT_MODELS: "Tiers become the aliases pro, flash and flash-lite.",
    },
    # A skill's entry also holds its path, and its name is twice in the tool that activates it. Nothing is ever cut.
    listing=Listing(entry_cost={Kind.SKILL: 205, Kind.AGENT: 79}, fixed_cost=250),
    wording=Wording(
        agents=built_in_agents("generalist", "codebase_investigator"),
        tools={
            "Agent": "invoke_agent",
            "Skill": "activate_skill",
            "WebFetch": "web_fetch",
            "WebSearch": "google_web_search",
            "EnterPlanMode": "enter_plan_mode",
        },
    ),
    naming=Naming(
        reserved={
            Kind.COMMAND: _SLASH_COMMANDS,
            Kind.SKILL: _SLASH_COMMANDS,
            Kind.AGENT: frozenset(["generalist"]),
        },
        command_separator=":",
        skills_are_commands=True,
        suffixes={Kind.COMMAND: ".toml"},
        longest={Kind.COMMAND: 50},  # It cuts a longer name and ends it with "...".
    ),
    syntax={
        Kind.AGENT: Syntax(spellings=_ROOT, traps=(_EXTENSION_VARIABLE, gemini_commands.AGENT_INPUT)),
        Kind.SKILL: Syntax(spellings=_ROOT, traps=(_EXTENSION_VARIABLE,)),
        Kind.COMMAND: gemini_commands.COMMAND,
        Kind.RULE: Syntax(traps=(_IMPORT,)),
    },
    tools={
        **gemini_tables.TOOLS,
        "Edit": ("replace",),
        "WebFetch": ("web_fetch",),
        "WebSearch": ("google_web_search",),
        "Skill": ("activate_skill",),
        "TodoWrite": ("write_todos",),
    },
    mcp_tool=_mcp_tool,
    models={"haiku": "flash-lite", "sonnet": "flash", "opus": "pro", "fable": "pro"},
)
