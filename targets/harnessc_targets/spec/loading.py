"""The instructions that a harness loads from a project by itself.

A target says so in the `LOADING` of its `loading.py`, which only the work on a project's instructions imports.
"""

from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec

from harnessc_targets.spec.target import Target

Names = tuple[tuple[str, ...], ...]  # In one folder, it loads the first that it finds of each group.


def each_of(*names: str) -> Names:
    return tuple((name,) for name in names)


def first_of(*names: str) -> Names:
    return (names,)


class Meaning(StrEnum):
    """What the value of a setting is."""

    NAMES = "names"  # The names of its instruction files, in place of the usual ones.
    LAST_RESORTS = "last resorts"  # Names to try in a folder that has none of the usual ones.
    FILES = "files"  # Paths and globs of more files.
    TEXT = "text"  # Instructions.
    CAP = "cap"


@dataclass(frozen=True)
class Setting:
    files: tuple[str, ...]  # Of one that is in several, the last counts, except that lists of files add up.
    keys: tuple[str, ...]
    effect: Meaning
    is_inherited: bool = True  # It holds when the harness is started in a folder below.


@dataclass(frozen=True)
class RuleFolder:
    path: str
    suffix: str
    scope_key: str  # The header key whose globs hold a rule back until a matching file is touched.
    always_key: str = ""  # Where a rule is not always on without it, the header key that makes it so.
    expands_imports: bool = False
    has_hidden: bool = False  # It also looks into the folders whose names start with a dot.
    is_inherited: bool = True
    is_nested: bool = False  # A sub-folder may have one too, whose rules hold for that sub-folder.


@dataclass(frozen=True, kw_only=True)
class Cap:
    size: int
    is_shared: bool = False  # It counts the bytes of all files together, and not the characters of each.
    kept_head: float = 1.0  # The share of `size` that it takes from the start of a longer text.
    kept_tail: float = 0.0
    may_be_higher: bool = False  # It grows with the model, so what lies past it may arrive after all.


@dataclass(frozen=True, kw_only=True)
class Loading:
    at_start: Names = ()
    in_parents: bool = True  # It looks in each folder from the project's root down to where it is started.
    fallback: tuple[str, ...] = ()  # The first of these counts if no such folder has a file of `at_start`.
    with_last: str = ""  # A glob of files that it loads whole, unless a name before the last in `at_start` is found.
    on_touch: Names = ()  # In the folders on the way to a file that the model reads.
    falls_back_on_touch: bool = False  # With no file of `at_start`, `fallback` stands in for `on_touch` too.
    added: tuple[str, ...] = ()  # Text for this harness alone, in the folder where it is started.
    hops: int = 0  # How deep it follows `@path`.
    unexpanded: tuple[str, ...] = ()  # The names of the files in which it does not.
    bare_imports: bool = False  # It follows only a word that is nothing but `@` and the path.
    repeats_imports: bool = False  # It loads a file again for each file that imports it.
    skips_equal_files: bool = False  # Of files with the same text, it loads one at the start.
    drops_comments: bool = False
    distrusted: tuple[str, ...] = ()  # Patterns, in any letter case. It drops a whole file that has one.
    cap: Cap | None = None
    cap_on_touch: Cap | None = None
    rules: tuple[RuleFolder, ...] = ()
    settings: tuple[Setting, ...] = ()
    in_home: Names = ()  # In its own folder of the user's home.
    rules_in_home: tuple[RuleFolder, ...] = ()
    finds_installs_above: bool = True  # Started in a sub-folder, it still has the root's settings and hooks.


def loading_of(target: Target) -> Loading:
    module = f"harnessc_targets.{target.harness}.loading"
    loading: Loading = import_module(module).LOADING if find_spec(module) else Loading()
    return loading
