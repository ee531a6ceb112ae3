"""What a pack's own hooks get from Claude Code, and must get from the manifest or do without in another harness."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Grade, Handler, Hook, Kind, Loss, Pack
from harnessc_runtime.dispatch import dialects
from harnessc_runtime.dispatch.foreign_protocol import OPTION, option_variable
from harnessc_targets.emit.hook_tools import dialect_of
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import present
from harnessc_targets.emit.restrictions import grade, is_guard

# By event: what a hook may ask for there, the loss's field, and what a harness does that lacks the ability.
_ABILITIES = {
    "SessionStart": (
        dialects.SETS_VARIABLES,
        "variables",
        "cannot set the variables that a hook writes to CLAUDE_ENV_FILE, so the model is told to load that file",
    ),
    "PostToolUse": (dialects.REPLACES_OUTPUT, "output", "cannot replace a tool's result with 'updatedToolOutput'"),
    "PreCompact": (dialects.CANCELS_COMPACTION, "compaction", "compacts even if a hook blocks that"),
}


def option_defaults(pack: Pack) -> dict[str, str]:
    return {option.variable: option.default for option in pack.options if option.default is not None}


def manifest_keys(plan: Plan) -> dict[str, Any]:
    names = present({"agents": _agent_names(plan), "servers": _server_names(plan.pack)})
    return present({"options": option_defaults(plan.pack), "source_names": names})


def _agent_names(plan: Plan) -> dict[str, str]:
    prefix = f"{plan.pack.plugin_name}:" if plan.pack.plugin else ""
    names = {plan.placement(agent).name: prefix + agent.called for agent in plan.pack.agents}
    return {name: in_source for name, in_source in names.items() if name != in_source}


def _server_names(pack: Pack) -> dict[str, str]:
    def spelt(name: str) -> str:
        return re.sub(r"[^A-Za-z0-9_-]", "_", name)

    prefix = f"plugin_{spelt(pack.plugin_name)}_" if pack.plugin else ""
    names = (spelt(server.name) for server in pack.mcp_servers)
    return {f"mcp__{name.replace('-', '_')}__": f"mcp__{prefix}{name}__" for name in names}


def handler_losses(plan: Plan, hook: Hook, handler: Handler) -> Iterator[Loss]:
    title, at, defaults = plan.target.title, handler.location, option_defaults(plan.pack)
    for name in _named_options(handler):
        if (variable := option_variable(name)) not in defaults:
            fails_open = is_guard(plan, hook, handler) and handler.written.get("onFailure") != "block"
            message = f"{title} cannot ask for the option '{name}', so the hook runs only where {variable} is set"
            yield plan.loss(hook, "option", grade(fails_open), message, at)
    if handler.background:
        message = f"what a hook answers from the background does not reach the model in {title}"
        yield plan.loss(hook, "async", Grade.APPROXIMATED, message, at)
    if plan.target.hooks and hook.event in plan.target.hooks.no_transcript:
        yield plan.loss(hook, "transcript", Grade.APPROXIMATED, f"{title} gives this hook no 'transcript_path'")
    ability, field, instead = _ABILITIES.get(hook.event, ("", "", ""))
    is_heard = not handler.background or ability == dialects.SETS_VARIABLES
    if ability and is_heard and ability not in dialects.abilities(dialect_of(plan)):
        yield plan.loss(hook, field, Grade.APPROXIMATED, f"{title} {instead}")


def option_losses(plan: Plan) -> Iterator[Loss]:
    """A script may read the variable of an option that no command names."""
    named = {name for _, handler in plan.pack.handlers for name in _named_options(handler)}
    for option in plan.pack.options:
        if option.default is None and option.name not in named:
            message = (
                f"{plan.target.title} cannot ask for it, so hooks lack this option unless {option.variable} is set"
            )
            yield Loss(plan.target.name, option.location, Kind.SETTING, option.name, "option", Grade.DROPPED, message)


def _named_options(handler: Handler) -> list[str]:
    """Claude Code fills them in only where no shell is involved."""
    words = () if handler.args is None else handler.words
    return list(dict.fromkeys(name for word in words for name in re.findall(OPTION, word)))
