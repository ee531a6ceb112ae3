"""Hooks from a hooks file, a settings file or a manifest."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import did_you_mean
from harnessc.diagnostics.violations import Place
from harnessc.read.claude.sidecar import default_id, fingerprint, mismatches, sidecar_of
from harnessc.read.syntax.document import Document, is_comment, read_json
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Handler, Hook, Location, Severity
from harnessc_ir.nodes.values import strings_in

EVENTS = tuple(
    "SessionStart SessionEnd Setup UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse PostToolUseFailure "
    "PostToolBatch PermissionRequest PermissionDenied Notification MessageDisplay Stop StopFailure SubagentStart "
    "SubagentStop PreCompact PostCompact InstructionsLoaded TeammateIdle TaskCreated TaskCompleted Elicitation "
    "ElicitationResult ConfigChange WorktreeCreate WorktreeRemove CwdChanged FileChanged DirectoryAdded "
    "PreModelSwitch PostModelSwitch PreSkillShellCommand".split()
)
# Claude Code refuses a plugin with a malformed hook of these events. One of any other event it skips.
_GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
BUILT_IN_COMMAND = "harnessc-hook"
_HANDLER_KEYS = tuple(
    "type command args timeout async asyncRewake rewakeMessage rewakeSummary once if shell statusMessage onFailure "
    "url headers allowedEnvVars prompt model continueOnBlock server tool input".split()
)
_STRAY_HINTS = {
    **dict.fromkeys(EVENTS, "an event belongs under the file's key 'hooks'"),
    **dict.fromkeys(("if", "timeout", "async", "once"), "it belongs in a handler, beside 'type'"),
}


def read_hooks_file(tree: Tree, path: str) -> list[Hook]:
    """A fault of the whole file belongs to each of its hooks, or else to a stand-in that has the file's name."""
    hooks = []
    with tree.reporting_apart() as found, tree.reporting():
        hooks = _read_file(tree, path)
    tree.report(*found)
    tree.blame([each for each in found if each not in tree.owners], *hooks or [stand_in(path, Location(path))])
    return hooks


def hook_modules(tree: Tree, path: str) -> tuple[str, ...]:
    """The JavaScript that Claude Code runs in its own process, as a hooks file that has been read names it."""
    with tree.reporting_apart(), tree.reporting():
        if b'"modules"' in tree.saved.get(path, b""):
            return tuple(strings_in(read_json(tree, path).valid("mapping").data.get("modules")))
    return ()


def stand_in(name: str, location: Location) -> Hook:
    """What can be selected, and so left out, in place of a hook that cannot be read."""
    return Hook(name=name, location=location, event="")


def _read_file(tree: Tree, path: str) -> list[Hook]:
    sidecar = None
    if has_sidecar := tree.has(sidecar_of(path)):
        with tree.reporting():
            sidecar = read_json(tree, sidecar_of(path)).valid("hook-sidecar")
    document = read_json(tree, path)
    if isinstance(document.data, dict):
        root_keys = ("hooks", "modules") if has_sidecar else ("hooks", "modules", "description", "$schema")
        tree.report(*_strays(document, root_keys, has_sidecar))
        if not (has_sidecar or document.data.keys() & {"hooks", *_GUARD_EVENTS}):
            return []
    return read_hooks(tree, document, sidecar, has_sidecar)


def read_hooks(tree: Tree, document: Document, sidecar: Document | None = None, strict: bool = False) -> list[Hook]:
    """`document` has the events under its key `hooks`. A malformed group is reported, and the others are still read."""
    faults: dict[Place, dict[Place, Diagnostic]] = {}  # By the group, or else the event, that has them.
    for place, fault in document.faults("hooks").items():
        faults.setdefault(place[1:3], {})[place[3:]] = fault
        tree.partly_read.add(fault.location.path)
    if () in faults:
        _refuse(tree, faults[()].values(), document.locate().path)
        return []
    events = document.data["hooks"]
    is_listed = sidecar and all(len(place) > 1 for place in faults)
    misaligned = list(mismatches(events, document, sidecar)) if sidecar and is_listed else []
    tree.report(*misaligned)
    hooks = []
    for event, groups in events.items():
        if event not in EVENTS:
            tree.report(*() if is_comment(event) else [_unknown_event(event, document.locate("hooks", event))])
            continue
        is_fatal = strict or event in _GUARD_EVENTS
        if (event,) in faults:
            _malformed(tree, faults[event,].values(), event.lower(), is_fatal)
            continue
        for index in range(len(groups)):
            group, own = document.below("hooks", event, index), faults.get((event, index), {})
            about = sidecar.data["entries"][event][index] if sidecar and is_listed and not misaligned else group.data
            name = _name(event, group.data, about)
            _malformed(tree, own.values(), name, is_fatal)
            skipped = {place[1] for place in own if len(place) > 1}
            if not own or (not is_fatal and min(map(len, own)) > 1 and len(skipped) < len(group.data["hooks"])):
                hooks.append(_hook(tree, group, event, name, about, strict, skipped))
    return hooks


def numbered(hooks: Iterable[Hook]) -> Iterator[Hook]:
    """Equal groups have equal fingerprints, so from the second on a number tells their ids apart."""
    counts = Counter[str]()
    for hook in hooks:
        counts[hook.name] += hook.name == f"{hook.event.lower()}:{hook.fingerprint}"
        yield replace(hook, name=f"{hook.name}-{counts[hook.name]}") if counts[hook.name] > 1 else hook


def _unknown_event(event: str, location: Location) -> Diagnostic:
    message = f"there is no event '{event}', so its hooks are left out"
    return codes.UNKNOWN_EVENT.at(location, message, did_you_mean(event, EVENTS))


def _malformed(tree: Tree, faults: Iterable[Diagnostic], name: str, is_fatal: bool) -> None:
    if is_fatal:
        _refuse(tree, faults, name)
    else:
        tree.report(*(codes.as_skipped(fault, "the hook") for fault in faults))


def _refuse(tree: Tree, faults: Iterable[Diagnostic], name: str) -> None:
    for fault in faults:
        tree.report(fault)
        tree.blame([fault], stand_in(name, fault.location))


def _name(event: str, group: Any, about: Any) -> str:
    """`about` is the group itself, or its entry in the sidecar."""
    if not isinstance(group, dict):
        return event.lower()
    return _text(about, "id").strip() or default_id(event, group)


def _text(about: Mapping[str, Any], key: str) -> str:
    return str(about.get(key) or "")


def _hook(
    tree: Tree, group: Document, event: str, name: str, about: Mapping[str, Any], strict: bool, skipped: Container[Any]
) -> Hook:
    group_keys = ("matcher", "hooks") if strict else ("matcher", "hooks", "id", "description")
    handlers = [group.below("hooks", number) for number in range(len(group.data["hooks"])) if number not in skipped]
    strays = [*_strays(group, group_keys, strict, for_sidecar=("id", "description"))]
    strays += (stray for handler in handlers for stray in _strays(handler, _HANDLER_KEYS, strict))
    hook = Hook(
        name=name,
        location=group.locate("matcher"),
        event=event,
        matcher=group.data.get("matcher") or "",
        handlers=tuple(_handler(handler.data, handler.locate()) for handler in handlers),
        description=_text(about, "description"),
        fingerprint=fingerprint(group.data),
        has_empty_matcher=group.data.get("matcher") == "",
    )
    tree.report(*strays)
    tree.blame(strays, hook)
    return hook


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
        if key not in known and (strict or not is_comment(key)):
            hint = (
                "it belongs in the sidecar" if key in for_sidecar else _STRAY_HINTS.get(key) or did_you_mean(key, known)
            )
            found = codes.STRAY_HOOK_KEY.at(holder.locate(key), f"'{key}' is not a key that belongs here", hint)
            yield replace(found, severity=Severity.ERROR) if strict else found
