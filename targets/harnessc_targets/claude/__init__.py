"""Claude Code. The source format is its plugin format, so most of the work is to be stricter than it is."""

from harnessc_ir import Kind, PartKind
from harnessc_targets.claude.emit import INVOCABLE_KEYS, emit
from harnessc_targets.claude.hooks import HOOKS
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="agents",
        skills="skills",
        commands="commands",
        support="harnessc",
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
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".claude/agents",
        skills=".claude/skills",
        commands=".claude/commands",
        rules=".claude/rules/{pack}",
        support=".claude/harnessc/{pack}",
        hooks=".claude/settings.json",
        mcp=".mcp.json",
        root="${CLAUDE_PROJECT_DIR}",
        text_root="${CLAUDE_PROJECT_DIR}",
        reads_too=(".claude", ".mcp.json", "CLAUDE.md", "AGENTS.md"),
        first_found=(("CLAUDE.md", "AGENTS.md"),),
    ),
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="agents",
        skills="skills",
        commands="commands",
        rules="rules/{pack}",
        support="harnessc/{pack}",
        hooks="settings.json",
        root="${CLAUDE_CONFIG_DIR:-$HOME/.claude}",
        home=Home(variable="CLAUDE_CONFIG_DIR", default=".claude"),
    ),
}

_EXPANDED = Syntax(as_written=frozenset(PartKind))

TARGET = Target(
    name="claude",
    harness="claude",
    title="Claude Code",
    proved_with="2.1.358",
    load="claude --plugin-dir {bundle}",
    layouts=LAYOUTS,
    emit=emit,
    hooks=HOOKS,
    support={
        Feature.TOOL_LISTS: Support.NATIVE,
        Feature.TOOL_SCOPES: Support.BY_HOOK,
        Feature.AGENT_MODELS: Support.NATIVE,
        Feature.EXPLICIT_SKILLS: Support.NATIVE,
        Feature.MCP: Support.NATIVE,
    },
    listing=Listing(entry_cost={Kind.SKILL: 5, Kind.COMMAND: 5, Kind.AGENT: 40}, description_shown=1_536, limit=30_000),
    naming=Naming(
        command_separator=":",
        skills_are_commands=True,
        reserved_pack_prefixes=("claude-", "anthropic-", "anthropics-", "cc-plugin-"),
    ),
    syntax={Kind.SKILL: _EXPANDED, Kind.COMMAND: _EXPANDED, Kind.AGENT: _EXPANDED},
    skill_keys=INVOCABLE_KEYS | {"license", "compatibility", "metadata"},
    model_pattern=r"haiku|sonnet|opus|fable|\S*claude-\S+",
    gateway_models=True,
)
