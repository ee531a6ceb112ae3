"""A project's instruction files, and the files that they import, as rules."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.assets import Context, read_asset
from harnessc.read.config import Config
from harnessc.read.instructions.discover import Entry, in_another_case, instruction_files
from harnessc.read.instructions.files import Files, TeamFiles, without_our_blocks
from harnessc.read.instructions.loader import Loader, folders_down_to
from harnessc.read.instructions.passages import Heard, Passage, passages, without_header
from harnessc.read.instructions.pointers import pointed_at
from harnessc.read.syntax.imports import imports
from harnessc.read.tree import Tree, inside
from harnessc_ir import Diagnostic, Kind, Location, PartKind, Rule, plain_text
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.loading import loading_of

NEAR_COPY = 0.5  # The share of a text that another must have for the two to be versions of one.
_HOPS = 4
# A copy of any other file, such as package.json, would be stale after each change to the application.
_PROSE = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst", ".adoc")
_SHORT_NAMES = {"CLAUDE.md": "common/claude-md", ".claude/CLAUDE.md": "common/claude-folder-md"}


def read_instructions(tree: Tree, config: Config, context: Context, others: Sequence[Rule]) -> list[Rule]:
    """A folder's come before those of the folders below it, and a file before its imports."""
    reader = _Reader(tree, context, others)
    found = [entry for entry in instruction_files(tree) if config.counts(entry.path)]
    taken = {path for rule in others for path in (rule.location.path, *rule.copies)}
    named = [Entry("", path) for path in _named_by_settings(reader.files) if path not in taken and config.counts(path)]
    by_folder = defaultdict[str, list[Rule]](list)
    for folder, path in sorted([*found, *named], key=lambda entry: bool(entry.folder)):
        reader.take(folder, path)
    for folder, path in found:
        by_folder[folder] += filter(None, [reader.rules.get((folder, reader.files.real(path)))])
    for siblings in by_folder.values():
        tree.report(*(each for pair in combinations(siblings, 2) for each in _divergence(*pair)))
    read = {path for rule in reader.rules.values() for path in (rule.location.path, *rule.copies)}
    for path, right in (each for each in in_another_case(tree) if each[0] not in read and config.counts(each[0])):
        message = f"'{path}' is not read, and most harnesses miss it where letter case counts, as on Linux"
        tree.report(codes.NEAR_MISS.at(Location(path), message, f"rename it to {right}"))
    return list(reader.rules.values())


def _named_by_settings(files: Files) -> Iterator[str]:
    for name in TARGETS:
        loader = Loader(table := loading_of(load_target(name)), files)
        usual = {name for group in table.at_start for name in group}
        yield from (name for group in loader.table.at_start for name in group if name not in usual and files.text(name))
        yield from (path for path, _ in loader.set_files if is_prose(path))


def is_prose(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in _PROSE


def destinations(files: Files, file: str, passage: Passage) -> list[str]:
    """The files that a mere pointer in `file` leads to; none if it is no pointer, or names a file that is not there."""
    found = []
    for written in pointed_at(passage):
        places = filter(None, (files.beside(file, written), inside("", written.lstrip("/"))))
        paths = [files.real(path) for path in places if files.text(path) is not None]
        if not paths:
            return []
        found.append(next((path for path in paths if path != file), file))
    return found


class _Reader:
    def __init__(self, tree: Tree, context: Context, others: Sequence[Rule]) -> None:
        self.tree, self.context, self.files = tree, context, TeamFiles(tree)
        self.rules: dict[tuple[str, str], Rule] = {}  # By folder and real path.
        self._names = {rule.name for rule in others}
        self._by_text: dict[tuple[str, ...], tuple[str, str]] = {}
        self._hops: dict[tuple[str, str], int] = {}

    def take(self, folder: str, path: str, hops: int = 0) -> None:
        key = folder, self.files.real(path)
        if any((above, key[1]) in self._hops for above in folders_down_to(folder)[:-1]):
            return
        is_nearer = hops < self._hops.get(key, _HOPS + 1)
        rule = self.rules.get(key) or (self._read(folder, path, key[1], hops) if is_nearer else None)
        self._hops[key] = min(hops, self._hops.get(key, hops))
        if rule is None:
            return
        needed = self._needed_by(rule)
        first = self._by_text.setdefault((folder, *needed, "", *plain_text(rule.body).split()), key)
        kept = self.rules.get(first, rule)
        copies = (each for each in (*kept.copies, key[1], path) if each != kept.location.path)
        self.rules[first] = replace(kept, copies=tuple(dict.fromkeys(copies)))
        for imported in needed if is_nearer and hops < _HOPS else ():
            self.take(folder, imported, hops + 1)

    def _read(self, folder: str, path: str, real: str, hops: int) -> Rule | None:
        name = _SHORT_NAMES.get(real, f"instructions/{real}")
        while name in self._names:  # Several folders import the file.
            name += f" for {folder or 'all'}"
        self._names.add(name)
        try:
            self.tree.resource(path, limits.MARKDOWN_BYTES)
            text = without_header(without_our_blocks(self.tree.tolerant_text(real, limits.MARKDOWN_BYTES)))
            rule = read_asset(
                self.tree, Kind.RULE, name, real, self.context, prose=text, directory=folder, is_instructions=True
            )
        except PackError as error:
            self.tree.report(*(self._softened(each, bool(folder or hops), path) for each in error.diagnostics))
            return None
        self.tree.report(*self._not_copied(real, text))
        assert isinstance(rule, Rule)
        return rule if text.strip() else None

    def _softened(self, fault: Diagnostic, is_minor: bool, path: str) -> Diagnostic:
        """An install goes on without a file, unless that would take the main instructions from a harness."""
        is_ours_to_mend = fault.code == codes.INVALID_DIRECTIVE.code
        if is_ours_to_mend or not (is_minor or self.tree.type_of(path) == "refused"):
            return fault
        return codes.SKIPPED_SOURCE.at(fault.location, f"no other harness is given this file: {fault.message}")

    def _needed_by(self, rule: Rule) -> list[str]:
        """What it imports, or what it points at if it does nothing else."""
        imported = [part.value for part in rule.body if part.kind is PartKind.FILE]
        said = [passage for passage in passages(plain_text(rule.body)) if passage.sentences]
        if all(map(pointed_at, said)):
            imported += (path for each in said for path in destinations(self.files, rule.location.path, each))
        return list(dict.fromkeys(filter(is_prose, imported)))

    def _not_copied(self, file: str, text: str) -> Iterator[Diagnostic]:
        for found in imports(text, Location(file)):
            path = self.files.beside(file, found.path)
            if path is None:  # `@/components` is how an application names its own folders.
                is_meant = not found.path.startswith("/") or os.path.isfile(found.path)
                cause = "it is outside the project" if is_meant else ""
            elif self.tree.type_of(path) == "refused":
                cause = "it leads to no file of the project"
            else:
                cause = self.tree.why_withheld(path) if os.path.isfile(os.path.join(self.tree.root, path)) else ""
            if cause:
                message = f"'{found.path}' is imported, but is not copied for any harness: {cause}"
                hint = "if the team needs it, commit it; if it is yours, import it in CLAUDE.local.md"
                yield codes.SKIPPED_SOURCE.at(Location(file).after(text, found.start), message, hint)


def _divergence(one: Rule, other: Rule) -> Iterator[Diagnostic]:
    """A copy that only adds to its original says nothing against it."""
    first, second = plain_text(one.body), plain_text(other.body)
    of_first, of_second = Heard([first]), Heard([second])
    if max(of_first.share_of(second), of_second.share_of(first)) < NEAR_COPY:
        return
    added, missing = of_first.new_in(second), of_second.new_in(first)
    if added and missing:
        there = f"{one.location.path}:{one.location.after(first, missing[0].start).line}"
        message = f"this is nearly a copy of {one.location.path}, but the two differ here and at {there}"
        hint = "every harness gets both versions; keep the shared text in one file, and import it in the other"
        yield codes.DIVERGED_INSTRUCTIONS.at(other.location.after(second, added[0].start), message, hint)
