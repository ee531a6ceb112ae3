"""After an MCP server drops its connection, holds further calls back for a while. It never contacts a server."""

from __future__ import annotations

import os
import re
import time

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

# A tool that rejects its arguments has a healthy server, so only these count.
_OUTAGE = (
    r"(?i)econnrefused|econnreset|enotfound|socket hang up|not connected"
    r"|(?:connection|transport) (?:closed|refused|lost)|service unavailable|too many requests"
)
_MAX_SECONDS = 600


def handle(event: Event, call: Call) -> Verdict | None:
    server = event.tool.removeprefix("mcp__").partition("__")[0]
    path, now = os.path.join(call.session_dir, f"mcp-{state.file_name(server)}.json"), time.time()
    if event.name != "PreToolUse":
        if re.search(_OUTAGE, event.output[:2000]):
            with state.Update(path) as health:
                first = inputs.number(call, "ECC_MCP_HEALTH_BACKOFF_MS", 30_000) / 1000
                if now >= health.get("until", 0):  # Calls that fail together are one outage.
                    is_repeat = now < health.get("until", 0) + _MAX_SECONDS
                    health["pause"] = min(health["pause"] * 2 if is_repeat else first, _MAX_SECONDS)
                    health["until"] = now + health["pause"]
        return None
    left = state.read_json(path).get("until", 0) - now
    if left <= 0:
        return None
    message = (
        f"The MCP server {inputs.shown(server)} was just unreachable. Use another tool, or wait {left + 0.5:.0f} s."
    )
    if inputs.is_on(call, "ECC_MCP_HEALTH_FAIL_OPEN"):
        return Verdict(context=message)
    return Verdict(deny=message, off_switch="ECC_MCP_HEALTH_FAIL_OPEN=1")
