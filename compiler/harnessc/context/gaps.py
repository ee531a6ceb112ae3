"""What the team's files tell another harness, and not this one."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from harnessc.context.sources import Owner, Sources, Told
from harnessc.read.instructions.files import Files
from harnessc.read.instructions.passages import Passage, passages, size_of, without_header
from harnessc.read.instructions.rules import NEAR_COPY, destinations
from harnessc.select.lacking import TO_BE_READ

# What an install changes in a text that it moves: the way to a file, and the marks around an import.
_RESPELT = re.compile(rf"{re.escape(TO_BE_READ)}|\]\([^()]*+\)|(?<![\w.-])[\w.-]*+/|\W")


class Gap(NamedTuple):
    path: str
    size: int
    is_whole: bool
    globs: tuple[str, ...]
    others: tuple[str, ...]  # The targets that load the file.


def gaps(name: str, every: Mapping[str, Sources], files: Files) -> list[Gap]:
    own, offered = every[name], dict[tuple[str, tuple[str, ...]], tuple[Told, list[str]]]()
    for other, sources in every.items():
        for told in (each for each in (*sources.at_start, *sources.on_touch) if each.owner is Owner.TEAM):
            key = files.real(told.loaded.path), told.loaded.globs
            longest, names = offered.get(key, (told, []))
            offered[key] = max(longest, told, key=_weight), [*names, other]
    always, ever = _gists(own.at_start), _gists((*own.at_start, *own.on_touch))
    scoped = [_gists([each]) for each in own.on_touch if each.loaded.is_rule and each.owner is Owner.TEAM]
    all_text = "\n".join(each.loaded.text for each in (*own.at_start, *own.on_touch))
    found = []
    for (path, globs), (told, names) in sorted(offered.items(), key=lambda item: bool(item[0][1])):
        text = without_header(told.loaded.text)
        said = [each for each in passages(text) if each.sentences and not destinations(files, path, each)]
        # Harnesses disagree on when a rule holds, and an install leaves each with its own reading.
        new = [each for each in said if not _gist(each) <= (ever if globs or told.loaded.is_rule else always)]
        # A rule's names of tools and skills are respelt for each harness.
        is_there = told.loaded.is_rule and size_of(new) < NEAR_COPY * size_of(said)
        is_there |= any(all(_gist(each) <= gists for each in said) for gists in scoped)
        if new and not (is_there or told.loaded.is_exclusive or f"`{path}`{TO_BE_READ}" in all_text):
            is_whole = len(new) == len(said)
            others = tuple(other for other in dict.fromkeys(names) if other != name)
            found.append(Gap(path, told.size if is_whole else size_of(new), is_whole, globs, others))
            for heard in (ever,) if globs else (always, ever):
                heard.update(*map(_gist, new))  # A copy of it is no second gap.
    return found


def _weight(told: Told) -> tuple[bool, int]:
    """One harness may stumble on a file that is another's rule."""
    return not told.loaded.is_exclusive, told.size


def _gists(told: Iterable[Told]) -> set[str]:
    return {gist for each in told for passage in passages(each.loaded.covered) for gist in _gist(passage)}


@lru_cache(maxsize=2**16)
def _gist(passage: Passage) -> frozenset[str]:
    return frozenset(filter(None, (_RESPELT.sub("", sentence) for sentence in passage.sentences)))
