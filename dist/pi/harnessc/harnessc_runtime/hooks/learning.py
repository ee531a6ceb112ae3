"""Turn observations into instincts: with no model as a session starts, and by the observer after a turn."""

from __future__ import annotations

import time

from harnessc_runtime.hooks import housekeeping
from harnessc_runtime.hooks.inputs import number
from harnessc_runtime.hooks.observe import is_observed, project_of
from harnessc_runtime.instincts import observations, observer_state
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

# More than this is learned from in the background, and so benefits the next session instead of delaying this one.
INLINE_BYTES = 1024 * 1024


def at_start(event: Event, call: Call) -> None:
    if not is_observed(event, call) or event.source == "compact":
        return
    from harnessc_runtime.instincts import history, learn

    project = project_of(event, call)
    observations.expire(project)
    if sum(map(state.size_of, history.recent_files(project))) <= INLINE_BYTES:
        learn.learn(project, time.time())
    else:
        from harnessc_runtime.instincts import background

        background.start(project, call.env)
    if not any(hook.get("builtin") == "session-start" for hook in call.manifest.get("hooks", {}).get(event.name, ())):
        housekeeping.run(call)


def after_turn(event: Event, call: Call) -> None:
    # A harness whose dialect cannot start a model leaves its observations to the next session of one that can.
    if not call.observer_command or not is_observed(event, call):
        return
    project = project_of(event, call)
    if observer_state.claim(project, call.env, time.time()):
        from harnessc_runtime.instincts import background

        models = observer_state.settings(project.base, call.env)["models"]
        argv = observer_state.with_model(call.observer_command, models.get(event.harness, ""))
        max_lines = number(call, "ECC_OBSERVER_MAX_ANALYSIS_LINES", 500)
        seconds = number(call, "ECC_OBSERVER_TIMEOUT_SECONDS", 120)
        background.start(project, call.env, argv=argv, max_lines=max_lines, seconds=seconds)
