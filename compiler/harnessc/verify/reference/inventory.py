"""All that the harness says of one disarmed folder, in a form that is the same wherever the folder lies."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harnessc.verify.sandbox import witness
from harnessc.verify.sandbox.declarations import Declared
from harnessc.verify.sandbox.disarm_files import Disarmed
from harnessc.verify.sandbox.inert_text import as_written
from harnessc.verify.sandbox.workspace import Played, Session
from harnessc.verify.scenarios.conversations import OLD
from harnessc.verify.scenarios.foreign_hooks import FILES, HARMLESS
from harnessc_targets.spec.probe import Hover, Read, Reported, Shell

ROOT = "${CLAUDE_PLUGIN_ROOT}"
_DATA = re.compile(r"~/[^\s']*?/plugins/data/[\w-]+")
_EXTENSION = re.compile(r"\.[\w.+-]{1,40}")
# What follows a variable, which may have been set to the plugin's root.
_PATH_AFTER_A_VARIABLE = re.compile(r"""\$\{?\w++\}?["']?/([\w.@+/-]*\w)""")
# The harness waits for the hooks of these events. Whether another has fired by the end of a session is a race.
_AWAITED = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_HANDLER_KEYS = "type command args url headers prompt server tool input".split()
_MANNER_KEYS = "if timeout async asyncRewake once shell onFailure model allowedEnvVars".split()


@dataclass(frozen=True)
class Component:
    kind: str
    name: str
    facets: Mapping[str, str] = field(default_factory=dict)
    path: str = ""  # The file that declares or needs it, where the harness's own words do not tell.
    program: Declared | None = None  # A hook's handler.


@dataclass(frozen=True)
class Inventory:
    items: list[Component]
    complaints: list[str]

    @property
    def plugin(self) -> Component | None:
        return next((item for item in self.items if item.kind == "plugin"), None)


def take_inventory(session: Session, root: Path, disarmed: Disarmed) -> Inventory:
    """`root` is where the harness finds the folder that was disarmed."""
    box = session.box
    opened = [f"own/opened{extension}" for extension in _extensions(disarmed)]
    for path, text in (FILES | dict.fromkeys(opened, OLD)).items():
        box.put(path, text)
    calls = [*map(Read, FILES), *(action for action, _ in HARMLESS.values())]
    played = session.play([Shell("printenv PATH"), *calls, *map(Hover, opened)])
    listing = session.survey(played)
    places = {root: ROOT, box.project: "${CLAUDE_PROJECT_DIR}", box.home: "~", box.root: "", box.model.url: "<model>"}

    def placeless(text: str) -> str:
        text = text.replace(f"{root}//", f"{root}/")  # A marketplace's root is given with a slash at its end.
        for place, name in places.items():
            text = text.replace(str(place), name)
        return _DATA.sub("${CLAUDE_PLUGIN_DATA}", as_written(text))

    items = [
        *(_resolved(reported, disarmed, box.home) for reported in listing.reported),
        *_language_servers(disarmed, box.home),
        *_programs_on_the_path(played, root),
        *(Component("setting", key, {"value": _text(value)}, path) for key, (value, path) in disarmed.withheld.items()),
    ]
    facets = ({key: placeless(value) for key, value in item.facets.items()} for item in items)
    items = [
        Component(i.kind, as_written(i.name), own, i.path, i.program) for i, own in zip(items, facets, strict=True)
    ]
    return Inventory(items, listing.complaints)


def needed_files(root: Path, disarmed: Disarmed) -> dict[str, list[str]]:
    """Each file that a program or a text names from the plugin's root, with the files that name it."""
    texts = [(program.path, _text(program.written)) for program in disarmed.programs.values()]
    texts += ((path, (root / path).read_text("utf-8", "replace")) for path in disarmed.files if path.endswith(".md"))
    needed: dict[str, list[str]] = {}
    for holder, text in texts:
        named = _PATH_AFTER_A_VARIABLE.findall(text.replace('\\"', '"')) if "CLAUDE_PLUGIN_ROOT" in text else ()
        for path in filter(disarmed.files.__contains__, named):
            needed.setdefault(path, []).append(holder)
    return needed


def _text(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _resolved(reported: Reported, disarmed: Disarmed, home: Path) -> Component:
    """With the program that was declared in place of its witness."""
    trace = witness.TRACE.search(reported.command)
    if not trace or not (program := disarmed.programs.get(trace[0])):
        return Component(reported.kind, reported.name, reported.facets)
    if reported.kind != "hook":
        return Component(
            reported.kind, reported.name, {"command": reported.command[trace.end() :].strip()}, program.path
        )
    written = program.written
    facets = {"handler": _text({key: written[key] for key in _HANDLER_KEYS if key in written})}
    facets |= {key: _text(written[key]) for key in _MANNER_KEYS if key in written}
    if program.name in _AWAITED and not written.get("async"):
        call = witness.call_of(trace[0], home)
        facets["call"] = "never made" if call is None else call or "made"
    return Component("hook", reported.name, facets, program.path, program)


def _extensions(disarmed: Disarmed) -> list[str]:
    servers = (program.written for program in disarmed.programs.values() if program.kind == "lspServers")
    mapped = (server["extensionToLanguage"] for server in servers)
    return sorted({name for each in mapped if isinstance(each, dict) for name in each if _EXTENSION.fullmatch(name)})


def _language_servers(disarmed: Disarmed, home: Path) -> Iterator[Component]:
    """The harness lists none, but it starts one for a file in its language."""
    for trace, program in disarmed.programs.items():
        if program.kind == "lspServers" and (call := witness.call_of(trace, home)) is not None:
            rest = {key: _text(value) for key, value in program.written.items() if key not in ("args", "env")}
            yield Component("lsp", program.name, rest | {"command": call}, program.path)


def _programs_on_the_path(played: Played, root: Path) -> Iterator[Component]:
    folders = map(Path, played.outcomes[0].text.partition("\n")[0].split(os.pathsep))
    for folder in (folder for folder in folders if folder.is_relative_to(root) and folder.is_dir()):
        for file in sorted(folder.iterdir()):
            if file.is_file() and os.access(file, os.X_OK):
                yield Component("program", file.name, path=file.relative_to(root).as_posix())
