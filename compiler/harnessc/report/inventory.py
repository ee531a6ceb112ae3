"""Each asset of a pack with what became of it in every bundle: what `list` and `report` show."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harnessc.build.budget import context_cost
from harnessc.build.bundle import Bundle
from harnessc.build.pipeline import compile_reading, read_request
from harnessc.build.request import Request
from harnessc.checks.credentials import without_credentials
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import PackError, UsageError
from harnessc.select import select
from harnessc_ir import Kind, Loss, Node
from harnessc_targets.spec.outputs import Placement

KINDS = tuple(kind for kind in Kind if kind is not Kind.SETTING)


@dataclass(frozen=True)
class AssetRow:
    """The mappings are by the bundle's name, and lack a bundle that does not get the asset."""

    node: Node
    placements: dict[str, Placement] = field(default_factory=dict)
    costs: dict[str, int] = field(default_factory=dict)
    losses: dict[str, list[Loss]] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return self.node.location.path


def inventory(request: Request) -> tuple[Sequence[Bundle], list[AssetRow]]:
    """Made from the pack without its credentials, since it is only shown. Raises PackError if that does not build."""
    reading = read_request(request)
    if len(reading.sources) > 1:
        raise UsageError("this marketplace has several plugins; choose one with --plugin")
    compilation = compile_reading(reading, replace(request, adapt=without_credentials))
    if not compilation.ok:
        raise PackError(*errors_among(compilation.diagnostics))
    pack, _ = select(reading.sources[0], request)
    rows = {(node.kind, node.name): AssetRow(node) for node in without_credentials(pack).nodes}
    for bundle in compilation.bundles:
        _add(bundle, rows)
    return compilation.bundles, list(rows.values())


def _add(bundle: Bundle, rows: dict[tuple[Kind, str], AssetRow]) -> None:
    by_path = {row.path: row for row in rows.values()}
    # A curated bundle may have renamed a skill, so assets are matched by their files.
    renamed = {(asset.kind, asset.name): by_path[asset.location.path] for asset in bundle.plan.pack.assets}
    found = rows | renamed
    costs = {(item.kind, item.name): item.characters for item in context_cost(bundle).items}
    for placement in bundle.placements:
        if row := found.get(key := (placement.kind, placement.asset)):
            row.placements[bundle.name] = placement
            row.costs[bundle.name] = costs.get(key, 0)
    for loss in bundle.losses:
        if row := found.get((loss.kind, loss.asset)):
            row.losses.setdefault(bundle.name, []).append(loss)
