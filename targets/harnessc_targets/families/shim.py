"""For harnesses whose only hooks are JavaScript: the shim's files, which are the same in every bundle, and its data."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from harnessc_targets.emit.documents import json_file
from harnessc_targets.emit.hook_wiring import INTERPRETER, Wiring, entry_path, refusal
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import render
from harnessc_targets.spec.outputs import File, Output

SETTINGS = "shim.json"


def own_context(plan: Plan) -> str:
    """The context file, if the harness would not find it without the shim."""
    return plan.layout.context if plan.has_context and not plan.layout.context_list else ""


def shim(
    plan: Plan, wiring: Wiring, templates: str, modules: Sequence[str], settings: Mapping[str, Any]
) -> Iterator[Output]:
    """`modules` lie in the folder `templates`; the stub that the harness finds at `layout.hooks` loads the first."""
    layout = plan.layout
    main = posixpath.relpath(f"/{layout.support}/{modules[0]}", posixpath.dirname(f"/{layout.hooks}"))
    yield File(layout.hooks, render(f"{templates}/stub.js.j2", main=main, pack=plan.pack.name).encode())
    for path in ("emit/templates/shim.mjs", *(f"{templates}/{module}" for module in modules)):
        text = (files("harnessc_targets") / path).read_text("utf-8")
        yield File(f"{layout.support}/{posixpath.basename(path)}", text.encode())
    common = {
        "version": 1,
        "pack": plan.pack.name,
        "base": posixpath.relpath("/", f"/{layout.support}"),
        "carried": plan.carried,
        "context": own_context(plan),
        "interpreter": list(INTERPRETER),
        "entry": entry_path(plan),
        "hooks": {each.neutral: {"timeout": each.timeout, "tools": list(each.tools)} for each in wiring},
    }
    if reason := refusal(plan, "PreToolUse"):
        common["refusal"] = reason
    yield json_file(f"{layout.support}/{SETTINGS}", common | dict(settings), "shim")
