"""Cursor. All of this follows its documentation: the structure is checked, and no bundle was ever loaded."""

from dataclasses import replace

from harnessc_ir import Activation, Kind, ValueKind
from harnessc_targets.spec.assets import AssetFile, skill_file
from harnessc_targets.spec.hooks import HookFile, HookSupport
from harnessc_targets.spec.keys import IN_A_BUNDLE, Key, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import CLASSIFIED, CREDITS, IDENTITY, OWNER, About, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Target, Wording, native_except

LAYOUTS = {
    Scope.BUNDLE: bundle_layout(
        agents="agents",
        commands="commands",
        rules="rules",
        hooks="hooks/hooks.json",
        mcp="mcp.json",
        root="${CURSOR_PLUGIN_ROOT}",
    ),
    Scope.PROJECT: project_layout(
        agents=".cursor/agents",
        commands=".cursor/commands",
        rules=".cursor/rules/{pack}",
        support=".cursor/harnessc/{pack}",
        hooks=".cursor/hooks.json",
        mcp=".cursor/mcp.json",
        root=".",  # A project's hooks run at its root.
        hook_variable="CURSOR_PROJECT_DIR",
        reads_too=(".claude/agents", ".claude/skills", ".claude/settings.json", ".codex/skills", "AGENTS.md"),
    ),
    Scope.USER: user_layout(
        agents="agents",
        commands="commands",
        context="harnessc/{pack}/context.md",  # A user's rules are kept in the settings dialogue, not in files.
        context_cap=10_000,
        context_by_hook=True,
        hooks="hooks.json",
        mcp="mcp.json",
        root="$HOME/.cursor",
        home=Home(default=".cursor"),
    ),
}

FILES = {
    Kind.AGENT: AssetFile(
        keys=(
            *same("name description model"),
            Key("readonly", "may_write", {False: True, True: None}),
            Key("is_background", "background", {True: True, False: None}),
            # The loader of plugins does not read `readonly`.
            Key("permissionMode", "may_write", {False: "readonly", True: None}, scopes=IN_A_BUNDLE),
        ),
        implied=("tools", "disallowed_tools"),
    ),
    Kind.SKILL: skill_file("paths disable-model-invocation"),
    Kind.COMMAND: AssetFile(keys=same("name description"), implied=("explicit_only",)),  # Only a person starts one.
    Kind.RULE: AssetFile(
        keys=(
            Key("description", "description"),
            Key("globs", "scope", comma_separated=True),
            Key("alwaysApply", "is_always_on"),
        ),
        activations=tuple(Activation),
    ),
}

_NAMED = {"name": About.NAME, "description": About.DESCRIPTION}
_ABOUT = (
    IDENTITY | CREDITS | {"displayName": About.DISPLAY_NAME, "author": {"name": About.AUTHOR, "email": About.EMAIL}}
)
MANIFESTS = (
    Manifest(".cursor-plugin/plugin.json", "plugin", _ABOUT | CLASSIFIED, keeps_own_keys=True),
    Manifest(
        ".cursor-plugin/marketplace.json",
        "marketplace",
        {"name": About.NAME, "owner": OWNER, "plugins": [_NAMED | {"source": "./"}]},
    ),
)

_FROM_DASHBOARD = "a Cursor plugin takes its variables from its settings in the dashboard, not from the environment"
_INSTALLED = ServerFile(project="${workspaceFolder}", variable="${env:%(name)s}", with_default="")
_TYPE = Key("type", "transport", {"stdio": "stdio", "http": None, "sse": None})
MCP = McpFormat(
    files={
        Scope.BUNDLE: ServerFile(
            base="${CURSOR_PLUGIN_ROOT}",
            project="${workspaceFolder}",
            with_default="${%(name)s}",  # The default is in the plugin's manifest.
            caveats=dict.fromkeys([ValueKind.VARIABLE, ValueKind.PLUGIN_DATA], _FROM_DASHBOARD),
        ),
        Scope.PROJECT: replace(_INSTALLED, base="${workspaceFolder}"),
        Scope.USER: replace(_INSTALLED, base="${userHome}/.cursor"),
    },
    entries=dict.fromkeys(
        ["stdio", "http", "sse"],
        (_TYPE, *same("command args env"), Key("cwd", "cwd", scopes=IN_A_BUNDLE), *same("url headers")),
    ),
)

HOOKS = HookSupport(
    names_servers=False,
    events={
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PreToolUse": "preToolUse",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "PreCompact": "preCompact",
        "Stop": "stop",
        "SessionEnd": "sessionEnd",
        "SubagentStop": "subagentStop",
    },
    file=HookFile(keys=same("command matcher timeout"), grouped=False, frame={"version": 1}),
    caveats={
        "UserPromptSubmit": "can stop a prompt but not add context to it",
        "PreToolUse": "takes no context before a tool call, and needs the answer 'allow' to let one go on",
        "PostToolUseFailure": "ignores the answer",
    },
    matcher="|".join,
)

TARGET = Target(
    name="cursor",
    harness="cursor",
    title="Cursor",
    proved_with="",
    load="cp -R {bundle} ~/.cursor/plugins/local/{pack}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=MANIFESTS,
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    native_rules=f"{__name__}.rules",
    support=native_except(
        {
            Feature.TOOL_LISTS: Support.APPROXIMATED,
            Feature.TOOL_SCOPES: Support.ABSENT,
            Feature.AGENT_MODELS: Support.APPROXIMATED,
        }
    ),
    notes={
        Feature.TOOL_LISTS: "only 'readonly', for an agent with neither Write nor Edit",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
    },
    listing=Listing(entry_cost={Kind.SKILL: 80, Kind.AGENT: 10}),  # A guess: no request of Cursor's was measured.
    wording=Wording(agents=dict.fromkeys(["Explore", "Plan"], "explore"), tools={"Agent": "Task"}),
    naming=Naming(
        reserved={Kind.AGENT: frozenset(["bash", "browser", "explore"])},
        skills_are_commands=True,
        suffixes={Kind.RULE: ".mdc"},
    ),
    description_limit=1_024,
    unseen_tools=("Glob", "Skill", "WebFetch", "WebSearch"),
)
