"""Skills, and the commands and agents that a harness can take only as skills."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from harnessc_ir import Asset, Grade, Invocable, Kind, Skill
from harnessc_targets.emit.documents import agent_name, markdown
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan, full_description
from harnessc_targets.spec.outputs import Emitting, File, Output
from harnessc_targets.spec.target import Feature, Support

_EXPLICIT = "disable-model-invocation"
# Keys that change behaviour somewhere. Under `metadata` they would look kept while doing nothing.
_BEHAVIOUR = frozenset(
    "name description when_to_use arguments targets metadata argument-hint allowed-tools allowed_tools tools "
    "disallowed-tools model effort context agent paths hooks shell user-invocable disable-model-invocation".split()
)


def skills(plan: Plan) -> Iterator[Output]:
    for asset in (*plan.pack.skills, *plan.pack.commands, *plan.pack.agents):
        if plan.placement(asset).form is Kind.SKILL:
            yield from _skill(plan, asset)


def invocable_header(plan: Plan, asset: Asset, keys: frozenset[str]) -> Emitting[dict[str, Any]]:
    """The keys of a skill or command that a harness reads as the source format does."""
    header = {field.key: field.value for field in asset.header if field.key in keys}
    if "model" in header and isinstance(asset, Invocable):
        header["model"] = yield from model_id(plan, asset)
    if "agent" in header:
        header["agent"] = agent_name(plan, header["agent"]) or header["agent"]
    return header


def _skill(plan: Plan, asset: Asset) -> Iterator[Output]:
    target, placement = plan.target, plan.placement(asset)
    header = {"name": placement.name, "description": placement.description}
    header |= yield from invocable_header(plan, asset, target.skill_keys)
    carried = [_EXPLICIT]
    if asset.kind is not Kind.SKILL:
        message = f"{target.title} has no {asset.kind}s here, so it becomes a skill"
        yield plan.loss(asset, "kind", Grade.APPROXIMATED, message)
    if placement.description != full_description(target, asset):
        message = f"{target.title} refuses a description over {target.description_limit:,} characters, so it is cut"
        yield plan.loss(asset, "description", Grade.APPROXIMATED, message)
    if placement.explicit:
        header |= yield from _explicit(plan, asset)
    if "metadata" in target.skill_keys and isinstance(asset, Skill):
        metadata = yield from _metadata(plan, asset)
        header["metadata"] = metadata or None  # type: ignore[assignment]
        carried += [key for key in metadata if key not in header and key not in _BEHAVIOUR]
    yield from markdown(plan, asset, header, carried)
    yield from target.skill_files(plan, asset, _resources(asset, posixpath.dirname(placement.path)))


def _resources(asset: Asset, folder: str) -> list[File]:
    if not isinstance(asset, Skill):
        return []
    return [File(f"{folder}/{r.path}", r.content, asset.source_of(r.path), r.executable) for r in asset.resources]


def _explicit(plan: Plan, asset: Asset) -> Emitting[dict[str, Any]]:
    if plan.target.support[Feature.EXPLICIT_SKILLS] is Support.ABSENT and asset.get(_EXPLICIT):
        message = f"{plan.target.title} cannot hide a skill from the model, so the model may start it unasked"
        yield plan.loss(asset, _EXPLICIT, Grade.WIDENED, message)
    return {_EXPLICIT: True} if _EXPLICIT in plan.target.skill_keys else {}


def _metadata(plan: Plan, skill: Skill) -> Emitting[dict[str, Any]]:
    """Its `metadata`, with the descriptive keys (`origin`, `version`) that have no other place in the harness."""
    written = skill.get("metadata")
    metadata = dict(written) if isinstance(written, Mapping) else {}
    for field in skill.header:
        is_homeless = not field.target and field.key not in _BEHAVIOUR and field.key not in plan.target.skill_keys
        if is_homeless and isinstance(field.value, str) and field.key not in metadata:
            metadata[field.key] = field.value
            message = f"{plan.target.title} has no '{field.key}' on a skill, so it moves under 'metadata'"
            yield plan.loss(skill, field.key, Grade.APPROXIMATED, message)
    return metadata
