"""Emitting for any target: what all of them share, then the target's own files."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Grade, Kind, Loss, Pack
from harnessc_targets.emit.context import lowered_rules
from harnessc_targets.emit.plan import Plan, make_plan
from harnessc_targets.emit.restrictions import grade, setting_restricts
from harnessc_targets.emit.skills import skills
from harnessc_targets.spec.layout import Layout
from harnessc_targets.spec.outputs import Output
from harnessc_targets.spec.target import Target

# What a bundle does about a setting that it cannot carry.
_INSTEAD = {
    "disableAllHooks": "the project's hooks are left out",
    **dict.fromkeys(
        ["disabledMcpjsonServers", "deniedMcpServers", "allowedMcpServers"],
        "a server that it switches off is built only when asked for by name",
    ),
}


def plan_for(target: Target, pack: Pack, layout: Layout) -> Plan:
    if pack.name.startswith(target.naming.reserved_pack_prefixes):
        pack = replace(pack, name=f"pack-{pack.name}")
    if any(field.key == "disableAllHooks" and field.value for field in pack.settings):
        pack = replace(pack, hooks=(), hook_rules=())
    return make_plan(target, _unread(pack, layout) if layout.in_place else pack, layout.named(pack.name))


def _unread(pack: Pack, layout: Layout) -> Pack:
    """What a harness lacks of a project's own pack, given the parts that it reads for itself."""
    read = tuple(f"{path}/" for path in layout.reads_too)
    lacking = {
        kind: tuple(node for node in getattr(pack, kind) if not f"{node.location.path}/".startswith(read))
        for kind in ("agents", "skills", "commands", "rules", "hooks", "mcp_servers")
    }
    # A harness that has all the rest from the source has the settings too.
    return replace(pack, **lacking, settings=() if ".claude" in layout.reads_too else pack.settings)  # type: ignore[arg-type]


def emit(plan: Plan) -> Iterator[Output]:
    yield from plan.placements.values()
    yield from _renames(plan)
    yield from _settings(plan)
    yield from skills(plan)
    yield from lowered_rules(plan)
    yield from plan.target.emit(plan)


def _renames(plan: Plan) -> Iterator[Loss]:
    separator = plan.target.naming.command_separator or "/"
    for asset in plan.pack.assets:
        name = plan.placement(asset).name
        if asset.kind is not Kind.RULE and name != asset.name.replace("/", separator):
            message = f"its name is taken or not valid in {plan.target.title}, so it is called '{name}'"
            yield plan.loss(asset, "name", Grade.APPROXIMATED, message)
        elif asset.kind is not Kind.RULE and asset.get("name", asset.name) not in (asset.name, name):
            message = "it is named after its path, since harnesses disagree on which of the two names counts"
            yield plan.loss(asset, "name", Grade.APPROXIMATED, message)


def _settings(plan: Plan) -> Iterator[Loss]:
    for field in plan.pack.settings:
        restricts = setting_restricts(plan, field)
        outcome = ", so what it forbids is allowed" if restricts else ""
        outcome += f"; {_INSTEAD[field.key]}" if field.value and field.key in _INSTEAD else ""
        message = f"'{field.key}' is not carried to {plan.target.title}{outcome}"
        yield Loss(plan.target.name, field.location, Kind.SETTING, field.key, field.key, grade(restricts), message)
