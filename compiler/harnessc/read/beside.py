"""The links in Markdown that lies beside a skill."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax.hits import as_text
from harnessc.read.syntax.links import link_candidates, links
from harnessc.read.tree import Tree, inside
from harnessc_ir import Location, Skill
from harnessc_ir.diagnostics import Cursor

# By a skill's folder, the first place of each link: its file's path below that folder, and the path that it links to.
LeavingLinks = Mapping[str, Mapping[tuple[str, str], Location]]
_LEAVING: WeakKeyDictionary[Tree, dict[str, dict[tuple[str, str], Location]]] = WeakKeyDictionary()


class LinkBesideSkill(NamedTuple):
    location: Location
    written: str
    path: str  # From the file's folder, with no escapes, query or fragment.
    exists: bool


def links_beside_skill(tree: Tree, path: str, content: bytes) -> Iterator[LinkBesideSkill]:
    """The relative links of a file that is passed on unread. Raises PackError if it is past the parser's limits."""
    if path.lower().endswith(".md") and (b"](" in content or b"]:" in content):
        text = as_text(content)
        cursor = Cursor(text, Location(path))
        for link in sorted(links(tree, text, list(link_candidates(text)), Location(path))):
            yield LinkBesideSkill(cursor.at(link.start), text[link.start : link.end], link.path, bool(link.source))


def leaving_links(tree: Tree, skills: Iterable[Skill]) -> LeavingLinks:
    """Those that lead out of their skill's folder. They are the same for every bundle, so they are found once."""
    known = _LEAVING.setdefault(tree, {})
    for skill in (skill for skill in skills if skill.folder not in known):
        found = known[skill.folder] = {}
        for file in skill.resources:
            with suppress(PackError):  # The check for dead links tells of a file that is too intricate to parse.
                for link in links_beside_skill(tree, skill.source_of(file.path), file.content):
                    if link.exists and inside(posixpath.dirname(file.path), link.path) is None:
                        found.setdefault((file.path, link.path), link.location)
    return known
