"""Select: the part of a pack that was asked for, with all that it needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from glob import has_magic
from graphlib import TopologicalSorter
from typing import Protocol

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import UsageError, did_you_mean, unknown
from harnessc.read.config import Profile, Selector
from harnessc.read.source import Source
from harnessc.select.closure import Key, close
from harnessc_ir import Diagnostic, Kind, Pack

Items = Mapping[Key, str]  # All that can be selected, with its source path.


class Selection(Protocol):
    """The flags `--profile`, `--with`, `--without` and `--mcp`."""

    @property
    def profile(self) -> str | None: ...
    @property
    def include(self) -> Sequence[str]: ...
    @property
    def exclude(self) -> Sequence[str]: ...
    @property
    def mcp(self) -> Sequence[str]: ...


def validate(sources: Sequence[Source], request: Selection) -> None:
    """Raises UsageError for a name that no source has."""
    profiles = {name for source in sources for name in source.config.profiles}
    if request.profile is not None and request.profile not in profiles:
        raise unknown("profile", request.profile, profiles)
    servers = {server.name for source in sources for server in source.pack.mcp_servers}
    for name in request.mcp:
        if name not in servers:
            raise unknown("MCP server", name, servers)
    for text in (*request.include, *request.exclude):
        is_whole_kind = text.endswith(":*") and any(Selector(text).matches(kind, "") for kind in Kind)
        if not is_whole_kind and not any(_matching(_items(s.whole), _expanded(s, [text])) for s in sources):
            known = [name for source in sources for name in (*_names(_items(source.whole)), *source.components)]
            hint = did_you_mean(text, known) or "a selector is KIND:GLOB, such as skill:python-*"
            raise UsageError(f"'{text}' matches nothing in the pack; {hint}")


def select(source: Source, request: Selection) -> tuple[Pack, list[Diagnostic]]:
    """The diagnostics include the reading errors of what is selected. What could not be read is not in the pack."""
    pack, config = source.whole, source.config
    items = _items(pack)
    catalogue = {(Kind.MCP, server.name) for server in pack.mcp_servers if not server.enabled}
    added = _matching(items, _expanded(source, request.include), catalogue)
    removed = _matching(items, _expanded(source, request.exclude))
    profile = request.profile if request.profile and request.profile in config.profiles else config.default_profile
    if profile in config.profiles:
        chosen, excluded = _profile(config.profiles, profile, items, catalogue)
    else:
        # With no profile to add to, `--with` names all that is wanted.
        chosen, excluded = set() if request.include and not added <= catalogue else items.keys() - catalogue, set()
    added |= _matching(items, config.mcp) | {(Kind.MCP, name) for name in request.mcp}
    excluded = (excluded - added) | removed
    chosen = (chosen | added) - excluded
    diagnostics = list(_unmatched(source, items))
    if not chosen >= items.keys() - catalogue:
        pack, chosen, warnings = close(pack, chosen, excluded)
        diagnostics += warnings
    owners = source.tree.owners
    diagnostics += (error for error in owners if any((node.kind, node.name) in chosen for node in owners[error]))
    return _cut(pack, chosen - {(node.kind, node.name) for node in source.unread}), diagnostics


def named_by(source: Source, selectors: Sequence[str]) -> set[Key]:
    return _matching(_items(source.whole), _expanded(source, selectors))


def _items(pack: Pack) -> Items:
    nodes = {(node.kind, node.name): node.location.path for node in pack.nodes}
    return nodes | {(Kind.HOOK, rule.path): rule.path for rule in pack.hook_rules}


def _names(items: Items) -> list[str]:
    return [f"{kind}:{name}" for kind, name in items]


def _expanded(source: Source, texts: Iterable[str]) -> list[Selector]:
    """An asset's own name wins over an ECC component of that name, which stands for a whole module."""
    names = set(_names(_items(source.whole))) if texts and source.components else set()
    return [s for text in texts for s in (text not in names and source.components.get(text)) or [Selector(text)]]


def _matching(items: Items, selectors: Iterable[Selector], catalogue: Iterable[Key] = ()) -> set[Key]:
    """A server of the catalogue starts a stranger's program, so only its own name selects it."""
    found = set[Key]()
    for selector in selectors:
        matches = {key for key, path in items.items() if selector.matches(*key, path)}
        is_by_name = selector.text.lower().startswith("mcp:") and not has_magic(selector.text)
        found |= matches if is_by_name else matches.difference(catalogue)
    return found


def _profile(
    profiles: Mapping[str, Profile], name: str, items: Items, catalogue: set[Key]
) -> tuple[set[Key], set[Key]]:
    """What it holds, and what it keeps out. One that only excludes starts from everything."""
    resolved: dict[str, tuple[set[Key], set[Key]]] = {}
    for each in TopologicalSorter({key: profile.extends for key, profile in profiles.items()}).static_order():
        profile = profiles[each]
        chosen = _matching(items, profile.include, catalogue).union(*(resolved[p][0] for p in profile.extends))
        if profile.exclude and not (profile.include or profile.extends):
            chosen = items.keys() - catalogue
        inherited = set[Key]().union(*(resolved[parent][1] for parent in profile.extends))
        excluded = (inherited - chosen) | _matching(items, profile.exclude)
        resolved[each] = chosen - excluded, excluded
        if each == name:
            break
    return resolved[name]


def _unmatched(source: Source, items: Items) -> Iterator[Diagnostic]:
    config = source.config
    in_profiles = (
        selector for profile in config.profiles.values() for selector in (*profile.include, *profile.exclude)
    )
    for selector in (*in_profiles, *config.overrides, *config.mcp):
        if selector.location and not selector.text.endswith(":*") and not _matching(items, [selector]):
            message = f"'{selector.text}' matches nothing in the pack"
            yield codes.UNMATCHED_SELECTOR.at(selector.location, message, did_you_mean(selector.text, _names(items)))


def _cut(pack: Pack, chosen: set[Key]) -> Pack:
    kept = {
        field: tuple(node for node in getattr(pack, field) if (node.kind, node.name) in chosen)
        for field in ("agents", "skills", "commands", "rules", "hooks")
    }
    return replace(
        pack,
        **kept,  # type: ignore[arg-type]
        hook_rules=tuple(rule for rule in pack.hook_rules if (Kind.HOOK, rule.path) in chosen),
        mcp_servers=tuple(replace(s, enabled=True) for s in pack.mcp_servers if (Kind.MCP, s.name) in chosen),
    )
