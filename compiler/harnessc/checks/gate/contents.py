"""The skills and prompts of the package: each is well formed, and needs nothing from outside."""

import posixpath
from collections.abc import Iterable, Iterator

from harnessc.checks.assets import format_faults, inner_skill_files, is_built_in, own_name
from harnessc.checks.check import Defect, quoted
from harnessc.checks.gate.package import Package
from harnessc.diagnostics import codes
from harnessc.read.beside import links_beside_skill
from harnessc.read.tree import inside
from harnessc_ir import Kind, Location, Part, PartKind, Reference, with_inner
from harnessc_ir.nodes.body import named

BUDGET = 42_000
_HEADER_FAULTS = (codes.REPAIRED_HEADER.code, codes.DUPLICATE_KEY.code, codes.CUT_BY_COMMENT.code)
_KEEP_INSIDE = "move the file beside the skill, include the skill that has it, or remove the link"


def curated_header(package: Package) -> Iterator[Defect]:
    """The header of an included skill is not valid as it stands, or its folder holds a second `SKILL.md`.

    It must be valid YAML with no repeated key. It needs a `name` that equals the folder's, in lower-case letters,
    digits and hyphens, and a `description` of at most 1,024 characters. Nothing is repaired for this package.
    """
    paths = {skill.location.path for skill in package.skills}
    for found in package.source.tree.diagnostics:
        if found.code in _HEADER_FAULTS and found.location.path in paths:
            yield Defect(found.location, f"an included skill needs a clean header: {found.message}", found.help)
    for skill in package.skills:
        yield from format_faults(skill)
        for key in ("name", "description"):
            if not skill.get(key):
                yield Defect(skill.location, f"skill {quoted(skill.name)} has no '{key}'", f"add `{key}:`")
        for location in inner_skill_files(skill):
            message = f"this SKILL.md lies inside the skill {quoted(skill.name)}, and the manifest cannot list it"
            yield Defect(location, message, "rename or move it")


def curated_budget(package: Package) -> Iterator[Defect]:
    """The descriptions of the included skills total more than 42,000 characters.

    Pi sends them all on every turn. Every line of a description counts, and so does `when_to_use`.
    """
    sizes = {
        skill.name: len((package.by_source[skill.location.path].data or {}).get("description", skill.description))
        for skill in package.skills
    }
    if (total := sum(sizes.values())) > BUDGET:
        longest = ", ".join(f"{name} ({sizes[name]:,})" for name in sorted(sizes, key=lambda n: -sizes[n])[:3])
        message = f"the skills' descriptions total {total:,} characters, and the budget is {BUDGET:,}"
        hint = f"exclude skills, or shorten the longest: {longest}"
        yield Defect(package.manifest.locate("skills", "include"), message, hint)


def curated_symlink(package: Package) -> Iterator[Defect]:
    """An included skill or command is a symlink, lies behind one, or has one in its folder.

    What ships would come from a place that the manifest does not name, such as an excluded skill.
    """
    shipped = _with_folders(package.by_source)
    folders = {skill.folder for skill in package.skills}
    for link in sorted(package.source.tree.symlinks):
        if link in shipped or not folders.isdisjoint(_with_folders([link])):
            yield Defect(Location(link), "this symlink is part of the package", "replace it with a copy")


def curated_link(package: Package) -> Iterator[Defect]:
    """A link, `@file` or `${CLAUDE_PLUGIN_ROOT}` path in the package leads nowhere, or to a file that is not in it.

    The package holds the included skills and commands and nothing else. Markdown beside a skill keeps its links, so
    they must also survive a `rename`.
    """
    beside = [skill.source_of(file.path) for skill in package.skills for file in skill.resources]
    own = _with_folders([*package.assets, *beside])
    for path, asset in package.assets.items():
        for part in filter(package.ships, with_inner(asset.body)):
            is_path = part.kind in (PartKind.LINK, PartKind.FILE) or (part.kind is PartKind.PACK_ROOT and part.value)
            if is_path and part.value not in own and not package.is_exempt_at(package.by_source[path], part.location):
                yield _bad_link(part.location, part.text, bool(part.value))
    outputs = _with_folders(package.files)
    for file in filter(None, map(package.by_source.get, beside)):
        for location, written, linked, exists in links_beside_skill(package.source.tree, file.source, file.content):
            destination = inside(posixpath.dirname(file.path), linked)
            if not (exists and destination in outputs) and not package.is_exempt_at(file, location):
                yield _bad_link(location, written, exists)


def _bad_link(location: Location, written: str, exists: bool) -> Defect:
    fault = "leads out of the package" if exists else "leads to no file"
    return Defect(location, f"{quoted(written)} {fault}", _KEEP_INSIDE if exists else "correct or remove the link")


def curated_reference(package: Package) -> Iterator[Defect]:
    """An included skill or command names an agent, or a skill or command that is not in the package.

    The model would be told to use something that Pi does not have. Include the skill, or put the sentence in a
    `harnessc:only` block for the other targets.
    """
    pack = package.source.pack
    in_pack = {(asset.kind, asset.name): asset.location.path for asset in pack.assets}
    new_names = {(Kind.SKILL, name) for name in package.curation.renamed_skills.values()}
    for path, asset in package.assets.items():
        for mention in asset.mentions:
            key = named(mention)
            if not key or (isinstance(mention, Part) and not package.ships(mention)):
                continue
            kind, name = key
            if key in in_pack:
                is_missing = in_pack[key] not in package.assets
            else:
                name = own_name(pack, Reference(kind, name, mention.location))
                is_missing = bool(name) and not is_built_in(kind, name) and (kind, name) not in new_names
            file = package.by_source.get(mention.location.path, package.by_source[path])
            if is_missing and not package.is_exempt_at(file, mention.location):
                message = f"the package has no {kind} {quoted(name)}"
                yield Defect(mention.location, message, "reword it, or exclude this too")


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
