"""The curation manifest against the pack."""

from collections.abc import Iterator

from harnessc.checks.assets import NAME_RULE, is_skill_name
from harnessc.checks.check import Defect, quoted
from harnessc.checks.gate.package import Package
from harnessc.diagnostics.errors import did_you_mean
from harnessc_ir import Location

_MOST_SUGGESTIONS = 20


def unclassified_asset(package: Package) -> Iterator[Defect]:
    """A skill or command is in neither list of the curation manifest.

    Nothing enters or misses the package by default. Add it to `include`, or to `exclude` with the reason.
    """
    pack, curation = package.source.pack, package.curation
    for key, assets, listed, suffix in (
        ("skills", pack.skills, {*curation.skills, *curation.excluded_skills}, ""),
        ("commands", pack.commands, {*curation.commands, *curation.excluded_commands}, ".md"),
    ):
        for asset in assets:
            if asset.name not in listed:
                message = f"{asset.kind} {quoted(asset.name)} is neither included nor excluded"
                entry, path = quoted(asset.name + suffix), curation.location.path
                yield Defect(asset.location, message, f"add {entry} to {key}.include or {key}.exclude in {path}")


def curation_mismatch(package: Package) -> Iterator[Defect]:
    """The curation manifest lists a name that the pack does not have, or both includes and excludes one.

    The package and its CURATION.md would not be what the manifest says. Usually the asset was renamed or removed.
    """
    pack, suggested = package.source.pack, 0
    for kind, assets in (("skill", pack.skills), ("command", pack.commands)):
        names = {asset.name for asset in assets}
        include, exclude, rename = (dict(_listed(package, kind, key)) for key in ("include", "exclude", "rename"))
        for name, location in (*include.items(), *exclude.items(), *rename.items()):
            if name not in names:
                hint = did_you_mean(name, names) if (suggested := suggested + 1) <= _MOST_SUGGESTIONS else ""
                yield Defect(location, f"the pack has no {kind} {quoted(name)}", hint or "remove the entry")
        for name, location in exclude.items():
            if name in include:
                yield Defect(location, f"{kind} {quoted(name)} is both included and excluded", "keep one entry")


def _listed(package: Package, kind: str, key: str) -> Iterator[tuple[str, Location]]:
    written = package.manifest.data.get(f"{kind}s", {}).get(key, ())
    for index, name in enumerate(written):
        location = package.manifest.locate(f"{kind}s", key, index if isinstance(written, list) else name)
        yield name.removesuffix(".md") if kind == "command" else name, location


def curated_name(package: Package) -> Iterator[Defect]:
    """A `rename` in the curation manifest gives a name that is invalid, or that another included skill has.

    Pi keeps only one skill of a name, and the manifest's names must be the ones that ship.
    """
    renamed = package.curation.renamed_skills
    included = dict.fromkeys(package.curation.skills)
    owners = {name.lower(): name for name in included if name not in renamed}
    for old, new in renamed.items():
        location = package.manifest.locate("skills", "rename", old)
        if not is_skill_name(new):
            yield Defect(location, f"{quoted(new)} is not a valid name for a skill", NAME_RULE)
        elif old in included and (owner := owners.setdefault(new, old)) != old:
            message = f"the skills {quoted(owner)} and {quoted(old)} would both be called {quoted(new)}"
            yield Defect(location, message, "choose another name")
