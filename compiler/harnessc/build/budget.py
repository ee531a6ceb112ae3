"""What a bundle adds to every request, in characters, against what its harness will take."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import codes
from harnessc_ir import Diagnostic, Kind, Location, Rule, plain_text
from harnessc_targets.emit.rules import cap_for, is_outside_budget
from harnessc_targets.spec.outputs import BLOCKS, Placement
from harnessc_targets.spec.target import Feature, Support

_NAMED_IN_A_WARNING = 3


class Item(NamedTuple):
    kind: Kind
    name: str
    source: str
    characters: int
    is_listed: bool = False  # It counts toward the limit on the listing of skills and commands.
    is_cut: bool = False  # The harness shows only the start of its description, and no loss says so.


class Cost(NamedTuple):
    total: int
    listing: int
    limit: int  # On the listing; 0 if the harness has none.
    items: Sequence[Item]  # Largest first.


def context_cost(bundle: Bundle) -> Cost:
    plan, listing = bundle.plan, bundle.plan.target.listing
    hides_explicit = plan.target.support[Feature.EXPLICIT_SKILLS] is not Support.ABSENT
    entries = {
        placement.path: _entry(bundle, placement)
        for placement in bundle.placements
        if placement.form in listing.entry_cost and not (placement.explicit and hides_explicit)
    }
    in_context, native = _always_on(plan.rules.in_context), _always_on(plan.rules.native)
    counted = [*entries.values(), *native]
    total = sum(item.characters for item in counted) + len(context_text(bundle))
    total += listing.fixed_cost if entries else 0
    listed = sum(item.characters for item in counted if item.is_listed)
    return Cost(total, listed, listing.limit, sorted([*counted, *in_context], key=lambda item: -item.characters))


def _always_on(rules: Iterable[Rule]) -> list[Item]:
    sent = (rule for rule in rules if rule.is_always_on)
    return [Item(rule.kind, rule.name, rule.location.path, len(plain_text(rule.body))) for rule in sent]


def _entry(bundle: Bundle, placement: Placement) -> Item:
    listing, is_listed = bundle.plan.target.listing, placement.form is not Kind.AGENT
    shown = placement.description[: listing.description_shown if is_listed else None]
    size = listing.entry_cost[placement.form] + len(bundle.plan.called(placement)) + len(shown)
    is_cut = not listing.cuts_most and 0 < len(shown) < len(placement.description)
    return Item(placement.kind, placement.asset, placement.source, size, is_listed, is_cut)


def context_text(bundle: Bundle) -> str:
    """The always-on text and the index, whichever channel carries them."""
    path, key = bundle.plan.layout.context, bundle.plan.layout.context_key + BLOCKS
    if path in bundle.files:
        return bundle.files[path].content.decode()
    parts = (fragment.content for fragment in bundle.fragments if fragment.path == path)
    return "".join(part if isinstance(part, str) else "".join(part.get(key, {}).values()) for part in parts)


def cut_instructions(bundle: Bundle) -> Iterator[Diagnostic]:
    plan, title = bundle.plan, bundle.plan.target.title
    for rule in (rule for group in plan.rules.on_demand.values() for rule in group):
        if is_outside_budget(rule, plan.pack, plan.layout):
            size, cap = len(plain_text(rule.body).encode()), cap_for(plan.pack, plan.layout)
            room = f"at most {cap:,} bytes of always-on text" if cap else "no always-on text"
            message = f"{title} takes {room} here, so these {size:,} bytes of instructions load only on demand"
            hint = "move the parts that concern one folder or kind of file into rules with 'paths'"
            yield codes.CONTEXT_BUDGET.at(Location(rule.location.path), message, hint, plan.target.name)


def over_budget(bundle: Bundle) -> Iterator[Diagnostic]:
    cost, target = context_cost(bundle), bundle.plan.target
    budget = bundle.source.config.budgets.get("context")

    def warning(items: Sequence[Item], message: str, hint: str) -> Diagnostic:
        return codes.CONTEXT_BUDGET.at(Location(items[0].source if items else "."), message, hint, target.name)

    def too_much(items: Sequence[Item], fact: str) -> Diagnostic:
        largest = ", ".join(f"{i.kind} '{i.name}' ({i.characters:,})" for i in items[:_NAMED_IN_A_WARNING])
        hint = "build a smaller --profile, or shorten the descriptions"
        return warning(items, f"{fact}; the largest: {largest}", hint)

    yield from cut_instructions(bundle)
    if 0 < cost.limit < cost.listing:
        fact = f"the listing has {cost.listing:,} characters, and {target.title} drops text past {cost.limit:,}"
        yield too_much([item for item in cost.items if item.is_listed], fact)
    if cut := [item for item in cost.items if item.is_cut]:
        fact = f"{target.title} cuts {len(cut)} of the descriptions at {target.listing.description_shown:,} characters"
        examples = ", ".join(f"'{item.name}'" for item in cut[:_NAMED_IN_A_WARNING])
        yield warning(cut, f"{fact}, such as that of {examples}", "put the words that should trigger each one first")
    if budget is not None and cost.total > budget:
        fact = f"{target.title} is sent {cost.total:,} characters on every turn, and the budget is {budget:,}"
        yield too_much(cost.items, fact)
