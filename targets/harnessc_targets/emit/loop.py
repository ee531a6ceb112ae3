"""Emitting for any target: each kind in turn, by the target's tables."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Activation, Grade, Kind, Loss, Node, Pack, Rule
from harnessc_targets.emit import manifests, permissions
from harnessc_targets.emit.context import lowered_rules
from harnessc_targets.emit.documents import native_asset
from harnessc_targets.emit.options import with_defaults
from harnessc_targets.emit.plan import Plan, make_plan
from harnessc_targets.emit.quirks import quirks_of
from harnessc_targets.emit.restrictions import grade, setting_restricts
from harnessc_targets.emit.settings import settings_files
from harnessc_targets.emit.skills import as_skill
from harnessc_targets.spec.backwards import loads
from harnessc_targets.spec.layout import Layout, Scope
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
    if target.is_source_harness and layout.scope is Scope.BUNDLE and pack.plugin and not pack.plugin.harness:
        return make_plan(target, pack, replace(layout.named(pack.name), mirrors=True, prefix=f"{pack.plugin_name}:"))
    if pack.disables_hooks:
        pack = replace(pack, hooks=(), hook_rules=())
    if not layout.in_place:
        return make_plan(target, pack, layout.named(pack.name))
    unread = _unread(target, pack, layout)
    paths = {asset.location.path for asset in unread.assets}
    plan = make_plan(target, unread, layout.named(pack.name), [a for a in pack.assets if a.location.path not in paths])
    bridged = {hook.location.path for hook in unread.hooks}
    return replace(plan, hooks_in_place=[hook for hook in pack.hooks if hook.location.path not in bridged])


def _unread(target: Target, pack: Pack, layout: Layout) -> Pack:
    """What a harness lacks of a project's own pack, given the parts that it reads for itself."""
    is_loaded = loads(target, layout)

    def has(node: Node) -> bool:
        return any(map(is_loaded, (node.location.path, *getattr(node, "copies", ()))))

    lacking = {
        kind: tuple(node for node in getattr(pack, kind) if not has(node))
        for kind in ("agents", "skills", "commands", "rules", "hooks", "mcp_servers")
    }
    # Of the instructions, the pack has only what is lacking.
    lacking["rules"] = tuple(rule for rule in pack.rules if rule.is_instructions or not has(rule))
    # A harness that has all the rest from the source has the settings too.
    is_own = is_loaded if target.is_source_harness else loads(target, replace(layout, reads_too=()))
    had = {asset.location.path for asset in pack.assets if has(asset) and asset.location.line == 1}
    lacking["settings"] = tuple(s for s in pack.settings if not (s.location.path in had or is_own(s.location.path)))
    return replace(pack, **lacking)  # type: ignore[arg-type]


def emit(plan: Plan) -> Iterator[Output]:
    plan = yield from with_defaults(plan)
    pack, quirks = plan.pack, quirks_of(plan.target)
    yield from plan.placements.values()
    yield from _renames(plan)
    yield from _lost_settings(plan)
    yield from permissions.outputs(plan)
    yield from _ignored_activations(plan)
    for asset in (*pack.skills, *pack.commands, *pack.agents, *plan.rules.native, *plan.rules.asked_for):
        if plan.stays(asset):
            yield from quirks.staying(plan, asset)
        else:
            yield from (as_skill if plan.placement(asset).form is Kind.SKILL else native_asset)(plan, quirks, asset)
    yield from lowered_rules(plan)
    yield from settings_files(plan, quirks)


def _ignored_activations(plan: Plan) -> Iterator[Loss]:
    """We never change the source, and a skill beside it would only repeat the rule."""
    for rule in plan.read_in_place:
        if isinstance(rule, Rule) and _is_read_as_source(plan, rule) and (ignored := _ignored_in_place(rule)):
            message = f"{plan.target.title} reads this rule from the source and ignores {ignored}"
            yield plan.loss(rule, "activation", Grade.APPROXIMATED, message, rule.locate("activation"))


def _is_read_as_source(plan: Plan, rule: Rule) -> bool:
    is_own = loads(plan.target, replace(plan.layout, reads_too=()))
    has_own_copy = not plan.target.is_source_harness and any(map(is_own, rule.copies))
    return rule.location.path.startswith(".claude/") and not has_own_copy


def _ignored_in_place(rule: Rule) -> str:
    """A harness that reads the source format goes by `paths` alone, and not by Cursor's keys."""
    if rule.waits_to_be_asked:
        return "'alwaysApply', so it is always on"
    if rule.activation is Activation.ALWAYS:
        return "'alwaysApply', so it is on only for its 'paths'" if rule.has_paths else ""
    return "" if rule.has_paths else "'globs', so it is always on"


def _renames(plan: Plan) -> Iterator[Loss]:
    separator = plan.target.naming.command_separator or "/"
    for asset in plan.pack.assets:
        name = plan.placement(asset).name
        if plan.stays(asset) and name == asset.called:
            continue
        if asset.kind is not Kind.RULE and name != asset.name.replace("/", separator):
            message = f"its name is taken or not valid in {plan.target.title}, so it is called '{name}'"
            yield plan.loss(asset, "name", Grade.APPROXIMATED, message)
        elif asset.kind is not Kind.RULE and asset.declared_name not in (None, asset.name, name):
            message = "it is named after its path, since harnesses disagree on which of the two names counts"
            yield plan.loss(asset, "name", Grade.APPROXIMATED, message)


def _lost_settings(plan: Plan) -> Iterator[Loss]:
    for field in () if plan.layout.mirrors else plan.pack.settings:
        if permissions.is_carried(field) or manifests.is_kept(plan, field):
            continue
        restricts = setting_restricts(plan, field)
        outcome = ", so what it forbids is allowed" if restricts else ""
        outcome += f"; {_INSTEAD[field.key]}" if field.value and field.key in _INSTEAD else ""
        message = f"'{field.key}' is not carried to {plan.target.title}{outcome}"
        yield Loss(plan.target.name, field.location, Kind.SETTING, field.key, field.key, grade(restricts), message)
