"""Hermes's `config.yaml`: merged by a user install, and otherwise a file that the user merges."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harnessc_ir import Grade, Kind, Loss
from harnessc_targets.emit.context import always_on_text
from harnessc_targets.emit.hook_wiring import Wiring
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Quirks, Settings
from harnessc_targets.emit.render import present, render, yaml_block
from harnessc_targets.hermes import BUNDLE_FOLDER, MCP, PROJECT_VARIABLE
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File, Fragment, Output

_SUPPORT_FOLDERS = ("references/", "templates/", "assets/", "scripts/")


def _finish(plan: Plan, settings: Settings) -> Iterator[Output]:
    yield from _shadowed_skills(plan)
    scope, folder = plan.layout.scope, BUNDLE_FOLDER.format(pack=plan.pack.name)
    hooks: dict[str, Any] = dict(settings.hooks)
    if plan.layout.raised_cap and len((yield from always_on_text(plan))) > plan.layout.context_cap:
        hooks["output_spill"] = {"max_chars": plan.layout.raised_cap}
    config = present({"hooks": hooks or None, MCP.files[scope].container: settings.servers or None})
    settings.hooks, settings.servers = {}, {}
    if scope is Scope.USER:
        yield from [Fragment(plan.layout.hooks, config, schema="config")] if config else ()
        return
    base = folder if scope is Scope.BUNDLE else f"${{{PROJECT_VARIABLE}}}"
    config = {"skills": {"external_dirs": [f"{base}/{plan.layout.skills}"]}, **config}
    where = {"folder": folder} if scope is Scope.BUNDLE else {"variable": PROJECT_VARIABLE}
    text = render("hermes/templates/config.yaml.j2", config=yaml_block(config, open_lists=True), **where)
    yield File(plan.layout.hooks, text.encode(), data=config, schema="config")


def _through_a_shell(wiring: Wiring) -> Wiring:
    """Hermes starts a hook without a shell, and cannot itself fall back from HERMES_HOME to the default."""
    return [
        replace(each, event=event, command=f"sh -c {shlex.quote(each.command)}")
        for each in wiring
        for event in re.findall(r"\w+_\w+", each.event)
    ]


def _shadowed_skills(plan: Plan) -> Iterator[Loss]:
    """Hermes takes `NAME.md` anywhere below its skills for a skill, and refuses a name that two files answer to."""
    others = {
        posixpath.basename(file.path): skill.source_of(file.path)
        for skill in plan.pack.skills
        for file in skill.resources
        if not file.path.startswith(_SUPPORT_FOLDERS)
    }
    for asset in plan.pack.assets:
        placement = plan.placement(asset)
        if placement.form is Kind.SKILL and (other := others.get(f"{placement.name}.md")):
            message = f"Hermes takes {other} for a skill of the same name and opens neither; move it into references/"
            yield plan.loss(asset, "name", Grade.DROPPED, message)


QUIRKS = Quirks(rewire=_through_a_shell, finish=_finish)
