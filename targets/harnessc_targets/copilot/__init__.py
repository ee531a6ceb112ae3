"""GitHub Copilot CLI."""

import re
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_targets.copilot.emit import HOOKS, PLACEHOLDER, emit
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="agents",
        skills="skills",
        support="harnessc",
        context="harnessc/context.md",  # A plugin's rules never reach the model.
        context_by_hook=True,
        hooks="hooks/hooks.json",
        mcp=".mcp.json",
        root="${PLUGIN_ROOT}",
        prefix="{pack}:",
        prefixed=frozenset([Kind.AGENT]),
        namespaced=True,
    ),
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".github/agents",
        skills=".agents/skills",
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
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="agents",
        skills="skills",
        rules="instructions/{pack}",
        support="harnessc/{pack}",
        hooks="hooks/{pack}.json",
        mcp="mcp-config.json",
        root="${COPILOT_HOME:-$HOME/.copilot}",
        home=Home(variable="COPILOT_HOME", default=".copilot"),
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

# Placeholders are filled, and escapes undone, only when a person types the skill's name. The model gets the raw text.
_SKILL = Syntax(spellings={PartKind.ARGUMENTS: "$ARGUMENTS", PartKind.ARGUMENT: "${}"})
_TYPED_SKILL = replace(
    _SKILL,
    as_written=frozenset([PartKind.ESCAPED]),
    traps=(Trap(PLACEHOLDER, r"\\\g<0>", "would put an argument here, even in a code block"),),
)
_AGENT = Syntax(traps=(Trap(re.compile(r"\{\{(cwd|\w+ToolName)\}\}"), r"{{ \1 }}", "would fill in this variable"),))

TARGET = Target(
    name="copilot",
    harness="copilot",
    title="Copilot CLI",
    proved_with="1.0.102",
    load="copilot --plugin-dir {bundle}",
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
    notes={
        Feature.TOOL_SCOPES: "for a subagent; not when a person makes it the main agent",
        Feature.AGENT_MODELS: "needs 'models' in pack.yaml",
    },
    # Of its 15,000 characters for skills, its own take 900.
    listing=Listing(entry_cost={Kind.SKILL: 92, Kind.AGENT: 12}, limit=14_100, fixed_cost=400),
    naming=Naming(
        reserved={Kind.SKILL: frozenset(_COMMANDS.split()), Kind.AGENT: frozenset(_AGENTS.split())},
        suffixes={Kind.AGENT: ".agent.md", Kind.RULE: ".instructions.md"},
    ),
    syntax={Kind.SKILL: _SKILL, Kind.AGENT: _AGENT},
    explicit_syntax=_TYPED_SKILL,
    skill_keys=frozenset(
        "license compatibility metadata argument-hint disable-model-invocation user-invocable".split()
    ),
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
)
