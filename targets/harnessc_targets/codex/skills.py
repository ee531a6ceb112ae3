"""What Codex shows the model of a skill. `agents/openai.yaml` is the only place in which one can hide itself."""

import io
import posixpath
from collections.abc import Iterator

from harnessc_ir import Asset, Grade, Location
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import yaml_block
from harnessc_targets.spec.outputs import File, Output

_POLICY = {"allow_implicit_invocation": False}


def skill_files(plan: Plan, asset: Asset, files: list[File]) -> Iterator[Output]:
    placement = plan.placement(asset)
    path = f"{posixpath.dirname(placement.path)}/agents/openai.yaml"
    if not placement.explicit:
        message = "Codex shows the model only the skill's name, unless the user turns off 'omit_skill_descriptions'"
        yield plan.loss(asset, "description", Grade.APPROXIMATED, message)
    for file in files:
        if file.path.endswith("/SKILL.md") and "/." not in file.path.removeprefix(plan.layout.skills):
            message = "Codex looks for skills inside a skill's folder too, so it lists this file as one"
            yield plan.loss(asset, "files", Grade.APPROXIMATED, message, Location(file.source))
        yield from _with_policy(plan, asset, file) if placement.explicit and file.path == path else [file]
    if placement.explicit and all(file.path != path for file in files):
        yield _policy_file(path, asset.location.path)


def _policy_file(path: str, source: str) -> File:
    data = {"policy": _POLICY}
    return File(path, yaml_block(data).encode(), source, data=data, schema="skill-policy")


def _with_policy(plan: Plan, asset: Asset, file: File) -> Iterator[Output]:
    """The skill's own file, changed only if it does not say the same as the skill's header."""
    from ruamel.yaml import YAML  # Few packs get here, and importing it is slow.
    from ruamel.yaml.error import YAMLError

    yaml, text = YAML(), io.StringIO()
    try:
        settings = yaml.load(file.content.decode("utf-8-sig")) or {}
        policy = settings.get("policy") or {}
        if policy.get("allow_implicit_invocation") is False:
            yield file
            return
        settings["policy"] = {**policy, **_POLICY}
        yaml.dump(settings, text)
    except (YAMLError, ValueError, AttributeError, RecursionError):
        message = "it is not a YAML mapping that Codex can read, so the policy that hides the skill replaces it"
        yield plan.loss(asset, "files", Grade.DROPPED, message, Location(file.source))
        yield _policy_file(file.path, file.source)
        return
    message = "'policy.allow_implicit_invocation: false' is set in it, since only a person may start the skill"
    yield plan.loss(asset, "files", Grade.APPROXIMATED, message, Location(file.source))
    yield File(file.path, text.getvalue().encode(), file.source)
