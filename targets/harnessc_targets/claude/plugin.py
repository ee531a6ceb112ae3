"""The bundle of a plugin is that plugin: each asset is written as it was, and the manifest keeps its keys."""

import posixpath
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from harnessc_ir import Agent, Asset, Command, Diagnostic, Grade, Invocable, Plugin, Severity, Skill
from harnessc_ir.tools import TOOL_ALIASES, TOOL_LIST_KEYS
from harnessc_targets.claude.tool_names import PREFIXED, agent_lists, tool_names, written_words
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.headers import FOREIGN_LIMITS, left_behind
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import is_withheld
from harnessc_targets.emit.quirks import Settings
from harnessc_targets.emit.render import markdown_text, present
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.spec.outputs import Emitting, File, Output

_OUR_KEYS = ("targets",)
_OUR_MANIFEST_KEYS = ("rules",)


def mirrored(plan: Plan, asset: Asset) -> Iterator[Output]:
    changes = yield from _header_changes(plan, asset)
    lists = _renamed_tools(plan, asset) | ((yield from agent_lists(plan, asset)) if isinstance(asset, Agent) else {})
    body = yield from body_text(plan, asset)
    path, source = plan.placement(asset).path, asset.location.path
    if (yield from _lists_need_rewriting(plan, asset)) or changes or asset.written_header is None:
        header = {field.key: field.value for field in asset.header if field.key not in _OUR_KEYS}
        header = present({"name": None} | header | lists | changes)
        yield File(path, markdown_text(header, body).encode(), source, data=header)
        yield from _unknown_keys(plan, asset)
    else:
        yield File(path, (asset.written_header + body).encode(), source)
    if isinstance(asset, Skill):
        yield from _beside(plan, asset)


def _beside(plan: Plan, skill: Skill) -> Iterator[Output]:
    for file in skill.resources:
        # The skill at the root has these beside it.
        if (path := skill.source_of(file.path)) not in (plan.layout.hooks, plan.pack.license_file):
            yield File(path, file.content, path, file.executable)
    if any(plan.placement(command).name == skill.called for command in plan.pack.commands):
        yield plan.loss(skill, "name", Grade.DROPPED, "a command of the same name hides it, as in the source")


def _unknown_keys(plan: Plan, asset: Asset) -> Iterator[Diagnostic]:
    """The source's keys are Claude Code's to judge, but one under `targets:` is meant to be known."""
    file = plan.target.files[asset.kind]
    known = {key.name for key in (*file.keys, *file.kept)}
    for field in (field for field in asset.header if field.target and field.key not in known):
        message = f"{plan.target.title} has no '{field.key}' on this {asset.kind}"
        hint = "".join(f"did you mean '{key}'?" for key in get_close_matches(field.key, known, n=1))
        yield Diagnostic(field.location, "invalid-output", Severity.ERROR, message, hint, plan.target.name)


def _header_changes(plan: Plan, asset: Asset) -> Emitting[dict[str, Any]]:
    """What the source asks of harnessc, or cannot get from Claude Code alone. None removes a key."""
    changes: dict[str, Any] = {}
    for field in asset.header:
        if is_withheld(plan.pack, asset, field):
            changes[field.key] = None
            yield left_behind(plan, asset, field)
        elif field.key in FOREIGN_LIMITS and header_key_restricts(plan, asset, field):
            yield left_behind(plan, asset, field)
    if isinstance(asset, Agent | Invocable) and asset.model:
        mapped = plan.pack.models.get(plan.target.harness, {}).get(asset.model.tier, asset.model.written)
        model = mapped if plan.pack.is_declared else (yield from model_id(plan, asset))
        changes |= {} if model == asset.model.written else {"model": model}
    if asset.declared_name is None and _needs_its_name(plan, asset):
        changes["name"] = plan.placement(asset).name
    return changes


def _lists_need_rewriting(plan: Plan, asset: Asset) -> Emitting[bool]:
    """Claude Code knows a tool only by its exact name, and takes no scope in an agent's list."""
    is_needed = isinstance(asset, Agent) and (bool(asset.scoped_grants) or asset.tools == ())
    for key, names in _renamed_tools(plan, asset).items() if asset.written_header else ():
        written = {TOOL_ALIASES.get(word, word) for word in written_words(asset)}
        respelt = {name.partition("(")[0] for name in names} - written
        if any(tool.startswith("mcp__") for tool in respelt):
            yield plan.loss(asset, key, Grade.APPROXIMATED, PREFIXED)
        is_needed |= bool(respelt)
    return is_needed


def _needs_its_name(plan: Plan, asset: Asset) -> bool:
    """A command answers to a bare `/name` only if it declares that name, and the root has the bundle's name."""
    if isinstance(asset, Skill):
        return not asset.folder
    return isinstance(asset, Command) and not plan.pack.is_declared and ":" not in asset.called


def _renamed_tools(plan: Plan, asset: Asset) -> dict[str, list[str]]:
    lists = {field.key: field.value for field in asset.header if field.key in TOOL_LIST_KEYS}
    return {key: tool_names(plan, asset, key, map(str, tools)) for key, tools in lists.items() if type(tools) is list}


def mirror_manifests(plan: Plan, plugin: Plugin, settings: Settings) -> None:
    manifest = {field.key: field.value for field in plugin.manifest if field.key not in _OUR_MANIFEST_KEYS}
    manifest |= {key: held(plan, manifest[key]) for key, held in _PLACES.items() if key in manifest}
    manifest = settings.manifests["plugin"] = manifest or settings.manifests["plugin"]
    if any(not skill.folder for skill in plan.pack.skills) and (plan.rules.on_demand or plan.rules.asked_for):
        manifest.setdefault("skills", ["./"])  # The skill at the root loads unasked only where there is no `skills/`.
    settings.manifests["marketplace"]["plugins"][0] |= {field.key: field.value for field in plugin.listing}


def _held(plan: Plan, written: Any) -> Any:
    """The places that still hold an asset, spelt as Claude Code demands."""
    entries = [written] if isinstance(written, str) else written
    folders = {"."} | {folder for each in plan.placements.values() for folder in _with_folders(each.path)}
    held = [
        entry if entry.startswith("./") else "./" + ("" if entry == "." else entry)
        for entry in entries
        if posixpath.normpath(entry) in folders
    ]
    return written if held == entries else held


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = posixpath.dirname(path)


def _commands(plan: Plan, written: Any) -> Any:
    """What a mapping said about a command is in that command's header by now."""
    if not any(isinstance(entry, Mapping) for entry in (written if isinstance(written, list) else [written])):
        return _held(plan, written)
    return {each.called: {"source": f"./{plan.placement(each).path}"} for each in plan.pack.commands} or []


def _agents(plan: Plan, written: Any) -> Any:
    """Claude Code takes only files here, and no folder."""
    paths = [plan.placement(agent).path for agent in plan.pack.agents]
    entries = [written] if isinstance(written, str) else written
    if all(entry.lower().endswith(".md") for entry in entries):
        return _held(plan, written)
    return None if all(path.startswith(f"{plan.layout.agents}/") for path in paths) else [f"./{p}" for p in paths]


_PLACES = {"commands": _commands, "agents": _agents, "skills": _held}
