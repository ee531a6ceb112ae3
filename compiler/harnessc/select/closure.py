"""Following what an asset needs: the assets that it names or links to, and the servers of its tools."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from harnessc.diagnostics import codes
from harnessc_ir import Agent, Asset, Diagnostic, Kind, Location, Pack, Part, PartKind, with_inner
from harnessc_ir.nodes.body import named
from harnessc_ir.nodes.mcp import in_tool_names
from harnessc_targets.emit.tool_lists import mcp_parts

Key = tuple[Kind, str]
AssetT = TypeVar("AssetT", bound=Asset)

_POINTERS = (PartKind.LINK, PartKind.FILE, PartKind.PACK_ROOT)


def close(pack: Pack, chosen: set[Key], excluded: set[Key]) -> tuple[Pack, set[Key], list[Diagnostic]]:
    """An exclusion wins over a need. The pack comes back without its pointers to excluded files, so none is carried."""
    assets = {(asset.kind, asset.name): asset for asset in pack.assets}
    known = assets.keys() | {(Kind.MCP, server.name) for server in pack.mcp_servers if server.enabled}
    servers = {in_tool_names(server.name): server.name for server in pack.mcp_servers}
    owners = {asset.location.path: key for key, asset in assets.items()}
    owners |= {skill.folder: (Kind.SKILL, skill.name) for skill in pack.skills}
    closed, waiting, warnings = set(chosen), [key for key in chosen if key in assets], []
    while waiting:
        asset = assets[waiting.pop()]
        for key, location in _needs(asset, owners, servers):
            if key in excluded:
                message = f"{asset.kind} '{asset.name}' needs {key[0]} '{key[1]}', which is excluded"
                warnings.append(codes.EXCLUDED_REFERENCE.at(location, message, f"exclude this {asset.kind} too"))
            elif key in known and key not in closed:
                closed.add(key)
                waiting += [key] if key in assets else []

    def unlinked(group: tuple[AssetT, ...]) -> tuple[AssetT, ...]:
        return tuple(replace(asset, body=tuple(map(without_pointer, asset.body))) for asset in group)

    def without_pointer(part: Part) -> Part:
        is_excluded = part.kind in _POINTERS and _owner(part.value, owners) in excluded
        if part.inner:
            return replace(part, inner=tuple(map(without_pointer, part.inner)))
        return replace(part, kind=PartKind.TEXT, value="") if is_excluded else part

    if warnings:
        groups = {field: unlinked(getattr(pack, field)) for field in ("agents", "skills", "commands", "rules")}
        pack = replace(pack, **groups)  # type: ignore[arg-type]
    return pack, closed, warnings


def _needs(asset: Asset, owners: Mapping[str, Key], servers: Mapping[str, str]) -> Iterator[tuple[Key, Location]]:
    for mention in asset.mentions:
        if key := named(mention):
            yield key, mention.location
    for part in with_inner(asset.body):
        if part.kind in _POINTERS and (owner := _owner(part.value, owners)):
            yield owner, part.location
    for grant in (asset.tools or ()) if isinstance(asset, Agent) else ():
        if parts := mcp_parts(grant.tool):
            yield (Kind.MCP, servers.get(parts[0], parts[0])), grant.location


def _owner(path: str, owners: Mapping[str, Key]) -> Key | None:
    while path and path not in owners:
        path = posixpath.dirname(path)
    return owners.get(path)
