"""OpenAI's Codex CLI. A plugin carries neither roles nor rules, so the bundle has those in `overlay/`."""

from harnessc_ir import Kind
from harnessc_targets.spec.assets import AssetFile, FileFormat, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import IN_AN_INSTALL, Key, TimeUnit, one_of, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import CREDITS, IDENTITY, About, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.target import (
    Feature,
    Listing,
    Naming,
    Support,
    Target,
    Wording,
    built_in_agents,
    native_except,
)

# Codex cuts a project's instructions at 32 KiB, in the middle of a rule. The markers around our block count too.
_AGENTS_MD_CAP = 32_768 - 256
# No variable names the project, and Codex may have been started below it. This looks upwards and starts no program.
_PROJECT_ROOT = '$(d=$PWD; until [ -d "$d/.codex/harnessc/{pack}" ] || [ -z "$d" ]; do d=${d%/*}; done; printf %s "$d")'

LAYOUTS = {
    Scope.BUNDLE: bundle_layout(
        agents="overlay/.codex/agents",
        context="overlay/AGENTS.md",
        context_cap=_AGENTS_MD_CAP,
        hooks="hooks/hooks.json",
        mcp=".mcp.json",
        root="${PLUGIN_ROOT}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.SKILL]),
    ),
    Scope.PROJECT: project_layout(
        agents=".codex/agents",
        support=".codex/harnessc/{pack}",
        context=".codex/config.toml",  # Five other harnesses read AGENTS.md.
        context_key="developer_instructions",
        hooks=".codex/hooks.json",
        mcp=".codex/config.toml",
        root=_PROJECT_ROOT,
        own_skills=".codex/skills",
        lists_repeats=True,
        first_found=(("AGENTS.override.md", "AGENTS.md"),),
    ),
    Scope.USER: user_layout(
        agents="agents",
        context="AGENTS.md",
        hooks="hooks.json",
        mcp="config.toml",
        root="${CODEX_HOME:-$HOME/.codex}",
        home=Home(variable="CODEX_HOME", default=".codex"),
        first_found=(("AGENTS.override.md", "AGENTS.md"),),
    ),
}

FILES = {
    Kind.AGENT: AssetFile(
        keys=(
            *same("name description model"),
            Key("model_reasoning_effort", "effort", one_of("low", "medium", "high", "xhigh", "max")),
            # This states the intent only: Codex accepts it, and still gives the child its parent's sandbox.
            Key("sandbox_mode", "may_change", {False: "read-only", True: None}),
        ),
        implied=("tools", "disallowed_tools"),
        format=FileFormat.TOML,
        body_key="developer_instructions",
        needs_body=True,
    ),
    # Codex ignores `disable-model-invocation`, but the harnesses that share `.agents/skills` with it do not.
    Kind.SKILL: skill_file("disable-model-invocation"),
}

_LISTED = {"name": About.NAME, "source": {"source": "local", "path": "./"}}
MANIFESTS = (
    Manifest(".codex-plugin/plugin.json", "plugin", IDENTITY | CREDITS, keeps_own_keys=True),
    Manifest(".agents/plugins/marketplace.json", "marketplace", {"name": About.NAME, "plugins": [_LISTED]}),
)

# Codex expands no variable, so `servers.py` fills the keys that forward them by name.
_TIMEOUT = Key("tool_timeout_sec", "timeout")
MCP = McpFormat(
    files={Scope.BUNDLE: ServerFile(), **dict.fromkeys(IN_AN_INSTALL, ServerFile(container="mcp_servers"))},
    entries={
        "stdio": (*same("command args env cwd"), Key("env_vars"), _TIMEOUT),
        "http": (
            Key("url", "url"),
            Key("http_headers", "headers"),
            Key("env_http_headers"),
            Key("bearer_token_env_var"),
            _TIMEOUT,
        ),
    },
    timeout_unit=TimeUnit.SECONDS,
)

_EVENTS = "SessionStart UserPromptSubmit PreToolUse PostToolUse PreCompact Stop SessionEnd SubagentStart SubagentStop"
_HOUSEKEEPING = (
    "clockcurr_time clocksleep collaborationlist_agents collaborationsend_message collaborationwait_agent "
    "list_agent_models tool_search update_plan wait"
)
HOOKS = HookSupport(
    events={event: event for event in _EVENTS.split()},
    caveats={"PostToolUse": "also sends this for a command that failed, and gives no exit code"},
    longest={"SessionEnd": 3},
    matcher="|".join,
    free_tools=tuple(_HOUSEKEEPING.split()),
)

TARGET = Target(
    name="codex",
    harness="codex",
    title="Codex",
    proved_with="0.177.3",
    load="codex plugin marketplace add {bundle} && codex plugin add {pack}@{pack}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=MANIFESTS,
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    native_rules=f"{__name__}.rules",
    support=native_except(
        {
            Feature.TOOL_LISTS: Support.BY_HOOK,
            Feature.TOOL_SCOPES: Support.BY_HOOK,
            Feature.AGENT_MODELS: Support.APPROXIMATED,
        }
    ),
    notes={
        Feature.TOOL_LISTS: "once the user has trusted the hooks; web search cannot be withheld",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
        Feature.MCP: "stdio and streamable HTTP",
    },
    # A skill's entry repeats its name in its path. With the first role, Codex starts to describe its built-in ones.
    # The limit is 2% of the model's context window; this is for the smallest, 272,000 tokens.
    listing=Listing(entry_cost={Kind.SKILL: 43, Kind.AGENT: 10}, description_shown=0, limit=21_500, fixed_cost=2_350),
    wording=Wording(typed_skill="$", agents=built_in_agents("default", "explorer"), tools={"Agent": "spawn_agent"}),
    naming=Naming(
        reserved={
            Kind.AGENT: frozenset(["default", "explorer", "worker"]),
            Kind.SKILL: frozenset(["imagegen", "openai-docs", "skill-creator", "skill-installer"]),
        },
        suffixes={Kind.AGENT: ".toml"},
    ),
    tools={
        **dict.fromkeys(["Bash", "PowerShell", "Read", "Grep", "Glob", "LS", "Skill"], ("exec_command",)),
        **dict.fromkeys(["Write", "Edit", "NotebookEdit"], ("apply_patch",)),
        "Agent": ("spawn_agent",),
        "TodoWrite": ("update_plan",),
        "WebSearch": ("web_search",),
    },
    unseen_tools=("Glob", "Grep", "Read", "Skill", "TodoWrite", "WebSearch"),
)
