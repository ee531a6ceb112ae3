"""Names, tools, links and references of agents, skills, commands and rules."""

import posixpath
import re
from collections import defaultdict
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
_MOST_CANDIDATES = 30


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
    counts. Markdown beside a skill is checked too; links in code are not.
    """
    parts = (part for asset in subject.pack.assets for part in asset.body)
    dead = {part.location: part.text for part in parts if part.kind is PartKind.LINK and not part.value}
    for skill in subject.pack.skills:
        for file in skill.resources:
            path = skill.source_of(file.path)
            try:
                beside = list(links_beside_skill(subject.source.tree, path, file.content))
            except PackError:  # The file is only passed on, so it is no reason to refuse the pack.
                yield Defect(Location(path), "the Markdown is too intricate to check its links", "split the file")
            else:
                dead |= {link.location: link.written for link in beside if not link.exists}
    for location, written in dead.items():
        yield Defect(location, f"the link to {quoted(written)} leads to no file of the pack", "correct or remove it")


def missing_reference(subject: Subject) -> Iterator[Defect]:
    """An asset names an agent or skill that the pack does not have.

    A reference is a header's `agent:` or `skills:`, a `subagent_type`, or a name in backticks before the word "agent"
    or "skill". Claude Code's built-ins are known. Write another plugin's asset as `plugin:name`.
    """
    pack = subject.pack
    known = {(asset.kind, name.lower()) for asset in pack.assets for name in (asset.name, asset.get("name", ""))}
    known |= {(Kind.SKILL, command.name.lower().replace("/", ":")) for command in pack.commands}
    alike = defaultdict(list)  # Comparing every miss with every name would take quadratic time.
    for asset in pack.assets:
        alike[asset.kind, asset.name[:2].lower()].append(asset.name)
    for reference in dict.fromkeys(reference for asset in pack.assets for reference in asset.references):
        kind, name = reference.kind, own_name(pack, reference)
        if name and (kind, name.lower()) not in known and not is_built_in(kind, name):
            hint = did_you_mean(name, alike[kind, name[:2].lower()][:_MOST_CANDIDATES], cutoff=0.85)
            message = f"the pack has no {kind} {quoted(name)}"
            yield Defect(reference.location, message, hint or "add it, or write another plugin's as plugin:name")


def own_name(pack: Pack, reference: Reference) -> str:
    """The name without this pack's prefix; empty if it has another plugin's."""
    plugin, _, name = reference.name.rpartition(":")
    return name if plugin.rstrip(":").lower() in ("", pack.name) else ""


def is_built_in(kind: Kind, name: str) -> bool:
    return name.lower() in _BUILT_IN[kind]


def skill_format(subject: Subject) -> Iterator[Defect]:
    """A skill's header departs from the Agent Skills format.

    The name is that of the folder, in at most 64 lower-case letters, digits and single hyphens. `description` has at
    most 1,024 characters and `compatibility` 500, and `metadata` maps keys to plain values. Bundles are made to fit
    their harness, but a tool that reads the source may skip the skill. Extra keys are losses, not defects.
    """
    for skill in subject.pack.skills:
        yield from format_faults(skill)
        nested = [key for key, value in skill.get("metadata", {}).items() if isinstance(value, dict | list)]
        if nested:
            message = f"{quoted(str(nested[0]))} under 'metadata' is not a plain value"
            yield Defect(skill.locate_key("metadata"), message, "give each key one string")


def format_faults(skill: Skill) -> Iterator[Defect]:
    if not is_skill_name(skill.name):
        yield Defect(skill.locate_key("name"), f"{quoted(skill.name)} is not a valid name for a skill", NAME_RULE)
    elif (written := skill.get("name", skill.name)) != skill.name:
        message = f"the name {quoted(written)} is not that of the folder, {quoted(skill.name)}"
        yield Defect(skill.locate_key("name"), message, "make the two equal")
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
