"""Hermes. It has skills and one config file in the home folder; everything else is lowered to one of those."""

from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_ir.tools import TODO_TOOLS
from harnessc_targets.hermes.dialect import CONTEXT_CAP
from harnessc_targets.spec.assets import skill_file
from harnessc_targets.spec.hooks import HookFile, HookSupport, anchored
from harnessc_targets.spec.keys import Key, TimeUnit, same
from harnessc_targets.spec.layout import Home, Scope, bundle_layout, project_layout
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.target import Feature, Listing, Naming, Support, Syntax, Target, Wording

BUNDLE_FOLDER = "harnessc-{pack}"  # Where the user copies the bundle, below Hermes's home.
# The config is read in every folder, so it must not run the code of whichever project happens to be the current one.
PROJECT_VARIABLE = "HARNESSC_PROJECT"

_HOME = Home(variable="HERMES_HOME", default=".hermes")
_ROOT = "${HERMES_HOME:-$HOME/.hermes}"

# Hermes reads only the first context file that it finds, so one of ours would hide the user's own AGENTS.md.
# The always-on rules come by hook instead, which also keeps them from the scanner that drops a whole context file.
_BUNDLE = bundle_layout(
    context="harnessc/context.md",
    context_cap=CONTEXT_CAP,
    context_by_hook=True,
    hooks="config.yaml",
    mcp="config.yaml",
    root=f"{_ROOT}/{BUNDLE_FOLDER}",
    text_root="${HERMES_SKILL_DIR}/../..",
)
LAYOUTS = {
    Scope.BUNDLE: _BUNDLE,
    Scope.PROJECT: project_layout(
        # In `.agents/skills`, the other harnesses would load the agents and commands a second time, as skills.
        skills=".hermes/skills",
        support=".hermes/harnessc/{pack}",
        context=".hermes/harnessc/{pack}/context.md",
        context_cap=CONTEXT_CAP,
        raised_cap=100_000,
        context_by_hook=True,
        hooks=".hermes/harnessc/{pack}/config.yaml",
        mcp=".hermes/harnessc/{pack}/config.yaml",
        root=f"${PROJECT_VARIABLE}",  # Without braces it is left to the shell, which copes with any path.
        text_root="${HERMES_SKILL_DIR}/../../..",
        reads_too=("AGENTS.md",),
    ),
    Scope.USER: replace(
        _BUNDLE,
        scope=Scope.USER,
        support="harnessc/{pack}",
        context="harnessc/{pack}/context.md",
        root=_ROOT,
        home=_HOME,
    ),
}

# A first turn is both a session's start and a prompt, so the two are registered apart. Only `pre_verify` can make the
# model go on, and it fires only in a turn that changed a file.
_EVENTS = {
    "SessionStart": "pre_llm_call (first turn)",
    "SubagentStart": "pre_llm_call (first turn)",
    "UserPromptSubmit": "pre_llm_call",
    "PreToolUse": "pre_tool_call",
    "PostToolUse": "post_tool_call",
    "PostToolUseFailure": "post_tool_call",
    "Stop": "pre_verify, post_llm_call",
    "SessionEnd": "on_session_finalize",
}
_UNHEARD = "ignores what a hook says after a tool call"

HOOKS = HookSupport(
    events=_EVENTS,
    file=HookFile(keys=same("command matcher timeout"), grouped=False),
    caveats={
        "UserPromptSubmit": "cannot block a prompt, so the model is told the hook's objection",
        "PreToolUse": "can block a tool call, but can neither change it nor add context",
        "PostToolUse": _UNHEARD,
        "PostToolUseFailure": _UNHEARD,
        "Stop": "lets a hook make the model go on only in a turn that changed a file",
        "SessionEnd": "does not report the end of a one-shot run",
    },
    cannot_block=("UserPromptSubmit",),
    no_transcript=tuple(_EVENTS),
    matcher=lambda names: anchored(sorted({name.partition(":")[0] for name in names})),
    longest=dict.fromkeys(_EVENTS, 300),
    shows_batches=True,
    touch_event="PreToolUse",  # Only as the reason for stopping the call, which the model then repeats.
)

# A skill with one of these names gets no slash command.
_SLASH_COMMANDS = frozenset(
    "agents approve background bg blueprint bp branch browser btw bundles busy clear codex-runtime commands compact "
    "compose compress config copy cron curator debug deny exit fast footer fork gateway generate-pet goal handoff "
    "hatch help history image indicator insights journey kanban learn learning memory memory-graph moa model new "
    "paste personality pet platform platforms plugins profile prompt q queue quit reasoning redraw reload reload-mcp "
    "reload-skills reset restart resume retry rollback save sb sessions set-home sethome skills skin snap snapshot "
    "start status statusbar steer stop subgoal subscription suggest suggestions tasks timestamps title tools toolsets "
    "topic topup ts undo update upgrade usage v verbose version voice whoami yolo".split()
)

_SERVERS = ServerFile(container="mcp_servers", project=".", with_default="")
_TRANSPORT = Key("transport", "transport", {"stdio": None, "http": None, "sse": "sse"})
MCP = McpFormat(
    files={
        Scope.BUNDLE: _SERVERS.in_home(_HOME, BUNDLE_FOLDER),
        Scope.PROJECT: replace(_SERVERS, base=f"${{{PROJECT_VARIABLE}}}"),
        Scope.USER: _SERVERS.in_home(_HOME),
    },
    entries=dict.fromkeys(
        ["stdio", "http", "sse"], (*same("command args env url"), _TRANSPORT, *same("headers timeout"))
    ),
    timeout_unit=TimeUnit.WHOLE_SECONDS,
)

TARGET = Target(
    name="hermes",
    harness="hermes",
    title="Hermes",
    proved_with="0.19.0",
    load=f"cp -R {{bundle}} ~/.hermes/{BUNDLE_FOLDER}  # then merge its config.yaml into ~/.hermes/config.yaml",
    layouts=LAYOUTS,
    files={Kind.SKILL: skill_file()},
    mcp=MCP,
    quirks=f"{__name__}.quirks",
    hooks=HOOKS,
    support=dict.fromkeys(Feature, Support.ABSENT) | {Feature.MCP: Support.NATIVE},
    notes={Feature.TOOL_LISTS: "It has no named agents, so an agent is a skill that runs with the session's tools."},
    # The name is repeated as a heading. The fixed part is its advice on skills, which a home without any lacks.
    listing=Listing(entry_cost={Kind.SKILL: 28}, description_shown=60, cuts_most=True, fixed_cost=1_500),
    wording=Wording(
        tools={
            "Agent": "delegate_task",
            "Skill": "skill_view",
            "AskUserQuestion": "clarify",
            **dict.fromkeys(TODO_TOOLS, "todo"),
        }
    ),
    naming=Naming(reserved={Kind.SKILL: _SLASH_COMMANDS}, skills_are_commands=True),
    syntax={
        Kind.SKILL: Syntax(
            spellings={
                PartKind.SKILL_DIR: "${HERMES_SKILL_DIR}",
                PartKind.SESSION_ID: "${HERMES_SESSION_ID}",
                PartKind.PACK_ROOT: "",
            }
        )
    },
)
