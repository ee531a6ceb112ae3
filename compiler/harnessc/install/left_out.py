"""What `--without` leaves out for a harness, and the harness gets all the same."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harnessc.build.bundle import Bundle
from harnessc.install.place import Place
from harnessc.select import named_by
from harnessc.write.paths import parents
from harnessc_ir import Kind
from harnessc_targets.spec.layout import Scope


class Remaining(NamedTuple):
    kind: Kind
    asset: str
    form: Kind
    name: str  # What the harness calls it.
    path: str  # Where the harness finds it.

    def __str__(self) -> str:
        return f"{self.kind} '{self.asset}'"


def remaining(place: Place, bundle: Bundle, exclude: Sequence[str], others: Sequence[Bundle]) -> list[Remaining]:
    """`others` are the bundles of the same pack that lie in this place."""
    if not exclude:
        return []
    layout, unwanted = bundle.plan.layout, named_by(bundle.source, exclude)
    own = (layout.skills, layout.own_skills, layout.agents, layout.commands, layout.mcp)
    read = {*(_from_anchor(place, bundle, path) for path in own if path), *layout.reads_too}
    found: dict[tuple[Kind, str], Remaining] = {}
    for each, is_its_own in _copies(place, bundle, others):
        if (each.kind, each.asset) in unwanted and (is_its_own or not read.isdisjoint(_ways_to(each.path))):
            found.setdefault((each.kind, each.asset), each)
    return list(found.values())


def _ways_to(path: str) -> Iterator[str]:
    """The path and the folders above it. No harness looks into a hidden folder below one that it reads."""
    for each in (path, *parents(path)):
        yield each
        if each != path and "/." in each and each.rpartition("/")[2].startswith("."):
            return


def _copies(place: Place, bundle: Bundle, others: Sequence[Bundle]) -> Iterator[tuple[Remaining, bool]]:
    """Each with whether it was written for this very harness, as the team's copy is below a personal layer."""
    for other in (other for other in others if other is not bundle):
        is_its_own = other.name == bundle.name
        for each in other.placements:
            is_guarded = each.kind is Kind.HOOK and bundle.manifest and bundle.plan.layout.hook_variable
            if is_its_own or not is_guarded:
                path = _from_anchor(place, other, each.path)
                yield Remaining(each.kind, each.asset, each.form, each.name, path), is_its_own
    for node in bundle.source.pack.nodes if bundle.plan.layout.in_place else ():
        for path in (node.location.path, *getattr(node, "copies", ())):
            yield Remaining(node.kind, node.name, node.kind, node.name, path), False


def _from_anchor(place: Place, bundle: Bundle, path: str) -> str:
    if place.scope is Scope.PROJECT:
        return path
    whole = place.root_of(bundle.name) / path
    return (whole.relative_to(place.anchor) if whole.is_relative_to(place.anchor) else whole).as_posix()
