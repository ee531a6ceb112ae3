"""One asset as one file, with a loss for every header key that the file does not carry."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from harnessc_ir import Agent, Asset, Field, Grade, Kind, Rule
from harnessc_targets.body import body_text
from harnessc_targets.layout import Scope
from harnessc_targets.outputs import Emitting, File, Fragment, Output
from harnessc_targets.plan import Plan
from harnessc_targets.render import render

# The plan carries these for every target. `globs` and `alwaysApply` are Cursor's spellings of a rule's scope.
_PLANNED = frozenset(["name", "description", "when_to_use", "arguments", "targets"])
_RULE_SCOPE = frozenset(["paths", "globs", "alwaysApply"])
_LIMITS = frozenset(["disallowedTools", "disallowed-tools", "hooks", "disable-model-invocation"])
_LIMITING_MODES = ("plan", "dontAsk")


def markdown(plan: Plan, asset: Asset, header: Mapping[str, Any], carried: Collection[str] = ()) -> Iterator[Output]:
    """The asset at its planned path. `carried` names source keys that `header` carries under another name."""
    data = yield from finished_header(plan, asset, header, carried)
    body = yield from body_text(plan, asset)
    placement = plan.placement(asset)
    text = render("templates/markdown.md.j2", header=data, body=body)
    yield File(placement.path, text.encode(), asset.location.path, data=data, schema=placement.form)


def json_file(path: str, data: Mapping[str, Any], schema: str, source: str = "") -> File:
    return File(path, render("templates/data.json.j2", data=data).encode(), source, data=data, schema=schema)


def shared_json(plan: Plan, path: str, data: Mapping[str, Any], schema: str) -> File | Fragment:
    """A file that is ours in a bundle, and shared with the user's own settings in an install."""
    return json_file(path, data, schema) if plan.layout.scope is Scope.BUNDLE else Fragment(path, data, schema=schema)


def toml_file(path: str, data: Mapping[str, Any], schema: str, source: str = "") -> File:
    return File(path, render("templates/data.toml.j2", data=data).encode(), source, data=data, schema=schema)


def present(data: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys whose value is None or an empty string."""
    return {key: value for key, value in data.items() if value is not None and value != ""}


def finished_header(
    plan: Plan, asset: Asset, header: Mapping[str, Any], carried: Collection[str] = ()
) -> Emitting[dict[str, Any]]:
    """Adds the keys that the author wrote for this target alone, and reports the keys that are left behind."""
    data = present(header)
    for field in asset.header:
        if field.key in carried or field.key in _PLANNED or (asset.kind is Kind.RULE and field.key in _RULE_SCOPE):
            continue
        if field.target:
            data[field.key] = field.value
        elif field.key not in header:
            yield _left_behind(plan, asset, field)
    return data


def _left_behind(plan: Plan, asset: Asset, field: Field) -> Output:
    what = f"{plan.target.title} has no '{field.key}' on this {plan.placement(asset).form}"
    if _is_limit(plan, asset, field):
        return plan.loss(asset, field.key, Grade.WIDENED, f"{what}, so the limit that it sets is not enforced")
    return plan.loss(asset, field.key, Grade.DROPPED, what)


def _is_limit(plan: Plan, asset: Asset, field: Field) -> bool:
    if isinstance(asset, Agent) and field.key == "tools":
        return asset.tools is not None
    if field.key == "permissionMode":
        return field.value in _LIMITING_MODES
    if field.key == "agent" and asset.get("context") == "fork":
        name = str(field.value).rpartition(":")[2]
        return name in ("Explore", "Plan") or any(a.name == name and a.restricted for a in plan.pack.agents)
    return field.key in _LIMITS and bool(field.value)


def comma_globs(plan: Plan, rule: Rule) -> Emitting[str]:
    """A rule's globs on one line, for a harness that splits that line at commas and trims the pieces."""
    globs = [re.sub(r"[,\x00-\x1f\x85\u2028\u2029]|^\s|\s$|(?<=--)-", "?", glob) for glob in rule.globs]
    if globs != list(rule.globs):
        message = f"a glob in {plan.target.title} cannot hold a comma, a line end or '---', so '?' stands for it"
        yield plan.loss(rule, "paths", Grade.APPROXIMATED, message)
    return ",".join(globs)


def agent_name(plan: Plan, written: str) -> str | None:
    """What the harness calls the pack's agent that a header names, if it is there as an agent."""
    placement = plan.placements.get((Kind.AGENT, written.rpartition(":")[2]))
    return plan.called(placement) if placement and placement.form is Kind.AGENT else None
