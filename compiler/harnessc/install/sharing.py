"""Several harnesses in one place: one copy of what they share, each hook once, and a report of the overlap left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import install_codes as codes
from harnessc.install.place import Place, installable
from harnessc_ir import Diagnostic, Kind, Location
from harnessc_targets import load_target
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.emit.render import markdown_text
from harnessc_targets.spec.backwards import project_folders
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import File, Fragment
from harnessc_targets.spec.target import Feature, Support, Syntax, Target

_HEADER_END = "\n---\n"


def layout_among(target: Target, others: Sequence[Target], scope: Scope) -> Layout:
    """`others` are all that the pack is installed for, this one included."""
    layout = target.layouts[scope]
    sharers = [other for other in others if other.layouts[scope].skills == layout.skills]
    if scope is not Scope.PROJECT or len(sharers) < 2:
        return layout
    reserved = frozenset(name for other in sharers for name in other.naming.reserved.get(Kind.SKILL, ()))
    unshared = tuple(f"{each.own_skills}/" for other in sharers if (each := other.layouts[scope]).lists_repeats)
    own = [each.path for each in project_folders(target) if each.kind is Kind.SKILL and each.path != layout.skills]
    return replace(layout, shares_skills=True, reserved_skills=reserved, unshared=unshared, own_skills=own[0])


def common_file(versions: Sequence[tuple[Bundle, File]]) -> tuple[Bundle, File]:
    """One file for all who wanted that path, and the bundle whose own paths it names."""
    bundle, file = min(versions, key=lambda version: _expands(version[0].plan.target))
    if not file.path.endswith("/SKILL.md") or any(other.data is None for _, other in versions):
        # Only a target that had a reason changes a file beside a skill.
        return next((each for each in versions if each[1].data or _is_adapted(each[1], versions)), (bundle, file))
    header: dict[str, Any] = dict(file.data or {})
    for _, other in versions:
        header |= {key: value for key, value in (other.data or {}).items() if key not in header}
    header["description"] = min((str((other.data or {})["description"]) for _, other in versions), key=len)
    body = defused(file.content.decode().partition(_HEADER_END)[2], [each for each, _ in versions], Kind.SKILL)
    return bundle, file._replace(content=markdown_text(header, body).encode())


def _is_adapted(file: File, versions: Sequence[tuple[Bundle, File]]) -> bool:
    return any(
        resource.content != file.content and file.source == f"{skill.folder}/{resource.path}"
        for skill in versions[0][0].plan.pack.skills
        if file.source.startswith(skill.folder)
        for resource in skill.resources
    )


def _expands(target: Target) -> int:
    """A text with placeholders put into words suits every harness, and one in a harness's syntax only that one."""
    syntaxes = (target.syntax.get(Kind.SKILL, Syntax()), target.explicit_syntax or Syntax())
    return sum(len(syntax.spellings) + len(syntax.as_written) for syntax in syntaxes)


def defused(text: str, readers: Sequence[Bundle], form: Kind) -> str:
    for trap in (trap for each in readers for trap in each.plan.target.syntax.get(form, Syntax()).traps):
        text = trap.pattern.sub(trap.replacement, text)
    return text


def guarded(fragment: Fragment, bundle: Bundle) -> Fragment:
    """Hooks that another harness would also run stand back for it, for as long as it has a dispatcher of its own.

    Also for a harness that the team did not install, as a personal layer may add it and cannot edit this file.
    """
    scope, pack = bundle.plan.layout.scope, bundle.plan.pack.name
    others = (load_target(name).layouts[scope] for name in installable(scope) if name != bundle.name)
    guests = (layout.named(pack) for layout in others if _runs_hooks_of(layout, fragment.path))
    guard = "".join(
        f'[ -n "${layout.hook_variable}" ] && [ -f "${layout.hook_variable}/{manifest_path(layout)}" ] && exit 0; '
        for layout in guests
    )
    return fragment._replace(content=_prefixed(fragment.content, guard)) if guard else fragment


def _runs_hooks_of(layout: Layout, hooks_file: str) -> bool:
    return bool(layout.hook_variable) and hooks_file in layout.reads_too


def _prefixed(value: Any, guard: str) -> Any:
    if isinstance(value, list):
        return [_prefixed(item, guard) for item in value]
    if not isinstance(value, Mapping):
        return value
    if value.get("type") == "command" and value.get("shell") != "powershell":
        return {**value, "command": guard + value["command"]}
    return {key: _prefixed(item, guard) for key, item in value.items()}


def overlap(place: Place, bundles: Sequence[Bundle]) -> Iterator[Diagnostic]:
    written = {bundle.name: _written(place, bundle) for bundle in bundles}
    everything = set[str]().union(*written.values())
    for bundle in bundles:
        layout, title = bundle.plan.layout, bundle.plan.target.title
        others = everything - written[bundle.name]
        unread = {second for first, second in layout.first_found if (place.anchor / first).exists()}
        read = [path for path in layout.reads_too if path not in unread and not _is_guarded(bundle, bundles, path)]
        if layout.in_place and bundle.plan.target.proved_with:  # It was seen to take one of each name.
            read = [path for path in read if not path.endswith(("/skills", "/agents"))]
        if twice := [path for path in read if path in others or _has_below(others, f"{path}/")]:
            message = f"{title} also reads {', '.join(twice)}, so it meets some of '{bundle.plan.pack.name}' twice"
            yield codes.SHARED_FOLDER.at(Location(place.shown(place.anchor / twice[0])), message)
        yield from _read_untranslated(bundle) if layout.in_place else ()


def _has_below(paths: set[str], folder: str) -> bool:
    """No harness looks into a hidden folder among another's files."""
    return any(path.startswith(folder) and not path.startswith(f"{folder}.") for path in paths)


def _is_guarded(bundle: Bundle, bundles: Sequence[Bundle], path: str) -> bool:
    is_guest = bool(bundle.manifest) and _runs_hooks_of(bundle.plan.layout, path)
    return is_guest and any(other.plan.layout.hooks == path for other in bundles)


def _written(place: Place, bundle: Bundle) -> set[str]:
    root = place.root_of(bundle.name)
    if not root.is_relative_to(place.anchor):
        return set()
    start = "".join(f"{part}/" for part in root.relative_to(place.anchor).parts)
    return {start + path for path in (*bundle.files, *(fragment.path for fragment in bundle.fragments))}


def _read_untranslated(bundle: Bundle) -> Iterator[Diagnostic]:
    target, placed = bundle.plan.target, {agent.name for agent in bundle.plan.pack.agents}
    limits: defaultdict[Feature, list[str]] = defaultdict(list)
    if ".claude" in bundle.plan.layout.reads_too:  # The source format is its own.
        return
    for agent in (agent for agent in bundle.source.pack.agents if agent.restricted and agent.name not in placed):
        is_scoped = any(grant.scope for grant in (*(agent.tools or ()), *agent.disallowed_tools))
        limits[Feature.TOOL_SCOPES if is_scoped else Feature.TOOL_LISTS].append(agent.location.path)
    for feature, paths in limits.items():
        for path in paths if target.support[feature] is not Support.NATIVE else ():
            message = f"{target.title} reads this agent from the source, and so does not hold it to its tool list"
            yield codes.SHARED_FOLDER.at(Location(path), message)
