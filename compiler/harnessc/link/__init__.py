"""Link: add what the emitted files refer to, which is the runtime and the pack's own scripts."""

from collections.abc import Iterator, Sequence

from harnessc.link.runtime import runtime_files
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic
from harnessc_targets.outputs import File
from harnessc_targets.plan import Plan


def link(plan: Plan, emitted: Sequence[File], tree: Tree, carry: Sequence[str] | None) -> Iterator[File | Diagnostic]:
    """`carry` is the list of that name in pack.yaml, if there is one."""
    yield from runtime_files(plan, emitted)
