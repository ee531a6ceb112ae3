"""Link: add what the emitted files refer to, which is the runtime and the pack's own scripts."""

from collections.abc import Sequence

from harnessc.link.beside import broken_links
from harnessc.link.carried import carried_files
from harnessc.link.runtime import runtime_files
from harnessc.read.beside import LeavingLinks
from harnessc.read.reach import Reached
from harnessc_ir import Loss
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import File


def link(plan: Plan, emitted: Sequence[File], reached: Reached, leaving: LeavingLinks) -> tuple[list[File], list[Loss]]:
    """`reached` is what the reader found for this plan's needs."""
    return [*runtime_files(plan, emitted), *carried_files(plan, reached, emitted)], list(broken_links(plan, leaving))
