"""What the gates remember of a session: what has been asked about once, and so is never asked about again."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Verdict

TAG = "[Fact-Forcing Gate]"
_MAX_CHECKED = 5000
_MAX_METRICS_BYTES = 1 << 20
_HOUR_MS = 3_600_000


def is_off(call: Call) -> bool:
    switch = call.env.get("ECC_GATEGUARD", "").strip().lower()
    return switch in ("0", "false", "off", "disabled", "disable") or inputs.is_on(call, "GATEGUARD_DISABLED")


def own_key(kind: str, text: str) -> str:
    return f"__{kind}__{state.digest(text)[:16]}"


def count(memory: dict[str, Any], counter: str) -> int:
    memory[counter] = total = int(memory.get(counter, 0)) + 1
    return total


def is_brief(call: Call, denials: int) -> bool:
    """The same long text, again and again, can send a model into repeating itself."""
    return denials > inputs.number(call, "GATEGUARD_FACT_FORCE_FULL_DENIALS", 3)


def decide(call: Call, gate: Callable[[dict[str, Any]], Verdict | None]) -> Verdict | None:
    """Runs `gate` on the locked memory. A denial that cannot be remembered would never lift, so it is not given."""
    key = state.file_name(call.session) if call.session else "proj-" + state.digest(call.project)[:24]
    now = int(time.time() * 1000)
    try:
        with state.Update(os.path.join(_folder(call, call.session_dir), f"state-{key}.json")) as memory:
            last = memory.get("last_active")
            idle = now - last if isinstance(last, int) and isinstance(memory.get("checked"), list) else now
            if idle > (8 * _HOUR_MS if call.session else _HOUR_MS // 2):
                memory.clear()
                memory["checked"] = []
            if idle > 60_000:  # Most calls change nothing else, and are spared a write.
                memory["last_active"] = now
            verdict = gate(memory)
            del memory["checked"][:-_MAX_CHECKED]
    except OSError as error:
        warning = f"GateGuard cannot keep its state, so it lets this call through: {error}"
        print(warning, file=sys.stderr)
        return Verdict(notice=warning)
    return verdict


def measure(call: Call, tool: str, decision: str, **codes: Any) -> None:
    if inputs.is_on(call, "GATEGUARD_METRICS"):
        from contextlib import suppress

        line = {"v": 1, "ts": state.timestamp(), "session": state.digest(call.session)[:12]}
        line.update(tool=tool, decision=decision, profile=call.profile, **codes)
        with suppress(OSError):
            state.append(os.path.join(_folder(call, call.state_dir), "metrics.jsonl"), line, limit=_MAX_METRICS_BYTES)


def _folder(call: Call, default: str) -> str:
    return state.expand_home(call.env.get("GATEGUARD_STATE_DIR", "").strip(), call.env) or default
