"""What a Claude Code plugin spells differently from the source, which is nearly one itself."""

from collections.abc import Iterator

from harnessc_ir import Agent, Command, Kind
from harnessc_targets.claude.hooks import native_hooks, user_config
from harnessc_targets.claude.plugin import mirror_manifests, mirrored
from harnessc_targets.claude.tool_names import agent_lists
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.spec.outputs import Emitting, Fragment, Output


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    return Adapted(agent, (yield from agent_lists(plan, agent)))


def _command(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    """A plugin's command answers to a bare `/name` only if it declares that name, which a nested one cannot."""
    yield from ()
    return Adapted(command, {"name": None} if ":" in plan.placement(command).name else {})


def _finish(plan: Plan, settings: Settings) -> Iterator[Output]:
    yield from native_hooks(plan, settings)
    if plan.layout.mirrors and plan.pack.plugin:
        mirror_manifests(plan, plan.pack.plugin, settings)
        if modules := plan.pack.plugin.hook_modules:
            yield Fragment(plan.layout.hooks, {"modules": list(modules)})
    if (manifest := settings.manifests.get("plugin")) and (switches := user_config(plan.pack)):
        manifest["userConfig"] = switches | dict(manifest.get("userConfig") or {})


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.COMMAND: _command}, staying=mirrored, finish=_finish)
