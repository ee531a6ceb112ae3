"""The assets of the other harnesses, joined with those that are in the source format."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from harnessc.diagnostics import codes
from harnessc.read.claude.assets import Context
from harnessc.read.claude.discover import Found
from harnessc.read.claude.kinds import attempt
from harnessc.read.native.copies import Rank, merged_assets
from harnessc.read.native.gather import Gathered
from harnessc.read.native.headers import NativeFormat
from harnessc_ir import Asset, Diagnostic, Kind, Rule, Severity
from harnessc_targets.emit.naming import slug


def with_native_assets(gathered: Gathered, own: Sequence[Asset], context: Context, rank: Rank) -> list[Asset]:
    """Adds to `gathered.settings`. Nothing is said of a file that turns out to be a copy."""
    tree, paths = gathered.tree, {found.path for found in gathered.found}
    assets, said = list(own), dict[str, tuple[Found, list[Diagnostic]]]()
    for found in gathered.found:
        asset, diagnostics, is_read = attempt(tree, found, context, paths)
        if is_read and not codes.errors_among(diagnostics):
            assets.append(_placed(gathered, found, asset))
            said[found.path] = found, diagnostics
        elif rank(found.path) is not None:
            tree.report(
                *(codes.as_skipped(e, f"the {found.kind}") for e in diagnostics if e.severity is Severity.ERROR)
            )
    merged = merged_assets(tree, assets, lambda asset: _place(asset, said), rank)
    for found, diagnostics in (said[asset.location.path] for asset in merged if asset.location.path in said):
        tree.report(*(each for each in diagnostics if each.code != codes.AMBIGUOUS_ARGUMENT.code))
        gathered.settings += found.native.uncarried if isinstance(found.native, NativeFormat) else ()
    return merged


def _placed(gathered: Gathered, found: Found, asset: Asset) -> Asset:
    if found.kind is Kind.AGENT and slug(asset.name) != asset.name:  # Other harnesses take a title for a name.
        return replace(asset, name=slug(posixpath.basename(found.name)), declared_name=None)
    if not isinstance(asset, Rule):
        return asset
    directory = gathered.directories.get(found.path, "")
    globs = tuple(glob.removeprefix(f"{directory}/") for glob in asset.globs) if directory else asset.globs
    return replace(asset, directory=directory, globs=globs, is_instructions=found.path in gathered.instructions)


def _place(asset: Asset, said: dict[str, tuple[Found, list[Diagnostic]]]) -> tuple[str, Kind]:
    """The folder of one kind and one harness."""
    path = asset.location.path
    steps = path.split("/")
    hidden = next((depth for depth, step in enumerate(steps[:-1]) if step.startswith(".") and steps[0] != "skills"), -1)
    return "/".join(steps[: hidden + 2]) if path in said else "", asset.kind
