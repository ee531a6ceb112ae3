"""OpenCode. A bundle is a config directory; one wrongly typed field in it stops the whole program."""

import re
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_targets.emit.argument_traps import ALL_ARGUMENTS, NUMBERED
from harnessc_targets.emit.hook_wiring import HookSupport
from harnessc_targets.opencode.emit import emit
from harnessc_targets.opencode.permissions import KEYS
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Trap

_BUNDLE = Layout(
    scope=Scope.BUNDLE,
    agents="agents",
    skills="skills",
    commands="commands",
    support="harnessc",
    # An AGENTS.md in a config directory would hide one of the user's.
    context="harnessc/context.md",
    hooks="plugins/harnessc-{pack}.js",
    mcp="opencode.json",
    text_root="${OPENCODE_CONFIG_DIR}",
)
_OTHERS_SKILLS = (".claude/skills", ".agents/skills")
LAYOUTS = {
    Scope.BUNDLE: _BUNDLE,
    Scope.PROJECT: Layout(
        scope=Scope.PROJECT,
        agents=".opencode/agents",
        skills=".agents/skills",
        commands=".opencode/commands",
        support=".opencode/harnessc/{pack}",
        context="AGENTS.md",
        hooks=".opencode/plugins/harnessc-{pack}.js",
        mcp=".opencode/opencode.json",
        text_root=".",
        reads_too=(".claude/skills",),
        first_found=(("AGENTS.md", "CLAUDE.md"),),
    ),
    Scope.USER: replace(
        _BUNDLE,
        scope=Scope.USER,
        support="harnessc/{pack}",
        context="harnessc/{pack}/context.md",
        text_root="${XDG_CONFIG_HOME:-$HOME/.config}/opencode",
        home=Home(variable="XDG_CONFIG_HOME", below="opencode", default=".config/opencode"),
        reads_too=_OTHERS_SKILLS,
    ),
}

HOOKS = HookSupport(
    events={
        "SessionStart": "experimental.chat.system.transform",
        "UserPromptSubmit": "chat.message",
        "PreToolUse": "tool.execute.before",
        "PostToolUse": "tool.execute.after",
        "PostToolUseFailure": "tool.execute.after",
        "PreCompact": "experimental.session.compacting",
        "Stop": "session.idle",
        "SessionEnd": "dispose",
    },
    caveats={
        "PostToolUseFailure": "delivers what a hook says about a tool that threw only with the next result or prompt",
        "Stop": "cannot be made to go on under `opencode run`, which exits when the model stops",
    },
)

# No closing backtick is asked for: an argument could supply it.
_SHELL_MARK = Trap(re.compile(r"!(?=`(?!`))"), "! ", "would run the text after '!' and a backtick as a command")
_TRAPS = (_SHELL_MARK, NUMBERED, ALL_ARGUMENTS)
_ROOT = {PartKind.PACK_ROOT: ""}
_EXPANDED = {PartKind.ARGUMENTS: "$ARGUMENTS", PartKind.ARGUMENT: "${}", PartKind.SHELL: "!`{}`"}

TARGET = Target(
    name="opencode",
    harness="opencode",
    title="OpenCode",
    proved_with="1.19.5",
    load="OPENCODE_CONFIG_DIR={bundle} opencode",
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
        Feature.TOOL_SCOPES: "plain folders, extensions and names are also native permissions",
        Feature.AGENT_MODELS: "a tier needs a provider/id under 'models' in pack.yaml",
    },
    listing=Listing(entry_cost={Kind.SKILL: 190, Kind.AGENT: 5}),
    naming=Naming(
        reserved={
            Kind.AGENT: frozenset(["build", "plan", "general", "explore", "compaction", "title", "summary"]),
            Kind.COMMAND: frozenset(["init", "review"]),
            Kind.SKILL: frozenset(["customize-opencode"]),
        },
        command_separator="/",
        skills_are_commands=True,
    ),
    syntax={
        Kind.AGENT: Syntax(spellings=_ROOT),
        Kind.COMMAND: Syntax(spellings=_EXPANDED | _ROOT, first_argument=1, traps=_TRAPS),
        # The skill tool gives a body as it is, but every skill is a slash command too, and is expanded there.
        Kind.SKILL: Syntax(traps=_TRAPS),
    },
    # It ignores `disable-model-invocation`, which is kept for the harnesses that share `.agents/skills` with it.
    skill_keys=frozenset(["license", "compatibility", "metadata", "disable-model-invocation"]),
    tools={tool: (key,) for tool, key in KEYS.items()},
    model_pattern=r"[\w.-]+/\S+",
)
