"""All that one harness is told: by the project's files, by the user's own, and by what we installed."""

import json
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from glob import escape
from pathlib import Path
from typing import NamedTuple

from harnessc.install.place import Place
from harnessc.read.installed import InstalledInto, source_tree
from harnessc.read.instructions.discover import folders_with
from harnessc.read.instructions.files import LocalFiles
from harnessc.read.instructions.loader import LoadedText, Loader
from harnessc.read.instructions.passages import Heard, passages, size_of
from harnessc.read.instructions.pointers import pointed_at
from harnessc.write.paths import parents
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.loading import Loading, loading_of
from harnessc_targets.spec.outputs import BLOCKS
from harnessc_targets.spec.target import Target

_WORTH_SAYING = 200  # Unrelated files share a line or two.


class Owner(StrEnum):
    TEAM = "team"
    PERSONAL = "personal"
    INSTALLED = "installed"


class Told(NamedTuple):
    loaded: LoadedText  # Its globs say when it arrives, if not at the start.
    owner: Owner
    repeated: int = 0  # The bytes of it that the model has had before.

    @property
    def size(self) -> int:
        return len(self.loaded.text.encode())

    @property
    def cut(self) -> int:
        return len(self.loaded.cut.encode())


class Sources(NamedTuple):
    at_start: Sequence[Told]
    on_touch: Sequence[Told]


class SurveyedProject:
    def __init__(self, root: Path, start: str, harnesses: Iterable[Target]) -> None:
        self.start, self.files, self._tree = start, LocalFiles(str(root)), source_tree(str(root))
        self._loaders = {target.name: Loader(loading_of(target), self.files, start) for target in harnesses}
        names = {name for loader in self._loaders.values() for group in loader.table.on_touch for name in group}
        names |= {each.path for loader in self._loaders.values() for each in loader.table.rules if each.is_nested}
        self._nested = [folder for folder, _ in folders_with(self._tree, names, start) if folder != start]

    def reads_installs(self, name: str) -> bool:
        return not self.start or self._loaders[name].table.finds_installs_above

    def sources(self, target: Target, place: Place) -> Sources:
        loader, layout = self._loaders[target.name], target.layouts[Scope.PROJECT].named("*")
        runs_ours = self.reads_installs(target.name)
        delivered = self._delivered(layout) if runs_ours and not (layout.context_key or layout.context_list) else []
        at_start = [*_from_home(target, loader.table, place), *map(self._told, (*loader.at_start, *delivered))]
        on_touch = [
            self._told(each._replace(globs=(f"{folder}/**",)))
            for folder in self._nested
            for each in loader.on_touch(folder)
        ]
        on_touch += (self._told(each) for folder in self._nested for each in loader.nested_rules(folder))
        on_touch += map(self._told, (*loader.scoped_rules, *(self._hooked(layout) if runs_ours else ())))
        return _with_repeats(at_start, on_touch)

    def _told(self, loaded: LoadedText) -> Told:
        return Told(loaded, self._owner(loaded))

    def _owner(self, loaded: LoadedText) -> Owner:
        ours = self._tree.installed.whole if isinstance(self._tree, InstalledInto) else set()
        places = (os.path.join(self._tree.root, path) for path in (loaded.path, *parents(loaded.path)))
        if loaded.via.endswith(BLOCKS) or not ours.isdisjoint(places):
            return Owner.INSTALLED
        return Owner.TEAM if self._tree.is_file(loaded.path) else Owner.PERSONAL

    def _delivered(self, layout: Layout) -> list[LoadedText]:
        """The always-on text that our hook or extension adds."""
        found = self.files.matching(layout.context) if layout.context.startswith(layout.support) else []
        return [LoadedText(path, self.files.text(path) or "") for path in found]

    def _hooked(self, layout: Layout) -> Iterator[LoadedText]:
        for manifest in self.files.matching(manifest_path(layout)):
            with suppress(ValueError, LookupError, TypeError):  # `doctor` reports a manifest that was damaged.
                for rule in json.loads(self.files.text(manifest) or "")["scoped_rules"]:
                    is_its_own = "own_in" in rule and f"{self.start}/".startswith(rule["own_in"] + "/")
                    file = escape(posixpath.join(posixpath.dirname(manifest), rule["file"]))
                    for path in () if is_its_own else self.files.matching(file):
                        globs = tuple(self._as_written(str(glob)) for glob in rule["globs"])
                        yield LoadedText(path, self.files.text(path) or "", globs=globs)

    def _as_written(self, glob: str) -> str:
        """The hook takes each glob for that of a folder too, which reads oddly after the name of a file."""
        short = glob.removesuffix("/**")
        return short if "*" in posixpath.basename(short) or self._tree.is_file(short) else glob


def _from_home(target: Target, table: Loading, place: Place) -> Iterator[Told]:
    base = place.user_root_of(target.name)
    own = Loading(at_start=table.in_home, hops=table.hops, bare_imports=table.bare_imports, rules=table.rules_in_home)
    for each in Loader(own, LocalFiles(str(base))).at_start:
        path = base / each.path
        shown = f"~/{path.relative_to(place.home)}" if path.is_relative_to(place.home) else str(path)
        yield Told(each._replace(path=shown), Owner.PERSONAL)


def _with_repeats(at_start: Iterable[Told], on_touch: Iterable[Told]) -> Sources:
    """Of those that wait, only the files of one folder are sure to meet."""
    heard, by_globs = Heard(), dict[tuple[str, ...], Heard]()
    return Sources(
        [_counted(each, heard) for each in at_start],
        [_counted(each, by_globs.setdefault(each.loaded.globs, Heard(before=heard))) for each in on_touch],
    )


def _counted(told: Told, heard: Heard) -> Told:
    text = told.loaded.text
    said = {passage for passage in passages(text) if passage.sentences and not pointed_at(passage)}
    old = said.difference(heard.new_in(text))
    heard.add(text)
    if not old or size_of(old) < min(_WORTH_SAYING, size_of(said) / 2):
        return told
    return told._replace(repeated=told.size if old == said else size_of(old))
