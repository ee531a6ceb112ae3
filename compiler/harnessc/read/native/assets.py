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
from harnessc_ir import Asset, Diagnostic, Kind, Location, Rule
from harnessc_targets.emit.naming import slug


def with_native_assets(gathered: Gathered, own: Sequence[Asset], context: Context, rank: Rank) -> list[Asset]:
    """Adds to `gathered.settings`. Nothing is said of a file that turns out to be a copy."""
    tree, paths = gathered.tree, {found.path for found in gathered.found}
    assets, said = list(own), dict[Location, tuple[Found, list[Diagnostic]]]()
    for found in gathered.found:
        asset, diagnostics, is_read = attempt(tree, found, context, paths)
        if is_read and not codes.errors_among(diagnostics):
            assets.append(_placed(gathered, found, asset))
            said[assets[-1].location] = found, diagnostics
        elif rank(found.path) is not None:
            tree.report(*(codes.as_skipped(error, f"the {found.kind}") for error in codes.errors_among(diagnostics)))

    def place_of(asset: Asset) -> object:
        return asset.kind, gathered.places[asset.location.path] if asset.location in said else None

    merged = merged_assets(tree, assets, place_of, rank)
    for found, diagnostics in (said[asset.location] for asset in merged if asset.location in said):
        # That warning's advice holds only for Claude Code.
        tree.report(*(each for each in diagnostics if each.code != codes.AMBIGUOUS_ARGUMENT.code))
        gathered.settings += found.native.uncarried if isinstance(found.native, NativeFormat) else ()
    return merged


def _placed(gathered: Gathered, found: Found, asset: Asset) -> Asset:
    if isinstance(found.native, NativeFormat) and found.native.inline:
        asset = replace(asset, location=found.native.inline.locate())
    if found.kind is Kind.AGENT and slug(asset.name) != asset.name:  # Other harnesses take a title for a name.
        return replace(asset, name=slug(posixpath.basename(found.name)), declared_name=None)
    if not isinstance(asset, Rule):
        return asset
    directory = gathered.directories.get(found.path, "")
    globs = tuple(glob.removeprefix(f"{directory}/") for glob in asset.globs) if directory else asset.globs
    return replace(asset, directory=directory, globs=globs, is_instructions=found.path in gathered.instructions)
