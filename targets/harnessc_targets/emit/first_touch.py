"""What the manifest tells the hook that delivers scoped rules."""

import posixpath
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Kind, Rule
from harnessc_runtime.dispatch.catalogue import FIRST_TOUCH
from harnessc_runtime.lib.globs import from_gitignore
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.rules import glob_parts
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.loading import loading_of

_TOUCHING = "Bash|Edit|MultiEdit|NotebookEdit|PowerShell|Read|Write"


def register(plan: Plan, support: HookSupport, entries: dict[str, list[dict[str, Any]]]) -> None:
    if not plan.rules.on_touch:
        return
    entry = {"id": f"rules:{FIRST_TOUCH}", "builtin": FIRST_TOUCH}
    for event in ("SessionStart", "SubagentStart", "PreCompact"):
        if event in support.events:
            entries.setdefault(event, []).insert(0, entry)
    # A skill that holds the rules tells the hook that the model has them.
    has_skills = any(plan.placement(rule).form is Kind.SKILL for rule in plan.rules.on_touch)
    at_touch = entries.setdefault(support.touch_event, [])
    # What is too long is cut from the end. Before a call, a guard's denial must come first.
    position = len(at_touch) if support.touch_event == "PreToolUse" else 0
    at_touch.insert(position, entry | {"matcher": _TOUCHING + "|Skill" * has_skills})


def manifest_keys(plan: Plan) -> dict[str, Any]:
    return {"scoped_rules": list(_scoped_rules(plan))} if plan.rules.on_touch else {}


def _scoped_rules(plan: Plan) -> Iterator[dict[str, Any]]:
    for rule, file in zip(plan.rules.on_touch, plan.for_hook, strict=True):
        entry = {"file": posixpath.relpath(file.path, plan.layout.support), "globs": list(map(_anchored, rule.scope))}
        if (placement := plan.placement(rule)).form is Kind.SKILL:
            entry["skill"] = placement.name
        if _is_loaded_in_its_folder(plan, rule):
            entry["own_in"] = rule.directory
        yield entry


def _is_loaded_in_its_folder(plan: Plan, rule: Rule) -> bool:
    """A harness that is started there, or below, reads the source itself."""
    if not (plan.layout.in_place and rule.is_instructions and rule.directory):
        return False
    loading = loading_of(plan.target)
    own = {f"{rule.directory}/{name}" for names in loading.at_start for name in names}
    return loading.in_parents and not own.isdisjoint((rule.location.path, *rule.copies))


def _anchored(pattern: str) -> str:
    """From the project's root. As in `.gitignore`, a name holds at any depth, and a folder for all that is in it."""
    sign, depth, path = glob_parts(pattern)
    return sign + depth + from_gitignore(path).removesuffix("/**") + "/**"
