"""The pack's own files that a bundle needs: what its text, servers and hooks name, and what those scripts mention."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from harnessc.link.runtime import manifest_among
from harnessc.read.module_types import ModuleType
from harnessc.read.reach import Need, Reached
from harnessc.read.tree import inside
from harnessc.write.line_ends import is_a_script, with_lf
from harnessc_ir import Body, Location, Pack, Part, PartKind, Resource, plain_text, with_inner
from harnessc_ir.nodes.values import PackPath, pack_paths, strings_in
from harnessc_targets.emit.hook_manifest import relocated
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import json_text
from harnessc_targets.spec.outputs import File


def needs_of(plan: Plan, emitted: Iterable[File]) -> frozenset[Need]:
    if plan.layout.in_place:
        return frozenset()
    runs_natively = plan.target.hooks and plan.target.hooks.runs_foreign and plan.pack.has_foreign_hooks
    by_hooks = _named_by_hooks(plan) if runs_natively or "pack_root" in manifest_among(emitted, plan.layout) else ()
    named = (_named_by_bodies(plan), _named_by_servers(plan), _named_by_headers(plan), by_hooks, _of_a_plugin(plan))
    return frozenset(chain(*named))


def carried_files(plan: Plan, reached: Reached, emitted: Iterable[File]) -> Iterator[File]:
    assets = {node.location.path for node in plan.pack.nodes}
    files = _not_loaded(plan, reached, emitted) if plan.layout.mirrors else reached.files.values()
    yield from (_copy(plan, file, is_asset=file.path in assets) for file in files)
    # Node would otherwise take the type of the bundle's own package, or of the project that it is installed in.
    if reached.module_type is not None and not plan.layout.mirrors:
        yield File(f"{plan.carried}/package.json", json_text(reached.module_type).encode())


def skill_packages(plan: Plan, module_types: Mapping[str, ModuleType]) -> Iterator[File]:
    """The same for the scripts beside each skill."""
    for skill in (skill for skill in plan.pack.skills if skill.name in module_types and not plan.stays(skill)):
        path = posixpath.join(posixpath.dirname(plan.placement(skill).path), "package.json")
        yield File(path, json_text(module_types[skill.name]).encode())


def _not_loaded(plan: Plan, reached: Reached, emitted: Iterable[File]) -> Iterator[Resource]:
    """In the plugin's own places Claude Code would load a copy, so only what was built may lie there."""
    layout, linked = plan.layout, {need.path for need in _named_by_bodies(plan)}
    built = {file.path for file in emitted} | {layout.hooks, layout.mcp}
    # Beside a SKILL.md, no other file is a command.
    whole_commands = tuple(path[: -len("SKILL.md")] for path in built if path.upper().endswith("/SKILL.MD"))
    for path, file in reached.files.items():
        top, _, below = path.partition("/")
        is_a_skill = top == layout.skills and below.partition("/")[2].upper() == "SKILL.MD"
        is_a_document = top in (layout.agents, layout.commands) and path.lower().endswith(".md")
        is_a_document &= path not in linked and not path.startswith(whole_commands)
        if not (path in built or is_a_skill or is_a_document):
            yield file


def _copy(plan: Plan, file: Resource, is_asset: bool) -> File:
    """The output does not depend on how an editor saved the assets, and a guard runs however it was saved."""
    content = file.content.removeprefix(b"\xef\xbb\xbf")
    is_text = is_asset or (is_a_script(file.path, content) and b"\0" not in content)
    content = with_lf(content) if is_text else file.content
    return File(posixpath.normpath(f"{plan.carried}/{file.path}"), content, file.path, file.executable)


def left_out(plan: Plan, whole: Pack) -> frozenset[str]:
    """The files and folders of what the selection, or a `targets:` key, keeps from this bundle."""
    kept = {(node.kind, node.name) for node in plan.pack.nodes}
    absent = {node.location.path for node in whole.nodes if (node.kind, node.name) not in kept}
    absent |= {skill.folder for skill in whole.skills if skill.folder and skill.location.path in absent}
    return frozenset(absent | {rule.path for rule in whole.hook_rules if rule not in plan.pack.hook_rules})


def _named_by_bodies(plan: Plan) -> Iterator[Need]:
    beside_skills = tuple(skill.folder + "/" for skill in plan.pack.skills)
    for body, part in ((a.body, part) for a in plan.pack.assets for part in with_inner(a.body) if part.value):
        if part.kind is PartKind.PACK_ROOT and not part.value.startswith(beside_skills):
            prose = plain_text(body) if part.value == "." and _is_a_code_span(part, body) else ""
            yield Need(part.location, inside("", part.value) or "", prose=prose)
        elif part.kind in (PartKind.LINK, PartKind.FILE) and part.value != "." and not plan.placed_at(part.value):
            yield Need(part.location, part.value, is_run=False)


def _is_a_code_span(part: Part, body: Body) -> bool:
    neighbours = zip(body, body[1:], body[2:], strict=False)
    return any(it is part and before.text[-1:] == after.text[:1] == "`" for before, it, after in neighbours)


def _of_a_plugin(plan: Plan) -> Iterator[Need]:
    """What only Claude Code loads, and the programs that its manifest starts."""
    plugin = plan.pack.plugin
    if plugin and plan.layout.mirrors:
        yield from (Need(Location(path), path) for path in plugin.places)
        modules = (inside(posixpath.dirname(plan.layout.hooks), written) for written in plugin.hook_modules)
        yield from (Need(Location(plan.layout.hooks), path) for path in modules if path)
        for field in plugin.manifest:
            yield from _needs(field.location, pack_paths(strings_in(field.value)))
        if any(file.path.endswith((".js", ".ts")) for skill in plan.pack.skills for file in skill.resources):
            yield Need(Location("."), None, "package.json")


def _named_by_servers(plan: Plan) -> Iterator[Need]:
    for server in (server for server in plan.pack.mcp_servers if server.enabled):
        yield from _needs(server.location, server.pack_paths)


def _named_by_headers(plan: Plan) -> Iterator[Need]:
    assets = plan.pack.assets if "hooks" in plan.target.skill_keys else ()
    for field in (field for asset in assets for field in asset.header):
        yield from _needs(field.location, field.pack_paths)


def _named_by_hooks(plan: Plan) -> Iterator[Need]:
    handlers = (relocated(plan, handler) for hook in plan.pack.hooks for handler in hook.handlers)
    for handler in (handler for handler in handlers if handler.command and not handler.builtin):
        # A command may also find the root in its environment, and go on from there.
        yield Need(handler.location, None, " ".join(handler.words))
        yield from _needs(handler.location, handler.pack_paths)


def _needs(location: Location, named: Iterable[PackPath]) -> Iterator[Need]:
    for written, command in named:
        if (path := inside("", written)) is not None:
            yield Need(location, path, command)
