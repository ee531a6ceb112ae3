"""Pi. It loads skills and prompts; agents, rules, hooks and a package's MCP servers all go through our extension."""

import hashlib
import re

from harnessc_ir import Kind, PartKind
from harnessc_targets.emit.argument_traps import ALL_ARGUMENTS, NUMBERED
from harnessc_targets.spec.assets import AssetFile, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import Key, TimeUnit, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import CREDITS, VERSIONED, About, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap, Wording, native_except

LAYOUTS = {
    Scope.BUNDLE: bundle_layout(
        agents="agents",
        commands="prompts",
        context="harnessc/context.md",
        hooks="extensions/harnessc-{pack}.js",
        mcp="harnessc/shim.json",
        text_root="<the {pack} package>",  # The extension tells the model where that is.
    ),
    Scope.PROJECT: project_layout(
        # Not `.pi/agents`, where other extensions would find them and read the tool list in their own way.
        agents=".pi/harnessc/{pack}/agents",
        commands=".pi/prompts",
        support=".pi/harnessc/{pack}",
        context=".pi/harnessc/{pack}/context.md",  # A project's APPEND_SYSTEM.md would hide the user's.
        hooks=".pi/extensions/harnessc-{pack}.js",
        mcp=".pi/harnessc/{pack}/shim.json",
        text_root=".",
        first_found=(("AGENTS.md", "CLAUDE.md"),),
    ),
    Scope.USER: user_layout(
        agents="harnessc/{pack}/agents",
        commands="prompts",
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
    file=None,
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

FILES = {
    Kind.AGENT: AssetFile(
        keys=(*same("name description tools"), Key("disallowedTools", "disallowed_tools"), Key("model", "model"))
    ),
    Kind.SKILL: skill_file("disable-model-invocation"),
    # The model can never start a prompt.
    Kind.COMMAND: AssetFile(
        keys=(Key("description", "description"), Key("argument-hint", "argument_hint")), implied=("explicit_only",)
    ),
}

# With a `pi` key, only the kinds that it lists load. A `type` would change how Node reads the skills' scripts.
_PACKAGE = {
    "keywords": ["pi-package", About.KEYWORDS],
    "pi": {"skills": ["./skills"], "prompts": ["./prompts"]},
}
MANIFESTS = (Manifest("package.json", "manifest", VERSIONED | CREDITS | _PACKAGE),)

# References stay as written: Pi expands few of them, and the extension sees to the rest at each start.
# By default Pi does not declare a server's tools to the model.
_COMMON = (*same("description timeout"), Key("exposure", constant="direct"))
MCP = McpFormat(
    files=dict.fromkeys(Scope, ServerFile(container="servers")),
    entries={"stdio": (*same("command args env cwd"), *_COMMON), "http": (*same("url headers oauth"), *_COMMON)},
    timeout_unit=TimeUnit.SECONDS,
    oauth_keys=frozenset(["clientId", "callbackPort", "scope", "authServerMetadataUrl"]),
    hyphen_is_underscore=True,
)

_TOOL_NAME_LIMIT = 64


def _mcp_tool(server: str, tool: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_*]", "_", f"mcp__{server}__{tool}")
    if len(name) <= _TOOL_NAME_LIMIT or "*" in name:
        return name
    ending = "_" + hashlib.sha256(f"{server}\0{tool}".encode()).hexdigest()[:8]
    return name[: _TOOL_NAME_LIMIT - len(ending)] + ending


TARGET = Target(
    name="pi",
    harness="pi",
    title="Pi",
    proved_with="1.10.0",
    load="pi -e {bundle}",
    layouts=LAYOUTS,
    files=FILES,
    manifests=MANIFESTS,
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    support=native_except({Feature.TOOL_SCOPES: Support.BY_HOOK}),
    notes={
        Feature.TOOL_LISTS: "our extension runs an agent as a child Pi that has only those tools",
        Feature.AGENT_MODELS: "a tier needs a provider/id under 'models' in pack.yaml",
    },
    listing=Listing(entry_cost={Kind.SKILL: 190, Kind.AGENT: 5}, fixed_cost=1_000),
    wording=Wording(typed_skill="/skill:", tools={"Agent": "delegate_{pack}"}),
    naming=Naming(reserved={Kind.COMMAND: frozenset(_BUILT_IN_COMMANDS.split())}),
    syntax={
        Kind.AGENT: Syntax(spellings=_ROOT),
        Kind.COMMAND: Syntax(spellings=_EXPANDED | _ROOT, first_argument=1, traps=_TRAPS),
    },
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
    mcp_tool=_mcp_tool,
    unseen_tools=("Skill",),  # The model opens a skill with `read`.
    model_pattern=r"[\w.-]+/\S+",
)
