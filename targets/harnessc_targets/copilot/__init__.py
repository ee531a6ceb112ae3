"""GitHub Copilot CLI."""

import re
from collections.abc import Sequence
from dataclasses import replace

from harnessc_ir import Kind, PartKind, ValueKind
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.spec.assets import AssetFile, skill_file
from harnessc_targets.spec.hooks import COMMAND_TYPE, HookFile, HookSupport, anchored
from harnessc_targets.spec.keys import Key, one_of, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import CLASSIFIED, CREDITS, IDENTITY, OWNER, About, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile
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

_HOME = Home(variable="COPILOT_HOME", default=".copilot")
LAYOUTS = {
    Scope.BUNDLE: bundle_layout(
        agents="agents",
        context="harnessc/context.md",  # A plugin's rules never reach the model.
        context_by_hook=True,
        hooks="hooks/hooks.json",
        mcp=".mcp.json",
        root="${PLUGIN_ROOT}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.AGENT]),
        namespaced=True,
    ),
    Scope.PROJECT: project_layout(
        agents=".github/agents",
        rules=".github/instructions/{pack}",
        support=".github/harnessc/{pack}",
        hooks=".github/hooks/{pack}.json",
        mcp=".mcp.json",  # Where this file exists, `.github/mcp.json` is ignored.
        root="${COPILOT_PROJECT_DIR:-.}",
        hook_variable="COPILOT_PROJECT_DIR",
        own_skills=".github/skills",
        first_found=((".mcp.json", ".github/mcp.json"),),
        reads_too=(
            *(".claude/agents", ".claude/skills", ".claude/commands", ".claude/rules", ".claude/settings.json"),
            *(".mcp.json", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        ),
    ),
    Scope.USER: user_layout(
        agents="agents",
        rules="instructions/{pack}",
        hooks="hooks/{pack}.json",
        mcp="mcp-config.json",
        root="${COPILOT_HOME:-$HOME/.copilot}",
        home=_HOME,
    ),
}

_COMMANDS = """
add-dir after agent allow-all app ask autopilot blame changelog chronicle clear collect-debug-logs compact computer
context copy cwd delegate diagnose diff env every exit experimental feedback fleet footer fork help ide init
instructions keep-alive limits list-dirs login logout lsp mcp memory model move new permissions plan plugin pr refine
remote rename research reset-allowed-tools restart resume review rewind rubber-duck sandbox search security-review
session settings share skills statusline subagents subconscious tasks terminal-setup theme update usage user version
vim voice worktree
"""
_AGENTS = "code-review explore general-purpose research rubber-duck security-review task"

PLACEHOLDER = re.compile(r"\$(?=[0-9]|ARGUMENTS\b)")
# Placeholders are filled, and escapes undone, only when a person types the skill's name. The model gets the raw text.
_SKILL = Syntax(spellings={PartKind.ARGUMENTS: "$ARGUMENTS", PartKind.ARGUMENT: "${}"})
_TYPED_SKILL = replace(
    _SKILL,
    as_written=frozenset([PartKind.ESCAPED]),
    traps=(Trap(PLACEHOLDER, r"\\\g<0>", "would put an argument here, even in a code block"),),
)
_AGENT = Syntax(traps=(Trap(re.compile(r"\{\{(cwd|\w+ToolName)\}\}"), r"{{ \1 }}", "would fill in this variable"),))

FILES = {
    Kind.AGENT: AssetFile(
        keys=(
            *same("name description tools model"),
            Key("reasoning-effort", "effort", one_of("low", "medium", "high", "xhigh", "max")),
            Key("skills", "skills"),
            # Without it a subagent is given none of the project's rules.
            Key("include-custom-instructions", constant=True),
        ),
        implied=("disallowed_tools",),
    ),
    Kind.SKILL: skill_file("argument-hint disable-model-invocation user-invocable"),
    Kind.RULE: AssetFile(keys=(Key("applyTo", "scope", comma_separated=True), Key("description", "description"))),
}

MANIFESTS = (
    Manifest(".github/plugin/plugin.json", "plugin", IDENTITY | CREDITS | CLASSIFIED, keeps_own_keys=True),
    Manifest(
        ".github/plugin/marketplace.json",
        "marketplace",
        {"name": About.NAME, "owner": OWNER, "plugins": [IDENTITY | {"source": "./"}]},
    ),
)

# Copilot expands references as the source format does, but has few names for folders.
_NO_PROJECT = {
    ValueKind.PROJECT_DIR: (
        "Copilot CLI has nothing like '${CLAUDE_PROJECT_DIR}' here, so it is the folder that it was started in"
    )
}
_ONLY_AT_ROOT = {ValueKind.PACK_ROOT: "its files are found only when Copilot CLI is started at the project's root"}
MCP = McpFormat(
    files={
        Scope.BUNDLE: ServerFile(base="${PLUGIN_ROOT}", project="${PWD}", caveats=_NO_PROJECT),
        Scope.PROJECT: ServerFile(base=".", project="${PWD}", caveats=_NO_PROJECT | _ONLY_AT_ROOT),
        Scope.USER: ServerFile(project="${PWD}", caveats=_NO_PROJECT).in_home(_HOME),
    },
    entries=dict.fromkeys(
        ["stdio", "http", "sse"], (Key("type", "transport"), *same("command args env cwd url headers timeout"))
    ),
    bare_variable=re.compile(r"\$[A-Za-z_]"),
)


def _matcher(tools: Sequence[str]) -> str:
    """A patch arrives under the name Edit."""
    return anchored(sorted({"Edit" if tool == "apply_patch" else tool for tool in tools}))


HOOKS = HookSupport(
    # With these event names, rather than its own in camel case, Copilot sends Claude Code's names for its tools.
    # A command that exits with an error is a success to Copilot, so both events have to go through the dialect.
    events={event: event for event in (*EVENTS, "SubagentStart", "SubagentStop")}
    | {"PostToolUseFailure": "PostToolUse"},
    file=HookFile(
        keys=(COMMAND_TYPE, Key("bash", "command"), Key("matcher", "matcher"), Key("timeoutSec", "timeout")),
        grouped=False,
        frame={"version": 1},
        is_shared=False,
    ),
    caveats={"SessionEnd": "sends this after every turn unless it is interactive"},
    matcher=_matcher,
    prefixes_agents=True,
)

TARGET = Target(
    name="copilot",
    harness="copilot",
    title="Copilot CLI",
    proved_with="1.0.102",
    load="copilot --plugin-dir {bundle}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=MANIFESTS,
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    support=native_except({Feature.TOOL_SCOPES: Support.BY_HOOK, Feature.AGENT_MODELS: Support.APPROXIMATED}),
    notes={
        Feature.TOOL_SCOPES: "for a subagent; not when a person makes it the main agent",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
    },
    # Of its 15,000 characters for skills, its own take 900.
    listing=Listing(entry_cost={Kind.SKILL: 92, Kind.AGENT: 12}, limit=14_100, fixed_cost=400),
    wording=Wording(agents=built_in_agents("general-purpose", "explore"), tools={"Agent": "task", "Skill": "skill"}),
    naming=Naming(
        reserved={Kind.SKILL: frozenset(_COMMANDS.split()), Kind.AGENT: frozenset(_AGENTS.split())},
        suffixes={Kind.AGENT: ".agent.md", Kind.RULE: ".instructions.md"},
    ),
    syntax={Kind.SKILL: _SKILL, Kind.AGENT: _AGENT},
    explicit_syntax=_TYPED_SKILL,
    description_limit=1_024,
    # Its own names: the alias `Write` would grant `edit` as well.
    tools={
        "Read": ("view",),
        "Grep": ("grep",),
        "Glob": ("glob",),
        "LS": ("glob",),
        "Bash": ("bash",),
        "PowerShell": ("powershell",),
        "Write": ("create",),
        "Edit": ("edit",),
        "Agent": ("task",),
        "Skill": ("skill",),
        "WebFetch": ("web_fetch",),
        "WebSearch": ("web_search",),
        "TodoWrite": ("update_todo",),
        "AskUserQuestion": ("ask_user",),
    },
    mcp_tool="{}/{}".format,
)
