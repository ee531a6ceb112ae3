"""Pairs what the harness says of the source with what it says of the bundle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from harnessc.verify.reference.inventory import Component, Inventory

_PREFIXED = ("agent", "skill", "workflow", "style", "mcp")
# A project's programs have to be respelt to run from a plugin, and these hold their text.
_RESPELT = ("command", "handler", "call")


@dataclass(frozen=True)
class Pair:
    source: Component | None
    bundle: Component | None

    @property
    def item(self) -> Component:
        item = self.source or self.bundle
        assert item
        return item

    @property
    def changed(self) -> list[str]:
        """The facets that differ, if both sides have the item."""
        if not (self.source and self.bundle):
            return []
        source, bundle = self.source.facets, self.bundle.facets
        return [key for key in {**source, **bundle} if source.get(key, "") != bundle.get(key, "")]


def paired(source: Inventory, bundle: Inventory) -> Iterator[Pair]:
    ours, theirs = _own(bundle, ()), _own(source, bundle.items)
    if not source.plugin and bundle.plugin:
        ours = [_as_in_a_project(item, bundle.plugin.name) for item in ours if item.kind != "plugin"]
        theirs = [_as_in_a_project(item, bundle.plugin.name) for item in theirs]
    groups: defaultdict[tuple[str, str], tuple[list[Component], list[Component]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((theirs, ours)):
        for item in items:
            groups[item.kind, "" if item.kind == "plugin" else item.name][side].append(item)
    for in_source, in_bundle in groups.values():
        yield from _within(in_source, in_bundle)


def _own(inventory: Inventory, others: Iterable[Component]) -> list[Component]:
    """Without the harness's built-in assets. In a project nothing marks those, but they are among the `others` too."""
    if not inventory.plugin:
        built_in = [item for item in others if item.kind in _PREFIXED]
        return [item for item in inventory.items if item not in built_in]
    prefix = f"{inventory.plugin.name}:"
    own = (item for item in inventory.items if item.kind not in _PREFIXED or item.name.startswith(prefix))
    return [replace(item, name=item.name.removeprefix(prefix)) if item.kind in _PREFIXED else item for item in own]


def _as_in_a_project(item: Component, plugin: str) -> Component:
    def plain(text: str) -> str:
        return text.replace(f"mcp__plugin_{plugin}_", "mcp__")

    facets = {key: plain(value) for key, value in item.facets.items() if key not in _RESPELT}
    return replace(item, name=plain(item.name), facets=facets)


def _within(source: list[Component], bundle: list[Component]) -> Iterator[Pair]:
    """Several hooks may have one event and matcher. Those with the same handler belong together."""
    unmatched = []
    for item in source:
        same = [each for each in bundle if each.facets.get("handler") == item.facets.get("handler")]
        if twin := next((each for each in same if each.facets == item.facets), same[0] if same else None):
            bundle.remove(twin)
            yield Pair(item, twin)
        else:
            unmatched.append(item)
    is_rewritten = len(unmatched) == len(bundle)
    yield from (Pair(*each) for each in zip_longest(unmatched, bundle if is_rewritten else ()))
    yield from (Pair(None, item) for item in bundle if not is_rewritten)
