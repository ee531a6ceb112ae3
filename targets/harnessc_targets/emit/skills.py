"""Skills, and the other assets that a harness can take only as skills."""

import posixpath
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Asset, Grade, Invocable, Kind, Loss, Rule, Skill
from harnessc_targets.emit.documents import asset_file
from harnessc_targets.emit.headers import table_header
from harnessc_targets.emit.plan import Plan, full_description
from harnessc_targets.emit.quirks import Adapted, Quirks
from harnessc_targets.spec.outputs import Emitting, File, Output
from harnessc_targets.spec.target import Feature, Support

_EXPLICIT = "disable-model-invocation"
# Keys that change behaviour somewhere. Under `metadata` they would look kept while doing nothing.
_BEHAVIOUR = frozenset(
    "name description when_to_use arguments targets metadata argument-hint allowed-tools allowed_tools tools "
    "disallowed-tools model effort context agent paths hooks shell user-invocable disable-model-invocation".split()
)


def as_skill(plan: Plan, quirks: Quirks, asset: Asset) -> Iterator[Output]:
    target, placement = plan.target, plan.placement(asset)
    header, carried = yield from table_header(plan, target.files[Kind.SKILL], Adapted(asset))
    if isinstance(asset, Rule):
        yield _waiting_rule(plan, asset)
    elif asset.kind is not Kind.SKILL:
        message = f"{target.title} has no {asset.kind}s here, so it becomes a skill"
        yield plan.loss(asset, "kind", Grade.APPROXIMATED, message)
    if placement.description != full_description(target, asset):
        message = f"{target.title} refuses a description over {target.description_limit:,} characters, so it is cut"
        yield plan.loss(asset, "description", Grade.APPROXIMATED, message)
    elif target.listing.cuts_most and len(placement.description) > (shown := target.listing.description_shown or 0):
        message = f"{target.title} shows the model only the first {shown} characters of a description"
        yield plan.loss(asset, "description", Grade.APPROXIMATED, message)
    if placement.explicit:
        header |= yield from _explicit(plan, asset)
    if "metadata" in target.skill_keys and isinstance(asset, Skill):
        metadata = yield from _metadata(plan, asset)
        header["metadata"] = metadata or None
        carried |= metadata.keys() - header.keys() - _BEHAVIOUR
    yield from asset_file(plan, quirks, asset, header, carried)
    yield from quirks.skill_files(plan, asset, _resources(asset, posixpath.dirname(placement.path)))


def _waiting_rule(plan: Plan, rule: Rule) -> Loss:
    if not plan.placement(rule).explicit:
        outcome = "that the model loads when it needs it"
    elif plan.target.support[Feature.EXPLICIT_SKILLS] is Support.ABSENT:
        outcome = "that the model may load too"
    else:
        outcome = "that only a person starts"
    message = f"{plan.target.title} has no rule that waits to be asked for here, so it becomes a skill {outcome}"
    return plan.loss(rule, "activation", Grade.APPROXIMATED, message, rule.locate("activation"))


def _resources(asset: Asset, folder: str) -> list[File]:
    if not isinstance(asset, Skill):
        return []
    return [File(f"{folder}/{r.path}", r.content, asset.source_of(r.path), r.executable) for r in asset.resources]


def _explicit(plan: Plan, asset: Asset) -> Emitting[dict[str, Any]]:
    is_hidden_in_source = isinstance(asset, Invocable) and asset.explicit_only
    if is_hidden_in_source and plan.target.support[Feature.EXPLICIT_SKILLS] is Support.ABSENT:
        message = f"{plan.target.title} cannot hide a skill from the model, so the model may start it unasked"
        yield plan.loss(asset, _EXPLICIT, Grade.WIDENED, message)
    return {_EXPLICIT: True} if _EXPLICIT in plan.target.skill_keys else {}


def _metadata(plan: Plan, skill: Skill) -> Emitting[dict[str, Any]]:
    """Its `metadata`, with the descriptive keys (`origin`, `version`) that have no other place in the harness."""
    metadata = dict(skill.metadata)
    for field in skill.header:
        is_homeless = not field.target and field.key not in _BEHAVIOUR and field.key not in plan.target.skill_keys
        if is_homeless and isinstance(field.value, str) and field.key not in metadata:
            metadata[field.key] = field.value
            message = f"{plan.target.title} has no '{field.key}' on a skill, so it moves under 'metadata'"
            yield plan.loss(skill, field.key, Grade.APPROXIMATED, message)
    return metadata
