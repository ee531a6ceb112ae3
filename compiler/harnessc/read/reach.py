"""Which of a pack's files its scripts can reach.

A script may load anything in its top folder, and any other top folder or file that it mentions by name. The rest of the
pack's folder, such as its README or the product that it sits beside, stays behind.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.about import LICENSE_FILES
from harnessc.read.module_types import ModuleType, module_type
from harnessc.read.source import Source
from harnessc.read.tree import Tree, inside, private_file
from harnessc_ir import Diagnostic, Location, Resource, Severity

# These are taken only for what a command names in them.
APART = frozenset("docs test tests .claude/worktrees".split())
# A file in one of these stands alone, unless it is a script beside a skill.
_DOCUMENTS = frozenset(["agents", "commands", "docs", "rules", "skills", "node_modules"])
# `~/.claude` also holds transcripts, history and more with each release, so there only what people write is taken.
_SIGNS_OF_A_HOME = (".claude/projects", ".claude/history.jsonl", ".claude/.credentials.json")
_WRITTEN_IN_A_HOME = frozenset(["agents", "bin", "commands", "hooks", "lib", "rules", "scripts", "skills"])
# What a language's tools read at the root without being told to, by the ending of its files.
_READ_BY_TOOLS = {
    (".js", ".cjs", ".mjs", ".ts"): "package.json package-lock.json bun.lock bunfig.toml deno.json tsconfig.json",
    (".py",): "__init__.py pyproject.toml uv.lock requirements.txt",
    (".go",): "go.mod go.sum",
    (".rb",): "Gemfile Gemfile.lock",
}
_IMPORTED_WITHOUT_ENDING = (".py", ".js", ".cjs", ".mjs", ".ts", ".rb")
_AMONG_ASSETS = re.compile(r"(?<![\w/-])(?:\./)?((?:agents|commands|rules|skills)/[\w./-]++)")
_PROSE = (".md", ".mdx", ".rst", ".html")
_STEPS = rb"""((?:(?:/|\s*[,/]\s*["'])[\w@.+/-]{1,200}["']?){1,9})"""  # As `/a/b`, `, "a", "b"` or ` / "a"`.
_IMPORTS = dict.fromkeys((b"require(", b"import(", b"from ", b"import "), rb"""["'](\.\.?/[\w@.+/-]{1,200})""")
# What a script says for the pack's root or its own place, and how a path goes on from there.
_ANCHORS = _IMPORTS | {
    b"PLUGIN_ROOT": rb"""[}"'\])]{0,3}""" + _STEPS,
    b"dirname": rb"""(?: "?\$\{?(?:0|BASH_SOURCE)[^)\n]{0,9}\)"?|\(__file__\)|\b)""" + _STEPS,
    b"__file__": rb"\)(?:\.resolve\(\))?\.parent(?:\.parent){0,5}" + _STEPS,
    **dict.fromkeys((b"SCRIPT_DIR", b"HERE"), rb"""[}"]{0,2}""" + _STEPS),
}
_OMITTED = {False: ("",), True: ("", ".js", ".ts", "/index.js")}
_WORD_CHARACTER = re.compile(rb"[\w-]")


class Need(NamedTuple):
    location: Location
    path: str | None  # Empty for the root, from which a program may load anything; None if there is only a command.
    command: str = ""
    is_run: bool = True  # False for the destination of a link.
    prose: str = ""  # The text that speaks of the root, if no command there uses it.


class Reached(NamedTuple):
    files: Mapping[str, Resource] = {}  # By path, in order.
    diagnostics: Sequence[Diagnostic] = ()
    module_type: ModuleType | None = None  # For scripts that go without the pack's package.json: what it says.


_REACHED: WeakKeyDictionary[Tree, dict[object, Reached]] = WeakKeyDictionary()  # Most bundles carry the same files.


def files_for(source: Source, needs: frozenset[Need], left_out: frozenset[str]) -> Reached:
    """Nothing in `left_out` is taken along with a folder."""
    if not needs:
        return Reached()
    known = _REACHED.setdefault(source.tree, {})
    if (needs, left_out) not in known:
        known[needs, left_out] = _Search(source, left_out).run(needs)
    return known[needs, left_out]


class _Search:
    def __init__(self, source: Source, left_out: frozenset[str]) -> None:
        self.tree, self.carry, self.left_out = source.tree, source.config.carry, left_out
        self.base = ".claude" if source.pack.is_project else ""
        self.is_home = any(self.tree.exists(sign) or self.tree.why_withheld(sign) for sign in _SIGNS_OF_A_HOME)
        self.files: dict[str, Resource] = {}
        self.diagnostics: list[Diagnostic] = []
        self.unread: list[Resource] = []  # Scripts and commands that may mention more.
        tops = (posixpath.join(self.base, name) for name in self.tree.entries(self.base))
        # A list that only lets in what is private or ignored says nothing about the other files.
        is_listed = self.carry is not None and not (self.carry and all(map(self.tree.is_let_in, self.carry)))
        self.unmentioned = set(() if is_listed else filter(self.is_wanted, tops))

    def run(self, needs: Iterable[Need]) -> Reached:
        with self.tree.reporting_apart() as refusals:
            for written in self.carry or ():
                if (path := inside("", written)) is None or not self.tree.exists(path):
                    message = f"'carry' names '{written}', which is not in the pack"
                    self.diagnostics.append(codes.INVALID_VALUE.at(Location("pack.yaml"), message))
                else:
                    self.take_whole(path)
            for need in sorted(needs, key=lambda need: need.location):
                self.meet(need)
            while self.unread:
                self.follow(self.unread.pop())
        # A symlink that leads out is not followed. Most have nothing to do with the hooks, so it stops no build.
        self.diagnostics += (replace(found, severity=Severity.WARNING) for found in refusals)
        return Reached(dict(sorted(self.files.items())), self.diagnostics, module_type(self.tree, "", self.files))

    def meet(self, need: Need) -> None:
        self.unread.append(Resource("", need.command.encode()))
        if need.path is None:
            self.take_tops([".claude-plugin", *(top for top in self.unmentioned if top.lower() in LICENSE_FILES)])
        elif not need.path:
            self.meet_the_root(need.prose)
        elif cause := self.tree.why_withheld(need.path):
            self.diagnostics.append(private_file(need.location, need.path, cause))
        else:
            if self.tree.is_file(need.path):
                self.take(need.path, is_named=True, is_run=need.is_run)
            for folder in (need.path, *(self.neighbourhood(need.path) if need.is_run else ())):
                self.take_folder(folder, need.is_run)

    def meet_the_root(self, prose: str) -> None:
        """The bundle has the assets already, so prose gets a second copy only of the files that it spells out."""
        tops = {top for top in self.unmentioned if not (is_for_people(top) or top.endswith(_PROSE))}
        self.take_tops(tops - _DOCUMENTS if prose else tops)
        for path in sorted({written.rstrip(".") for written in _AMONG_ASSETS.findall(prose)}):
            if path == inside("", path) and self.tree.has(path) and self.tree.is_file(path) and self.is_wanted(path):
                self.take(path, is_run=False)
                for folder in self.neighbourhood(path):
                    self.take_folder(folder, is_run=False)

    def neighbourhood(self, path: str) -> list[str]:
        base = ".claude/" if path.startswith(".claude/") else ""
        top, *below = path.removeprefix(base).split("/")
        if top == "skills" and len(below) > 2:
            return [base + "/".join([top, *below[:2]])]
        return [] if top in _DOCUMENTS else [base + top]

    def follow(self, file: Resource) -> None:
        # Scripts mention the README without reading it. Only a Python project cannot be built without its own.
        may_need_readme = file.path in ("", "pyproject.toml")
        candidates = (top for top in self.unmentioned if may_need_readme or not is_for_people(top))
        self.take_tops([top for top in candidates if _mentions(file.content, top)])
        for endings, names in _READ_BY_TOOLS.items():
            self.take_tops(names.split() if file.path.endswith(endings) else ())
        for offset, path in _spelt_out(file) if file.path else ():
            if self.tree.is_file(path) and not (self.is_kept_back(path) or is_for_people(path)):
                self.take(path)
            elif cause := self.tree.why_script_is_withheld(path):
                at = Location(file.path, file.content.count(b"\n", 0, offset) + 1)
                self.diagnostics.append(private_file(at, path, cause))

    def take_tops(self, tops: Iterable[str]) -> None:
        for top in self.unmentioned.intersection(tops):
            self.unmentioned.remove(top)
            if self.tree.has(top):
                self.take(top) if self.tree.is_file(top) else self.take_folder(top)

    def take_folder(self, folder: str, is_run: bool = True) -> None:
        if self.tree.is_dir(folder):
            for path in self.tree.walk(folder, self.is_wanted):
                self.take(path, is_run=is_run)

    def take_whole(self, path: str) -> None:
        for each in [path] if self.tree.is_file(path) else self.tree.walk(path, lambda p: p not in self.left_out):
            self.take(each, is_run="node_modules/" not in each)

    def take(self, path: str, is_named: bool = False, is_run: bool = True) -> None:
        if path in self.files:
            return
        try:
            file = self.tree.resource(path) if is_named else self.tree.swept(path)
        except PackError as error:
            hint = "list what is needed under 'carry' in pack.yaml"
            self.diagnostics += (replace(found, help=found.help or hint) for found in error.diagnostics)
            return
        if file:
            self.files[path] = file
            if is_run and not path.endswith(_PROSE) and not path.startswith(".claude-plugin/"):
                self.unread.append(file)

    def is_wanted(self, path: str) -> bool:
        """Whether it is taken along with its folder."""
        name = posixpath.basename(path)
        is_aside = (name.startswith(".") and path != ".claude-plugin") or path in APART or name == "secrets"
        return not (is_aside or self.is_kept_back(path))

    def is_kept_back(self, path: str) -> bool:
        """Whether it stays behind even if a script spells out its path."""
        top, _, below = path.partition("/")
        is_state = self.is_home and "/" in path and below.partition("/")[0] not in _WRITTEN_IN_A_HOME
        is_personal = top == ".claude" and (is_state or ".local." in below or below in ("settings.json", "harnessc"))
        steps = path.split("/")
        is_left_out = any("/".join(steps[: depth + 1]) in self.left_out for depth in range(len(steps)))
        return is_personal or is_left_out or path in (".mcp.json", "pack.yaml") or "secrets" in steps[:-1]


def _spelt_out(file: Resource) -> Iterator[tuple[int, str]]:
    """The paths that a script gives from the pack's root or its own folder, each with the endings that it may omit."""
    folder = posixpath.dirname(file.path)
    for anchor in (anchor for anchor in _ANCHORS if anchor in file.content):
        for match in _after(anchor).finditer(file.content):
            written = "/".join(re.findall(r"[\w@.+-]+", match[1].decode()))
            above = "../" * max(match[0].count(b".parent") - 1, 0)
            if written and (path := inside("" if anchor == b"PLUGIN_ROOT" else folder, above + written)):
                yield from ((match.start(), path + ending) for ending in _OMITTED[anchor in _IMPORTS])


@cache
def _after(anchor: bytes) -> re.Pattern[bytes]:
    return re.compile(re.escape(anchor) + _ANCHORS[anchor])


def is_for_people(top: str) -> bool:
    return top.upper().startswith(("README", "CHANGELOG", "CONTRIBUTING"))


def _mentions(content: bytes, top: str) -> bool:
    name = posixpath.basename(top)
    word = (name.rpartition(".")[0] if name.endswith(_IMPORTED_WITHOUT_ENDING) else name).encode()
    at = content.find(word)
    while at >= 0:
        if not (at and _WORD_CHARACTER.match(content, at - 1)) and not _WORD_CHARACTER.match(content, at + len(word)):
            return True
        at = content.find(word, at + 1)
    return False
