"""The table that ends a build."""

from collections.abc import Mapping, Sequence
from typing import Any

from harnessc.cli.output.table import table

_KINDS = {"agent": "agents", "skill": "skills", "command": "commands", "rule": "rules", "hook": "hooks", "mcp": "mcp"}


def bundle_table(bundles: Sequence[Mapping[str, Any]]) -> str:
    rows = [["bundle", *_KINDS.values(), "files", "size", "lost"]]
    for bundle in bundles:
        counts = [f"{count:,}" for count in (*(bundle["assets"][kind] for kind in _KINDS), bundle["files"])]
        grades = {**bundle["lost"], "accepted": bundle["accepted"]}
        lost = ", ".join(f"{count:,} {grade}" for grade, count in grades.items() if count)
        rows.append([bundle["path"], *counts, _size(bundle["bytes"]), lost or "nothing"])
    return table(rows, right_aligned=range(1, len(rows[0]) - 1))


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB" if size >= 1e3 else f"{size} B"
