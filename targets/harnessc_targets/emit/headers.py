"""An asset's header by the target's table, with a loss for every key of the source that it does not carry."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from harnessc_ir import Agent, Asset, Field, Grade, Invocable, Kind, Rule
from harnessc_ir.nodes.assets import ATTRIBUTES, COMMAND_KEYS
from harnessc_ir.nodes.values import with_root
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import is_withheld
from harnessc_targets.emit.quirks import Adapted
from harnessc_targets.emit.render import present
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.emit.tool_lists import allowlist, denials_within_servers
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.keys import Key
from harnessc_targets.spec.outputs import Emitting, Output

# The plan carries these for every target. `globs` and `alwaysApply` are Cursor's spellings of a rule's scope.
_PLANNED = frozenset(["name", "description", "when_to_use", "arguments", "targets"])
_RULE_SCOPE = frozenset(["paths", "globs", "alwaysApply"])
FOREIGN_LIMITS = frozenset(["readonly", "permission"])  # Cursor's and OpenCode's, which we write from `tools`.
# What is left of such a limit for an agent that has no tool for writing.
_BEYOND_WRITING = {"readonly": "keep a 'readonly' agent's shell to commands that change nothing"}
_TOOL_SCOPES = frozenset(["allowed-tools", "disallowed-tools"])
_SOURCE_KEYS = {attribute: key for key, attribute in ATTRIBUTES.items()}


def table_header(plan: Plan, file: AssetFile, adapted: Adapted[Asset]) -> Emitting[tuple[dict[str, Any], set[str]]]:
    """The header, and the keys of the source that it accounts for."""
    asset, scope = adapted.node, plan.layout.scope
    header, attributes = {}, list(file.implied)
    for key in file.keys:
        if scope not in key.scopes or key.attribute in adapted.refused:
            continue
        if key.name in adapted.values:
            value = adapted.values[key.name]
        elif key.attribute in _TRANSLATORS:
            value = yield from _TRANSLATORS[key.attribute](plan, asset)
        elif key.comma_separated and isinstance(asset, Rule):
            value = yield from _comma_globs(plan, asset)
        elif key.values is None:
            value = _plain_value(plan, asset, key)
        elif (meant := getattr(asset, key.attribute)) in key.values:
            value = key.values[meant]
        else:
            continue
        header[key.name] = value
        attributes.append(key.attribute)
    kept = (yield from _kept(plan, file, asset)) if file.kept and asset.kind is not Kind.RULE else {}
    return header | kept, {*kept, *(_SOURCE_KEYS[name] for name in attributes if name in _SOURCE_KEYS)}


def _plain_value(plan: Plan, asset: Asset, key: Key) -> Any:
    if not key.attribute:
        return key.constant
    value = getattr(plan.placement(asset) if key.attribute in ("name", "description") else asset, key.attribute)
    return list(value) or None if isinstance(value, tuple) else value


def _kept(plan: Plan, file: AssetFile, asset: Asset) -> Emitting[dict[str, Any]]:
    header = {}
    for field in asset.header:
        key = file.kept_by_name.get(field.key)
        if not key or plan.layout.scope not in key.scopes or is_withheld(plan.pack, asset, field):
            continue
        if translate := _TRANSLATORS.get(ATTRIBUTES.get(key.name, "")):
            header[key.name] = yield from translate(plan, asset)
        elif key.values is None or field.value in key.values:
            header[key.name] = field.value
    return header


def _tools(plan: Plan, agent: Agent) -> Emitting[list[str] | None]:
    if any(key.attribute == "disallowed_tools" for key in plan.target.files[Kind.AGENT].keys):
        return None if agent.tools is None else (yield from allowlist(plan, agent))
    yield from denials_within_servers(plan, agent)
    return (yield from allowlist(plan, agent))


def _skills(plan: Plan, agent: Agent) -> Emitting[list[str] | None]:
    yield from ()
    return [placed_name(plan, Kind.SKILL, written) or written for written in agent.skills] or None


def _agent(plan: Plan, asset: Invocable) -> Emitting[str]:
    yield from ()
    return placed_name(plan, Kind.AGENT, asset.agent) or asset.agent


# The attributes whose values name something that each harness has its own name for.
_TRANSLATORS: Mapping[str, Callable[[Plan, Any], Emitting[Any]]] = {
    "model": model_id,
    "tools": _tools,
    "skills": _skills,
    "agent": _agent,
}


def placed_name(plan: Plan, kind: Kind, written: str) -> str | None:
    """What the harness calls the pack's asset that a header names, if it is there in its own form."""
    placement = plan.placements.get((kind, written))
    return plan.called(placement) if placement and placement.form is kind else None


def _comma_globs(plan: Plan, rule: Rule) -> Emitting[str]:
    """A rule's globs on one line, for a harness that splits that line at commas and trims the pieces."""
    wanted = () if rule.waits_to_be_asked else rule.scope  # With globs, it would no longer wait.
    globs = [re.sub(r"[,\x00-\x1f\x85\u2028\u2029]|^\s|\s$|(?<=--)-", "?", glob) for glob in wanted]
    if globs != list(wanted):
        message = f"a glob in {plan.target.title} cannot hold a comma, a line end or '---', so '?' stands for it"
        yield plan.loss(rule, "paths", Grade.APPROXIMATED, message)
    return ",".join(globs)


def finished_header(
    plan: Plan, asset: Asset, header: Mapping[str, Any], carried: Collection[str] = ()
) -> Emitting[dict[str, Any]]:
    """Adds the keys that the author wrote for this target alone, and reports the keys that are left behind."""
    data = present(header)
    for field in asset.header:
        if field.key in _PLANNED or (asset.kind is Kind.RULE and field.key in _RULE_SCOPE):
            continue
        if field.key in carried and not (field.target and field.key in header):
            continue
        if field.target and not is_withheld(plan.pack, asset, field):
            data[field.key] = field.value
        elif field.key not in header or field.value != header[field.key]:
            yield left_behind(plan, asset, field)
    # A command finds the pack's scripts where they are carried, and a tool's scope names them as the body does.
    layout = plan.layout
    for key in data.keys() & COMMAND_KEYS:
        data[key] = with_root(data[key], lambda path: f"{layout.root}/{plan.carried}{path}")
    for key in data.keys() & _TOOL_SCOPES if layout.text_root else ():
        data[key] = with_root(data[key], lambda path: f"{layout.text_root}/{plan.destination(path[1:] or '.')}")
    return data


def left_behind(plan: Plan, asset: Asset, field: Field) -> Output:
    what = f"{plan.target.title} has no '{field.key}' on this {plan.placement(asset).form}"
    if is_withheld(plan.pack, asset, field):
        what = f"only a project's own agent may have this '{field.key}', as in Claude Code"
    elif field.key in _BEYOND_WRITING and isinstance(asset, Agent) and not asset.may_write:
        what = f"{plan.target.title} cannot {_BEYOND_WRITING[field.key]}"
    elif field.key in FOREIGN_LIMITS:
        what = f"'{field.key}' is not a key of the source format, which has 'tools' for that"
    if header_key_restricts(plan, asset, field):
        return plan.loss(asset, field.key, Grade.WIDENED, f"{what}, so the limit that it sets is not enforced")
    return plan.loss(asset, field.key, Grade.DROPPED, what)
