"""The first half of emitting: give every asset its form, name and path, so that the second half can link them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from harnessc_ir import Activation, Asset, Grade, Hook, Invocable, Kind, Location, Loss, Node, Pack, Rule, Skill
from harnessc_targets.emit.naming import free_name, slug
from harnessc_targets.emit.rules import RuleSplit, glob_list, split_rules, when_to_load
from harnessc_targets.spec.layout import Layout
from harnessc_targets.spec.outputs import Placement
from harnessc_targets.spec.target import Target


@dataclass(frozen=True)
class Plan:
    target: Target
    pack: Pack
    layout: Layout
    rules: RuleSplit
    placements: Mapping[tuple[Kind, str], Placement]
    destinations: Mapping[str, str]  # The source path of each asset's file and skill's folder to its output path.
    read_in_place: Sequence[Asset] = ()  # What is not in `pack` because the harness reads it from the source.
    hooks_in_place: Sequence[Hook] = ()  # Likewise.
    for_hook: Sequence[Placement] = ()  # The file of each rule in `rules.on_touch`.

    def placement(self, asset: Asset) -> Placement:
        return self.placements[asset.kind, asset.name]

    def called(self, placement: Placement) -> str:
        """The name by which the harness invokes it."""
        return (self.layout.prefix if placement.form in self.layout.prefixed else "") + placement.name

    def stays(self, asset: Asset) -> bool:
        """It is at its own path in its own harness, so its text means there what it meant in the source."""
        return self.layout.mirrors and asset.kind is not Kind.RULE

    def loss(self, node: Node, field: str, grade: Grade, message: str, at: Location | None = None) -> Loss:
        """A loss, located at the header key of that name where there is one."""
        location = at or (node.locate_key(field) if isinstance(node, Asset) else node.location)
        return Loss(self.target.name, location, node.kind, node.name, field, grade, message)

    @property
    def carried(self) -> str:
        """The folder that holds the pack's own scripts and whatever else its text points at."""
        layout = self.layout
        return "." if layout.in_place or layout.mirrors else f"{layout.support}/pack/{self.pack.name}"

    @property
    def has_context(self) -> bool:
        return bool(self.layout.context and (self.rules.in_context or self.rules.on_demand or self.rules.on_touch))

    def placed_at(self, source: str) -> str | None:
        """Where a file of the pack is in the output, if it is an asset or lies beside a skill."""
        head = source
        while head and head not in self.destinations:
            head = posixpath.dirname(head)
        return self.destinations[head] + source[len(head) :] if head else None

    def destination(self, source: str) -> str:
        return self.placed_at(source) or posixpath.normpath(f"{self.carried}/{source}")


def make_plan(target: Target, pack: Pack, layout: Layout, read_in_place: Sequence[Asset] = ()) -> Plan:
    rules = split_rules(target, pack, layout)
    for_hook = list(_for_hook(rules.on_touch, layout))
    placed = _Placer(target, pack, layout, read_in_place).place_all(rules)
    placements = {(p.kind, p.asset): p for p in (*for_hook, *placed)}
    # A command may be written inside the manifest, which does not move with it.
    destinations = {each.source: each.path for each in placements.values() if not each.source.endswith(".json")}
    for rule in (rule for rule in pack.rules if rule.is_instructions):
        destinations.pop(rule.location.path, None)  # A link means the whole file, and must not lead to itself.
    for skill in pack.skills:
        folder = posixpath.dirname(destinations[skill.location.path])
        at_root = ((file.path, posixpath.join(folder, file.path)) for file in skill.resources)
        own = {skill.folder: folder} if skill.folder else dict(at_root)
        destinations.update((source, path) for source, path in own.items() if source not in destinations)
    return Plan(target, pack, layout, rules, placements, destinations, read_in_place, for_hook=for_hook)


def _for_hook(rules: Sequence[Rule], layout: Layout) -> Iterable[Placement]:
    """Flat and in lower case, so that no harness takes one for a nested AGENTS.md."""
    taken = {"agents", "claude", "gemini", "qwen"}
    for rule in rules:
        taken.add(name := free_name(slug(rule.name.removesuffix(".md")), Kind.RULE, "", taken, ()))
        path = f"{layout.support}/rules/{name}.md"
        yield Placement(Kind.RULE, rule.name, rule.location.path, Kind.RULE, name, path, on_touch=True)


def full_description(target: Target, asset: Asset) -> str:
    """The description, with what the harness would otherwise never show about when to use the asset."""
    text = asset.description
    if isinstance(asset, Rule) and asset.waits_to_be_asked:
        text = text or f"The {asset.name} rule."
        text += f" It applies to {glob_list(asset.scope)}." if asset.scope else ""
    elif not isinstance(asset, Invocable):
        return text
    elif asset.when_to_use and "when_to_use" not in target.skill_keys:
        text += f" {asset.when_to_use}"
    return " ".join(text.split()) if target.lists_one_line else text


class _Placer:
    """Hands out names in a fixed order: skills, commands, agents, rules. So a clash always ends the same way."""

    def __init__(self, target: Target, pack: Pack, layout: Layout, read_in_place: Sequence[Asset]) -> None:
        self.target, self.pack, self.layout = target, pack, layout
        self.taken: defaultdict[Kind, set[str]] = defaultdict(set)
        if target.naming.skills_are_commands:
            self.taken[Kind.COMMAND] = self.taken[Kind.SKILL]
        for asset in (asset for asset in read_in_place if asset.kind is not Kind.RULE):
            self.taken[asset.kind].add(asset.name)

    def place_all(self, rules: RuleSplit) -> Iterable[Placement]:
        layout = self.layout
        yield from self.where_they_are() if layout.mirrors else ()
        for assets, folder in (
            ()
            if layout.mirrors
            else (
                (self.pack.skills, ""),
                (self.pack.commands, layout.commands),
                (self.pack.agents, layout.agents),
                (rules.native, layout.rules),
            )
        ):
            # A name that needs no change goes first, so that it never loses out to one that was adjusted to match it.
            for asset in sorted(assets, key=lambda asset: slug(asset.name) != asset.name):
                yield self.as_file(asset, folder) if folder else self.as_skill(asset)
        for rule in rules.in_context:
            yield Placement(
                Kind.RULE, rule.name, rule.location.path, Kind.RULE, rule.name, layout.context, in_context=True
            )
        for folder, group in rules.on_demand.items():
            yield from self.as_rule_skill(folder, group)
        for rule in rules.asked_for:
            name = self.claim_for_rules(f"rule {rule.name}")
            description = full_description(self.target, rule)
            yield self.skill_placement(rule, name, description, rule.activation is Activation.MANUAL)

    def where_they_are(self) -> Iterable[Placement]:
        paths = set[str]()
        for asset in (*self.pack.skills, *self.pack.commands, *self.pack.agents):
            path, name = asset.location.path, asset.called
            if asset.kind is Kind.SKILL:
                path = posixpath.join(posixpath.dirname(path), "SKILL.md")
            elif name in self.taken[asset.kind] and not self.pack.is_declared:  # The command would hide a skill.
                yield self.as_file(asset, self.layout.commands if asset.kind is Kind.COMMAND else self.layout.agents)
                continue
            elif path in paths or path.endswith(".json"):  # A manifest's command that has no file of its own.
                path = f"{self.layout.support}/commands/{self.claim(slug(name), asset.kind, asset.kind)}.md"
            paths.add(path)
            self.taken[asset.kind].add(name)
            description = asset.description if asset.states_description else ""
            explicit = isinstance(asset, Invocable) and asset.explicit_only
            yield Placement(asset.kind, asset.name, asset.location.path, asset.kind, name, path, description, explicit)

    def claim(self, wanted: str, kind: Kind, form: Kind) -> str:
        reserved = () if self.layout.namespaced else self.target.naming.reserved.get(form, frozenset())
        reserved = self.layout.reserved_skills if self.layout.shares_skills and kind is Kind.SKILL else reserved
        name = free_name(wanted, kind, self.pack.name, self.taken[form], reserved, self.target.naming.longest.get(form))
        self.taken[form].add(name)
        return name

    def as_file(self, asset: Asset, folder: str) -> Placement:
        naming = self.target.naming
        nests = asset.kind is Kind.COMMAND and naming.command_separator
        wanted = "/".join(map(slug, asset.name.split("/"))) if nests else slug(asset.name)
        wanted += "-command" if nests and posixpath.basename(wanted) == naming.hides_its_folder else ""
        stem = self.claim(wanted, asset.kind, asset.kind)
        path = f"{folder}/{stem}{naming.suffixes.get(asset.kind, '.md')}"
        name = stem.replace("/", naming.command_separator)
        explicit = isinstance(asset, Invocable) and asset.explicit_only
        description = full_description(self.target, asset)
        return Placement(asset.kind, asset.name, asset.location.path, asset.kind, name, path, description, explicit)

    def as_skill(self, asset: Asset) -> Placement:
        name = self.claim(slug(asset.name), asset.kind, Kind.SKILL)
        explicit = asset.explicit_only if isinstance(asset, Skill) else asset.kind is Kind.COMMAND
        return self.skill_placement(asset, name, full_description(self.target, asset), explicit)

    def claim_for_rules(self, wanted: str) -> str:
        # Where the harness adds no prefix, two packs that both have `common/` would otherwise collide.
        owner = "" if self.layout.prefix and Kind.SKILL in self.layout.prefixed else self.pack.name
        return self.claim(slug(f"{owner} {wanted}"), Kind.RULE, Kind.SKILL)

    def as_rule_skill(self, folder: str, rules: Sequence[Rule]) -> Iterable[Placement]:
        name = self.claim_for_rules(f"rules {folder}")
        description = f"The {folder} rules. Use {when_to_load(rules)}."
        return [self.skill_placement(rule, name, description, explicit=False) for rule in rules]

    def skill_placement(self, asset: Asset, name: str, description: str, explicit: bool) -> Placement:
        limit = self.target.description_limit
        if limit and len(description.encode("utf-16-le")) > 2 * limit:  # The harnesses count in UTF-16 units.
            description = description.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
        is_private = self.layout.shares_skills and asset.kind in (Kind.COMMAND, Kind.AGENT)
        is_private |= any(path.startswith(self.layout.unshared) for path in (asset.location.path, *asset.copies))
        path = f"{(is_private and self.layout.own_skills) or self.layout.skills}/{name}/SKILL.md"
        return Placement(asset.kind, asset.name, asset.location.path, Kind.SKILL, name, path, description, explicit)
