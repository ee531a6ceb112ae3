"""One asset or server in several places: it is read once, and the other places are its `copies`."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from harnessc.diagnostics import codes
from harnessc.read.tree import Tree
from harnessc_ir import Agent, Asset, Kind, McpServer, Part, PartKind, Rule, Skill
from harnessc_targets.emit.naming import slug

NodeT = TypeVar("NodeT", bound=Asset | McpServer)
Rank = Callable[[str], int | None]  # Of a path: the lowest wins, and one without a rank is no source.

_PROJECT_DIR = re.compile(r"\$\{CLAUDE_PROJECT_DIR[^}]*\}")
_NEAR = 0.6  # The share of their words that two texts have in common.
_SHORTEST_COPY = 8  # Words. A shorter text may recur by chance.


def merged_assets(tree: Tree, assets: Sequence[Asset], place_of: Callable[[Asset], object], rank: Rank) -> list[Asset]:
    """`assets` are in the order in which they win if `rank` does not tell. Those of one place are never merged."""
    groups: list[list[Asset]] = []
    index: defaultdict[Any, list[list[Asset]]] = defaultdict(list)
    for asset in _ranked(assets, rank):
        words, real = (
            _words(asset),
            (os.path.realpath(os.path.join(tree.root, asset.location.path)), asset.location.line),
        )
        keys: list[object] = [real, slug(posixpath.basename(asset.name) if asset.kind is Kind.RULE else asset.name)]
        keys += [words] if asset.kind is Kind.RULE and len(words) >= _SHORTEST_COPY else []
        candidates = ((key, group) for key in keys for group in index[key])
        for key, group in candidates:
            is_elsewhere = all(place_of(other) != place_of(asset) for other in group)
            if is_elsewhere and ((key == real and group[0].kind is asset.kind) or _is_copy(group[0], asset)):
                group.append(asset)
                index[real].append(group)
                break
        else:
            groups.append([asset])
            for key in keys:
                index[key].append(groups[-1])
    order = {id(asset): number for number, asset in enumerate(assets)}
    groups.sort(key=lambda group: order[id(group[0])])
    return _with_unique_names(_winners(tree, groups, rank, _asset_difference))


def merged_servers(tree: Tree, servers: Sequence[McpServer], rank: Rank) -> list[McpServer]:
    by_name: dict[str, list[McpServer]] = {}
    for server in _ranked(servers, rank):
        by_name.setdefault(server.name, []).append(server)
    return _winners(tree, by_name.values(), rank, _server_difference)


def _ranked(nodes: Sequence[NodeT], rank: Rank) -> list[NodeT]:
    return sorted(nodes, key=lambda node: ((place := rank(node.location.path)) is None, place or 0))


def _winners(
    tree: Tree, groups: Iterable[list[NodeT]], rank: Rank, difference: Callable[[NodeT, NodeT], str]
) -> list[NodeT]:
    winners = []
    for group in (group for group in groups if rank(group[0].location.path) is not None):
        first, others = group[0], group[1:]
        rivals = (other for other in others if rank(other.location.path) == rank(first.location.path))
        differing = [(other, what) for other in rivals if (what := difference(first, other))]
        for other, what in differing[:1]:
            more = "".join(f", as does {each.location.path}" for each, _ in differing[1:])
            message = f"{other.kind} '{other.name}' differs in {what} from {first.location.path}, which counts{more}"
            hint = "make them the same, or name the place that counts under 'sources' in pack.yaml"
            tree.report(codes.NEAR_COPY.at(other.location, message, hint))
        copies = tuple(dict.fromkeys((*first.copies, *(other.location.path for other in others))))
        winners.append(replace(first, copies=copies) if others else first)
    return winners


def _is_copy(first: Asset, other: Asset) -> bool:
    """A harness takes one skill, agent or command of a name. A rule's name means nothing, so its text decides."""
    if isinstance(first, Rule) and isinstance(other, Rule):
        is_named_alike = slug(posixpath.basename(first.name)) == slug(posixpath.basename(other.name))
        is_as_wide = first.scope == other.scope or (is_named_alike and first.directory == other.directory)
        return is_as_wide and _is_near(first, other)
    if first.kind is other.kind:
        return slug(first.name) == slug(other.name)
    if not all(asset.location.path.startswith(".") for asset in (first, other)):
        return False
    # A project keeps a command or an agent as a skill, for a harness that has no such kind.
    return (
        Kind.SKILL in (first.kind, other.kind) and Kind.RULE not in (first.kind, other.kind) and _is_near(first, other)
    )


def _words(asset: Asset) -> tuple[str, ...]:
    """Each copy has the path of a link, and the spelling of a placeholder, that its own place needs."""

    def spelt(part: Part) -> str:
        if part.kind in (PartKind.LINK, PartKind.FILE):
            return posixpath.basename(part.text.lstrip("@"))
        return part.value if part.kind is PartKind.ESCAPED else part.text

    return tuple("".join(map(spelt, asset.body)).split())


def _is_near(first: Asset, other: Asset) -> bool:
    ours, theirs = Counter(_words(first)), Counter(_words(other))
    return 2 * (ours & theirs).total() >= _NEAR * (ours.total() + theirs.total())


def _asset_difference(first: Asset, other: Asset) -> str:
    if _words(first) != _words(other):
        return "its text"
    if isinstance(first, Rule) and isinstance(other, Rule):
        return (
            "when it holds" if (set(first.scope), first.is_always_on) != (set(other.scope), other.is_always_on) else ""
        )
    if isinstance(first, Skill) and isinstance(other, Skill):
        files = {file.path: file.content for file in first.resources}
        return (
            "its files" if any(files.get(file.path, file.content) != file.content for file in other.resources) else ""
        )
    is_wider = isinstance(first, Agent) and isinstance(other, Agent) and other.restricted and not first.restricted
    return "its tools" if is_wider else ""


def _server_difference(first: McpServer, other: McpServer) -> str:
    ours, theirs = _launch(first), _launch(other)
    return next((f"'{key}'" for key in ours if ours[key] != theirs[key]), "")


def _launch(server: McpServer) -> dict[str, Any]:
    """Some harnesses hand a server the whole environment, and others must be told each name."""
    values = server.map_values(lambda value: _PROJECT_DIR.sub(".", value))
    return values | {"env": {key: value for key, value in values["env"].items() if value != f"${{{key}}}"}, "cwd": ""}


def _with_unique_names(assets: Sequence[Asset]) -> list[Asset]:
    """Of two that only share a name, the second is named after its path."""
    taken, named = set[tuple[Kind, str]](), []
    for asset in assets:
        if (asset.kind, asset.name) in taken:
            path = asset.folder if isinstance(asset, Skill) else asset.location.path
            asset = replace(asset, name=path.lstrip("."), invoked_as="")
        taken.add((asset.kind, asset.name))
        named.append(asset)
    return named
