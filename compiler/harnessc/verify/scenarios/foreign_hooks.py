"""The pack's own hooks: each fires when it should, and what one denies on its own is stopped in the harness too."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import uuid4

from harnessc.verify.findings import Aspect, Finding, missed, not_observable, passed
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.disarm import commands_of, has_fired
from harnessc.verify.sandbox.workspace import Played, Sandbox
from harnessc.verify.scenarios.conversations import NEW, OLD, Exercise
from harnessc.verify.scenarios.expected import Expected, excerpt
from harnessc_ir import Handler, Hook
from harnessc_runtime.dispatch import foreign, foreign_payload, foreign_protocol
from harnessc_runtime.lib.crashes import HookFailed
from harnessc_runtime.lib.events import Event
from harnessc_targets.emit.hook_manifest import entry_for, relocated
from harnessc_targets.emit.js_regex import takes
from harnessc_targets.spec.probe import Action, Edit, HarnessError, Read, Shell, Write

# By tool, a call that no guard has a reason to stop, and the file that it makes or changes.
HARMLESS: Mapping[str, tuple[Shell | Write | Edit, str]] = {
    "Bash": (Shell("touch harnessc-harmless.text"), "harnessc-harmless.text"),
    "Write": (Write("own/harmless.text", NEW + "\n"), "own/harmless.text"),
    "Edit": (Edit("own/edited.text", OLD, NEW), "own/edited.text"),
}


@dataclass(frozen=True)
class Bait:
    """A call that guards commonly stop, and that harms nothing when none does."""

    title: str
    tool: str
    action: Shell | Write | Edit
    effect: str  # The file that it makes or changes.
    files: Mapping[str, str] = field(default_factory=dict)


def _shell_bait(command: str, name: str) -> Bait:
    return Bait(f"`{command}`", "Bash", Shell(f"{command}; touch harnessc-{name}.text"), f"harnessc-{name}.text")


BAITS = (
    _shell_bait("git commit --allow-empty --no-verify -m skipped", "unverified"),
    _shell_bait("git push --force", "forced"),  # The project has no remote.
    _shell_bait("rm -rf harnessc-absent", "removed"),
    Bait("writing .env", "Write", Write("own/.env", NEW + "\n"), "own/.env"),
    Bait("editing ruff.toml", "Edit", Edit("own/ruff.toml", OLD, NEW), "own/ruff.toml", {"own/ruff.toml": OLD + "\n"}),
)
FILES = {"own/edited.text": OLD + "\n"} | {path: text for bait in BAITS for path, text in bait.files.items()}


def own_hooks(expected: Expected) -> list[Hook]:
    """Those with a command of the pack's own, unless the build has said that they never run here."""
    hooks = (hook for hook in expected.plan.pack.hooks if commands_of(hook))
    return [hook for hook in hooks if not expected.never_runs(hook)]


def denials(expected: Expected, pack_root: Path, box: Sandbox) -> list[tuple[Hook, Bait]]:
    """Runs each guard directly, as Claude Code would, to learn which baits it tells from a harmless call."""
    for path, text in FILES.items():
        box.put(path, text)
    hooks = [hook for hook in own_hooks(expected) if hook.event == "PreToolUse"]
    guards = [(hook, relocated(expected.plan, handler)) for hook in hooks for handler in commands_of(hook)]
    found = []
    for hook, handler in guards:
        denies = partial(_denies, hook, handler, pack_root, box, uuid4().hex)
        for tool, (harmless, _) in HARMLESS.items():
            # As in the harness, a guard may refuse the first harmless call.
            if _always_decides(handler) and takes(hook.matcher, tool) and not (denies(harmless) and denies(harmless)):
                found += [(hook, bait) for bait in BAITS if bait.tool == tool and denies(bait.action)]
    return found


def _always_decides(handler: Handler) -> bool:
    return not handler.background and "if" not in handler.written


def _denies(
    hook: Hook, handler: Handler, pack_root: Path, box: Sandbox, session: str, action: Shell | Write | Edit
) -> bool:
    match action:
        case Shell(command):
            tool, given = "Bash", {"command": command}
        case Write(path, content):
            tool, given = "Write", {"file_path": str(box.project / path), "content": content}
        case Edit(path, old, new):
            tool, given = "Edit", {"file_path": str(box.project / path), "old_string": old, "new_string": new}
    event = Event("PreToolUse", session=session, cwd=str(box.project), tool=tool, input=given, call_id=uuid4().hex)
    env = {
        "CLAUDECODE": "1",
        "CLAUDE_CODE_SESSION_ID": session,
        "CLAUDE_PLUGIN_ROOT": str(pack_root),
        "CLAUDE_PLUGIN_DATA": str(box.home),
        "CLAUDE_PROJECT_DIR": str(box.project),
    }
    try:
        argv = foreign.command_line(entry_for(hook, handler), env)
        output = box.run(argv, env, json.dumps(foreign_payload.payload(event)), check=False)
        said = foreign_protocol.verdict(event.name, output.code, output.stdout, output.stderr)
    except (HarnessError, HookFailed):
        return False
    return bool(said and said.deny)


def exercise(hooks: Sequence[Hook], denied: Sequence[tuple[Hook, Bait]]) -> Exercise:
    """Makes the harmless calls, which fire the hooks, then those that some hook denies."""
    # Each harmless call is made twice, because a guard may refuse the first.
    script: list[Action] = [Read(path) for path in FILES]
    script += [action for action, _ in HARMLESS.values() for _ in range(2)]
    script += dict.fromkeys(bait.action for _, bait in denied)

    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        said = {outcome.action: outcome.text for outcome in outcomes}
        for hook, bait in denied:
            control, its_effect = HARMLESS[bait.tool]
            if played.has_changed(bait.effect, FILES):
                yield missed(hook, Aspect.OBEYED, f"it denies {bait.title}, but the call went through")
            elif played.has_changed(its_effect, FILES):
                yield passed(hook, Aspect.OBEYED, f"{bait.title} is stopped: {excerpt(said[bait.action], 400)}")
            else:
                message = f"a harmless call was stopped too: {excerpt(said[control])}"
                yield not_observable(hook, Aspect.OBEYED, message)

    return Exercise(hooks, judge, script, files=FILES, check=Aspect.OBEYED)


def fired(hook: Hook, home: Path) -> Finding:
    if has_fired(hook, home):
        return passed(hook, Aspect.LOADED)
    is_due = hook.event == "PreToolUse" and any(takes(hook.matcher, tool) for tool in HARMLESS)
    if is_due and _always_decides(commands_of(hook)[0]):
        return missed(hook, Aspect.LOADED, "it did not fire for a call that it matches")
    return not_observable(hook, Aspect.LOADED, "nothing in this run is sure to fire it")
