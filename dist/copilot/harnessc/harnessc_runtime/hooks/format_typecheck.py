"""At the end of a turn, formats the files that it edited and hands their type errors back to the model."""

from __future__ import annotations

import os
import re
import time

from harnessc_runtime.hooks import accumulator, inputs
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

_SECONDS = 240  # The hook is registered with 300.
_MAX_LINES = 30


def handle(event: Event, call: Call) -> Verdict | None:
    paths = list(filter(os.path.isfile, accumulator.take(call, "format")))
    errors, notes = _run_tools(paths, call) if paths else ([], [])
    if not os.path.exists(accumulator.record_path(call)):
        return None
    with state.Update(accumulator.record_path(call)) as record:
        # Not every harness says that a Stop follows a blocked one, and two blocks in a row could become a loop.
        blocks = record["blocked"] = bool(errors) and not event.stop_hook_active and not record.get("blocked")
    report = ["Errors in the files edited in this turn:", *errors[:_MAX_LINES]] if errors else []
    if blocks:
        return Verdict(deny="\n".join([*report, "Fix them, or tell the user why they stay."]), notice="\n".join(notes))
    return Verdict(notice="\n".join(report + notes)) if report or notes else None


def _run_tools(paths: list[str], call: Call) -> tuple[list[str], list[str]]:
    """The checkers' lines about these files, and what the user is told: files rewritten, tools not run or failed."""
    from harnessc_runtime.hooks import toolchains
    from harnessc_runtime.lib import programs

    deadline = time.monotonic() + _SECONDS
    env = {**programs.confined(call.env, call.project), **toolchains.OFFLINE}
    before = {path: state.read_bytes(path) for path in paths}
    errors, notes = [], []
    for table in (toolchains.FORMATTERS, toolchains.CHECKERS):
        jobs, refusals = toolchains.jobs(table, paths, call)
        notes += refusals
        for argv, folder in jobs:
            code, output = programs.run(argv, folder, env, deadline - time.monotonic())
            if code == 0:
                continue
            lines = output.strip().splitlines() or ["no output"]
            # Cargo names a file from the root of its workspace, which may be any folder above.
            bases = (folder, *programs.folders_above(folder), "\0")
            names = {inputs.relative(path, base) for path in paths for base in bases}
            ours = [inputs.shown(line) for line in lines if _file_of(line) in names]
            is_wrong = any(": note: " not in line and ": warning: " not in line for line in ours)
            if is_wrong and table is toolchains.CHECKERS:
                errors += ours
            else:
                cause = next((line for line in lines if "error" in line.lower()), lines[0])
                notes.append(f"{os.path.basename(argv[0])} failed: {inputs.shown(cause, 200)}")
    rewritten = [inputs.relative(path, call.project) for path in paths if state.read_bytes(path) != before[path]]
    return errors, [*(f"Reformatted {inputs.shown(name)}." for name in rewritten), *notes]


def _file_of(line: str) -> str:
    """The path that starts `a.py:3: error`, `vet: ./a.go:3:1: ...` or `a.ts(3,1): error`."""
    return re.split(r":\d+[:,]|\(\d+,\d+\)", line.removeprefix("vet: ").removeprefix("./"), maxsplit=1)[0]
