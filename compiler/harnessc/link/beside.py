"""Markdown beside a skill keeps its bytes, so a link that leaves the skill's folder may not survive the move."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from harnessc.checks.assets import links_beside_skill
from harnessc.diagnostics.errors import PackError
from harnessc.read.tree import Tree, inside
from harnessc_ir import Grade, Location, Loss, Skill
from harnessc_targets.emit.plan import Plan

_Link = tuple[str, str]  # The file's path below the skill's folder, and the path that it links to, as written.
_FOUND: WeakKeyDictionary[Tree, dict[str, dict[_Link, Location]]] = WeakKeyDictionary()  # The same for every bundle.


def broken_links(plan: Plan, tree: Tree) -> Iterator[Loss]:
    found = _FOUND.setdefault(tree, {})
    for skill in (skill for skill in plan.pack.skills if skill.resources):
        if skill.folder not in found:
            found[skill.folder] = dict(reversed(list(_upward_links(skill, tree))))
        for (file, written), location in found[skill.folder].items():
            source = inside(posixpath.dirname(location.path), written) or "."
            moved = posixpath.join(posixpath.dirname(plan.placement(skill).path), posixpath.dirname(file))
            if (inside(moved, written) or ".") != plan.destination(source):
                message = f"{file} keeps its bytes, so its link to {source} leads nowhere in {plan.target.title}"
                yield plan.loss(skill, "link", Grade.DROPPED, message, location)


def _upward_links(skill: Skill, tree: Tree) -> Iterator[tuple[_Link, Location]]:
    for file in skill.resources:
        with suppress(PackError):  # The check for dead links tells of a file that is too intricate to parse.
            for link in links_beside_skill(tree, skill.source_of(file.path), file.content):
                if link.exists and inside(posixpath.dirname(file.path), link.path) is None:
                    yield (file.path, link.path), link.location
