"""From a tier to a model id that the target accepts."""

import re

from harnessc_ir import Agent, Grade, Invocable
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Emitting
from harnessc_targets.spec.target import Feature, Support


def model_id(plan: Plan, asset: Agent | Invocable) -> Emitting[str | None]:
    """None makes the asset inherit the session's model: harnesses send an unknown id to the API as it is."""
    target, model = plan.target, asset.model
    if model is None:
        return None
    if not model.tier and "model" in asset.native_keys:
        return model.written
    if configured := plan.pack.models.get(target.harness, {}).get(model.tier):
        return configured
    if target.support[Feature.AGENT_MODELS] is Support.NATIVE and re.fullmatch(target.model_pattern, model.written):
        return model.written
    if model.tier in target.models:
        message = f"the tier '{model.tier}' becomes {target.title}'s '{target.models[model.tier]}'"
        yield plan.loss(asset, "model", Grade.APPROXIMATED, message)
        return target.models[model.tier]
    message = f"no {target.title} model is mapped to it under 'models' in pack.yaml, so it inherits the session's model"
    yield plan.loss(asset, "model", Grade.DROPPED, message)
    return None
