"""OpenAI's Codex CLI. A plugin carries neither roles nor rules, so the bundle has those in `overlay/`."""

from harnessc_ir import Kind
from harnessc_targets.codex.emit import HOOKS, emit
from harnessc_targets.codex.skills import skill_files
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Target

# Codex cuts a project's instructions at 32 KiB, in the middle of a rule. The markers around our block count too.
_AGENTS_MD_CAP = 32_768 - 256
# No variable names the project, and Codex may have been started below it. This looks upwards and starts no program.
_PROJECT_ROOT = '$(d=$PWD; until [ -d "$d/.codex/harnessc/{pack}" ] || [ -z "$d" ]; do d=${d%/*}; done; printf %s "$d")'

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="overlay/.codex/agents",
        skills="skills",
        support="harnessc",
        context="overlay/AGENTS.md",
        context_cap=_AGENTS_MD_CAP,
        hooks="hooks/hooks.json",
        mcp=".mcp.json",
        root="${PLUGIN_ROOT}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.SKILL]),
    ),
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".codex/agents",
        skills=".agents/skills",
        support=".codex/harnessc/{pack}",
        context="AGENTS.md",
        context_cap=_AGENTS_MD_CAP,
        hooks=".codex/hooks.json",
        mcp=".codex/config.toml",
        root=_PROJECT_ROOT,
        own_skills=".codex/skills",
        first_found=(("AGENTS.override.md", "AGENTS.md"),),
    ),
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="agents",
        skills="skills",
        support="harnessc/{pack}",
        context="AGENTS.md",
        hooks="hooks.json",
        mcp="config.toml",
        root="${CODEX_HOME:-$HOME/.codex}",
        home=Home(variable="CODEX_HOME", default=".codex"),
        first_found=(("AGENTS.override.md", "AGENTS.md"),),
    ),
}

TARGET = Target(
    name="codex",
    harness="codex",
    title="Codex",
    proved_with="0.177.3",
    load="codex plugin marketplace add {bundle} && codex plugin add {pack}@{pack}",
    layouts=LAYOUTS,
    emit=emit,
    hooks=HOOKS,
    support={
        Feature.TOOL_LISTS: Support.BY_HOOK,
        Feature.TOOL_SCOPES: Support.BY_HOOK,
        Feature.AGENT_MODELS: Support.APPROXIMATED,
        Feature.EXPLICIT_SKILLS: Support.NATIVE,
        Feature.MCP: Support.NATIVE,
    },
    notes={
        Feature.TOOL_LISTS: "once the user has trusted the hooks; web search cannot be withheld",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
        Feature.MCP: "stdio and streamable HTTP",
    },
    # A skill's entry repeats its name in its path. With the first role, Codex starts to describe its built-in ones.
    # The limit is 2% of the model's context window; this is for the smallest, 272,000 tokens.
    listing=Listing(entry_cost={Kind.SKILL: 43, Kind.AGENT: 10}, description_shown=0, limit=21_500, fixed_cost=2_350),
    naming=Naming(
        reserved={
            Kind.AGENT: frozenset(["default", "explorer", "worker"]),
            Kind.SKILL: frozenset(["imagegen", "openai-docs", "skill-creator", "skill-installer"]),
        },
        suffixes={Kind.AGENT: ".toml"},
    ),
    skill_files=skill_files,
    # Codex ignores `disable-model-invocation`, but the harnesses that share `.agents/skills` with it do not.
    skill_keys=frozenset(["license", "compatibility", "metadata", "disable-model-invocation"]),
    tools={
        **dict.fromkeys(["Bash", "PowerShell", "Read", "Grep", "Glob", "LS", "Skill"], ("exec_command",)),
        **dict.fromkeys(["Write", "Edit", "NotebookEdit"], ("apply_patch",)),
        "Agent": ("spawn_agent",),
        "TodoWrite": ("update_plan",),
        "WebSearch": ("web_search",),
    },
    unseen_tools=("Glob", "Grep", "Read", "Skill", "TodoWrite", "WebSearch"),
)
