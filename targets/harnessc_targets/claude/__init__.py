"""Claude Code. The source format is its plugin format, so most of the work is to be stricter than it is."""

import re
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.spec.assets import AssetFile, kept, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import IN_AN_INSTALL, Key, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import CREDITS, IDENTITY, OWNER, About, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap, native_except

LAYOUTS = {
    Scope.BUNDLE: bundle_layout(
        agents="agents",
        commands="commands",
        # A plugin's rules never reach the model, and one hook may add 10,000 characters of context.
        context="harnessc/context.md",
        context_cap=10_000,
        context_by_hook=True,
        hooks="hooks/hooks.json",
        mcp=".mcp.json",
        root="${CLAUDE_PLUGIN_ROOT}",
        text_root="${CLAUDE_PLUGIN_ROOT}",
        prefix="{pack}:",
    ),
    Scope.PROJECT: project_layout(
        agents=".claude/agents",
        skills=".claude/skills",
        commands=".claude/commands",
        rules=".claude/rules/.claude-only/{pack}",  # Copilot reads `.claude/rules` too, but no hidden folder in it.
        support=".claude/harnessc/{pack}",
        hooks=".claude/settings.json",
        mcp=".mcp.json",
        root="${CLAUDE_PROJECT_DIR}",
        text_root="${CLAUDE_PROJECT_DIR}",
        reads_too=(".claude", ".mcp.json", "CLAUDE.md", "AGENTS.md"),
        first_found=(("CLAUDE.md", "AGENTS.md"),),
    ),
    Scope.USER: user_layout(
        agents="agents",
        commands="commands",
        rules="rules/{pack}",
        hooks="settings.json",
        root="${CLAUDE_CONFIG_DIR:-$HOME/.claude}",
        home=Home(variable="CLAUDE_CONFIG_DIR", default=".claude"),
    ),
}

_EXPANDED = Syntax(as_written=frozenset(PartKind))
# What is only text in a rule would be live in the skill that it becomes.
_RULE_TRAPS = (
    Trap(re.compile(r"(?<!\S)!(?=`)"), "! ", "would run the text after '!' and a backtick as a command"),
    Trap(re.compile(r"```!"), "``` !", "would run this block as a command"),
    Trap(re.compile(r"(?<!\\)\$(?=ARGUMENTS|[0-9]+(?!\w|[.,][0-9]))"), r"\\$", "would put an argument here"),
    Trap(
        re.compile(r"\$\{(CLAUDE_(?:SKILL_DIR|PROJECT_DIR|SESSION_ID))\}(?!\w)"), r"$\1", "would fill in this variable"
    ),
)

_INVOCABLE_KEYS = (
    "when_to_use argument-hint arguments allowed-tools disallowed-tools model effort disable-model-invocation "
    "user-invocable context agent paths hooks shell"
)
FILES = {
    Kind.AGENT: AssetFile(
        keys=(*same("name description tools"), Key("disallowedTools", "disallowed_tools"), *same("model skills")),
        kept=(
            *kept("maxTurns effort memory isolation color background"),
            *kept("permissionMode hooks mcpServers", IN_AN_INSTALL),
        ),
    ),
    Kind.SKILL: skill_file(_INVOCABLE_KEYS),
    Kind.COMMAND: AssetFile(keys=same("name description"), kept=kept(_INVOCABLE_KEYS)),
    Kind.RULE: AssetFile(keys=(Key("paths", "scope"),)),
}

_LISTED = {"name": About.NAME, "source": "./", "description": About.SUMMARY}
MANIFESTS = (
    Manifest(
        ".claude-plugin/plugin.json", "plugin", IDENTITY | {"description": About.SUMMARY} | CREDITS | {"author": OWNER}
    ),
    Manifest(
        ".claude-plugin/marketplace.json",
        "marketplace",
        {"name": About.NAME, "owner": OWNER, "description": About.SUMMARY, "plugins": [_LISTED]},
    ),
)

MCP = McpFormat(
    files={
        Scope.BUNDLE: ServerFile(base="${CLAUDE_PLUGIN_ROOT}", sets_plugin_data=True),
        Scope.PROJECT: ServerFile(base="."),  # In a project's `.mcp.json` no variable names the project.
    },
    entries=dict.fromkeys(
        ["stdio", "http", "sse", "ws"], (Key("type", "transport"), *same("command args env url headers timeout"))
    ),
    kept=("oauth", "headersHelper"),
    without_a_file=(
        "Claude Code keeps a user's servers in its own state file; add it with `claude mcp add --scope user`"
    ),
)

HOOKS = HookSupport(
    events={event: event for event in (*EVENTS, "SubagentStart")},
    matcher="|".join,
    runs_foreign=True,
    prefixes_agents=True,
    shows_batches=True,
)

TARGET = Target(
    name="claude",
    harness="claude",
    title="Claude Code",
    proved_with="2.1.358",
    load="claude --plugin-dir {bundle}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=MANIFESTS,
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    support=native_except({Feature.TOOL_SCOPES: Support.BY_HOOK}),
    listing=Listing(entry_cost={Kind.SKILL: 5, Kind.COMMAND: 5, Kind.AGENT: 40}, description_shown=1_536, limit=30_000),
    naming=Naming(
        command_separator=":",
        skills_are_commands=True,
        hides_its_folder="skill",
        reserved_pack_prefixes=("claude-", "anthropic-", "anthropics-", "cc-plugin-"),
    ),
    syntax={Kind.SKILL: _EXPANDED, Kind.COMMAND: _EXPANDED, Kind.AGENT: _EXPANDED},
    lowered_rule_syntax=replace(_EXPANDED, traps=_RULE_TRAPS),
    model_pattern=r"haiku|sonnet|opus|fable|\S*claude-\S+",
    gateway_models=True,
    is_source_harness=True,
)
