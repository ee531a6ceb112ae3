"""What one harness loads by itself, worked out from its table."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from glob import escape
from typing import Any, NamedTuple

from harnessc.diagnostics.errors import PackError
from harnessc.read.instructions.discover import INSTRUCTION_FILES
from harnessc.read.instructions.files import Files
from harnessc.read.instructions.passages import passages, without_header
from harnessc.read.syntax.header import split
from harnessc.read.syntax.imports import imports
from harnessc.read.syntax.lists import items
from harnessc.write.shared_files import SharedFile
from harnessc_ir import Location
from harnessc_ir.nodes.values import strings_in
from harnessc_targets.spec.loading import Cap, Loading, Meaning, Names, RuleFolder, each_of
from harnessc_targets.spec.outputs import BLOCKS

_MOST_FILES = 2_000  # Where imports repeat, a few files that import each other would multiply without end.


class LoadedText(NamedTuple):
    path: str
    text: str  # What arrives of it.
    via: str = ""  # The file that imports it, or the setting that names or holds it.
    cut: str = ""  # What lies past the harness's cap.
    whole: str = ""  # Its full text, if what is cut is not ours to send: it may arrive after all, or is distrusted.
    distrusted: str = ""  # The words for which the harness drops all of it.
    globs: tuple[str, ...] = ()  # Of a rule that waits for a matching file.
    is_rule: bool = False  # It lies in a folder of rules.
    is_exclusive: bool = False  # It lies where people put what is meant for this harness alone.

    @property
    def covered(self) -> str:
        """What need not be sent. A header that arrives with it would run into its first sentence."""
        return without_header(self.whole or self.text)


def folders_down_to(folder: str) -> list[str]:
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:depth]) for depth in range(len(steps) + 1)]


class Loader:
    """For the harness when it is started in the folder `start`."""

    def __init__(self, table: Loading, files: Files, start: str = "") -> None:
        self.files, self.start, self.table = files, start, table
        self._folders = folders_down_to(start) if table.in_parents else [start]
        groups = (*table.at_start, *table.on_touch, table.fallback)
        self._exclusive = {
            posixpath.basename(name) for group in groups for name in group if name not in INSTRUCTION_FILES
        }
        self._set_texts: list[LoadedText] = []
        self.set_files: list[tuple[str, str]] = []  # Those that its settings add, each with the setting.
        for setting in table.settings:
            folders = self._searched(setting.is_inherited)
            for folder, file in ((f, posixpath.join(f, name)) for f in folders for name in setting.files):
                if (value := self._value(file, setting.keys)) is not None:
                    self._apply(setting.effect, value, folder, file, ".".join(setting.keys))
                if setting.effect is Meaning.TEXT and files.has_ours:
                    key = setting.keys[0] + BLOCKS
                    ours = [LoadedText(file, text, key) for text in strings_in(self._value(file, (key,)) or {})]
                    self._set_texts = [*self._set_texts, *ours] if value is not None else ours or self._set_texts

    def _searched(self, is_inherited: bool) -> list[str]:
        return self._folders if is_inherited else [self.start]

    def _value(self, file: str, keys: tuple[str, ...]) -> Any:
        with suppress(ValueError):
            if text := self.files.text(file):
                return SharedFile(file, text.encode()).get(keys)
        return None

    def _apply(self, effect: Meaning, value: Any, folder: str, file: str, key: str) -> None:
        table, words = self.table, tuple(strings_in(value))
        if effect is Meaning.NAMES and words:
            self.table = replace(table, at_start=each_of(*words), on_touch=table.on_touch and each_of(*words))
        elif effect is Meaning.LAST_RESORTS:
            self.table = replace(table, at_start=tuple(group + words for group in table.at_start))
        elif effect is Meaning.CAP and table.cap and isinstance(value, int):
            self.table = replace(table, cap=replace(table.cap, size=max(value, 0)))
        elif effect is Meaning.TEXT and isinstance(value, str):
            self._set_texts = [LoadedText(file, value, key, is_exclusive=True)]
        elif effect is Meaning.FILES:
            found = (path for word in words for path in self.files.matching(posixpath.join(folder, word)))
            self.set_files += ((path, f"{key} in {file}") for path in found)

    @cached_property
    def at_start(self) -> list[LoadedText]:
        usual = self._usual or self._fallen_back
        if self.table.skips_equal_files:
            usual = list({(self.files.text(path) or "").strip(): path for path in reversed(usual)}.values())[::-1]
        seen = set[str]()
        loaded = _capped([each for path in usual for each in self._with_imports(path, seen)], self.table.cap)
        loaded += (LoadedText(path, self.files.text(path) or "", is_exclusive=True) for path in self._with_last)
        loaded += (each for path, via in self.set_files for each in self._with_imports(path, seen, via))
        added = self._found(self.start, each_of(*self.table.added))
        loaded += (LoadedText(path, self.files.text(path) or "", is_exclusive=True) for path in added)
        for folder, rule in (each for each in self._rules if not each[1].globs):
            loaded += [rule] if self.files.real(rule.path) not in seen or self.table.repeats_imports else []
            loaded += list(self._with_imports(rule.path, seen))[1:] if folder.expands_imports else []
        return [*self._set_texts, *loaded]

    @property
    def scoped_rules(self) -> list[LoadedText]:
        return [rule for _, rule in self._rules if rule.globs]

    def nested_rules(self, folder: str) -> Iterator[LoadedText]:
        """Those that this folder has, below `start`."""
        for rule in (rule for each in self.table.rules if each.is_nested for rule in self._rules_in(each, folder)):
            globs = (f"{folder}/{glob.removeprefix(f'{folder}/')}" for glob in rule.globs or ["**"])
            yield rule._replace(globs=tuple(globs))

    def on_touch(self, folder: str) -> list[LoadedText]:
        """What this folder adds, below `start`, when the model first reads a file in it or below it."""
        paths = self._found(folder, self.table.on_touch)
        if self.table.falls_back_on_touch and not self._usual:
            paths = paths or self._found(folder, (self.table.fallback,))
        seen = set() if self.table.repeats_imports else set(self._seen_at_start)
        return _capped([each for path in paths for each in self._with_imports(path, seen)], self.table.cap_on_touch)

    @cached_property
    def _seen_at_start(self) -> set[str]:
        return {self.files.real(each.path) for each in self.at_start}

    @cached_property
    def _usual(self) -> list[str]:
        return [path for folder in self._folders for path in self._found(folder, self.table.at_start)]

    @property
    def _with_last(self) -> list[str]:
        pattern = self.table.with_last
        if not pattern or any(posixpath.basename(path) != self.table.at_start[-1][-1] for path in self._usual):
            return []
        return self.files.matching(posixpath.join(escape(self.start), pattern))

    @property
    def _fallen_back(self) -> list[str]:
        by_name = ([p for f in self._folders for p in self._found(f, each_of(name))] for name in self.table.fallback)
        return next(filter(None, by_name), [])

    def _found(self, folder: str, names: Names) -> list[str]:
        groups = ((posixpath.join(folder, name) for name in group) for group in names)
        firsts = (next((path for path in group if self.files.text(path) is not None), None) for group in groups)
        return list(dict.fromkeys(filter(None, firsts)))

    def _with_imports(
        self, path: str, seen: set[str], via: str = "", above: Sequence[str] = ()
    ) -> Iterator[LoadedText]:
        text, real = self.files.text(path), self.files.real(path)
        is_repeat = real in above or (real in seen and not self.table.repeats_imports)
        if text is None or is_repeat or len(seen) > _MOST_FILES:
            return
        seen.add(real if real not in seen else f"{real}\0{len(seen)}")
        loaded = LoadedText(path, self._arriving(text), via, is_exclusive=posixpath.basename(path) in self._exclusive)
        yield self._scanned(loaded)
        if len(above) < self.table.hops and (above or posixpath.basename(path) not in self.table.unexpanded):
            for imported in self._imported(path, text):
                yield from self._with_imports(imported, seen, path, (*above, real))

    def _scanned(self, file: LoadedText) -> LoadedText:
        found = (re.search(pattern, file.text, re.IGNORECASE) for pattern in self.table.distrusted)
        match = next(filter(None, found), None)
        return file._replace(text="", cut=file.text, whole=file.text, distrusted=match[0]) if match else file

    def _imported(self, path: str, text: str) -> list[str]:
        with suppress(PackError):
            found = (each for each in imports(text, Location(path)) if each.is_bare or not self.table.bare_imports)
            return list(dict.fromkeys(filter(None, (self.files.beside(path, each.path) for each in found))))
        return []

    def _arriving(self, text: str) -> str:
        if not (self.table.drops_comments and "<!--" in text):
            return text
        return "".join(text[each.start : each.end] for each in passages(text) if not each.is_comment)

    @cached_property
    def _rules(self) -> list[tuple[RuleFolder, LoadedText]]:
        places = ((each, above) for each in self.table.rules for above in self._searched(each.is_inherited))
        return [(folder, rule) for folder, above in places for rule in self._rules_in(folder, above)]

    def _rules_in(self, folder: RuleFolder, above: str) -> Iterator[LoadedText]:
        pattern = f"{escape(posixpath.join(above, folder.path))}/**/*{folder.suffix}"
        for path in self.files.matching(pattern, folder.has_hidden):
            text = self.files.text(path) or ""
            if (globs := _scope(folder, _header(text, path, folder))) is not None:
                yield LoadedText(path, self._arriving(without_header(text).lstrip("\n")), globs=globs, is_rule=True)


def _header(text: str, path: str, folder: RuleFolder) -> dict[str, Any]:
    with suppress(PackError):
        known = (folder.scope_key.lower(), folder.always_key.lower(), "description")
        return {entry.key: entry.value for entry in split(text, path, known).entries}
    return {}


def _scope(folder: RuleFolder, header: Mapping[str, Any]) -> tuple[str, ...] | None:
    """Empty for a rule that is always on, and None for one that waits to be asked for."""
    globs: tuple[str, ...] = ()
    with suppress(ValueError):
        globs = tuple(items(header.get(folder.scope_key) or []))
    if folder.always_key:
        return () if header.get(folder.always_key) in (True, "true") else globs or None
    return () if "**" in globs else globs


def _capped(files: Iterable[LoadedText], cap: Cap | None) -> list[LoadedText]:
    if not cap:
        return list(files)
    kept, room = [], cap.size
    for file in files:
        size = len(file.text.encode()[:room].decode(errors="ignore")) if cap.is_shared else room
        room = max(room - len(file.text.encode()), 0) if cap.is_shared else room
        if size < len(file.text):
            head, tail = int(size * cap.kept_head), len(file.text) - int(size * cap.kept_tail)
            whole = file.text if cap.may_be_higher else ""
            file = file._replace(text=file.text[:head] + file.text[tail:], cut=file.text[head:tail], whole=whole)
        kept.append(file)
    return kept
