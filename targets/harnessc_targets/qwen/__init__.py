"""Qwen Code. Its hooks and rules follow Claude Code, while its extensions, commands and servers follow Gemini CLI."""

import string
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.families import gemini_commands, gemini_tables
from harnessc_targets.spec.assets import AssetFile, kept, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import Key, TimeUnit, one_of, same
from harnessc_targets.spec.layout import Home, Scope
from harnessc_targets.spec.target import (
    Feature,
    Listing,
    Naming,
    Support,
    Syntax,
    Target,
    Wording,
    built_in_agents,
    native_except,
)

_HOME = Home(variable="QWEN_HOME", default=".qwen")
_EXTENSION, _PROJECT, _USER = gemini_tables.layouts("qwen", _HOME, "${QWEN_HOME:-$HOME/.qwen}")
LAYOUTS = {
    Scope.BUNDLE: replace(
        _EXTENSION,
        rules="rules",  # One without paths is skipped there, so it goes into the context file.
        root="${CLAUDE_PLUGIN_ROOT}",  # `${extensionPath}` is not expanded in a hook's command.
        text_root=_USER.root + "/extensions/{pack}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.SKILL]),
    ),
    Scope.PROJECT: replace(_PROJECT, rules=".qwen/rules/{pack}", reads_too=("AGENTS.md", ".mcp.json")),
    Scope.USER: replace(_USER, rules="rules/{pack}"),
}

HOOKS = HookSupport(
    events={event: event for event in (*EVENTS, "SubagentStart", "SubagentStop")},
    file=gemini_tables.hook_file(TimeUnit.WHOLE_SECONDS),
    caveats={"PreToolUse": "can neither change a tool call nor add context before it, which is shown to the user"},
    shows_batches=True,
)

# Its own commands, and the skills that it comes with, each of which is a command too.
_SLASH_COMMANDS = frozenset(
    "about advisor agents approval-mode arena auth batch branch browser-use btw bug cd clear compress compress-fast "
    "computer-use config connect context continue coordinate copy curator dataviz delete diff dir directory docs "
    "doctor dream editor effort exit export extension-creator extensions forget fork goal goal-draft help history "
    "hooks ide import-config init insight language learn login loop lsp mcp memory model new new-app output-style "
    "peers permissions plan qc-helper quit recap reload-plugins remember rename reset restore resume review rewind "
    "rollback settings setup-github simplify skills stats status statusline stuck summarize summary tag tasks "
    "terminal-setup theme tools trust update usage vim voice workflow-authoring workflow-creator workflows "
    "zvec-grep-install".split()
)
# Its own agents, and the names for which it skips an agent without a word, such as any of one character.
_AGENTS = frozenset(
    "claude-code codex explore fork general-purpose review-agent statusline-setup "
    "config default main model self system tool user".split()
).union(string.ascii_lowercase, string.digits)
_IMPORT = gemini_commands.import_trap(
    r"(?:\.\.)?/", "would replace a path that starts with '@/' or '@../' by an import error"
)

_COMMAND_KEYS = "argument-hint disable-model-invocation"
FILES = {
    Kind.AGENT: AssetFile(
        keys=(
            *same("name description tools"),
            Key("disallowedTools", "disallowed_tools"),
            Key("model", "model"),
            Key("maxTurns", "max_turns"),
        ),
        kept=(
            Key("permissionMode", values=one_of("default", "plan")),  # The other modes would skip a prompt.
            Key("color", values=one_of("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan")),
            Key("background"),
        ),
    ),
    Kind.SKILL: skill_file(f"{_COMMAND_KEYS} user-invocable"),
    Kind.COMMAND: AssetFile(keys=same("description"), kept=kept(_COMMAND_KEYS)),
    Kind.RULE: AssetFile(keys=(Key("paths", "scope"),)),
}

MCP = gemini_tables.mcp(_HOME, {"http": (Key("httpUrl", "url"),), "sse": same("url")}, has_defaults=False)

TARGET = Target(
    name="qwen",
    harness="qwen",
    title="Qwen Code",
    proved_with="0.24.4",
    load="qwen extensions install {bundle}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=gemini_tables.manifests(_EXTENSION),
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    native_rules=f"{__name__}.rules",
    support=native_except({Feature.TOOL_SCOPES: Support.BY_HOOK, Feature.AGENT_MODELS: Support.APPROXIMATED}),
    notes={Feature.AGENT_MODELS: "The lowest tier becomes `fast`; the others inherit the session's model."},
    # Past 8,000 characters it shows only the first line of each description, which is all that we write.
    listing=Listing(entry_cost={Kind.SKILL: 110, Kind.COMMAND: 70, Kind.AGENT: 9}),
    wording=Wording(
        agents=built_in_agents("general-purpose", "Explore"),
        tools={
            "Agent": "agent",
            "Skill": "skill",
            "AskUserQuestion": "ask_user_question",
            "NotebookEdit": "notebook_edit",
            "WebFetch": "web_fetch",
            "EnterPlanMode": "enter_plan_mode",
            "ExitPlanMode": "exit_plan_mode",
            "EnterWorktree": "enter_worktree",
            "ExitWorktree": "exit_worktree",
        },
    ),
    naming=Naming(
        reserved={Kind.COMMAND: _SLASH_COMMANDS, Kind.SKILL: _SLASH_COMMANDS, Kind.AGENT: _AGENTS},
        command_separator=":",
        skills_are_commands=True,
        longest={Kind.AGENT: 50},
    ),
    syntax={
        Kind.AGENT: Syntax(spellings={PartKind.PACK_ROOT: ""}, traps=(gemini_commands.AGENT_INPUT,)),
        Kind.COMMAND: gemini_commands.COMMAND,
        Kind.RULE: Syntax(traps=(_IMPORT,)),
    },
    lists_one_line=True,
    tools={
        **gemini_tables.TOOLS,
        "Edit": ("edit",),
        "NotebookEdit": ("notebook_edit",),
        "WebFetch": ("web_fetch",),
        "WebSearch": ("web_search",),
        "Skill": ("skill",),
        "Agent": ("agent",),
    },
    mcp_tool=lambda server, tool: None if "*" in tool else f"mcp__{server}__{tool}",  # A list holds exact names only.
    models={"haiku": "fast"},
)
