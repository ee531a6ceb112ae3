"""The rules in force: those of the pack, then the project's own. Parsing and asking git happen only after a change."""

from __future__ import annotations

import json
import os
import sys

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import Any, secrets, state, worktree
from harnessc_runtime.lib.call import Call

RuleFile = dict[str, Any]

MAX_RULES = 100
ALLOW_TRACKED = "ECC_HOOKIFY_ALLOW_TRACKED"
_READ_BYTES = 64 * 1024 + 1  # One more than a rule may have.
_CACHE_FORMAT = 1


def load(call: Call) -> list[RuleFile]:
    """An entry for each file: its `path`, and its `rule`, or else the `problem` that keeps it off and its `line`."""
    folder = os.path.join(call.project, ".claude")
    shipped = [
        {"path": f"hooks/rules/{each['name']}", "text": each["text"]} for each in call.manifest.get("hook_rules", ())
    ]
    own = _read_folder(folder)
    if not shipped and not own:
        return []
    index = _git_index(folder) if own and not inputs.is_on(call, ALLOW_TRACKED) else None
    key = state.digest(json.dumps([_CACHE_FORMAT, sys.version, shipped, own, index]))
    cache = os.path.join(call.state_dir, "hookify", state.digest(call.project + call.root)[:32] + ".json")
    try:
        if (cached := state.read_json(cache)).get("key") == key:
            pairs = enumerate(zip(cached["entries"], shipped + own))
            return [entry or _parsed(source, position) for position, (entry, source) in pairs]
    except OSError:
        pass
    is_settled = index is None or _switch_off_tracked(own, folder, call)
    entries = [_parsed(source, position) for position, source in enumerate(shipped + own)]
    if is_settled:
        from contextlib import suppress

        with suppress(OSError):
            state.write_json(cache, {"version": _CACHE_FORMAT, "key": key, "entries": list(map(_storable, entries))})
    return entries


def _storable(entry: RuleFile) -> RuleFile | None:
    """A rule about secrets may look like one, and would no longer match once redacted. It is parsed on each call."""
    return entry if "rule" not in entry or json.dumps(secrets.redacted(entry)) == json.dumps(entry) else None


def _read_folder(folder: str) -> list[RuleFile]:
    try:
        with os.scandir(folder) as listing:
            files = [file for file in listing if file.name.startswith("hookify.") and file.name.endswith(".local.md")]
    except OSError:
        return []
    is_linked = os.path.islink(folder)
    return [{"path": f".claude/{file.name}", **_read(file, is_linked)} for file in sorted(files, key=lambda f: f.name)]


def _read(file: os.DirEntry[str], folder_is_linked: bool) -> RuleFile:
    if folder_is_linked or not file.is_file(follow_symlinks=False):
        return {"problem": "a rule must be a regular file, and is not read through a symbolic link"}
    try:
        with open(file.path, "rb", buffering=0) as stream:
            data = stream.read(_READ_BYTES)
        return {"text": data.decode("utf-8")} if len(data) < _READ_BYTES else {"problem": "it is larger than 64 KiB"}
    except (OSError, UnicodeDecodeError) as error:
        return {"problem": f"it cannot be read as UTF-8 text: {error}"}


def _git_index(folder: str) -> list[Any] | None:
    """Something that changes whenever the set of tracked files does; None outside a work tree."""
    root = worktree.root_of(folder)
    if not worktree.is_repository(root):
        return None
    try:
        index = os.stat(os.path.join(worktree.git_folder(root), "index"))
    except OSError:
        return [root]
    return [root, index.st_ino, index.st_size, index.st_mtime_ns, index.st_ctime_ns]


def _switch_off_tracked(sources: list[RuleFile], folder: str, call: Call) -> bool:
    """A cloned repository must not be able to instruct the model. False if git gave no answer."""
    from harnessc_runtime.lib import programs

    listing = programs.tracked(folder, ":(icase)hookify.*", call.env, call.project)
    tracked = {f".claude/{name}".lower() for name in listing or ()}
    for source in sources:
        if listing is None or source["path"].lower() in tracked:
            why = "git could not say whether it is tracked" if listing is None else "it is tracked by git"
            source.setdefault("problem", f"off because {why}; set {ALLOW_TRACKED}=1 to trust this repository's rules")
    return listing is not None


def _parsed(source: RuleFile, position: int) -> RuleFile:
    from harnessc_runtime.hooks.hookify import rules
    from harnessc_runtime.lib import timed_regex

    entry = {"path": source["path"], "line": 1}
    if position >= MAX_RULES or "problem" in source:
        return {**entry, "problem": source.get("problem", f"off because only the first {MAX_RULES} rules are loaded")}
    try:
        rule = rules.parse(source["text"])
        for risk in () if timed_regex.HAS_TIMER else rules.risks(rule):
            raise risk
    except rules.RuleError as error:
        return {**entry, "line": error.line, "problem": str(error)}
    return {**entry, "rule": rule}
