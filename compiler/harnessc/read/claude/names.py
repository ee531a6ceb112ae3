"""The two names of an asset: ours, which is unique within its kind, and the one that Claude Code calls it by."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, count

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import Found
from harnessc_ir import Asset, Diagnostic, Kind

_NOT_IN_A_PLUGINS_SKILL = re.compile(r"[^A-Za-z0-9_-]")


def invoked_as(found: Found, asset: Asset, is_project: bool) -> str:
    """`asset` has the name that it was first read with.

    The `name` in the header of a command, or of a skill in a folder of skills, only gives it a second name.
    """
    if found.kind is Kind.AGENT:
        return asset.name if is_project else ":".join([*found.name.split("/")[:-1], asset.name])
    if found.kind is Kind.SKILL and not is_project:
        return _NOT_IN_A_PLUGINS_SKILL.sub("-", (found.is_a_place and asset.declared_name) or asset.name)
    return asset.name.replace("/", ":")


def unique_names(assets: Mapping[Found, Asset]) -> dict[Found, str]:
    """For each asset that shares its name: that name behind its folders, or else its path."""
    counts = Counter((asset.kind, asset.name) for asset in assets.values())
    taken = {key for key, number in counts.items() if number == 1}
    names = {}
    for found, asset in assets.items():
        if counts[asset.kind, asset.name] > 1:
            names[found] = next(name for name in _candidates(found, asset) if (asset.kind, name) not in taken)
            taken.add((asset.kind, names[found]))
    return names


def _candidates(found: Found, asset: Asset) -> Iterator[str]:
    path = (posixpath.dirname(found.path) if found.kind is Kind.SKILL else "") or posixpath.splitext(found.path)[0]
    folders = posixpath.dirname(found.name) if found.kind is Kind.AGENT else ""
    return chain([posixpath.join(folders, asset.name), found.name, path], (f"{path}-{number}" for number in count(2)))


def shadowed(assets: list[Asset]) -> Iterator[Diagnostic]:
    first: dict[tuple[Kind, str], Asset] = {}
    for asset in (asset for asset in assets if asset.kind is not Kind.RULE):
        if (other := first.setdefault((asset.kind, asset.called), asset)) is not asset:
            message = f"Claude Code calls both this {asset.kind} and {other.location.path} '{asset.called}'"
            yield codes.SHADOWED_NAME.at(asset.locate_key("name"), f"{message}, and loads only one", "rename one")
