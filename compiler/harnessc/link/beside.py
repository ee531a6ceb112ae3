"""Markdown beside a skill keeps its links, so one that leaves the skill's folder may not survive the move."""

import posixpath
from collections.abc import Iterator

from harnessc.read.beside import LeavingLinks
from harnessc.read.tree import inside
from harnessc_ir import Grade, Loss
from harnessc_targets.emit.plan import Plan


def broken_links(plan: Plan, leaving: LeavingLinks) -> Iterator[Loss]:
    for skill in plan.pack.skills:
        for (file, written), location in leaving[skill.folder].items():
            source = inside(posixpath.dirname(location.path), written) or "."
            moved = posixpath.join(posixpath.dirname(plan.placement(skill).path), posixpath.dirname(file))
            if (inside(moved, written) or ".") != plan.destination(source):
                message = (
                    f"{file} keeps its links as written, so the one to {source} leads nowhere in {plan.target.title}"
                )
                yield plan.loss(skill, "link", Grade.DROPPED, message, location)
