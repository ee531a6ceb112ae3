"""Cursor. All of this follows its documentation: the structure is checked, and no bundle was ever loaded."""

from harnessc_ir import Kind
from harnessc_targets.cursor.emit import HOOKS, emit
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Target

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="agents",
        skills="skills",
        commands="commands",
        rules="rules",
        support="harnessc",
        hooks="hooks/hooks.json",
        mcp="mcp.json",
        root="${CURSOR_PLUGIN_ROOT}",
    ),
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".cursor/agents",
        skills=".agents/skills",
        commands=".cursor/commands",
        rules=".cursor/rules/{pack}",
        support=".cursor/harnessc/{pack}",
        hooks=".cursor/hooks.json",
        mcp=".cursor/mcp.json",
        root=".",  # A project's hooks run at its root.
        hook_variable="CURSOR_PROJECT_DIR",
        reads_too=(".claude/agents", ".claude/skills", ".claude/settings.json", ".codex/skills", "AGENTS.md"),
    ),
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="agents",
        skills="skills",
        commands="commands",
        support="harnessc/{pack}",
        context="harnessc/{pack}/context.md",  # A user's rules are kept in the settings dialogue, not in files.
        context_cap=10_000,
        context_by_hook=True,
        hooks="hooks.json",
        mcp="mcp.json",
        root="$HOME/.cursor",
        home=Home(default=".cursor"),
    ),
}

TARGET = Target(
    name="cursor",
    harness="cursor",
    title="Cursor",
    proved_with="",
    load="cp -R {bundle} ~/.cursor/plugins/local/{pack}",
    layouts=LAYOUTS,
    emit=emit,
    hooks=HOOKS,
    support={
        Feature.TOOL_LISTS: Support.APPROXIMATED,
        Feature.TOOL_SCOPES: Support.ABSENT,
        Feature.AGENT_MODELS: Support.APPROXIMATED,
        Feature.EXPLICIT_SKILLS: Support.NATIVE,
        Feature.MCP: Support.NATIVE,
    },
    notes={
        Feature.TOOL_LISTS: "only 'readonly', for an agent with neither Write nor Edit",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
    },
    listing=Listing(entry_cost={Kind.SKILL: 80, Kind.AGENT: 10}),  # A guess: no request of Cursor's was measured.
    naming=Naming(
        reserved={Kind.AGENT: frozenset(["bash", "browser", "explore"])},
        skills_are_commands=True,
        suffixes={Kind.RULE: ".mdc"},
    ),
    skill_keys=frozenset(["license", "compatibility", "metadata", "paths", "disable-model-invocation"]),
    description_limit=1_024,
    unseen_tools=("Glob", "Skill", "WebFetch", "WebSearch"),
)
