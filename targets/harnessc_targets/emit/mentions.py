"""The names by which a pack's text calls its own assets, as the harness calls them in this layout."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from harnessc_ir import (
    Agent,
    Asset,
    Field,
    Grade,
    Kind,
    Loss,
    Mention,
    Pack,
    Part,
    PartKind,
    Resource,
    Skill,
    ToolGrant,
)
from harnessc_ir.nodes.assets import ATTRIBUTES
from harnessc_ir.nodes.body import BUILT_IN_AGENTS, NAMES, named
from harnessc_targets.emit.plan import Plan, make_plan
from harnessc_targets.emit.tool_notes import is_shared, note
from harnessc_targets.spec.outputs import Placement

_STARTED_BY = {"Agent": (Kind.AGENT,), "Task": (Kind.AGENT,), "Skill": (Kind.SKILL, Kind.COMMAND)}


def respelt(plan: Plan, whole: Pack) -> tuple[Plan, list[Loss]]:
    """`whole` is the pack before any selection. The plan is made anew, since its limits apply to the new text."""
    speller = _Speller(plan, whole)
    pack = plan.pack.map_assets(speller.asset)
    if any(new is not old for new, old in zip(pack.assets, plan.pack.assets, strict=True)):
        plan = replace(
            make_plan(plan.target, pack, plan.layout, plan.read_in_place), hooks_in_place=plan.hooks_in_place
        )
    return plan, speller.losses


class _Spelling(NamedTuple):
    text: str
    fault: str = ""  # Why it does not do all that it did in the source.
    grade: Grade = Grade.APPROXIMATED


class _Speller:
    def __init__(self, plan: Plan, whole: Pack) -> None:
        self.plan, self.losses = plan, list[Loss]()
        self.sources = {(asset.kind, asset.name): asset for asset in whole.assets}
        # By path, since a curated bundle gives a skill another name.
        self.placed = {(placement.kind, placement.source): placement for placement in plan.placements.values()}
        self.in_place = {asset.location.path for asset in plan.read_in_place}

    def asset(self, asset: Asset) -> Asset:
        changes = self._header(asset)
        if any(part.kind in NAMES for part in asset.body):
            changes["body"] = (*self._note(asset), *(self._part(asset, part) for part in asset.body))
        if isinstance(asset, Skill) and any(file.mentions for file in asset.resources):
            changes["resources"] = tuple(self._file(asset, file) for file in asset.resources)
        for name in ("tools", "disallowed_tools") if isinstance(asset, Agent) else ():
            if grants := changes.get(name, getattr(asset, name)):
                changes[name] = tuple(map(self._without_wildcards, grants))
        changes = {name: value for name, value in changes.items() if value != getattr(asset, name)}
        return replace(asset, **changes) if changes else asset

    def _without_wildcards(self, grant: ToolGrant) -> ToolGrant:
        """Where names lack the plugin's, nothing tells its assets from others, so `Skill(kit:*)` lists them."""
        kinds, own = _STARTED_BY.get(grant.tool, ()), f"{self.plan.pack.plugin_name}:"
        if not kinds or own not in grant.scope or "*" not in grant.scope:
            return grant
        placed = {
            own + source.called: placement.name
            for (kind, _), source in self.sources.items()
            if kind in kinds and (placement := self.placed.get((kind, source.location.path)))
        }
        items = []
        for item in map(str.strip, grant.scope.split(",")):
            is_pattern = item.startswith(own) and "*" in item
            items += [name for called, name in placed.items() if is_pattern and fnmatchcase(called, item)] or [item]
        return replace(grant, scope=", ".join(items))

    def _placement(self, mention: Mention | Part) -> Placement | None:
        source = self.sources.get(named(mention))  # type: ignore[arg-type]
        return self.placed.get((source.kind, source.location.path)) if source else None

    def _spell(self, asset: Asset, mention: Mention | Part) -> str:
        text, fault, grade = self._spelling(asset, mention)
        if fault:
            self.losses.append(self.plan.loss(asset, "mention", grade, fault, mention.location))
        return text

    def _spelling(self, asset: Asset, mention: Mention | Part) -> _Spelling:
        plan, key = self.plan, named(mention)
        if key is None or key not in self.sources:
            return self._built_in(asset, mention.text) if self._is_built_in(mention) else _Spelling(mention.text)
        source, placement = self.sources[key], self._placement(mention)
        slash = "/" if mention.text.startswith("/") else ""
        if source.location.path in self.in_place:
            return _Spelling(mention.text)
        if not placement:
            fault = f"it names the {source.kind} '{source.name}', which {plan.target.title} is not given"
            return _Spelling(mention.text, fault, Grade.DROPPED)
        if plan.stays(asset) and not mention.text.endswith(f":{source.called}"):  # Only the plugin's name can differ.
            return _Spelling(mention.text)
        own = self._typed(placement) if slash else plan.called(placement)
        # Those who share a folder agree on the names of skills, and on no others.
        common = slash + (placement.name if source.kind is Kind.SKILL else source.name.replace("/", "-"))
        if own != common and is_shared(plan, asset):
            return _Spelling(common, f"other harnesses read this text too, so it says '{common}' and not '{own}'")
        return _Spelling(own, "" if slash else self._changed_form(source, placement))

    def _typed(self, placement: Placement) -> str:
        layout = self.plan.layout
        name = layout.prefix + placement.name if layout.namespaced else self.plan.called(placement)
        return (self.plan.target.wording.typed_skill if placement.form is Kind.SKILL else "/") + name

    def _changed_form(self, source: Asset, placement: Placement) -> str:
        target = self.plan.target
        if source.kind is Kind.AGENT and placement.form is not Kind.AGENT:
            return f"it names the agent '{source.name}', which is a skill in {target.title}"
        waits_for_a_person = placement.explicit or "explicit_only" in target.files[placement.form].implied
        if source.kind is Kind.COMMAND and waits_for_a_person and not getattr(source, "explicit_only", False):
            return f"it names the command '{source.name}', which is left for a person to start in {target.title}"
        return ""

    def _is_built_in(self, mention: Mention | Part) -> bool:
        key = named(mention)
        return mention.text in BUILT_IN_AGENTS and key == (Kind.AGENT, mention.text) and key not in self.sources

    def _built_in(self, asset: Asset, written: str) -> _Spelling:
        """One that the harness lacks stays as written, and the asset's note says what to do."""
        target = self.plan.target
        name = written if is_shared(self.plan, asset) else target.wording.agents.get(written, written)
        if name != written == "Plan":
            return _Spelling(name, f"{target.title} has no subagent that plans, so '{name}' stands for 'Plan'")
        return _Spelling(name)

    def _part(self, asset: Asset, part: Part) -> Part:
        text = self._spell(asset, part) if part.kind is PartKind.MENTION else part.text
        return part if text == part.text else replace(part, text=text)

    def _note(self, asset: Asset) -> list[Part]:
        mentions = [part for part in asset.body if part.kind is PartKind.MENTION]
        placed = (placement for part in mentions if (placement := self._placement(part)))
        lowered = [self.plan.called(each) for each in placed if (each.kind, each.form) == (Kind.AGENT, Kind.SKILL)]
        parts, losses = note(self.plan, asset, list(filter(self._is_built_in, mentions)), lowered)
        self.losses += losses
        return parts

    def _text(self, asset: Asset, text: str, mentions: Iterable[Mention]) -> str:
        pieces, done = [], 0
        for mention in mentions:
            pieces += [text[done : mention.start], self._spell(asset, mention)]
            done = mention.start + len(mention.text)
        return "".join([*pieces, text[done:]])

    def _file(self, skill: Skill, file: Resource) -> Resource:
        if not file.mentions:
            return file
        text = self._text(skill, file.content.decode(errors="surrogateescape"), file.mentions)
        content = text.encode(errors="surrogateescape")
        return file if content == file.content else replace(file, content=content, mentions=())

    def _header(self, asset: Asset) -> dict[str, Any]:
        """The new header, with the attributes that repeat it."""
        if not any(field.mentions for field in asset.header):
            return {}
        changes, header = dict[str, Any](), []
        for field in asset.header:
            old = field.value if isinstance(field.value, list) else [field.value]
            new = list(old)
            for item, mentions in _by_item(field).items():
                new[item] = self._text(asset, old[item], mentions)
            value = new if isinstance(field.value, list) else new[0]
            header.append(field if new == old else replace(field, value=value, mentions=()))
            if field.mentions and hasattr(asset, attribute := ATTRIBUTES.get(field.key, "")):
                changes[attribute] = self._attribute(field, getattr(asset, attribute), old, new)
        return changes | ({} if tuple(header) == asset.header else {"header": tuple(header), "written_header": None})

    def _attribute(self, field: Field, value: Any, old: Sequence[str], new: Sequence[str]) -> Any:
        names = dict(zip(old, new, strict=True))
        # These two are looked up among the placements later, so they get the name that the pack has for the asset.
        if kind := {"agent": Kind.AGENT, "skills": Kind.SKILL}.get(field.key):
            names |= {each.text: each.text for each in field.mentions if self._is_built_in(each)}
            placed = ((each.text, self._placement(each)) for each in field.mentions)
            names |= {text: placement.asset for text, placement in placed if placement and placement.kind is kind}

        def changed(item: str | ToolGrant) -> str | ToolGrant:
            if isinstance(item, str):
                return names.get(item, item)
            return replace(item, scope=names[str(item)].partition("(")[2][:-1]) if str(item) in names else item

        return tuple(map(changed, value)) if isinstance(value, tuple) else value and changed(value)


def _by_item(field: Field) -> dict[int, list[Mention]]:
    items: dict[int, list[Mention]] = {}
    for mention in field.mentions:
        items.setdefault(mention.item, []).append(mention)
    return items
