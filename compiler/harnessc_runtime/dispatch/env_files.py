"""`CLAUDE_ENV_FILE`: a shell script in which a hook at session start sets variables for the model's commands."""

from __future__ import annotations

import os
import shlex
import sys

from harnessc_runtime.lib import crashes, state, supervise
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Verdict

_SECONDS = 4  # Within the margin that the dispatcher is registered with.
_PRINT = "import json, os; print(); print(json.dumps(dict(os.environ)))"
_SOURCE = '"$0" -I -S -c "$1"; for file in "${@:2}"; do . "$file" >/dev/null; done; "$0" -I -S -c "$1"'


def file_for(call: Call, position: int) -> str:
    """Each hook has its own file, as in Claude Code. It lasts for the session."""
    path = os.path.join(_folder(call), f"{position:04}.sh")
    try:
        os.close(state.open_private(path, os.O_WRONLY))
    except OSError:
        return os.devnull
    return path


def pass_on(call: Call, sets_variables: bool) -> Verdict:
    """The variables for a harness that can set them, and else a note that tells the model how to."""
    paths = sorted(filter(state.size_of, state.paths_in(_folder(call))))
    if not paths:
        return Verdict()
    if not sets_variables:
        start = " ".join(f". {shlex.quote(path)};" for path in paths)
        return Verdict(context=f"Hooks have set variables for this session. A shell command has them after: {start}")
    try:
        argv = ["bash", "-c", _SOURCE, sys.executable, _PRINT, *paths]
        printed = supervise.run(argv, b"", _SECONDS, call.project, dict(call.env))[1]
    except OSError as error:
        crashes.log(call, "SessionStart", f"CLAUDE_ENV_FILE was not read: {error}")
        return Verdict()
    before, _, after = printed.strip().partition("\n")
    known, found = state.parse_line(before), state.parse_line(after)
    # Bash changes these two by itself, for the last command of a script.
    changed = {name: value for name, value in found.items() if known.get(name) != value and name not in ("_", "SHLVL")}
    return Verdict(variables=changed)


def _folder(call: Call) -> str:
    return os.path.join(call.session_dir, "env", state.file_name(call.manifest["pack"]))
