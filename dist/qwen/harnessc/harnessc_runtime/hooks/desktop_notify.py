"""Shows the first line of the model's answer on the desktop when a turn ends."""

from __future__ import annotations

import os
import sys

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

# The texts are arguments, never part of the script.
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def handle(event: Event, call: Call) -> None:
    if sys.platform == "darwin":
        argv = ["osascript", "-e", _APPLESCRIPT, "--"]
    elif call.env.get("DISPLAY") or call.env.get("WAYLAND_DISPLAY"):
        argv = ["notify-send", "--"]
    else:
        return
    from harnessc_runtime.lib import programs

    title = inputs.shown(f"{event.harness}: {os.path.basename(call.project)}", 60)
    summary = inputs.shown(event.last_message.strip().partition("\n")[0], 100) or "Done"
    if program := programs.find(argv[0], call.env, call.project):
        programs.run([program, *argv[1:], title, summary], call.project, programs.confined(call.env, call.project), 3)
