"""Warns when a scratch document is written where it would end up committed."""

from __future__ import annotations

import os

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

_SCRATCH = ("NOTES", "TODO", "SCRATCH", "TEMP", "DRAFT", "BRAINSTORM", "SPIKE", "DEBUG", "WIP")
_HOMES = {"docs", ".claude", ".github", "commands", "skills", "benchmarks", "templates", ".history", "memory"}


def handle(event: Event, call: Call) -> Verdict | None:
    path = inputs.relative(inputs.text(event.input, "file_path"), call.project)
    *folders, name = path.split("/")
    stem, extension = os.path.splitext(name)
    if stem.upper() not in _SCRATCH or extension.lower() not in (".md", ".txt") or _HOMES.intersection(folders):
        return None
    return Verdict(context=f"{inputs.shown(path)} looks like a scratch file. Put what should last in docs/.")
