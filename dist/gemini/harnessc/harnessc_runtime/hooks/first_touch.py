"""Gives the model a scoped rule when it first touches a matching path, once for each session and subagent.

The state says how much of each rule has been given. It holds no path and nothing else of the user's.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import PATH_KEYS, SHELL_TOOLS, Event, Verdict

Rule = Mapping[str, Any]

# In bytes. Most harnesses cut what one hook adds at about 10,000, and the rest then comes with the next calls.
_ROOM = 9_000
_ROOM_OF_A_DENIAL = 40_000
_LEAST_PART = 1_000
_WHOLE = -1
_MORE = "(More rules for these files follow with the next tool results.)"
_REPEAT = "This call did not run, because these rules apply to it. Read them, then make the call again."


def handle(event: Event, call: Call) -> Verdict | None:
    owner = state.file_name(f"{call.manifest['pack']} {event.agent_id}")
    record = os.path.join(call.session_dir, f"rules-{owner}.json")
    if event.name == "PreCompact" or event.source in ("clear", "compact"):
        with state.Update(record) as given:
            given.clear()
    if event.name == "PreCompact":
        return None
    rules = {"r" + state.digest(rule["file"])[:12]: rule for rule in call.manifest["scoped_rules"]}
    known = state.read_json(record)
    news = _touched({key: rule for key, rule in rules.items() if key not in known}, event, call)
    if not news and all(offset == _WHOLE for offset in known.values()):
        return None
    with state.Update(record) as given:
        given.update((key, offset) for key, offset in news.items() if key not in given)
        text = _next_text(rules, given, _room(event, call), call)
    call.shared[__name__] = call.shared.get(__name__, 0) + len(text.encode())
    if not text:
        return None
    return Verdict(deny=f"{_REPEAT}\n\n{text}") if event.name == "PreToolUse" else Verdict(context=text)


def _touched(rules: Mapping[str, Rule], event: Event, call: Call) -> dict[str, int]:
    """Where to start in each rule that this event concerns. One that the model has fetched itself is whole."""
    if not rules:
        return {}
    paths = list(dict.fromkeys(filter(None, _paths(event, call))))
    inside = [relative for path in (event.cwd, *paths) if (relative := _inside(path, call.project))]
    start = f"{_inside(event.cwd, call.project)}/" if event.name.endswith("Start") else ""
    skills = {os.path.basename(os.path.dirname(path)) for path in paths if path.endswith("SKILL.md")}
    skills.add(str(event.input.get("skill")).rpartition(":")[2] if event.tool == "Skill" else "")
    found = {}
    for key, rule in rules.items():
        is_loaded = "own_in" in rule and start.startswith(rule["own_in"] + "/")
        if is_loaded or rule.get("skill") in skills or _file(rule, call) in paths:
            found[key] = _WHOLE
        elif any(_holds_for(rule["globs"], path) for path in inside):
            found[key] = 0
    return found


def _paths(event: Event, call: Call) -> Iterator[str]:
    if event.tool.lower() in SHELL_TOOLS:
        from harnessc_runtime.hooks.named_paths import named_paths

        yield from named_paths(event, call)
    for key in PATH_KEYS:
        if (path := event.input.get(key)) and isinstance(path, str):
            yield os.path.abspath(os.path.join(event.cwd, path))


def _inside(path: str, project: str) -> str:
    """The path from the project's root, or "" if it lies elsewhere. Either may have been reached through a link."""
    root = os.path.join(project, "")
    if not (path + os.sep).startswith(root) and "\0" not in path and len(path) < 4096:
        path, root = os.path.realpath(path), os.path.join(os.path.realpath(project), "")
    return path[len(root) :].replace(os.sep, "/") if path.startswith(root) else ""


def _holds_for(patterns: Sequence[str], path: str) -> bool:
    """The last pattern that matches decides."""
    for pattern in reversed(patterns):
        glob = pattern.removeprefix("!")
        # Compiling a glob takes far longer than seeing that its plain text is not in the path.
        if all(piece.strip("/") in path for piece in glob.partition("[")[0].replace("?", "*").split("*")):
            from harnessc_runtime.lib.globs import matches

            if matches(glob, path):
                return glob == pattern
    return False


def _file(rule: Rule, call: Call) -> str:
    return os.path.abspath(os.path.join(call.root, rule["file"]))


def _room(event: Event, call: Call) -> int:
    is_after_always_on = event.name.endswith("Start") and call.path("context")
    taken = state.size_of(call.path("context")) if is_after_always_on else call.shared.get(__name__, 0)
    return (_ROOM_OF_A_DENIAL if event.name == "PreToolUse" else _ROOM) - taken


def _next_text(rules: Mapping[str, Rule], given: dict[str, int], room: int, call: Call) -> str:
    """As much as fits of what is due, which is noted in `given`. Only a rule too long for any reply is divided."""
    parts: list[str] = []
    for key in [key for key, offset in given.items() if offset != _WHOLE]:
        file = _file(rules[key], call) if key in rules else ""  # An update may have removed it.
        rest = state.skim(file).replace("\r\n", "\n").encode()[given[key] :]
        # In a project its links start at the root, and elsewhere at its file.
        head = "" if call.path("project") or b"](" not in rest else f"From {file}:\n\n"
        room -= len(head.encode()) + 2
        if len(rest) > room:
            if room >= _LEAST_PART and (len(rest) > _ROOM or not parts):
                part = rest[: rest.rfind(b"\n", room // 2, room) + 1 or room].decode(errors="ignore")
                parts.append(head + part.rstrip("\n"))
                given[key] += len(part.encode())
            return "\n\n".join([*parts, _MORE]) if parts else ""
        parts += [head + rest.decode(errors="ignore").rstrip("\n")] if rest else ()
        given[key], room = _WHOLE, room - len(rest)
    return "\n\n".join(parts)
