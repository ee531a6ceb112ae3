"""A pack as one target sees it: `targets:` keys and `only` blocks applied, and a curated bundle's cut."""

from collections.abc import Collection
from dataclasses import replace

from harnessc.read.claude.fields import attributes
from harnessc.select.closure import AssetT
from harnessc_ir import TIERS, Curation, Pack, Skill
from harnessc_targets.spec.target import Target

# Written for one target, these still go through its translation. Any other key is passed on as it is.
_TRANSLATED = frozenset(["tools", "disallowedTools", "allowed-tools", "argument-hint", "disable-model-invocation"])


def specialise(pack: Pack, target: Target) -> Pack:
    names = {target.name, target.harness}

    def seen(assets: tuple[AssetT, ...]) -> tuple[AssetT, ...]:
        wanted = (a for a in assets if names.isdisjoint(a.skip) and (not a.only or not names.isdisjoint(a.only)))
        return tuple(_for_target(asset, names) for asset in wanted)

    pack = replace(
        pack, agents=seen(pack.agents), skills=seen(pack.skills), commands=seen(pack.commands), rules=seen(pack.rules)
    )
    return _curated(pack, pack.curation) if target.curated and pack.curation else pack


def _for_target(asset: AssetT, names: Collection[str]) -> AssetT:
    if any(part.only for part in asset.body):
        body = tuple(part for part in asset.body if not part.only or any(name in names for name in part.only))
        asset = replace(asset, body=body)
    if not any(field.target for field in asset.header):
        return asset
    by_key = {field.key: field for field in asset.header if not field.target or field.target in names}
    header = tuple(
        replace(field, target="") if key in _TRANSLATED or (key == "model" and field.value in TIERS) else field
        for key, field in by_key.items()
    )
    return replace(asset, header=header, **attributes(asset.kind, header))


def _curated(pack: Pack, curation: Curation) -> Pack:
    # Emitters count on unique names. The gate refuses renames that clash, so they need not be carried out.
    clash = len({curation.renamed_skills.get(name, name) for name in curation.skills}) < len(set(curation.skills))

    def renamed(skill: Skill) -> Skill:
        name = None if clash else curation.renamed_skills.get(skill.name)
        header = tuple(field for field in skill.header if field.key != "name")
        return replace(skill, name=name, declared_name=None, header=header) if name else skill

    skills, commands = set(curation.skills), set(curation.commands)
    return replace(
        pack,
        skills=tuple(renamed(skill) for skill in pack.skills if skill.name in skills),
        commands=tuple(command for command in pack.commands if command.name in commands),
        agents=(),
        rules=(),
        hooks=(),
        hook_rules=(),
        mcp_servers=(),
        permissions=(),
        settings=(),
    )
