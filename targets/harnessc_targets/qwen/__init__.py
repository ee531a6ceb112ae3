"""Qwen Code. Its hooks and rules follow Claude Code, while its extensions, commands and servers follow Gemini CLI."""

import re
import string

from harnessc_ir import Kind, PartKind
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.emit.hook_wiring import HookSupport
from harnessc_targets.families import gemini_commands
from harnessc_targets.qwen.emit import COMMAND_KEYS, emit
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap

_HOME = "${QWEN_HOME:-$HOME/.qwen}"

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="agents",
        skills="skills",
        commands="commands",
        rules="rules",
        support="harnessc",
        context="QWEN.md",  # An extension's rule without paths is skipped.
        hooks="hooks/hooks.json",
        mcp="qwen-extension.json",
        root="${CLAUDE_PLUGIN_ROOT}",  # `${extensionPath}` is not expanded in a hook's command.
        text_root=_HOME + "/extensions/{pack}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.SKILL]),
    ),
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".qwen/agents",
        skills=".agents/skills",
        commands=".qwen/commands",
        rules=".qwen/rules/{pack}",
        support=".qwen/harnessc/{pack}",
        hooks=".qwen/settings.json",
        mcp=".qwen/settings.json",
        root="${QWEN_PROJECT_DIR}",
        text_root=".",
        reads_too=("AGENTS.md", ".mcp.json"),
    ),
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="agents",
        skills="skills",
        commands="commands",
        rules="rules/{pack}",
        support="harnessc/{pack}",
        hooks="settings.json",
        mcp="settings.json",
        root=_HOME,
        text_root=_HOME,
        home=Home(variable="QWEN_HOME", default=".qwen"),
    ),
}

HOOKS = HookSupport(
    events={event: event for event in (*EVENTS, "SubagentStart", "SubagentStop")},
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
_IMPORT = Trap(
    re.compile(r"(?P<run>`{1,16})[\s\S]*?(?P=run)|(?<!\S)(?P<word>@(?:\.\.)?/(?:[^\s`]*[\w/])?)"),
    lambda match: f"`{match[0]}`" if match["word"] else match[0],
    "would replace a path that starts with '@/' or '@../' by an import error",
)

TARGET = Target(
    name="qwen",
    harness="qwen",
    title="Qwen Code",
    proved_with="0.24.4",
    load="qwen extensions install {bundle}",
    layouts=LAYOUTS,
    emit=emit,
    hooks=HOOKS,
    support={
        Feature.TOOL_LISTS: Support.NATIVE,
        Feature.TOOL_SCOPES: Support.BY_HOOK,
        Feature.AGENT_MODELS: Support.APPROXIMATED,
        Feature.EXPLICIT_SKILLS: Support.NATIVE,
        Feature.MCP: Support.NATIVE,
    },
    notes={Feature.AGENT_MODELS: "The lowest tier becomes `fast`; the others inherit the session's model."},
    # Past 8,000 characters it shows only the first line of each description, which is all that we write.
    listing=Listing(entry_cost={Kind.SKILL: 110, Kind.COMMAND: 70, Kind.AGENT: 9}),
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
    skill_keys=COMMAND_KEYS | {"user-invocable", "license", "compatibility", "metadata"},
    lists_one_line=True,
    tools={
        "Read": ("read_file",),
        "Grep": ("grep_search",),
        "Glob": ("glob",),
        "LS": ("list_directory",),
        "Bash": ("run_shell_command",),
        "Write": ("write_file",),
        "Edit": ("edit",),
        "NotebookEdit": ("notebook_edit",),
        "WebFetch": ("web_fetch",),
        "WebSearch": ("web_search",),
        "Skill": ("skill",),
        "Agent": ("agent",),
    },
    models={"haiku": "fast"},
)
