"""OpenCode and its forks. A bundle is a config directory; one wrongly typed field in it stops the whole program."""

import re
from dataclasses import replace

from harnessc_ir import Kind, PartKind
from harnessc_ir.tools import TODO_TOOLS
from harnessc_targets.emit.argument_traps import ALL_ARGUMENTS, NUMBERED
from harnessc_targets.spec.assets import AssetFile, skill_file
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.keys import Key, same
from harnessc_targets.spec.layout import FileList, Home, Layout, Scope, bundle_layout, project_layout
from harnessc_targets.spec.manifests import Manifest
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

# A tool to the key of its permission.
KEYS = {
    "Read": "read",
    "Grep": "grep",
    "Glob": "glob",
    "Bash": "bash",
    "Write": "edit",
    "Edit": "edit",
    "WebFetch": "webfetch",
    "WebSearch": "websearch",
    "Agent": "task",
    "Skill": "skill",
    "TodoWrite": "todowrite",
}

_HOOKS = HookSupport(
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
    file=None,
    caveats={
        "PostToolUseFailure": "delivers what a hook says about a tool that threw only with the next result or prompt",
        "Stop": "cannot be made to go on under `{program} run`, which exits when the model stops",
    },
)

# No closing backtick is asked for: an argument could supply it.
_SHELL_MARK = Trap(re.compile(r"!(?=`(?!`))"), "! ", "would run the text after '!' and a backtick as a command")
_TRAPS = (_SHELL_MARK, NUMBERED, ALL_ARGUMENTS)
_ROOT = {PartKind.PACK_ROOT: ""}
_EXPANDED = {PartKind.ARGUMENTS: "$ARGUMENTS", PartKind.ARGUMENT: "${}", PartKind.SHELL: "!`{}`"}

# A colour's name makes OpenCode refuse its whole configuration.
_COLORS = {
    "red": "#e5484d",
    "blue": "#0090ff",
    "green": "#30a46c",
    "yellow": "#ffc53d",
    "purple": "#8e4ec6",
    "orange": "#f76b15",
    "pink": "#d6409f",
    "cyan": "#00a2c7",
    "teal": "#12a594",
}
_FILES = {
    Kind.AGENT: AssetFile(
        keys=(
            Key("description", "description"),
            Key("mode", constant="subagent"),
            Key("model", "model"),
            Key("color", "color", _COLORS),
            Key("steps", "max_turns"),
            Key("permission"),
        ),
        implied=("tools", "disallowed_tools"),
    ),
    # It ignores `disable-model-invocation`, which is kept for the harnesses that share `.agents/skills` with it.
    Kind.SKILL: skill_file("disable-model-invocation"),
    Kind.COMMAND: AssetFile(
        keys=(*same("description model agent"), Key("subtask", "context", {"fork": True})),
        implied=("explicit_only",),  # The model can never start a command.
    ),
}

_TYPE = Key("type", "transport", {"stdio": "local", "http": "remote", "sse": "remote"})
_REMOTE = (_TYPE, *same("timeout url headers oauth"))
_MCP = McpFormat(
    # The plugin fills in a folder, and a variable that has a default.
    files=dict.fromkeys(Scope, ServerFile(container="mcp", variable="{env:%(name)s}", unset_is_empty=True)),
    entries={
        "stdio": (
            _TYPE,
            Key("timeout", "timeout"),
            Key("command", "argv"),
            Key("environment", "env"),
            Key("cwd", "cwd"),
        ),
        "http": _REMOTE,
        "sse": _REMOTE,
    },
    oauth_keys=frozenset(["clientId", "clientSecret", "scope", "callbackPort"]),
    schema="config",
)


def _layouts(name: str) -> dict[Scope, Layout]:
    bundle = bundle_layout(
        agents="agents",
        commands="commands",
        # An AGENTS.md in a config directory would hide one of the user's.
        context="harnessc/context.md",
        hooks="plugins/harnessc-{pack}.js",
        mcp=f"{name}.json",
        text_root=f"${{{name.upper()}_CONFIG_DIR}}",
    )
    return {
        Scope.BUNDLE: bundle,
        Scope.PROJECT: project_layout(
            agents=f".{name}/agents",
            commands=f".{name}/commands",
            support=f".{name}/harnessc/{{pack}}",
            context=f".{name}/harnessc/{{pack}}/context.md",
            context_list=FileList(file=f".{name}/{name}.json", keys=("instructions",)),
            hooks=f".{name}/plugins/harnessc-{{pack}}.js",
            mcp=f".{name}/{name}.json",
            text_root=".",
            reads_too=(".claude/skills",),
            first_found=(("AGENTS.md", "CLAUDE.md"),),
        ),
        Scope.USER: replace(
            bundle,
            scope=Scope.USER,
            support="harnessc/{pack}",
            context="harnessc/{pack}/context.md",
            text_root="${XDG_CONFIG_HOME:-$HOME/.config}/" + name,
            home=Home(variable="XDG_CONFIG_HOME", below=name, default=f".config/{name}"),
            reads_too=(".claude/skills", ".agents/skills"),
        ),
    }


def member(name: str, title: str, proved_with: str, schema_url: str) -> Target:
    """The target for a harness whose program, folders, config file and variables are all called after `name`."""
    layouts, frame = _layouts(name), {"$schema": schema_url}  # Without this line the harness writes it into the file.
    return Target(
        name=name,
        harness=name,
        title=title,
        proved_with=proved_with,
        load=f"{name.upper()}_CONFIG_DIR={{bundle}} {name}",
        layouts=layouts,
        files=_FILES,
        manifests=(Manifest(layouts[Scope.BUNDLE].mcp, "config", frame),),
        mcp=replace(_MCP, frame=frame),
        hooks=replace(_HOOKS, caveats={event: text.format(program=name) for event, text in _HOOKS.caveats.items()}),
        quirks=f"{__name__}.quirks",
        support=native_except({Feature.TOOL_SCOPES: Support.BY_HOOK}),
        notes={
            Feature.TOOL_SCOPES: "plain folders, extensions and names are also native permissions",
            Feature.AGENT_MODELS: "a tier needs a provider/id under 'models' in pack.yaml",
        },
        listing=Listing(entry_cost={Kind.SKILL: 190, Kind.AGENT: 5}),
        wording=Wording(
            agents=built_in_agents("general", "explore"),
            tools={"Agent": "task", "Skill": "skill", "WebFetch": "webfetch", **dict.fromkeys(TODO_TOOLS, "todowrite")},
        ),
        naming=Naming(
            reserved={
                Kind.AGENT: frozenset(["build", "plan", "general", "explore", "compaction", "title", "summary"]),
                Kind.COMMAND: frozenset(["init", "review"]),
                Kind.SKILL: frozenset([f"customize-{name}"]),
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
        native_rules=f"harnessc_targets.{name}.rules",
        tools={tool: (key,) for tool, key in KEYS.items()},
        model_pattern=r"[\w.-]+/\S+",
    )
