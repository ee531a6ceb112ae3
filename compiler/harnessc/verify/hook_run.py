"""Try one event against a pack's hooks, as the dispatcher of a bundle would, but in a throwaway home folder."""

import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from harnessc_ir import Pack
from harnessc_runtime.dispatch import dialects, run, serve
from harnessc_runtime.dispatch.flags import Flags
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Verdict
from harnessc_targets.emit import permissions
from harnessc_targets.emit.foreign_hooks import option_defaults
from harnessc_targets.emit.hook_manifest import entry_for, hooks_of, rule_entries

# Each of these would lead a hook back to the user's real state.
_PLACES = (
    "CLAUDE_CONFIG_DIR CLV2_HOMUNCULUS_DIR ECC_AGENT_DATA_HOME ECC_MEMORY_USER_ROOT GATEGUARD_STATE_DIR "
    "HARNESSC_STATE_DIR LOCALAPPDATA XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME"
)


@dataclass(frozen=True)
class HookRun:
    profile: str
    problems: list[str]
    outcomes: list[run.HookResult]
    verdict: Verdict


def attempt(pack: Pack, root: str, event: str, payload: Mapping[str, Any], env: Mapping[str, str]) -> HookRun:
    """`root` is the pack's folder, and `payload` is in Claude Code's format."""
    hooks = [(hook, handler) for hook in hooks_of(pack) if hook.event == event for handler in hook.handlers]
    entries = [entry_for(hook, handler) | {"type": handler.type} for hook, handler in hooks]
    if rules := permissions.restricting(pack) if event == "PreToolUse" else []:
        entries.insert(0, permissions.hook_entry(rules) | {"type": "command"})
    for entry in entries:  # Waited for, so that the author sees how it went.
        entry["background"] = entry.pop("async", False)
    manifest = {"harness": "trial", "pack": pack.name, "hooks": {event: entries}, "hook_rules": rule_entries(pack)}
    manifest["options"] = option_defaults(pack)
    manifest["permissions"] = permissions.rule_lists(pack, rules)
    flags = _Flags(env, os.path.join(root, "ecc", "setup.json"))
    events = dialects.decode(event, {"session_id": "trial", **payload}, {dialects.PATCH: dialects.PATCH})
    with tempfile.TemporaryDirectory(prefix="harnessc-trial-", ignore_cleanup_errors=True) as home:
        isolated = {key: value for key, value in env.items() if key not in _PLACES.split()}
        isolated |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), home)
        call = serve.situate(events, Call(isolated, "", manifest=manifest, root=root))
        with redirect_stdout(sys.stderr):
            outcomes = run.run(events, call, flags)
    for outcome in outcomes:
        if outcome.hook["background"] and outcome.status == "ran":
            outcome.verdict, outcome.note = None, "async, so its answer is ignored"
    return HookRun(flags.profile, flags.problems, outcomes, run.combine(outcomes))


class _Flags(Flags):
    def why_off(self, hook: Mapping[str, Any]) -> str:
        return super().why_off(hook) if hook["type"] == "command" else f"only a harness can run a '{hook['type']}' hook"
