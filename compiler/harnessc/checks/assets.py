"""Names, tools, links and references of agents, skills, commands and rules."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from harnessc.checks.check import Defect, Subject, quoted
from harnessc.diagnostics.errors import PackError, did_you_mean
from harnessc.read.beside import links_beside_skill
from harnessc_ir import Agent, Asset, Invocable, Kind, Location, Node, Pack, PartKind, Reference, Skill
from harnessc_ir.tools import KNOWN_TOOLS

_BUILT_IN = {
    Kind.AGENT: "general-purpose explore plan bash fork statusline-setup claude-code-guide".split(),
    Kind.SKILL: "batch claude-api code-review debug init loop review schedule security-review simplify".split(),
}
_SKILL_NAME = re.compile(r"[a-z0-9]++(?:-[a-z0-9]++)*+")
NAME_RULE = "a name is at most 64 lower-case letters, digits and single hyphens"
_LONGEST = {"description": 1024, "compatibility": 500}
# A template's links lead from wherever its copy will lie.
_TEMPLATE = r"(?i)(?:^|[/_.-])(?:templates?|examples?|samples?|fixtures?)[/_.-]"
_HOST = r"[\w.-]{1,200}\.(?:com|org|net|io|dev|ai)(?:/|$)"
_STAND_IN_LINK = r"[{<*]|\.\.\.|\u2026|NNN|XXX|YYYY|(?:^|/)path/to/"


def duplicate_name(subject: Subject) -> Iterator[Defect]:
    """Two hooks have the same id.

    The switch for one would turn off the other too. Letter case does not tell ids apart, since `ECC_DISABLED_HOOKS`
    ignores it.
    """
    first: dict[str, Node] = {}
    for hook in subject.pack.hooks:
        other = first.setdefault(hook.name.casefold(), hook)
        if other is not hook:
            how = "" if other.name == hook.name else ", apart from letter case"
            where = f"{other.location.path}:{other.location.line}"
            yield Defect(hook.location, f"hook {quoted(hook.name)} has the name of {where}{how}", "rename one of them")


def unknown_tool(subject: Subject) -> Iterator[Defect]:
    """A tool list names a tool that does not exist.

    Harnesses skip an unknown name without a word, so the tool is neither granted nor withheld. Lists use Claude Code's
    names for every target, and `mcp__SERVER__TOOL` for a server's tools.
    """
    for asset in subject.pack.assets:
        for tool, location in _listed_tools(asset):
            if tool not in KNOWN_TOOLS and tool != "*" and not tool.startswith("mcp__"):
                message = f"{asset.kind} {quoted(asset.name)} lists the unknown tool {quoted(tool)}"
                yield Defect(location, message, tool_hint(tool))


def _listed_tools(asset: Asset) -> Iterator[tuple[str, Location]]:
    if isinstance(asset, Agent):
        yield from ((grant.tool, grant.location) for grant in (*(asset.tools or ()), *asset.disallowed_tools))
    elif isinstance(asset, Invocable):
        yield from ((grant.tool, grant.location) for grant in asset.allowed_tools)
        if withheld := asset.field("disallowed-tools"):
            yield from ((written.partition("(")[0], withheld.location) for written in withheld.value)


@cache
def tool_hint(tool: str) -> str:
    return did_you_mean(tool, KNOWN_TOOLS) or "use Claude Code's name for it, or mcp__SERVER__TOOL"


def dead_link(subject: Subject) -> Iterator[Defect]:
    """A relative Markdown link leads to no file of the pack.

    The model is sent to read something that is not there. A link starts at the folder of its own file, and letter case
    counts. Markdown beside a skill is checked too, unless its path calls it a template or an example. Links in code,
    and stand-ins such as `path/to/file.md`, are not.
    """
    dead: dict[Location, tuple[str, Asset]] = {}
    for asset in (asset for asset in subject.pack.assets if asset.location.path not in subject.instruction_files):
        links = (part for part in asset.body if part.kind is PartKind.LINK)
        dead |= {link.location: (link.text, asset) for link in links if not link.value}
    for skill in subject.pack.skills:
        for file in skill.resources:
            path = skill.source_of(file.path)
            try:
                missing = [
                    link for link in links_beside_skill(subject.source.tree, path, file.content) if not link.exists
                ]
            except PackError:  # The file is only passed on, so it is no reason to refuse the pack.
                yield Defect(Location(path), "the Markdown is too intricate to check its links", "split the file")
                continue
            if missing and not re.search(_TEMPLATE, file.path):
                dead |= {link.location: (link.written, skill) for link in missing}
    namesakes = _files_by_name(subject.pack) if dead else {}
    for location, (written, asset) in dead.items():
        if not re.search(_STAND_IN_LINK, written):
            meant = namesakes.get((asset.location.path, posixpath.basename(written.partition("#")[0]).lower()))
            way = meant and posixpath.relpath(f"/{meant}", f"/{posixpath.dirname(location.path)}")
            way = f"https://{written}" if re.match(_HOST, written) else way
            hint = f"did you mean {quoted(way)}?" if way else "add the file, link to its URL, or remove the link"
            yield Defect(location, f"the link to {quoted(written)} leads to no file of the pack", hint)


def _files_by_name(pack: Pack) -> dict[tuple[str, str], str]:
    """The path of each file beside a skill, by the skill's own file and the name in lower case."""
    paths = ((skill.location.path, skill.source_of(file.path)) for skill in pack.skills for file in skill.resources)
    return {(owner, posixpath.basename(path).lower()): path for owner, path in paths}


def own_name(pack: Pack, reference: Reference) -> str:
    """The name without this pack's prefix; empty if it has another plugin's."""
    plugin, _, name = reference.name.rpartition(":")
    return name if plugin.rstrip(":").lower() in ("", pack.name) else ""


def is_built_in(kind: Kind, name: str) -> bool:
    return name.lower() in _BUILT_IN[kind]


def skill_format(subject: Subject) -> Iterator[Defect]:
    """A skill's header departs from the Agent Skills format.

    The name is that of the folder, in at most 64 lower-case letters, digits and single hyphens. `description` has at
    most 1,024 characters and `compatibility` 500. Bundles are made to fit their harness, but a tool that reads the
    source may skip the skill. Extra keys are losses, not defects.
    """
    for skill in subject.pack.skills:
        yield from format_faults(skill)


def format_faults(skill: Skill) -> Iterator[Defect]:
    if not is_skill_name(skill.name):
        yield Defect(
            skill.locate_key("name"),
            f"{quoted(skill.name)} is not a valid name for a skill",
            f"rename its folder: {NAME_RULE}",
        )
    elif (written := skill.get("name", skill.name)) != skill.name:
        message = f"the name {quoted(written)} is not that of the folder, {quoted(skill.name)}"
        yield Defect(skill.locate_key("name"), message, f"write `name: {skill.name}`, or rename the folder")
    for key, limit in _LONGEST.items():
        if (length := len(skill.get(key, ""))) > limit:
            message = f"'{key}' has {length:,} characters, and the limit is {limit:,}"
            yield Defect(skill.locate_key(key), message, "move the detail into the body")


def is_skill_name(name: str) -> bool:
    return len(name) <= 64 and bool(_SKILL_NAME.fullmatch(name))


def nested_skill(subject: Subject) -> Iterator[Defect]:
    """A skill's folder holds another `SKILL.md` further down.

    Here it is only a file beside the skill. Harnesses that search folders to any depth load it as a skill of its own,
    with a header that nothing has checked.
    """
    for skill in subject.pack.skills:
        for location in inner_skill_files(skill):
            message = f"this file lies inside the skill {quoted(skill.name)}, and some harnesses load it as another"
            yield Defect(location, message, "rename it, or move its folder beside the other skills")


def inner_skill_files(skill: Skill) -> list[Location]:
    paths = (skill.source_of(file.path) for file in skill.resources)
    return [Location(path) for path in paths if posixpath.basename(path).upper() == "SKILL.MD"]
