"""Link: add what the emitted files refer to, which is the runtime and the pack's own scripts."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc.link.beside import broken_links
from harnessc.link.carried import carried_files
from harnessc.link.runtime import runtime_files
from harnessc.read.source import Source
from harnessc_ir import Diagnostic, Loss
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import File


def link(plan: Plan, emitted: Sequence[File], source: Source) -> Iterator[File | Diagnostic | Loss]:
    if plan.target.curated:  # It holds skills and prompts, and nothing that the safety gate has not seen.
        return
    yield from broken_links(plan, source.tree)
    wanted = manifest_path(plan.layout)
    manifest: dict[str, Any] = next((json.loads(file.content) for file in emitted if file.path == wanted), {})
    yield from runtime_files(plan, emitted, manifest)
    runs_natively = bool(plan.target.hooks and plan.target.hooks.runs_foreign and plan.pack.has_foreign_hooks)
    if not plan.layout.in_place:
        yield from carried_files(plan, source, runs_natively or "pack_root" in manifest)
