"""One asset as one file, with a loss for every header key that the file does not carry."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from harnessc_ir import Asset, Field, Grade, Kind, Rule
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import is_withheld
from harnessc_targets.emit.render import render
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, File, Fragment, Output

# The plan carries these for every target. `globs` and `alwaysApply` are Cursor's spellings of a rule's scope.
_PLANNED = frozenset(["name", "description", "when_to_use", "arguments", "targets"])
_RULE_SCOPE = frozenset(["paths", "globs", "alwaysApply"])
_FOREIGN_LIMITS = frozenset(["readonly", "permission"])  # Cursor's and OpenCode's, which we write from `tools`.
_DERIVED = _FOREIGN_LIMITS | {"permissionMode"}  # A header may have one of these with a value of our own.
COMMAND_KEYS = frozenset(["hooks", "mcpServers"])
_ROOTED_KEYS = COMMAND_KEYS | {"allowed-tools", "disallowed-tools"}
_ROOT = re.compile(r"\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)((?:/[\w.@+-]*[\w@+-])*)")


def markdown(plan: Plan, asset: Asset, header: Mapping[str, Any], carried: Collection[str] = ()) -> Iterator[Output]:
    """The asset at its planned path. `carried` names source keys that `header` carries under another name."""
    data = yield from finished_header(plan, asset, header, carried)
    body = yield from body_text(plan, asset)
    placement = plan.placement(asset)
    text = render("emit/templates/markdown.md.j2", header=data, body=body)
    yield File(placement.path, text.encode(), asset.location.path, data=data, schema=placement.form)


def json_file(path: str, data: Mapping[str, Any], schema: str, source: str = "") -> File:
    return File(path, render("emit/templates/data.json.j2", data=data).encode(), source, data=data, schema=schema)


def shared_json(plan: Plan, path: str, data: Mapping[str, Any], schema: str) -> File | Fragment:
    """A file that is ours in a bundle, and shared with the user's own settings in an install."""
    return json_file(path, data, schema) if plan.layout.scope is Scope.BUNDLE else Fragment(path, data, schema=schema)


def toml_file(path: str, data: Mapping[str, Any], schema: str, source: str = "") -> File:
    return File(path, render("emit/templates/data.toml.j2", data=data).encode(), source, data=data, schema=schema)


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
        if is_withheld(plan.pack, asset, field):
            yield _left_behind(plan, asset, field)
        elif field.target:
            data[field.key] = field.value
        elif field.key not in header or (field.key in _DERIVED and field.value != header[field.key]):
            yield _left_behind(plan, asset, field)
    for key in data.keys() & _ROOTED_KEYS:
        data[key] = _rooted(plan, data[key], key in COMMAND_KEYS)
    return data


def _rooted(plan: Plan, value: Any, is_command: bool) -> Any:
    """A command finds the pack's scripts where they are carried, and a tool's scope names them as the body does."""
    if isinstance(value, dict):
        return {key: _rooted(plan, item, is_command) for key, item in value.items()}
    if isinstance(value, list):
        return [_rooted(plan, item, is_command) for item in value]
    if not isinstance(value, str):
        return value
    if is_command:
        return _ROOT.sub(lambda match: f"{plan.layout.root}/{plan.carried}{match[1]}", value)
    root = plan.layout.text_root
    return _ROOT.sub(lambda match: f"{root}/{plan.destination(match[1][1:] or '.')}", value) if root else value


def _left_behind(plan: Plan, asset: Asset, field: Field) -> Output:
    what = f"{plan.target.title} has no '{field.key}' on this {plan.placement(asset).form}"
    if is_withheld(plan.pack, asset, field):
        what = f"only a project's own agent may have this '{field.key}', as in Claude Code"
    elif field.key in _FOREIGN_LIMITS:
        what = f"'{field.key}' is not a key of the source format, which has 'tools' for that"
    if header_key_restricts(plan, asset, field):
        return plan.loss(asset, field.key, Grade.WIDENED, f"{what}, so the limit that it sets is not enforced")
    return plan.loss(asset, field.key, Grade.DROPPED, what)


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
