"""Pi. It loads skills and prompts; agents, rules, hooks and a package's MCP servers all go through our extension."""

import re

from harnessc_ir import Kind, PartKind
from harnessc_targets.emit.argument_traps import ALL_ARGUMENTS, NUMBERED
from harnessc_targets.emit.hook_wiring import HookSupport
from harnessc_targets.pi.emit import emit
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap

LAYOUTS = {
    Scope.BUNDLE: Layout(
        scope=Scope.BUNDLE,
        agents="agents",
        skills="skills",
        commands="prompts",
        support="harnessc",
        context="harnessc/context.md",
        hooks="extensions/harnessc-{pack}.js",
        mcp="harnessc/shim.json",
        text_root="<the {pack} package>",  # The extension tells the model where that is.
    ),
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        # Not `.pi/agents`, where other extensions would find them and read the tool list in their own way.
        agents=".pi/harnessc/{pack}/agents",
        skills=".agents/skills",
        commands=".pi/prompts",
        support=".pi/harnessc/{pack}",
        context="AGENTS.md",
        hooks=".pi/extensions/harnessc-{pack}.js",
        mcp=".pi/harnessc/{pack}/shim.json",
        text_root=".",
        first_found=(("AGENTS.md", "CLAUDE.md"),),
    ),
    Scope.USER: Layout(
        scope=Scope.USER,
        agents="harnessc/{pack}/agents",
        skills="skills",
        commands="prompts",
        support="harnessc/{pack}",
        context="harnessc/{pack}/context.md",
        hooks="extensions/harnessc-{pack}.js",
        mcp="harnessc/{pack}/shim.json",
        text_root="${PI_CODING_AGENT_DIR:-$HOME/.pi/agent}",
        home=Home(variable="PI_CODING_AGENT_DIR", default=".pi/agent"),
        reads_too=(".agents/skills",),
    ),
}

HOOKS = HookSupport(
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "input",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "PostToolUseFailure": "tool_result",
        "PreCompact": "session_before_compact",
        "Stop": "agent_before_settle",
        "SessionEnd": "session_shutdown",
    },
    shows_batches=True,
)

_AS_ARGUMENTS = "would put arguments in place of this shell variable"
# Each replacement means the same to a shell, except that `${1-x}` keeps an empty argument.
_TRAPS = (
    NUMBERED,
    ALL_ARGUMENTS,
    Trap(re.compile(r"\$@"), "${@}", _AS_ARGUMENTS),
    Trap(re.compile(r"(\$\{(?:[0-9]+|@|ARGUMENTS)):-"), r"\1-", _AS_ARGUMENTS),
    Trap(re.compile(r"\$\{@:(?=[0-9])"), "${@: ", _AS_ARGUMENTS),
)
_EXPANDED = {PartKind.ARGUMENTS: "$ARGUMENTS", PartKind.ARGUMENT: "${}"}
_ROOT = {PartKind.PACK_ROOT: ""}

_BUILT_IN_COMMANDS = (
    "bug changelog clone compact copy debug export fork hotkeys import llama login logout mcp model name new quit "
    "reload resume scoped-models session settings share thinking tree trust"
)

TARGET = Target(
    name="pi",
    harness="pi",
    title="Pi",
    proved_with="1.10.0",
    load="pi -e {bundle}",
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
    notes={
        Feature.TOOL_LISTS: "our extension runs an agent as a child Pi that has only those tools",
        Feature.AGENT_MODELS: "a tier needs a provider/id under 'models' in pack.yaml",
    },
    listing=Listing(entry_cost={Kind.SKILL: 190, Kind.AGENT: 5}, fixed_cost=1_000),
    naming=Naming(reserved={Kind.COMMAND: frozenset(_BUILT_IN_COMMANDS.split())}),
    syntax={
        Kind.AGENT: Syntax(spellings=_ROOT),
        Kind.COMMAND: Syntax(spellings=_EXPANDED | _ROOT, first_argument=1, traps=_TRAPS),
    },
    skill_keys=frozenset(["license", "compatibility", "metadata", "disable-model-invocation"]),
    description_limit=1_024,  # It loads a longer one, but warns at every start.
    tools={
        "Read": ("read",),
        "Grep": ("grep",),
        "Glob": ("find", "ls"),
        "Bash": ("bash",),
        "PowerShell": ("powershell",),
        "Write": ("write",),
        "Edit": ("edit",),
    },
    unseen_tools=("Skill",),  # The model opens a skill with `read`.
    model_pattern=r"[\w.-]+/\S+",
)
