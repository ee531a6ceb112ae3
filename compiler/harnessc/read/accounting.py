"""What lies where a harness looks, or nearly there, and is not in the IR.

The reader says what it took, and this module reports the rest. So a form that the reader does not know is never lost
in silence. Keys are accounted for where they are read.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import FOLDERS, SKILL_FILE, is_markdown, is_visible, skill_file
from harnessc.read.claude.manifest import PLUGIN_MANIFEST
from harnessc.read.tree import IGNORED, Tree
from harnessc.write.paths import folders_of, parents
from harnessc_ir import Diagnostic, Kind, Location, Pack

_LOOKS_LIKE_AN_ASSET = re.compile(r"\.(?:md[cx]?|markdown)(?:\.\w+)?$|\.toml$", re.IGNORECASE)
_FOR_THE_AUTHORS = ("readme", "agents", "claude", "changelog", "contributing", "license")
_ANOTHERS_MANIFEST = re.compile(r"\.(?!claude)\w+-plugin", re.IGNORECASE)
_WORD = re.compile(rb"[\w.@+-]*[\w+-]")
_PERSONAL = (".claude/settings.local.json", "CLAUDE.local.md")
_OBEYED = (".claude", ".claude/settings.json", ".mcp.json", "CLAUDE.md", ".claude/CLAUDE.md")

# By the right path, the others that people give it. Letter case is ignored.
_MEANT_AS_FOLDER = {
    "agents": ("agent", "subagents", "sub-agents"),
    "skills": ("skill",),
    "commands": ("command", "slash-commands"),
    "rules": ("rule",),
}
_MEANT_IN_A_PLUGIN = {
    **{right: (*others, f".claude-plugin/{right}") for right, others in _MEANT_AS_FOLDER.items()},
    "hooks/hooks.json": (
        *("hooks.json", "hooks/hook.json", "hook/hooks.json"),
        *(".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json"),
    ),
    ".mcp.json": ("mcp.json", ".claude-plugin/.mcp.json", ".claude-plugin/mcp.json"),
    PLUGIN_MANIFEST: ("plugin.json", "claude-plugin/plugin.json", ".claude-plugins/plugin.json"),
    "pack.yaml": ("pack.yml",),
}
_MEANT_IN_A_PROJECT = {
    **{f".claude/{right}": tuple(f".claude/{other}" for other in others) for right, others in _MEANT_AS_FOLDER.items()},
    ".claude/settings.json": (".claude/setting.json", ".claude/hooks.json", ".claude/hooks/hooks.json"),
    ".mcp.json": ("mcp.json", ".claude/mcp.json", ".claude/.mcp.json"),
    "CLAUDE.md": (),
    ".claude/pack.yaml": (".claude/pack.yml", "pack.yml"),
}


def unaccounted(tree: Tree, pack: Pack, has_manifest: bool) -> list[Diagnostic]:
    """`pack` includes the stand-ins of what could not be read, which have their errors already."""
    accounts = _Accounts(tree, pack, has_manifest)
    with tree.reporting_apart():  # What the reader had to open, it has reported.
        return list(dict.fromkeys([*accounts.strays(), *accounts.near_misses(), *accounts.personal_files()]))


class _Accounts:
    def __init__(self, tree: Tree, pack: Pack, has_manifest: bool) -> None:
        self.tree, self.pack = tree, pack
        self.has = {"hooks/hooks.json": pack.hooks, ".mcp.json": pack.mcp_servers, PLUGIN_MANIFEST: has_manifest}
        files = {node.location.path for node in pack.nodes} | tree.saved.keys()
        files |= {found.location.path for found in tree.diagnostics if found.code == codes.NEAR_MISS.code}
        self.built = files | folders_of(files)
        self.commands = {command.location.path for command in pack.commands}
        self.skill_folders = {skill.folder for skill in pack.skills}

    @cached_property
    def words(self) -> set[bytes]:
        texts = [*self.tree.saved.values(), *(file.content for skill in self.pack.skills for file in skill.resources)]
        return {word for text in texts if b"\0" not in text for word in _WORD.findall(text)}

    def is_used(self, path: str) -> bool:
        """Whether the pack's text names the file, which is then there to be read or run and not to be loaded."""
        return posixpath.basename(path).encode(errors="replace") in self.words

    def files_in(self, folder: str) -> Iterator[str]:
        """Less those that go with a skill."""
        return self.tree.walk(folder, lambda path: path not in self.skill_folders)

    def strays(self) -> Iterator[Diagnostic]:
        for kind, place in self.tree.searched:
            if kind is Kind.SKILL and place in self.skill_folders:
                continue
            said = set[str]()
            for path in self.files_in(place) if self.tree.is_dir(place) else [place] * self.tree.is_file(place):
                # A folder that holds nothing of ours is reported once.
                top = next((p for p in reversed([*parents(path)]) if p not in self.built and len(p) > len(place)), path)
                if top not in said and path not in self.built and (fault := self.fault_of(kind, place, path)):
                    said.add(top)
                    yield codes.SKIPPED_SOURCE.at(Location(top), f"'{path}' {fault[0]}", fault[1])
        for skill in self.pack.skills:
            if posixpath.basename(skill.location.path) != SKILL_FILE:
                message = f"Claude Code finds a skill only if its file is named {SKILL_FILE}; the bundles have it"
                yield codes.NEAR_MISS.at(skill.location, message, f"rename it to {SKILL_FILE}")

    def fault_of(self, kind: Kind, place: str, path: str) -> tuple[str, str] | None:
        """What to say of a file that was not read, and what to do about it."""
        name = posixpath.basename(path)
        is_hidden = not all(map(is_visible, path[len(place) :].split("/")))
        if kind is Kind.SKILL:
            if name.upper() == SKILL_FILE.upper() and is_hidden:
                return "is not built, since its path has a name that starts with a dot", "rename or move it"
            is_misnamed = name.upper().startswith(("SKILL.", "SKILLS."))
            is_aside = is_hidden or name.lower().partition(".")[0] in _FOR_THE_AUTHORS
            if is_misnamed or (_LOOKS_LIKE_AN_ASSET.search(name) and not is_aside and not self.is_used(path)):
                return "is not built as a skill", f"a skill is read from {place or '.'}/NAME/{SKILL_FILE}"
            return None
        is_ours_alone = kind is Kind.RULE and not self.pack.is_project  # No harness looks in a plugin's `rules/`.
        if name.lower().endswith(".md") and (is_hidden or not is_markdown(path)):
            if is_ours_alone and not is_markdown(path):
                return None
            loaded = "" if is_ours_alone else ", though Claude Code loads it as one"
            return f"is not built as one of the {FOLDERS[kind]}{loaded}", f"rename it, or move it out of {place}/"
        if is_markdown(path) and (hider := self.hidden_by(path)):
            cause = f"Claude Code takes '{hider}' for a {SKILL_FILE}, which makes its folder one command"
            return f"is not built, since {cause}", f"rename {hider}"
        # The same asset for another harness, or the template that it was made from.
        has_twin = posixpath.join(posixpath.dirname(path), name.partition(".")[0] + ".md") in self.built
        has_twin &= not is_markdown(path)
        if is_hidden or has_twin or (is_ours_alone and not _LOOKS_LIKE_AN_ASSET.search(name)) or self.is_used(path):
            return None
        if is_markdown(path):
            return f"is not built, since its folder is one command with a {SKILL_FILE}", "link to it, or move it"
        return "is not built, since only files that end in .md are read here", "rename it, or move it elsewhere"

    def hidden_by(self, path: str) -> str:
        """The command above it that is named `skill`, which its author will not have meant to hide anything."""
        found = (skill_file(self.tree, folder) for folder in parents(path))
        return next((each for each in found if each and each in self.commands and not each.endswith(SKILL_FILE)), "")

    def near_misses(self) -> Iterator[Diagnostic]:
        for right, others in (_MEANT_IN_A_PROJECT if self.pack.is_project else _MEANT_IN_A_PLUGIN).items():
            for path in (path for wrong in (right, *others) for path in self.in_any_case(wrong) if path != right):
                if self.is_meant(path, right):
                    yield codes.NEAR_MISS.at(Location(path), f"'{path}' is not read", f"did you mean '{right}'?")

    def in_any_case(self, path: str) -> list[str]:
        paths = [""]
        for step in path.lower().split("/"):
            paths = [posixpath.join(p, name) for p in paths for name in self.tree.entries(p) if name.lower() == step]
        return paths

    def is_meant(self, path: str, right: str) -> bool:
        """Such names are also those of a repository's code, and of the same pack's files for other harnesses."""
        if path in self.built:
            return False
        if posixpath.basename(right) not in _MEANT_AS_FOLDER:
            is_for_claude = path.lower() == right.lower() or path.lower().startswith((".claude", "pack."))
            is_for_another = self.has.get(right) or any(map(_ANOTHERS_MANIFEST.fullmatch, self.tree.entries("")))
            return self.tree.is_file(path) and (is_for_claude or not is_for_another)
        if right.endswith("skills"):
            return any(
                skill_file(self.tree, p) for p in (path, *(f"{path}/{name}" for name in self.tree.entries(path)))
            )
        return any(is_markdown(file) and not self.is_used(file) for file in self.files_in(path))

    def personal_files(self) -> Iterator[Diagnostic]:
        """Claude Code obeys these here, so their owner would expect them in the output."""
        if self.pack.is_project or not (self.pack.nodes or self.pack.hook_rules):
            for path in (path for path in _OBEYED if self.why_withheld(path) == IGNORED):
                hint = "it is taken for personal; to share it, stop ignoring it"
                yield codes.SKIPPED_SOURCE.at(Location(path), f"{IGNORED}, so it is not part of the pack", hint)
        for path in _PERSONAL if self.pack.is_project else ():
            if self.why_withheld(path) and not self.tree.was_made(path):
                message = "this file is personal, so what it tells Claude Code reaches no other harness"
                hint = f"share it in {path.replace('.local', '')}"
                hint += ", or give it to your own harnesses with `harnessc install --local`" * path.endswith(".md")
                yield codes.SKIPPED_SOURCE.at(Location(path), message, hint)

    def why_withheld(self, path: str) -> str:
        """Why, unless its whole folder is."""
        return self.tree.why_withheld(path) if self.tree.exists(posixpath.dirname(path)) else ""
