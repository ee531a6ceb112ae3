"""Hooks from a hooks file, a settings file or a manifest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.claude.sidecar import default_id, fingerprint, mismatches, sidecar_of
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Handler, Hook, Location, Severity

EVENTS = tuple(
    "SessionStart SessionEnd Setup UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse PostToolUseFailure "
    "PostToolBatch PermissionRequest PermissionDenied Notification MessageDisplay Stop StopFailure SubagentStart "
    "SubagentStop PreCompact PostCompact InstructionsLoaded TeammateIdle TaskCreated TaskCompleted Elicitation "
    "ElicitationResult ConfigChange WorktreeCreate WorktreeRemove CwdChanged FileChanged DirectoryAdded "
    "PreModelSwitch PostModelSwitch PreSkillShellCommand".split()
)
BUILT_IN_COMMAND = "harnessc-hook"
_HANDLER_KEYS = tuple(
    "type command args timeout async asyncRewake rewakeMessage rewakeSummary once if shell statusMessage onFailure "
    "url headers allowedEnvVars prompt model server tool input".split()
)


def read_hooks_file(tree: Tree, path: str) -> list[Hook]:
    sidecar = None
    if has_sidecar := tree.has(sidecar_of(path)):
        with tree.reporting():
            sidecar = read_json(tree, sidecar_of(path)).valid("hook-sidecar")
    document = read_json(tree, path)
    if isinstance(document.data, dict):
        root_keys = ("hooks",) if has_sidecar else ("hooks", "description", "$schema")
        tree.report(*_strays(document, root_keys, has_sidecar))
    return read_hooks(tree, document, sidecar, has_sidecar)


def read_hooks(tree: Tree, document: Document, sidecar: Document | None = None, strict: bool = False) -> list[Hook]:
    """`document` has the events under its key `hooks`. A malformed group is reported, and the others are still read."""
    faults = document.faults("hooks")
    tree.report(*faults.values())
    if any(len(place) < 3 for place in faults):
        return []
    events, malformed = document.data["hooks"], {place[1:3] for place in faults}
    misaligned = list(mismatches(events, document, sidecar)) if sidecar else []
    tree.report(*misaligned)
    hooks, unnamed = [], Counter[str]()
    for event, groups in events.items():
        if event not in EVENTS:
            message = f"there is no event '{event}', so its hooks are left out"
            tree.report(codes.UNKNOWN_EVENT.at(document.locate("hooks", event), message, did_you_mean(event, EVENTS)))
            continue
        for index, group in enumerate(groups):
            if (event, index) not in malformed:
                about = sidecar.data["entries"][event][index] if sidecar and not misaligned else group
                hook = _hook(tree, document.below("hooks", event, index), event, about, strict)
                default_name = default_id(event, group)
                unnamed[default_name] += 1
                number = f"-{unnamed[default_name]}" if unnamed[default_name] > 1 else ""
                hooks.append(hook if hook.name else replace(hook, name=default_name + number))
    return hooks


def _hook(tree: Tree, group: Document, event: str, about: Mapping[str, Any], strict: bool) -> Hook:
    """Its name is empty if `about`, which is the group itself or its entry in the sidecar, has no id."""
    group_keys = ("matcher", "hooks") if strict else ("matcher", "hooks", "id", "description")
    tree.report(*_strays(group, group_keys, strict, for_sidecar=("id", "description")))
    handlers = [group.below("hooks", number) for number in range(len(group.data["hooks"]))]
    for handler in handlers:
        tree.report(*_strays(handler, _HANDLER_KEYS, strict))
    return Hook(
        name=about.get("id", "").strip(),
        location=group.locate("matcher"),
        event=event,
        matcher=group.data.get("matcher") or "",
        handlers=tuple(_handler(handler.data, handler.locate()) for handler in handlers),
        description=about.get("description", ""),
        fingerprint=fingerprint(group.data),
        has_empty_matcher=group.data.get("matcher") == "",
    )


def _handler(written: Mapping[str, Any], location: Location) -> Handler:
    known = {key: value for key, value in written.items() if key in _HANDLER_KEYS}
    if isinstance(known.get("command"), list):
        known |= {"command": known["command"][0], "args": [*known["command"][1:], *known.get("args", ())]}
    command = known.get("command", "") if known["type"] == "command" else ""
    program, *words = [*command.split(maxsplit=2), *known.get("args", ())] or [""]
    is_built_in = program == BUILT_IN_COMMAND
    return Handler(
        location=location,
        type=known["type"],
        command=command,
        args=tuple(known["args"]) if "args" in known else None,
        timeout=known.get("timeout"),
        background=known.get("async", False),
        builtin=(words[0] if words else "?") if is_built_in else "",
        profiles=tuple(" ".join(words[1:]).lower().replace(",", " ").split()) if is_built_in else (),
        written=known,
    )


def _strays(
    holder: Document, known: Sequence[str], strict: bool, for_sidecar: Sequence[str] = ()
) -> Iterator[Diagnostic]:
    for key in holder.data:
        if key not in known:
            hint = "it belongs in the sidecar" if key in for_sidecar else did_you_mean(key, known)
            found = codes.STRAY_HOOK_KEY.at(holder.locate(key), f"'{key}' is not a key that belongs here", hint)
            yield replace(found, severity=Severity.ERROR) if strict else found
